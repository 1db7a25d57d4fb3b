"""The one judge of a fix, whoever made it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sleuth.repair.audit.model import Caution, Concern, Examined
from sleuth.repair.change import Change
from sleuth.repair.verification.folders import of_a_second_run, of_ignored_files
from sleuth.repair.verification.model import Verdict
from sleuth.repair.verification.objections import Found, Four, Objections
from sleuth.repair.verification.premise import MOST_PASSES, Premise, Sample, establish
from sleuth.repair.verification.regressions import Harm, harm_of, newly_failing, passing_unreached
from sleuth.repair.verification.rig import WHOLE, Ran, Rig
from sleuth.repair.verification.sides import Sides
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import MOST_TESTS_RERUN
from sleuth.trials.runners.contract import Result
from sleuth.trials.scratch.tree import Versions
from sleuth.trials.totals import SKIPPED_INSTEAD

RISK = 0.01


@dataclass(frozen=True, slots=True, kw_only=True)
class Standard:
    suite: Recipe | None = None
    accepted: tuple[str, ...] = ()
    repeat: int | None = None
    marks: tuple[str, ...] = ()
    """The base must show the failure that has one of them."""
    risk: float = RISK
    is_thorough: bool = True
    """Whether a test that newly fails is run again, to see if chance did it."""


@dataclass(slots=True)
class Hearing:
    """All that is known of one change. It is filled in as the runs are made, so that an interruption leaves it true."""

    sides: Sides
    verdict: Verdict = Verdict.INCONCLUSIVE
    obstacle: str | None = None
    """A clause on why nothing ran, or why the runs settle nothing."""
    premise: Premise | None = None
    new: Ran | None = None
    """The run with the change that tells most."""
    runs: int = 0
    failed: int = 0
    found: list[Found] = field(default_factory=list)
    still_failing: dict[str, str] = field(default_factory=dict)
    regressions: dict[str, str] = field(default_factory=dict)
    """Each with its symptom."""
    passing: set[str] | None = None
    guards: list[str] = field(default_factory=list)
    """Tests beside the failure's own that the change brings, and that fail without its code."""
    idle: list[str] = field(default_factory=list)
    """New in the wider suite, and passing without its code too."""
    dropped: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    failing_anyway: list[str] = field(default_factory=list)
    """In the wider suite."""
    is_suite_cut_short: bool = False
    lacks_a_test: bool = False
    """By the runner's totals, one that failed did not run with the change."""
    cautions: list[Caution] = field(default_factory=list)

    @property
    def sample(self) -> Sample | None:
        return self.premise.sample if self.premise else None


class Gate:
    """What it learns of the base serves every change that it is asked about."""

    def __init__(self, versions: Versions, recipe: Recipe, base: str, standard: Standard) -> None:
        self.versions, self.recipe, self.base, self.standard = versions, recipe, base, standard
        self.lab, tree = versions.lab, versions.store.tree_of(base)
        self.rig = Rig(versions, recipe, tree)
        self._suite = Rig(versions, standard.suite, tree) if standard.suite else None
        self._premises: dict[object, Premise] = {}

    def open(self, tree: str) -> Hearing:
        return Hearing(self.sides_between(self.base, tree))

    def sides_between(self, old: str, new: str, recipe: Recipe | None = None) -> Sides:
        store = self.versions.store
        return Sides(
            Change(store, old, new, recipe or self.recipe, self.lab.site.cwd.relative_to(store.top).as_posix())
        )

    def premise_of(self, sides: Sides) -> Premise:
        key = (sides.old, sides.old_code, sides.old_code == sides.new != sides.old)
        if key not in self._premises:
            self._premises[key] = establish(self.rig, sides, self.standard.repeat, self.standard.marks)
        return self._premises[key]

    def is_the_failure(self, sample: Sample) -> bool:
        marks = set(self.standard.marks)
        return not marks or not marks.isdisjoint(sample.shown.marks_of(sample.targets[0]))

    def judge(self, hearing: Hearing) -> Hearing:
        hearing.verdict = self._verdict(hearing)
        return hearing

    def _verdict(self, hearing: Hearing) -> Verdict:
        sides = hearing.sides
        hearing.premise = premise = self.premise_of(sides)
        sample = premise.sample
        if sample is None:
            return self._without_a_failure(hearing, premise)
        if not self.is_the_failure(sample):
            hearing.obstacle = "it fails in another way than the case's failure"
            return Verdict.NOT_REPRODUCED
        self.lab.doing("Running it with the change")
        hearing.new = new = sample.shown if sides.new == sample.version else self.rig.first(sides.new)
        original = sample.shown if sides.old_checks == sample.version else self.rig.first(sides.old_checks)
        cured = [Examined(each or None, sample.shown.failure_of(each)) for each in sample.targets]
        hearing.cautions = sides.audit.cautions(cured)
        return (
            self._of_one_run(hearing, premise, original, new)
            or self._of_the_suite(hearing)
            or self._of_many_runs(hearing, premise, sample)
            or _doubted(hearing)
            or Verdict.VERIFIED
        )

    def _without_a_failure(self, hearing: Hearing, premise: Premise) -> Verdict:
        if failure := premise.only_unloadable:
            hearing.obstacle = f"the new test cannot even start without the change ({failure.headline()})"
        elif premise.old_code.is_void and (premise.old.is_void or not premise.old_code.ran_no_test):
            hearing.obstacle = f"without the change, {premise.old_code.judgement.reason}"
        return Verdict.NOTHING_RAN if hearing.obstacle else Verdict.NOT_REPRODUCED

    def _of_one_run(self, hearing: Hearing, premise: Premise, original: Ran, new: Ran) -> Verdict | None:
        old, sides = premise.old, hearing.sides
        runs = Four(old=old, old_checks=original, old_code=premise.old_code, new=new)
        objections = Objections(sides, runs, premise.originals, self.standard.accepted)
        hearing.found, hearing.dropped = objections.found, objections.dropped
        targets = [each for each in (*premise.originals, *premise.new_tests) if not objections.excuses(each)]
        suspects = [each for each in newly_failing(old, new) if each not in targets]
        if self._is_thorough and not new.fails(targets):
            suspects += passing_unreached(self.rig, sides, old, new)
        failing = [each for each in new.failing if each not in suspects]
        # Tests that could not be loaded before may now run, and fail, whatever the output is judged by.
        failing += [each for each in new.failed_tests if new.is_judged_whole and old.obstacle and not old.of(each)]
        if not failing and (crash := _crash(premise, new)):
            hearing.still_failing = {WHOLE: crash}
        hearing.still_failing |= {each: new.symptom_of(each) for each in failing}
        hearing.regressions = {each: new.symptom_of(each) for each in suspects}
        hearing.runs, hearing.failed = int(not new.is_void), int(bool(hearing.still_failing))
        if new.listed is not None:
            hearing.passing = {name for name, result in new.listed.items() if result is Result.PASSED}
        if verdict := _objected(hearing.found):
            return verdict
        if new.is_judged_whole and self._is_thorough:
            hearing.guards = _guards(self.rig, sides, new)
        is_same_error = new.load_error and not set(new.marks_of(WHOLE)).isdisjoint(old.marks_of(WHOLE))
        if new.is_void and not is_same_error:
            hearing.still_failing, hearing.regressions = {}, {}
            hearing.obstacle = f"with the change, {new.judgement.reason}"
            hearing.obstacle += f" ({new.load_error.headline()})" if new.load_error else ""
            return Verdict.NOTHING_RAN
        if hearing.still_failing:
            return Verdict.STILL_FAILS
        if verdict := _of_the_totals(hearing, new):
            hearing.lacks_a_test = True
            return verdict
        if verdict := self._of_harm(hearing, harm_of(self.rig, sides, suspects, is_thorough=self._is_thorough), new):
            return verdict
        is_listed = (old.listed or premise.old_code.listed) and not new.is_judged_whole
        if (is_listed and new.listed is None) or not new.passes(targets):
            missing = next((each for each in targets if not new.passes([each])), "the test runner")
            hearing.obstacle = f"with the change, {missing or 'the command'} did not run"
            return Verdict.NOTHING_RAN if new.obstacle or new.listed else Verdict.TEST_WEAKENED
        return None

    def _of_the_suite(self, hearing: Hearing) -> Verdict | None:
        if (rig := self._suite) is None:
            return None
        sides = self.sides_between(self.base, hearing.sides.change.new, rig.recipe)
        self.lab.doing("Running the suite")
        old, new, original = (rig.first(each) for each in (sides.old, sides.new, sides.old_checks))
        runs = Four(old=old, old_checks=original, old_code=None, new=new)
        objections = Objections(sides, runs, (), self.standard.accepted)
        known = [each.change for each in hearing.found]
        hearing.found += [each for each in objections.found if each.change not in known]
        hearing.dropped = list(dict.fromkeys((*hearing.dropped, *objections.dropped)))
        if verdict := _objected(hearing.found):
            return verdict
        suspects = [*newly_failing(old, new), *passing_unreached(rig, sides, old, new)]
        if new.is_void and not suspects:
            hearing.obstacle = f"in the suite, {new.judgement.reason}"
            return Verdict.NOTHING_RAN
        if verdict := self._of_harm(hearing, harm_of(rig, sides, suspects, is_thorough=self._is_thorough), new):
            return verdict
        others = [each for each in new.failing if each not in suspects]
        hearing.failing_anyway = [each for each in others if each and old.fails([each])]
        if unknown := [each for each in others if each not in hearing.failing_anyway]:
            if WHOLE in unknown and not (new.listed and old.load_error):
                hearing.obstacle = f"the suite fails with and without the change ({new.symptom_of(WHOLE)})"
                return Verdict.INCONCLUSIVE
            if failing := {each: new.symptom_of(each) for each in unknown if each}:
                hearing.still_failing = failing
                return Verdict.STILL_FAILS
        if not new.load_error and new.may_have_stopped(()):
            name = next((each for each in others if each), "a test")
            hearing.obstacle = f"the suite stops at {name}, which fails without the change too"
            hearing.is_suite_cut_short = True
            return Verdict.INCONCLUSIVE
        if self._is_thorough and hearing.premise and not (hearing.premise.new_tests or hearing.guards):
            hearing.guards = _guards(rig, sides, new)
            added = [each for each in new.listed or () if old.listed is not None and old.of(each) is None]
            is_tried = not hearing.guards and sides.old_code not in (sides.old, sides.new)
            hearing.idle = [each for each in added if is_tried and rig.first(sides.old_code).passes([each])]
        passing = (name for name, result in (new.listed or {}).items() if result is Result.PASSED)
        hearing.passing = {*(hearing.passing or ()), *passing} if new.listed is not None else None
        return None

    @property
    def _is_thorough(self) -> bool:
        return self.standard.is_thorough

    @staticmethod
    def _of_harm(hearing: Hearing, harm: Harm, new: Ran) -> Verdict | None:
        hearing.regressions = {each: new.symptom_of(each) for each in harm.broken}
        hearing.flaky += harm.flaky
        if harm.broken:
            return Verdict.REGRESSION
        if harm.unsettled:
            name = harm.unsettled[0] or "the command"
            hearing.obstacle = f"{name} failed once with the change, and then neither with nor without it"
            return Verdict.INCONCLUSIVE
        return None

    def _of_many_runs(self, hearing: Hearing, premise: Premise, sample: Sample) -> Verdict | None:
        """The passes must be too many for luck: of the tests as they are, and of the tests as they were."""
        sides, standard = hearing.sides, self.standard
        if any(each.verdict for each in hearing.found):
            return None
        sample.measure(self.rig, standard.risk, standard.repeat or 0)
        needed = sample.passes_needed(standard.risk)
        if needed > MOST_PASSES:
            hearing.obstacle = f"it failed in only {sample.failed} of {sample.runs} runs without the change"
            return Verdict.INCONCLUSIVE
        if not sample.is_steady:
            self.lab.say(
                f"It fails in {sample.failed} of {sample.runs} runs, so the change must pass {needed} in a row."
            )
        assert hearing.new is not None
        present = [each for each in sample.targets if hearing.new.passes([each])]
        narrowed = sample.narrowed if present == sample.targets else []
        self.lab.doing("Confirming that it is gone", needed - 1)
        while hearing.runs < needed:
            ran = self.rig.run(sides.new, narrowed)
            failing = [each for each in ran.failing if each in present or each not in (hearing.passing or ())]
            if failing and not set(failing) <= set(hearing.flaky):
                hearing.runs, hearing.failed = hearing.runs + 1, 1
                hearing.still_failing = {each: ran.symptom_of(each) for each in failing}
                return Verdict.STILL_FAILS
            if ran.is_void or not ran.passes(narrowed or present):
                hearing.obstacle = f"in a later run with the change, {ran.obstacle or 'a test did not run'}"
                return Verdict.INCONCLUSIVE
            hearing.runs += 1
            if hearing.runs == needed:
                hearing.cautions += of_a_second_run(self.rig, sides, ran, narrowed)
        hearing.cautions += of_ignored_files(self.rig, sides, self.versions.leftovers.copied, narrowed)
        return self._of_the_originals(hearing, premise, sample, needed)

    def _of_the_originals(self, hearing: Hearing, premise: Premise, sample: Sample, needed: int) -> Verdict | None:
        sides = hearing.sides
        is_settled = sides.old_checks in (sides.new, sides.old) or self.rig.first(sides.old_checks).failing
        if is_settled or sample.version != sides.old:
            return None
        self.lab.doing("Confirming it with the original tests", needed - 1)
        for _ in range(needed - 1):
            if (ran := self.rig.run(sides.old_checks, sample.narrowed)).fails(sample.targets):
                assert hearing.new is not None
                runs = Four(old=ran, old_checks=ran, old_code=premise.old_code, new=hearing.new)
                hearing.found = Objections(sides, runs, premise.originals, self.standard.accepted).found
                return _objected(hearing.found)
        return None


def _guards(rig: Rig, sides: Sides, new: Ran) -> list[str]:
    """The change's tests that fail twice on the old code, and pass on the new."""
    if sides.old_code == sides.new or (sides.old_code == sides.old and not sides.carried):
        return []
    old, old_code = rig.first(sides.old), rig.first(sides.old_code)
    own = (each for each in old_code.failed_tests if sides.is_carried(each) or not old.fails([each]))
    if old_code.load_error or not (tests := [each for each in own if new.passes([each])][:MOST_TESTS_RERUN]):
        return []
    again = rig.run(sides.old_code, tests)
    return [each for each in tests if again.fails([each])]


def _of_the_totals(hearing: Hearing, new: Ran) -> Verdict | None:
    """Without an adapter, a test that no longer runs would seem cured."""
    sample, sides = hearing.sample, hearing.sides
    if sample and new.skips_what_fails_in(sample.shown):
        hearing.obstacle = f"with the change, {SKIPPED_INSTEAD}"
        return Verdict.TEST_WEAKENED
    if sample and sample.version == sides.old_code and new.drops_what_fails_in(sample.shown):
        hearing.obstacle = "with the change, fewer tests ran and no more passed, so one that failed may not have run"
        return Verdict.INCONCLUSIVE
    return None


def _objected(found: Sequence[Found]) -> Verdict | None:
    verdicts = {each.verdict for each in found}
    return next((each for each in (Verdict.TEST_WEAKENED, Verdict.EXPECTATION_CHANGED) if each in verdicts), None)


def _doubted(hearing: Hearing) -> Verdict | None:
    is_unclear = any(each.verdict for each in hearing.found)
    is_tampered = any(each.concern is Concern.DETECTS_TESTS for each in hearing.cautions)
    return Verdict.INCONCLUSIVE if is_unclear or is_tampered else None


def _crash(premise: Premise, new: Ran) -> str | None:
    """Where only the output is judged, a program that dies before it prints would seem cured."""
    before = premise.sample.shown if premise.sample else premise.old
    if not new.is_judged_whole or not new.status or new.listed is not None:
        return None
    known = {each.fingerprint for each in before.failures}
    if fresh := next((each for each in new.failures if each.fingerprint not in known), None):
        return fresh.headline()
    return None if before.status == new.status else f"it now exits with status {new.status}"
