"""A whole bisection, step by step: the premise, the commit, its hunks, and the checks on the answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sleuth.codebase.changes.window import GitTimeline
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.errors import SleuthError
from sleuth.process import Stopped
from sleuth.techniques.bisect.carrying import Carrier, Overlay, is_test_code, own_files
from sleuth.techniques.bisect.examiner import Examiner
from sleuth.techniques.bisect.forecast import Forecast
from sleuth.techniques.bisect.history import History
from sleuth.techniques.bisect.ignored import needed_to_fail
from sleuth.techniques.bisect.isolation import Isolation, Judge
from sleuth.techniques.bisect.ledger import Ledger, Sighting
from sleuth.techniques.bisect.mending import likely_menders
from sleuth.techniques.bisect.pieces import Difference
from sleuth.techniques.bisect.search import Aim, Bounds, Search
from sleuth.trials.lab import Lab
from sleuth.trials.model import Extent, Outcome
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.tree import Versions
from sleuth.trials.statistics import interval, runs_to_exclude

DEFAULT_CONFIDENCE = 0.99
FEWEST_TRIES, MOST_TRIES, TRYING_SECONDS = 10, 30, 60
"""How long the failure is looked for at first."""

_TRIES_ALONE = 8
_MOST_ROUNDS = 3
_MENDED_ODDS = 200
_OLD, _OLD_FAULT_SHARE, _FAR_BACK = 32, 0.3, 1_000_000
_GONE_RISK, _RAREST, _FEWEST_PASSES = 0.01, 0.02, 3


@dataclass(frozen=True, slots=True, kw_only=True)
class BisectOptions:
    good: str | None = None
    bad: str | None = None
    """None is the working tree."""
    deterministic: bool = False
    confidence: float = DEFAULT_CONFIDENCE
    repeat: int | None = None
    """In how many runs the failure is looked for at first."""
    gives_up_on_old_faults: bool = False
    """For a caller that has other uses for the time."""

    def __post_init__(self) -> None:
        if not 0.5 <= self.confidence <= 0.9999:
            message = f"--confidence is {self.confidence:g}."
            raise SleuthError("bad-argument", message, "Give a probability from 0.5 to 0.9999, such as 0.95.")


@dataclass(slots=True)
class Round:
    """One search. Another follows, with more or fewer tests carried back, if those decided its result."""

    ledger: Ledger
    search: Search
    overlays: Mapping[str, Overlay]
    isolation: Isolation | None = None

    @property
    def bounds(self) -> Bounds | None:
        return self.search.bounds


class Investigation:
    """Its attributes hold what is known at any moment, so that an interrupted one can be reported."""

    def __init__(self, lab: Lab, recipe: Recipe, options: BisectOptions) -> None:
        self.lab, self.recipe, self.options = lab, recipe, options
        self.versions = Versions(lab)
        self.store = self.versions.store
        self.history = History(self.store)
        self.examiner = Examiner(self.versions, recipe)
        timeline = GitTimeline(lab.repository.root, options.good)
        self.good = timeline.good
        self.bad = self.store.snapshot if options.bad is None else timeline.resolve("--bad", options.bad)
        self.premise: list[Sighting] = []
        self.rounds: list[Round] = []
        self.answer: Round | None = None
        self.commit_runs = 0
        self.cures: bool | None = None
        self.ignores_the_code = False
        self.passes_at_the_end = 0
        """In how many runs the failing version passed after the search. 0 if it still failed."""
        self.outputs: set[str] = set()
        """The files from outside git that a run writes."""
        self.needs_ignored: list[str] = []
        """The files from outside git without which the failing version passes."""
        self.mended: list[tuple[str, str]] = []
        """Earlier commits that brought the same failure, each with a later one that passes again."""
        self._forecast: Forecast | None = None
        self._runs_before = 0

    def run(self) -> None:
        self._forecast = self._announce()
        if not self._reproduce():
            return
        self._search_with_fitting_tests()
        while len(self.mended) < _MOST_ROUNDS and self._search_after_a_mending():
            pass
        if any(not each.ledger.total(each.ledger.tallies).passed for each in self.rounds):
            self._check_that_the_code_matters()
        if self.answer and self.answer.isolation and self.answer.isolation.is_confirmed:
            self._revert_at_the_end(self.answer, self.answer.isolation)
        if self.answer and self.answer.bounds and self.answer.bounds.goods and not self.ignores_the_code:
            self._check_that_it_still_fails(self.answer.search)
        if self.answer and not (self.passes_at_the_end or self.ignores_the_code):
            self._check_the_ignored_files(self.answer)

    def _search_with_fitting_tests(self) -> None:
        forced = self._tests_being_edited()
        tried: list[list[str]] = []
        while forced not in tried and len(tried) < _MOST_ROUNDS:
            if tried:
                which = "carried back" if forced else "as each commit had it"
                self.lab.say(f"The test has changed over time. Searching again with the test {which}.")
            tried.append(forced)
            current = self._search(forced)
            carrier = self.examiner.carrier
            # No commit has a form of its own of a new test, so a search without carrying would be the same search.
            if not current.isolation and carrier and all(map(carrier.is_new_in, forced)):
                return
            forced = sorted({*forced, *self._tests_among(current)}) if current.isolation else []

    def _search_after_a_mending(self) -> bool:
        """A fault that was mended and came back has two beginnings, and only the later one matters."""
        earlier, good = self.answer, self.good
        if not (earlier and earlier.bounds and earlier.isolation and earlier.isolation.is_confirmed):
            return False
        self.lab.doing("Checking that it was not mended since")
        search, culprit = earlier.search, earlier.bounds.bad
        judge = Judge(lambda commit: self.examiner.examine([commit])[0], search.on_bad, search.on_good)
        menders = likely_menders(self.store, self.history, earlier.isolation, culprit, self.bad)
        untried = (each for each in menders if not earlier.ledger.of(each).failed)
        mender = next((each for each in untried if judge.outcome(each, _MENDED_ODDS) is Outcome.PASSED), None)
        if mender is None:
            return False
        self.lab.say(f"The failure was gone again at {mender[:9]}. Searching on from there.")
        self.answer, self.good = None, mender
        self.mended.append((culprit, mender))
        self._search_with_fitting_tests()
        if any(each.isolation for each in self.rounds if each is self.answer):
            return True
        self.answer, self.good = earlier, good
        self.mended.pop()
        return False

    def _announce(self) -> Forecast:
        count = len(self.history.commits([self.good] if self.good else [], self.bad))
        if not count:
            message = "There is nothing to search: --good is the failing version, or comes after it."
            raise SleuthError("bad-argument", message, "Give an older commit as --good, or leave it out.")
        forecast = Forecast(self.lab, count, has_good=bool(self.good), deterministic=self.options.deterministic)
        forecast.announce()
        return forecast

    def _reproduce(self) -> bool:
        """Only a failure that shows in the scratch tree can be followed there."""
        options, examiner, subject = self.options, self.examiner, self.examiner.subject
        most = options.repeat or (1 if options.deterministic else MOST_TRIES)
        self.lab.doing("Reproducing the failure")
        version = self.bad if options.bad is None else self._with_named_files(self.bad)
        while len(self.premise) < most and all(each.outcome is Outcome.PASSED for each in self.premise):
            if not options.repeat and len(self.premise) >= FEWEST_TRIES and self.lab.seconds > TRYING_SECONDS:
                break
            self.premise.append(examiner.run(version, self.bad))
        if self.premise[-1].outcome is not Outcome.SAME_FAILURE:
            return False
        alone = examiner.narrow(version, self.bad, 1 if options.deterministic else _TRIES_ALONE)
        self.premise += alone if subject.extent is Extent.ALONE else []
        return True

    def _with_named_files(self, commit: str) -> str:
        """A script that the user has just written is in no commit."""
        self.examiner.overlays[commit] = next(self._carrier(self.store.snapshot).overlays(commit))
        return self.examiner.version_of(commit)

    def _carrier(self, source: str) -> Carrier:
        subject = self.examiner.subject
        test = subject.test or (subject.failure.test if subject.failure else None)
        return Carrier(self.store, source, own_files(self.store, self.recipe, self.lab.site.cwd, subject), test)

    def _tests_being_edited(self) -> list[str]:
        """Someone who edits a test and then bisects has most likely made it show an older fault."""
        if not self.store.is_uncommitted(self.bad):
            return []
        before, now = self.store.entries(self.store.head), self.store.entries(self.bad)
        edited = (path for path in self._carrier(self.bad).own if path in before and before[path] != now[path])
        return sorted(path for path in edited if kind_of(path) is FileKind.TEST)

    def _search(self, forced: list[str]) -> Round:
        examiner, options = self.examiner, self.options
        examiner.carry_with(carrier := self._carrier(examiner.version_of(self.bad)))
        carrier.force(forced)
        examiner.overlays = {self.bad: examiner.overlays.get(self.bad, {})}
        ledger = Ledger(self._examine)
        for each in self.premise:
            ledger.record(self.bad, each)
        aim = Aim(confidence=options.confidence, deterministic=options.deterministic, jobs=self.lab.jobs)
        current = Round(ledger, Search(self.history, ledger, aim), examiner.overlays)
        self.rounds.append(current)
        self.lab.doing("Searching the commits")
        self._runs_before = self.lab.runs if self.commit_runs else 0
        try:
            bounds = current.search.run(self.good, self.bad)
        finally:
            self.commit_runs += self.lab.runs - self._runs_before
        if bounds.goods or self.answer is None:
            self.answer = current
        if bounds.goods:
            self._isolate(current, bounds)
        return current

    def _examine(self, commits: Sequence[str]) -> list[Sighting]:
        ledger, bounds = self.rounds[-1].ledger, self.rounds[-1].bounds
        if self.options.gives_up_on_old_faults and self._is_an_old_fault(ledger):
            raise Stopped
        spent = self.commit_runs + self.lab.runs - self._runs_before
        if bounds and self._forecast and self._forecast.is_passed(spent):
            self._forecast.revise(spent, ledger, len(self.history.commits(bounds.goods, bounds.bad)))
        return self.examiner.examine(commits)

    def _is_an_old_fault(self, ledger: Ledger) -> bool:
        """Much of the time is gone, and all that is left is to find where an old history stops running."""
        if self.lab.seconds < _OLD_FAULT_SHARE * (self.lab.seconds + self.lab.seconds_left) or self.good:
            return False
        if any(each.passed and not each.failed for each in ledger.tallies.values()):
            return False
        line = self.history.back_from(self.bad, _FAR_BACK).commits[::-1]
        age = max(at for at, each in enumerate(line) if ledger.of(each).failed)
        return age >= _OLD and any(each in ledger.skipped for each in line[age : 2 * age + 1])

    def _isolate(self, current: Round, bounds: Bounds) -> None:
        self.lab.doing("Searching the hunks")
        examiner, good, judge = self.examiner, self.last_good(bounds), self._judge(current, bounds.bad)
        passing, failing = examiner.version_of(good), examiner.version_of(bounds.bad)
        # What was carried to the two must not pass for a part of their difference.
        alike = examiner.version_of(bounds.bad, {**examiner.overlays[bounds.bad], **examiner.overlays[good]})
        if self.store.tree_of(alike) != self.store.tree_of(failing) and judge.outcome(alike) is Outcome.SAME_FAILURE:
            failing = alike
        current.isolation = Isolation(Difference(self.store, passing, failing), judge)
        current.isolation.run()

    def last_good(self, bounds: Bounds) -> str:
        """Of a merge's two good parents, the first: its change is told from there."""
        parents = self.history.parents(bounds.bad)
        return parents[0] if parents and parents[0] in bounds.goods else bounds.goods[-1]

    def _judge(self, current: Round, commit: str) -> Judge:
        return Judge(lambda tree: self.examiner.run(tree, commit), current.search.on_bad, current.search.on_good)

    def _tests_among(self, current: Round) -> list[str]:
        """The test code among the hunks. The other hunks may only be what the tests beside the failing one import."""
        pieces = current.isolation.pieces if current.isolation else []
        return [each.file.path for each in pieces if is_test_code(each.file.path)]

    def _revert_at_the_end(self, current: Round, isolation: Isolation) -> None:
        assert current.bounds is not None
        self.lab.doing("Reverting the hunks in the failing version")
        if current.bounds.bad == self.bad:
            self.cures = True
        elif tree := isolation.difference.unmade_in(self.examiner.version_of(self.bad), isolation.pieces):
            self.cures = self._judge(current, self.bad).outcome(tree) is Outcome.PASSED

    def _check_that_it_still_fails(self, search: Search) -> None:
        """A control. Once a failure has ended by itself, every version that is run looks good."""
        self.lab.doing("Checking that it still fails")
        rate = 1 if search.deterministic else interval(search.on_bad.failed, max(search.on_bad.runs, 1))[0]
        needed = max(runs_to_exclude(max(rate, _RAREST), _GONE_RISK), _FEWEST_PASSES)
        for _ in range(needed):
            seen, written = self.examiner.run_again(self.examiner.version_of(self.bad), self.bad)
            self.outputs |= written
            if seen.outcome is not Outcome.PASSED:
                return
        self.passes_at_the_end = needed

    def _check_the_ignored_files(self, current: Round) -> None:
        """A control. A stale database fails every commit, or each since the one that changed its schema."""
        if self.recipe.slower_than or self._judge(current, self.bad).allows_for_chance:
            return
        self.lab.doing("Running it without the files that git ignores")
        without = partial(self.examiner.run_without, self.examiner.version_of(self.bad), self.bad)
        self.needs_ignored = needed_to_fail(self.store.top, self.versions.leftovers.copied, without)

    def _check_that_the_code_matters(self) -> None:
        """A control. If every commit fails, the command may be running an installed program or a stale build."""
        self.lab.doing("Checking that the command runs the code under test")
        version, carrier = self.examiner.version_of(self.bad), self.examiner.carrier
        own, files = carrier.own if carrier else [], self.store.entries(version)
        sources = [path for path in files if kind_of(path) is FileKind.SOURCE and path not in own]
        invalid = self.store.write(b")]} no language reads this\n")
        if sources:
            spoilt = self.store.edited(version, {path: replace(files[path], id=invalid.id) for path in sources})
            self.ignores_the_code = self.examiner.run(spoilt, self.bad).is_like_the_first
