"""Whether a failure comes back, from as few reruns as will tell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sleuth.failure.execution import Observed
from sleuth.process.capture import Echo
from sleuth.progress import Progress
from sleuth.trials.bench import Bench, Invoke
from sleuth.trials.model import Extent, Outcome, Verdict
from sleuth.trials.oracle import Judgement, Oracle
from sleuth.trials.runners.contract import Invocation, Record, Result
from sleuth.trials.service.coverage import with_service
from sleuth.trials.trial import Trial

MOST_TESTS_RERUN = 40
FEWEST_RERUNS, MOST_RERUNS = 2, 4
PASSES_ALONE = 4
"""How often a test must pass alone before its order is blamed."""
CHEAP_SECONDS = 1.5
"""Reruns past the fewest stop once they have taken this long, or as long as the first run."""
WHOLE_RERUN_SECONDS = 120
"""The time that rerunning the whole command may take, unasked."""


@dataclass(frozen=True, slots=True)
class Attempt:
    extent: Extent
    trial: Trial
    judgement: Judgement


class Reproducer:
    """`repeat` is the exact number of runs. Without it, a test runner gets a few, and any other command one."""

    def __init__(self, bench: Bench, repeat: int | None, progress: Progress) -> None:
        self._bench = bench
        self._runner = bench.runner
        self._repeat = repeat
        self._progress = progress
        self._oracle = Oracle(bench.recipe)
        self._failing: list[str] = []
        self._narrowed: Record | None = None
        self.attempts: list[Attempt] = []

    def run_first(self, echo: Echo | None) -> None:
        self._bench.set_up(echo)
        self._attempt(Extent.WHOLE, echo)

    def rerun(self) -> None:
        """`attempts` stays whole if this is interrupted."""
        while extent := self._next_extent():
            self._progress("Rerunning", len(self.attempts) + 1, self._repeat)
            if not self._attempt(extent) or (extent is not Extent.WHOLE and self._is_void(self.attempts[-1])):
                self._failing = []

    def observe(self) -> Observed:
        failed = self.failed
        if failed is None or self._bench.recipe.slower_than is not None:
            return Observed()
        observed = self._runner.observe(failed.trial.record, self._narrowed, self._extra)
        # The narrowest failing run has least of the passing tests in it.
        served = (each.trial.record.served for each in reversed(self.attempts) if each.judgement.marks)
        folder = next((each.coverage for each in served if each and each.coverage), None)
        return with_service(observed, folder, self._runner.site) if folder else observed

    @property
    def failed(self) -> Attempt | None:
        """The first attempt that failed."""
        failures = (Outcome.SAME_FAILURE, Outcome.ANOTHER_FAILURE)
        return next((each for each in self.attempts if each.judgement.outcome in failures), None)

    @property
    def test(self) -> str | None:
        """The test that the verdict is about, if it is about one."""
        return next(iter(self._failing), None)

    @property
    def counted(self) -> list[Attempt]:
        """A rerun in which nothing ran is no evidence."""
        return [each for number, each in enumerate(self.attempts) if not number or not self._is_void(each)]

    def verdict(self) -> Verdict:
        counted = [each for each in self.attempts if not self._is_void(each)]
        if not counted:
            return Verdict.NOTHING_RAN
        if self.failed is None:
            return Verdict.PASSED
        if len(counted) == 1:
            return Verdict.FAILED_ONCE
        if len({each.judgement.outcome for each in counted}) == 1:
            return Verdict.DETERMINISTIC
        alone, whole = self._outcomes(Extent.ALONE), self._outcomes(Extent.WHOLE)
        in_company = len(whole) > 1 or Outcome.SAME_FAILURE in self._outcomes(Extent.TOGETHER)
        if set(alone) == {Outcome.PASSED} and set(whole) == {Outcome.SAME_FAILURE} and in_company:
            return Verdict.ORDER_DEPENDENT
        return Verdict.INTERMITTENT

    def _next_extent(self) -> Extent | None:
        if self._repeat:
            filler = Extent.ALONE if self._failing else Extent.WHOLE
            return (self._needed() or filler) if len(self.attempts) < self._repeat else None
        return self._needed() if self._runner.repeatable and self.failed else None

    def _needed(self) -> Extent | None:
        """The run that would tell most, or None once enough is known."""
        reruns = self.attempts[1:]
        if not self._failing:
            return self._another_whole()
        if not reruns and len(self._failing) > 1:
            return Extent.TOGETHER
        alone = self._outcomes(Extent.ALONE)
        if set(alone) == {Outcome.PASSED}:
            enough = min(PASSES_ALONE, self._repeat // 2) if self._repeat else PASSES_ALONE
            return Extent.ALONE if len(alone) < enough else self._another_whole()
        spent = sum(each.trial.record.finished.seconds for each in reruns)
        is_cheap = spent < max(CHEAP_SECONDS, self._seconds) and len(reruns) < MOST_RERUNS
        return Extent.ALONE if len(reruns) < FEWEST_RERUNS or is_cheap else None

    def _another_whole(self) -> Extent | None:
        done = sum(each.extent is Extent.WHOLE for each in self.attempts)
        affordable = self._repeat or done * self._seconds <= WHOLE_RERUN_SECONDS
        return Extent.WHOLE if done <= FEWEST_RERUNS and affordable else None

    def _attempt(self, extent: Extent, echo: Echo | None = None) -> bool:
        measures = self._bench.recipe.slower_than is None
        invoke: Invoke
        if extent is Extent.WHOLE:
            invoke = partial(self._runner.whole, measure=measures and self.failed is None)
        else:
            tests = self._failing[: MOST_TESTS_RERUN if extent is Extent.TOGETHER else 1]
            invoke = partial(self._runner.only, tests, measure=self._narrowed is None)
        is_first = self.failed is None or (extent is not Extent.WHOLE and self._narrowed is None)
        trial = self._bench.run(invoke, echo, measures_service=measures and is_first)
        if trial is None:
            return False
        if extent is not Extent.WHOLE:
            self._narrowed = self._narrowed or trial.record
        if self.failed is None and not self._bench.recipe.judges_the_whole_run:
            self._failing = failing_tests(trial)
        self.attempts.append(Attempt(extent, trial, self._oracle.judge(trial, self.test)))
        return True

    def _extra(self, invoke: Callable[[Path], Invocation]) -> Record | None:
        if self._repeat or not self._runner.repeatable:
            return None
        self._progress("Measuring coverage", len(self.attempts), None)
        trial = self._bench.run(invoke)
        return trial.record if trial else None

    @property
    def _seconds(self) -> float:
        return self.attempts[0].trial.record.finished.seconds

    def _outcomes(self, extent: Extent) -> Sequence[Outcome]:
        return [each.judgement.outcome for each in self.attempts if each.extent is extent and not self._is_void(each)]

    @staticmethod
    def _is_void(attempt: Attempt) -> bool:
        return attempt.judgement.outcome is Outcome.NOTHING_RAN


def failing_tests(trial: Trial) -> list[str]:
    """The one that the output reports first comes first, since the diagnosis is about it."""
    listing, finished = trial.record.listing, trial.record.finished
    failing = [test for test, result in listing.results.items() if result is Result.FAILED] if listing else []
    if not failing or not finished.status:
        return []
    first = next((each.test for each in trial.reading.failures if each.test), None)
    return sorted(failing, key=lambda test: not (first and test.endswith(first)))
