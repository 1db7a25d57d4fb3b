"""The list that a case must meet before it is closed."""

from collections.abc import Iterator
from dataclasses import dataclass

from sleuth.case.entries import Check, Reproduced
from sleuth.case.ladder import ROOT_CAUSE, rung_of
from sleuth.case.state import Case
from sleuth.codebase.repository import Repository
from sleuth.phrasing import counted, listed
from sleuth.probes.written import calls_in
from sleuth.trials.lab import Lab
from sleuth.trials.model import Outcome
from sleuth.trials.recipe import Recipe
from sleuth.trials.statistics import runs_to_exclude
from sleuth.trials.subject import Subject

GONE, GUARDED, NO_PROBES, EXPLAINED = "failure gone", "regression test", "probes removed", "cause stated"


@dataclass(frozen=True, slots=True, kw_only=True)
class Closing:
    """What only the person who closes it can say."""

    regression_test: Recipe | None = None
    no_seam: str | None = None
    misfires: tuple[str, ...] = ()


def checks(case: Case, lab: Lab, recipe: Recipe | None, closing: Closing) -> Iterator[Check]:
    reproduced = case.reproduction if case.is_reproduced else None
    gone = Check(GONE, False, "it was never reproduced")
    if recipe and reproduced:
        gone = _is_gone(lab, recipe, reproduced, runs_to_exclude(case.tally.rate))
    yield gone
    yield _is_guarded(lab, closing, reproduced.test if reproduced and gone.is_met else None)
    yield _has_no_probes(lab.repository)
    rung = rung_of(case)
    yield Check(EXPLAINED, rung.level >= ROOT_CAUSE, rung.basis)


def _is_gone(lab: Lab, recipe: Recipe, reproduced: Reproduced, needed: int) -> Check:
    """By the user's own command, and not by its narrowest part."""
    lab.say(f"Running the reproduction again: {counted(needed, 'run')}.")
    subject, bench = Subject(lab, recipe), lab.bench(recipe)
    subject.resume(reproduced.marks, reproduced.test, alone=False)
    bench.set_up(None)
    for _ in range(needed):
        attempt = subject.attempt(bench)
        # Plain `go test` does not name the tests that pass.
        if attempt.judgement.outcome is Outcome.NOTHING_RAN and reproduced.test and reproduced.fails_alone:
            subject.resume(reproduced.marks, reproduced.test, alone=True)
            attempt = subject.attempt(bench)
        if attempt.judgement.outcome is not Outcome.PASSED:
            how = "still fails" if attempt.judgement.outcome is Outcome.SAME_FAILURE else "does not pass"
            return Check(GONE, False, f"the reproduction {how}: {subject.describe(attempt)}")
    return Check(GONE, True, f"the reproduction passed in {counted(needed, 'run')}")


def _is_guarded(lab: Lab, closing: Closing, own_test: str | None) -> Check:
    if recipe := closing.regression_test:
        subject = Subject(lab, recipe)
        attempt, shown = subject.attempt(lab.bench(recipe)), lab.shown(" ".join(recipe.command))
        passed = attempt.judgement.outcome is Outcome.PASSED
        return Check(
            GUARDED, passed, f"{shown} passes" if passed else f"{shown} does not pass: {subject.describe(attempt)}"
        )
    if closing.no_seam:
        return Check(GUARDED, True, f"there is no right place for one: {lab.shown(closing.no_seam)}")
    if own_test:
        return Check(GUARDED, True, f"{own_test} failed before, and passes now")
    return Check(GUARDED, False, "give its command after --, or say with --no-seam why there is no place for one")


def _has_no_probes(repository: Repository) -> Check:
    calls = calls_in(repository)
    if left := [f"{each.path}:{each.line}" for each in calls if not each.is_neutral]:
        return Check(NO_PROBES, False, f"{listed(left)} left; `sleuth probes remove` takes them out")
    kept = [f"{each.path}:{each.line} ({each.reason})" for each in calls]
    return Check(NO_PROBES, True, f"these neutral ones stay: {listed(kept, 20)}" if kept else "none is left")
