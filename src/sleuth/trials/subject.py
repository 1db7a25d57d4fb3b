"""The failure that a technique follows, and the cheapest run that shows it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sleuth.failure.model import Failure
from sleuth.trials.bench import Bench, Invoke
from sleuth.trials.lab import Lab
from sleuth.trials.model import Extent, Outcome
from sleuth.trials.oracle import Ground, Oracle, failures_of
from sleuth.trials.recipe import DEFAULT_TIMEOUT, Recipe
from sleuth.trials.reproduction import Attempt, failing_tests
from sleuth.trials.runners.contract import Invocation

LEAST_PATIENCE_SECONDS = 30
PATIENCE = 10
"""Unless the user sets --timeout, a trial may take this many times as long as the one that first showed the failure."""

_SYMPTOM_CHARS = 300


class Subject:
    """The first run that fails defines it. If tests fail in that run, it is the first of them."""

    def __init__(self, lab: Lab, recipe: Recipe, *, code_moves: bool = False) -> None:
        self._lab = lab
        self._recipe = recipe
        self._oracle = Oracle(recipe, code_moves=code_moves)
        self._is_resumed = False
        self.first: Attempt | None = None
        """The attempt that first showed the failure."""
        self.failing: list[str] = []
        """The tests that failed in it."""
        self.extent = Extent.WHOLE
        """What `attempt` runs unless it is told otherwise."""

    @property
    def test(self) -> str | None:
        return next(iter(self.failing), None)

    @property
    def failure(self) -> Failure | None:
        """None if it printed no trace, or is defined by its output or its time."""
        if self.first is None or self.first.judgement.ground is not Ground.STATUS:
            return None
        return next(iter(failures_of(self.first.trial, self.test)), None)

    @property
    def symptom(self) -> str | None:
        return self.describe(self.first) if self.first else None

    def describe(self, attempt: Attempt) -> str:
        """How an attempt ended, in one redacted line."""
        judgement = attempt.judgement
        with self._lab.lock:
            is_told = judgement.ground is Ground.STATUS and judgement.marks
            failure = next(iter(failures_of(attempt.trial, self.test)), None) if is_told else None
        return self._lab.shown(failure.headline() if failure else judgement.reason)[:_SYMPTOM_CHARS]

    def resume(self, marks: Sequence[str], test: str | None, *, alone: bool) -> None:
        """Follows a failure that was seen on another day, whatever the first run shows."""
        self._oracle.expect(marks)
        self._is_resumed, self.failing = True, [test] if test else []
        self.extent = Extent.ALONE if test and alone else Extent.WHOLE

    def invocation(self, bench: Bench, folder: Path) -> Invocation:
        """The usual one, for an `invoke` that adds to it."""
        return self._alone(bench, folder) or bench.runner.whole(folder, measure=False)

    def attempt(self, bench: Bench, invoke: Invoke | None = None) -> Attempt:
        """One judged run. `invoke` replaces the usual one."""
        extent = Extent.TOGETHER if invoke else self.extent

        def invocation(folder: Path) -> Invocation:
            nonlocal extent
            chosen = invoke(folder) if invoke else self._alone(bench, folder)
            if chosen is None:
                chosen, extent = bench.runner.whole(folder, measure=False), Extent.WHOLE
            return chosen

        usual = self.first.trial.record.finished.seconds if self.first else None
        trial = self._lab.run(bench, invocation, patience(self._recipe, usual))
        assert trial is not None
        with self._lab.lock:
            is_open = self.first is None and not self._is_resumed and not self._recipe.judges_the_whole_run
            failing = failing_tests(trial) if is_open else self.failing
            attempt = Attempt(extent, trial, self._oracle.judge(trial, next(iter(failing), None)))
            if self.first is None and attempt.judgement.outcome is Outcome.SAME_FAILURE:
                self.first, self.failing = attempt, failing
                self._lab.follows(attempt.judgement.marks)
        return attempt

    def judged_again(self, attempt: Attempt) -> Attempt:
        """A run that passed before the failure was known may have skipped its test."""
        with self._lab.lock:
            return replace(attempt, judgement=self._oracle.judge(attempt.trial, self.test))

    def narrow(self, bench: Bench, tries: int = 1) -> list[Attempt]:
        """From now on its test runs alone, if it fails that way too. The attempts that this took."""
        listing = self.first.trial.record.listing if self.first else None
        attempts: list[Attempt] = []
        if self.test is None or listing is None:
            return attempts
        self.extent = Extent.ALONE
        # Plain `go test` lists only the failures, so one result does not show that nothing else ran.
        if len(listing.results) == 1 and bench.runner.name != "go test":
            return attempts
        while len(attempts) < tries and all(each.judgement.outcome is Outcome.PASSED for each in attempts):
            attempts.append(self.attempt(bench))
        if attempts[-1].judgement.outcome is not Outcome.SAME_FAILURE or attempts[-1].extent is Extent.WHOLE:
            self.extent = Extent.WHOLE
        return attempts

    def _alone(self, bench: Bench, folder: Path) -> Invocation | None:
        return bench.runner.only(self.failing[:1], folder, measure=False) if self.extent is Extent.ALONE else None


def patience(recipe: Recipe, usual_seconds: float | None) -> float | None:
    """Other code or input may hang, and must not use up the budget. A run that is too slow need not finish."""
    if recipe.timeout != DEFAULT_TIMEOUT:
        return None
    if recipe.slower_than:
        return min(max(3 * recipe.slower_than, recipe.slower_than + 2), recipe.timeout)
    if usual_seconds is None:
        return None
    return min(round(max(LEAST_PATIENCE_SECONDS, PATIENCE * usual_seconds)), recipe.timeout)
