"""The order in which causes are sought, and the report of what was found."""

import os
from dataclasses import replace
from itertools import chain

from sleuth.codebase.repository import Repository
from sleuth.phrasing import counted, listed
from sleuth.techniques.flaky import baseline, races, seeds, surroundings, variations, wording
from sleuth.techniques.flaky.evidence import Evidence, Finding
from sleuth.techniques.flaky.leaks import leaks_of
from sleuth.techniques.flaky.model import Cause, FlakyReport, Leak, Reproducer
from sleuth.techniques.flaky.order import ALONE, OrderSearch
from sleuth.techniques.flaky.prober import Prober
from sleuth.techniques.flaky.reproducing import as_given, reproducer_for
from sleuth.techniques.flaky.setting import GIVEN, Setting, may_be_node, may_be_python
from sleuth.techniques.report import Step, finished, shell_line, sleuth_line
from sleuth.trials.lab import Ending, Lab
from sleuth.trials.recipe import Recipe

_MOST_REPEATS = 10_000
_FAILURES_OF_A_SPOILT_STATE = 30
_MOST_REMOVED = 5


def investigate(lab: Lab, recipe: Recipe, repeat: int | None = None) -> FlakyReport:
    """`repeat` is the exact number of runs with which the command is first measured as given."""
    investigation = _Investigation(lab, recipe)
    with lab.bounded():
        investigation.run(repeat)
    return finished(investigation.report(), lab)


class _Investigation:
    def __init__(self, lab: Lab, recipe: Recipe) -> None:
        self._lab = lab
        self._prober = Prober(lab, recipe)
        self._evidence = Evidence(self._prober)
        self._order = OrderSearch(self._prober, self._evidence)
        self._finding: Finding | None = None
        self._leaks: tuple[Leak, ...] = ()
        self._reproducer: Reproducer | None = None
        self._is_complete = False
        self._repeat: int | None = None
        self._files: set[str] = set()
        self._left: list[str] = []
        """The files that appeared while the command ran."""

    def run(self, repeat: int | None) -> None:
        prober, evidence, self._repeat = self._prober, self._evidence, repeat
        prober.bench.set_up(None)
        self._files = set(Repository(self._lab.repository.root).files)
        baseline.measure(prober, evidence, repeat)
        finding = self._finding = self._find()
        if finding is None and not self._ever_passed and (test := baseline.hidden_test(prober, evidence)):
            evidence = self._turn_to(test)
            finding = self._finding = self._find()
        self._is_complete = True
        if self._lab.ending is not Ending.FINISHED:
            return
        if finding is None:
            self._note_leftovers()
        if finding or prober.subject.first:
            self._reproducer = reproducer_for(prober, evidence, finding.worse.setting if finding else self._likeliest())
        if finding and not self._reproducer:
            self._lab.notes.append("No command is given, since none without a secret in it reproduced the failure.")
        if finding and finding.cause is Cause.ORDER:
            self._leaks = leaks_of(prober, finding)
        if finding and evidence.given.failed and (evidence.given.passed or finding.cause is not Cause.ORDER):
            self._top_up(GIVEN, 0, 40)

    def _turn_to(self, test: str) -> Evidence:
        """What was learnt about the test that was followed so far says nothing about this one."""
        self._lab.notes.append(f"{self._prober.subject.test} failed in every run, so it is broken and not flaky.")
        self._evidence = Evidence(self._prober)
        self._evidence.tallies[GIVEN] = self._prober.follow(test)
        self._order = OrderSearch(self._prober, self._evidence)
        return self._evidence

    def _find(self) -> Finding | None:
        """Cheap and certain questions come first."""
        prober, evidence, order = self._prober, self._evidence, self._order
        first = prober.subject.first
        if first is None:
            return order.provoke() or races.explain(prober, evidence) or self._vary()
        is_racy = evidence.given.passed or prober.race_in(first)
        finding = (races.explain(prober, evidence) if is_racy else None) or order.explain() or self._vary()
        if finding is None and not is_racy and self._ever_passed:
            return races.explain(prober, evidence)
        return self._as_race(finding) if finding else None if self._ever_passed else order.provoke()

    def _as_race(self, finding: Finding) -> Finding:
        """A race may be lost in every run on several cores, and then first shows as a matter of timing."""
        is_open = finding.cause is Cause.TIMING and races.TOPIC not in self._evidence.tried
        return (races.explain(self._prober, self._evidence) if is_open else None) or finding

    def _vary(self) -> Finding | None:
        prober, evidence, runner = self._prober, self._evidence, self._prober.runner
        base = self._base()
        if evidence.given.is_mixed or evidence.tallies[base].is_mixed:
            self._top_up(GIVEN, 0, 40)
        if self._is_spoilt:
            return None
        finding = self._by_seeds(base)
        if finding:
            return finding
        if evidence.tallies[base].failed and self._ever_passed:
            self._top_up(base, 20, 60)
        usual = evidence.tallies[base]
        places = chain(
            variations.time_zones(runner, always_fails=not usual.passed), variations.locales(runner, self._lab.notes)
        )
        timings = variations.timings(runner, is_timed=prober.recipe.slower_than is not None)
        finding = surroundings.explain(
            evidence, base, chain(timings, places) if usual.is_mixed else chain(places, timings)
        )
        if finding is None and prober.subject.first and not (usual.failed or evidence.given.failed):
            # A rare failure showed under some variation by chance.
            finding = self._by_seeds(prober.narrowed(GIVEN), is_rare=True)
        return finding

    def _by_seeds(self, base: Setting, *, is_rare: bool = False) -> Finding | None:
        runner = self._prober.runner
        if not (may_be_python(runner.name) or may_be_node(runner.name)):
            return None
        is_pinned = is_rare or seeds.pins_a_seed(runner.command)
        seeder = seeds.Seeder(has_hashes=may_be_python(runner.name), flags=runner.seeding, is_pinned=is_pinned)
        return seeds.explain(self._evidence, base, seeder)

    def _base(self) -> Setting:
        """The test alone if it fails that way, since that is cheaper and has less in it that could matter."""
        evidence, alone = self._evidence, self._prober.narrowed(GIVEN)
        if alone != GIVEN and evidence.given.passed and not evidence.tallies[alone].failed:
            evidence.shows(alone, True, evidence.allowance(alone, 0, 40, 10), ALONE)
        return alone if evidence.tallies[alone].failed else GIVEN

    def _top_up(self, setting: Setting, least: int, most: int) -> None:
        """More runs, for a rate worth stating or comparing with."""
        if setting == GIVEN and self._repeat and not least:
            return
        missing = self._evidence.allowance(setting, least, most, 5) - self._evidence.tallies[setting].runs
        self._prober.doing("Measuring the rate", max(missing, 1))
        self._evidence.sample([setting] * missing, None if setting == GIVEN else ALONE)

    @property
    def _ever_passed(self) -> bool:
        return any(tally.passed for setting, tally in self._evidence.tallies.items() if not setting.seeks_race)

    def _likeliest(self) -> Setting:
        tallies = self._evidence.tallies
        plain = [each for each in (self._prober.narrowed(GIVEN), GIVEN) if tallies[each].failed]
        if plain and self._ever_passed:
            return max(plain, key=lambda each: tallies[each].share(True))
        return next(iter(plain), None) or max(tallies, key=lambda each: tallies[each].failed)

    @property
    def _is_spoilt(self) -> bool:
        """State that outlives a run makes every later run fail, so that there is no use in varying anything."""
        passes = sum(each.passed for each in self._evidence.tallies.values())
        failures = sum(each.failed for each in self._evidence.tallies.values())
        return self._prober.history[:1] == [False] and passes == 1 and failures >= _FAILURES_OF_A_SPOILT_STATE

    def _note_leftovers(self) -> None:
        if not self._evidence.given.failed or self._prober.recipe.reset:
            return
        self._left = sorted(set(Repository(self._lab.repository.root).files) - self._files)
        if self._left:
            self._lab.notes.append(f"The runs left {listed(self._left)} behind, which later runs may have read.")

    def _with_a_reset(self) -> Step | None:
        """While the runs share files, no test has been alone and no run has been fresh."""
        lab, recipe = self._lab, self._prober.recipe
        if not 0 < len(self._left) <= _MOST_REMOVED:
            return None
        paths = (os.path.relpath(lab.repository.root / each, lab.site.cwd) for each in self._left)
        reset = shell_line(lab, "rm", "-f", "--", *paths)
        line = reset and sleuth_line(lab, "flaky", *replace(recipe, reset=reset).words())
        return Step("If those files may go, try again with a clean start for each run:", line) if line else None

    def report(self) -> FlakyReport:
        lab, evidence, finding, subject = self._lab, self._evidence, self._finding, self._prober.subject
        cause, rate = self._cause(), evidence.given.rate("as given")
        reproducer = self._reproducer or as_given(self._prober, evidence)
        shown = {each.condition for each in finding.evidence} if finding else set()
        tried = (tally.rate(topic) for topic, tally in evidence.tried.items() if tally.runs and topic not in shown)
        polluters = (wording.plain_name(each, subject.test) for each in finding.polluters) if finding else ()
        race = self._prober.race if cause is Cause.DATA_RACE else None
        summary = wording.summary(cause, finding, subject.test, rate, is_complete=self._is_complete)
        return FlakyReport(
            summary=lab.shown(wording.only_the_first(subject.test) if self._is_spoilt and not finding else summary),
            cause=cause,
            confirmed=bool(finding and finding.evidence),
            polluters=tuple(map(lab.shown, polluters)),
            dependence=finding.dependence if finding else None,
            test=subject.test and lab.shown(subject.test),
            symptom=lab.shown(wording.race(race)) if race else subject.symptom,
            rate=rate,
            evidence=finding.evidence if finding else (),
            tried=tuple(tried),
            leaks=self._leaks,
            reproducer=reproducer,
            order_runs=self._order.runs,
            notes=self._notes(),
            next=self._next(cause, reproducer),
        )

    def _cause(self) -> Cause:
        if self._finding:
            return self._finding.cause
        if self._prober.subject.first is None:
            return Cause.NOT_OBSERVED
        return Cause.DETERMINISTIC if self._is_complete and not self._ever_passed else Cause.UNKNOWN

    def _notes(self) -> tuple[str, ...]:
        evidence, notes = self._evidence, []
        if self._finding is None and evidence.lead:
            notes.append(evidence.lead)
        if evidence.given.void and (example := self._prober.examples.get((GIVEN, None))):
            why = self._prober.subject.describe(example)
            notes.append(f"{counted(evidence.given.void, 'run')} as given ended otherwise, and did not count: {why}.")
        if self._finding and not self._finding.evidence:
            notes.append("The race is real, but no experiment showed that it is what makes the test fail.")
        return tuple(notes)

    def _next(self, cause: Cause, reproducer: Reproducer | None) -> Step | None:
        lab, words = self._lab, self._prober.recipe.words()
        if not self._evidence.given.runs:
            return Step("Give it time for at least 25 runs of the command.")
        if (cause is Cause.DETERMINISTIC or self._is_spoilt) and (step := self._with_a_reset()):
            return step
        if self._is_spoilt and not self._finding:
            return Step("Look for a file, a row or a process that outlives a run, and undo that with --reset LINE.")
        if cause is Cause.NOT_OBSERVED:
            more = str(min(max(10 * self._evidence.given.runs, 100), _MOST_REPEATS))
            action = "Give the command that failed, with the rest of its suite, or look for a rarer failure:"
            return Step(action, sleuth_line(lab, "flaky", "--repeat", more, *words))
        if cause is Cause.DETERMINISTIC:
            return Step("Find the code at fault:", sleuth_line(lab, "run", *words))
        advice = wording.advice(self._finding) if self._finding else None
        if reproducer is None:
            return Step(advice) if advice else None
        own = "the order of a map or a select, " if self._prober.runner.name == "go test" else ""
        rest = f"Look for {own}a clock, a service, or randomness that takes no seed."
        advice = advice or (rest if self._is_complete else "Let the search run to its end for the cause.")
        return Step(
            f"{advice} This failed in {reproducer.rate.failed} of {counted(reproducer.rate.runs, 'run')}:",
            reproducer.command,
        )
