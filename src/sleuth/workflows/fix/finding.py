"""`fix`: reproduces the failure, tries the sources of fixes from the cheapest, and offers what is proved."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

from sleuth.codebase.changes.window import GitTimeline
from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.codebase.repository import MAX_FILE_BYTES, Repository
from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.process import Stopped
from sleuth.repair import edits, llm, templates, unchecked
from sleuth.repair.clues import Clues
from sleuth.repair.guesses import TOO_LOOSE, Guesses
from sleuth.repair.offering import Offer, chosen, offer_of, with_its_test
from sleuth.repair.proposal import Proposal, Source
from sleuth.repair.regression import Writer, Written
from sleuth.repair.reverts import reverts
from sleuth.repair.search import MOST_OPTIONS, RUNS_IN_DOUBT, Repairer, Tried
from sleuth.repair.templates.names import UNUSED_NAME
from sleuth.repair.verification.gate import Gate, Standard
from sleuth.repair.verification.premise import Premise
from sleuth.repair.verification.rig import WHOLE
from sleuth.settings import load_settings
from sleuth.techniques.bisect.investigation import BisectOptions
from sleuth.techniques.bisect.model import Bisection
from sleuth.trials.lab import Conditions, Ending, Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.contract import Result
from sleuth.trials.scratch.tree import Versions
from sleuth.workflows.bisect import bisect
from sleuth.workflows.fix.clues import Reproduced, reproduce
from sleuth.workflows.fix.head import Head
from sleuth.workflows.run import INTERRUPTED, RunOptions
from sleuth.workflows.verify import suite_of

RISK = 0.001
"""Lower than for one fix, since many are tried."""

_BISECTS_SHARE = 0.4
_TESTS_SHARE = 0.4
"""Of the time that is left for small edits, what is kept for the regression tests of fixes already proved."""
_FROM_THE_SEARCH = 2
_CERTAIN = ("name", "import", "await", "fixture", "selector", "scope")
_EDITED = ("python", "javascript", "typescript", "go", "rust")


@dataclass(frozen=True, slots=True, kw_only=True)
class FixOptions:
    good: str | None = None
    suite: str | None = None
    model_url: str | None = None
    model: str | None = None
    case: str | None = None
    marks: tuple[str, ...] = ()
    """The case's failure, which the command must show."""
    bisection: Bisection | None = None
    """The case's own, which still holds."""
    redactor: Redactor | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Known:
    """What an investigation has found already, and need not be found again."""

    reproduced: Reproduced | None = None
    bisection: Bisection | None = None
    is_bisected: bool = False
    places: tuple[tuple[str, int, int], ...] = ()
    """Where the cause is. The search of small edits starts there."""
    is_narrower: bool = False
    """The command leaves out tests of the case's own, which fail for other reasons."""
    searches: bool = True
    is_steady: bool = True
    only: Proposal | None = None
    """Nothing else is tried."""


class AsFirstRead(Repository):
    """The user may go on editing during a search. Every option is of the files as they were."""

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        if path not in self._read:
            self._read[path] = super().read_bytes(path)
        content = self._read[path]
        return content if content is None or len(content) <= limit else None

    @cached_property
    def _read(self) -> dict[str, bytes | None]:
        return {}


@dataclass(slots=True)
class Finder:
    """Its attributes hold what is known at any moment."""

    lab: Lab
    recipe: Recipe
    options: FixOptions
    conditions: Conditions
    known: Known
    gate: Gate | None = None
    premise: Premise | None = None
    repairer: Repairer | None = None
    clues: Clues | None = None
    offers: list[Offer] = field(default_factory=list)
    model: llm.Model | None = None
    head: Head | None = None

    def run(self) -> None:
        lab, options = self.lab, self.options
        suite = suite_of(options.suite, self.recipe)
        GitTimeline(lab.repository.root, options.good)
        self.model = model_of(options, lab)
        versions = Versions(lab, needs_history=False)
        standard = Standard(suite=suite, marks=options.marks, risk=RISK, is_thorough=False)
        self.gate = gate = Gate(versions, self.recipe, versions.store.snapshot, standard)
        self.head = Head(gate) if versions.store.has_history else None
        with lab.bounded():
            if self._may_find_one(versions):
                searching = "Expect 20 runs or more in scratch trees, and many short ones to try small edits."
                lab.say("A file has changed since, so the option is verified afresh." if self.known.only else searching)
                self._search(gate)
        if self.repairer:
            self._offer(gate, self.repairer)
        lab.notes += self.model.notes if self.model else ()

    def _may_find_one(self, versions: Versions) -> bool:
        """After an investigation it may be plain, without a run, that no source has anything."""
        known = self.known
        if known.reproduced is None or self.model or (known.bisection and any(reverts(versions, known.bisection))):
            return True
        clues = known.reproduced.clues(self.lab.repository)
        is_searched = known.searches and any(is_editable(each.path) for each in clues.suspects)
        return is_searched or any(templates.proposals(clues))

    def _search(self, gate: Gate) -> None:
        lab = self.lab
        self.premise = gate.premise_of(gate.open(gate.base).sides)
        if (sample := self.premise.sample) is None:
            return
        if not gate.is_the_failure(sample):
            raise SleuthError(
                "another-failure",
                f"The command fails in another way than the case's failure: {gate.rig.shown(sample.symptom)}",
                "Leave --case out, or open a case for this failure.",
            )
        sample.measure(gate.rig, RISK, 0 if self.known.is_steady else RUNS_IN_DOUBT)
        self.repairer = repairer = Repairer(gate, sample)
        if self.head:
            self.head.look_for(sample)
        if self.known.only:
            repairer.consider([self.known.only], most=1)
            return
        self.clues = clues = self._clues(sample.runs // sample.failed if not sample.is_steady else 0)
        lab.doing("Trying the usual fixes")
        is_unchecked = self._is_unchecked
        usual = (each for each in templates.proposals(clues) if not (is_unchecked and each.kind == UNUSED_NAME))
        repairer.consider(usual, most=MOST_OPTIONS)
        if bisection := self._bisection(gate, is_steady=sample.is_steady):
            lab.doing("Trying reverts")
            repairer.consider(reverts(gate.versions, bisection), most=1)
            now = ((e.now.path, e.now.line, e.now.line + e.end - e.start) for e in bisection.hunks if e.now)
            clues = replace(clues, changed=(*clues.changed, *now))
        if self.model:
            budget = load_settings(lab.repository.text).budget
            patches = llm.proposals(self.model, clues, budget)
            repairer.consider(unchecked.guessed(patches) if is_unchecked else patches, most=MOST_OPTIONS - 1)
        if not self.known.searches:
            return
        if not sample.is_steady:
            lab.notes.append("It fails only at times, so small edits were not searched: one would pass by luck.")
        # Beside a line that is mended for a known reason, an edit that happens to pass too would only distract.
        elif not any(
            _is_certain(each) or (each.size <= 2 and not each.proposal.silences) for each in repairer.verified
        ):
            self._search_edits(repairer, clues)

    def _search_edits(self, repairer: Repairer, clues: Clues) -> None:
        shown, is_unchecked = repairer.sample.shown, self._is_unchecked
        ran = sum(each is not Result.SKIPPED for each in (shown.listed or {}).values())
        tests = 1 if self._lacks_a_test else ran if ran and not shown.load_error else None
        guesses = Guesses(clues, None if self.options.suite or is_unchecked else tests, self.recipe.command)
        small = guesses.weighed(edits.proposals(clues))
        if is_unchecked:
            small = unchecked.explaining(small, shown.failure_of(WHOLE), clues.repository)
        if self._lacks_a_test:
            reserve = self.lab.seconds_left * _TESTS_SHARE
            small = takewhile(lambda _: not repairer.verified or self.lab.seconds_left > reserve, small)
        repairer.consider(small, most=_FROM_THE_SEARCH - repairer.mends, is_search=True)
        if not repairer.verified and is_unchecked and any(edits.proposals(clues)):
            self.lab.notes.append(unchecked.NOT_SEARCHED)
        elif not repairer.mends and guesses.left_out:
            self.lab.notes.append(TOO_LOOSE)

    def _clues(self, runs_to_a_failure: int) -> Clues:
        lab, reproduced = self.lab, self.known.reproduced
        if reproduced is None:
            repeat = 3 * runs_to_a_failure + 3 if runs_to_a_failure else None
            running = RunOptions(repeat=repeat, stdin=self.conditions.stdin, stop_reruns=lab.should_stop)
            repository, progress = Repository(lab.repository.root), self.conditions.progress
            reproduced = reproduce(self.recipe, repository, self.options.good, lab.redactor, progress, running)
            lab.runs += len(reproduced.report.reproduction.trials)
            if reproduced.report.exit_status == INTERRUPTED:
                raise KeyboardInterrupt
        return replace(reproduced.clues(lab.repository), changed=self.known.places)

    def _bisection(self, gate: Gate, *, is_steady: bool) -> Bisection | None:
        lab, store = self.lab, gate.versions.store
        if self.known.is_bisected or not store.ask("rev-parse", "-q", "--verify", f"{store.snapshot}~"):
            return self.known.bisection
        if found := self.options.bisection:
            lab.say(f"The case's bisection still holds. {found.summary}")
            return found
        if lab.should_stop():
            raise Stopped
        conditions = replace(self.conditions, time_budget=lab.seconds_left * _BISECTS_SHARE, say=lambda text: None)
        options = BisectOptions(good=self.options.good, deterministic=is_steady)
        with contextlib.suppress(SleuthError):
            found = bisect(self.recipe, Repository(lab.repository.root), options, conditions)
            lab.runs += found.runs
            if found.ending is Ending.INTERRUPTED:
                raise KeyboardInterrupt
            if found.ending is Ending.OUT_OF_TIME and not found.hunks:
                lab.notes.append("The search for a commit to revert ran out of its time. --good REF shortens it.")
            return found
        return None

    @property
    def _lacks_a_test(self) -> bool:
        sample = self.premise.sample if self.premise else None
        return bool(
            sample and sample.targets == [WHOLE] and not sample.shown.load_error and not sample.shown.failed_tests
        )

    @property
    def _is_unchecked(self) -> bool:
        sample = self.repairer.sample if self.repairer and self._lacks_a_test else None
        if sample is None or sample.shown.listed:
            return False
        return unchecked.is_unchecked(self.recipe, sample.shown.failure_of(WHOLE), sample.symptom, self.lab.repository)

    def _offer(self, gate: Gate, repairer: Repairer) -> None:
        fixes = [self._relabelled(repairer, each) for each in repairer.verified if self._is_sensible(repairer, each)]
        # Nobody would guard against a name that is known to be misspelt.
        if any(_is_certain(each) for each in fixes):
            fixes = [each for each in fixes if not each.proposal.silences]
        best, tests = chosen(fixes), {}
        if self._lacks_a_test and self.clues and best:
            tests = self._tests_for(gate, best, self.clues)
        for each in best:
            written = tests.get(each.tree)
            if written and written.side_effects and self._is_unchecked and each.proposal.source is Source.SEARCH:
                self.lab.notes.append(f"An edit that ends the crash was left out, since {written.side_effects[0]}.")
                continue
            offer = offer_of(gate, len(self.offers) + 1, each)
            self.offers.append(with_its_test(gate, offer, written) if written else offer)

    def _relabelled(self, repairer: Repairer, fix: Tried) -> Tried:
        failure, change = repairer.sample.shown.failure_of(WHOLE), fix.hearing.sides.change
        cuts = (each.hunk for each in change.pieces if not each.hunk.added)
        removed = [
            (change.store.in_project(e.old_path), range(e.old_start, e.old_start + len(e.removed))) for e in cuts
        ]
        if failure and self._is_unchecked:
            return replace(fix, proposal=unchecked.without_the_call(fix.proposal, removed, failure))
        return fix

    def _is_sensible(self, repairer: Repairer, fix: Tried) -> bool:
        trials = (each.trial if each else None for each in (repairer.sample.shown, fix.hearing.new))
        outputs = [each.record.finished.output + each.record.finished.stdout if each else b"" for each in trials]
        if self._is_unchecked and (text := unchecked.nonsense(*outputs)):
            self.lab.notes.append(f"An edit that ends the failure was left out, since the command then prints {text}.")
            return False
        return True

    def _tests_for(self, gate: Gate, fixes: Sequence[Tried], clues: Clues) -> dict[str, Written]:
        writer, done = Writer(gate.versions, self.recipe, clues), {}
        if self.lab.ending is Ending.FINISHED:
            self.lab.doing("Writing regression tests")
            with self.lab.bounded():
                for each in fixes:
                    done[each.tree] = writer.test_for(each.proposal.edits)
        if len(done) < len(fixes):
            self.lab.notes.append("The search ended before a regression test was written for every option.")
        return done


def _is_certain(fix: Tried) -> bool:
    return fix.proposal.source is Source.TEMPLATE and fix.proposal.kind in _CERTAIN and not fix.proposal.silences


def is_editable(path: str) -> bool:
    """Whether the search of small edits can change it."""
    return language_of(path) in _EDITED and kind_of(path) is not FileKind.TEST


def model_of(options: FixOptions, lab: Lab) -> llm.Model | None:
    if options.model_url is None:
        if options.model is not None:
            raise SleuthError("bad-argument", "--model needs --model-url.", "Give the server's address too.")
        return None
    return llm.Model(options.model_url, options.model, lab.redactor, seconds_left=lambda: lab.seconds_left, say=lab.say)
