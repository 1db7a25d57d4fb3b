"""Runs candidates, remembers what each did, and says which of them give the failure."""

import hashlib
import queue
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sleuth.errors import SleuthError
from sleuth.techniques.reduce.likeness import Likeness, Trait, trait_of_output, traits_of
from sleuth.techniques.reduce.stage import Setting, Stage
from sleuth.trials.bench import NOT_EXECUTABLE, NOT_FOUND
from sleuth.trials.model import Outcome
from sleuth.trials.oracle import Ground, Judgement, Oracle, failures_of
from sleuth.trials.recipe import DEFAULT_TIMEOUT
from sleuth.trials.reproduction import failing_tests
from sleuth.trials.runners.contract import Invocation, Runner
from sleuth.trials.statistics import runs_to_exclude
from sleuth.trials.trial import Trial

LEAST_PATIENCE_SECONDS, PATIENCE = 2.0, 5
"""Deleting from a loop often makes it endless, and taking a slow candidate for a hung one costs only some bytes."""
MOST_TRIES = 20


@dataclass(frozen=True, slots=True)
class Seen:
    outcome: Outcome
    symptom: str
    traits: tuple[Trait, ...] | None = None
    """None where the user's own definition of the failure decides."""
    hung: bool = False


class Judge:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._lab = setting, setting.lab
        self._oracle = Oracle(setting.recipe)
        self._stages: queue.SimpleQueue[Stage] = queue.SimpleQueue()
        self._stages.put(Stage(setting))
        self._seen: dict[bytes, list[Seen]] = {}
        self._test: str | None = None
        self._slowest = 0.0
        self._is_plain = self._has_neighbours = False
        self.first: Seen | None = None
        self.likeness: Likeness | None = None
        self.is_narrow = False
        """Whether the failing test runs alone."""
        self.tries = 1
        """How often a candidate must pass before it is given up."""

    @property
    def state(self) -> tuple[int, int]:
        """While it stays the same, so does the verdict on every candidate."""
        return self.tries, self.likeness.leniency if self.likeness else 0

    @property
    def is_slow(self) -> bool:
        return self._slowest > 10

    def baseline(self) -> Seen:
        """One run of the original."""
        seen = self.run(self._setting.original.content, is_original=True)
        if seen.outcome is Outcome.SAME_FAILURE and self.first is None:
            self.first, self.likeness = seen, Likeness(seen.traits[0]) if seen.traits else None
        elif seen.outcome is Outcome.SAME_FAILURE and self.likeness:
            self.likeness.calibrate(seen.traits or ())
        self._has_neighbours |= seen.outcome is Outcome.ANOTHER_FAILURE
        return seen

    def narrow(self) -> None:
        """A test in the file itself needs no narrowing: the others are the first thing to go."""
        if self._test and self._setting.original.path.name not in self._test:
            self.is_narrow = True
            self.is_narrow = any(self.is_same(self.run(self._setting.original.content)) for _ in range(self.tries))

    def expect(self, failed: int, runs: int) -> None:
        if failed < runs:
            self.tries = max(self.tries, min(runs_to_exclude(failed / (runs + 1)), MOST_TRIES))

    def is_same(self, seen: Seen) -> bool:
        if seen.outcome is not Outcome.SAME_FAILURE:
            return False
        return self.likeness is None or self.likeness.holds(seen.traits or ())

    def known(self, content: bytes) -> bool | None:
        """None if only another run can tell."""
        runs = self._seen.get(_key(content), [])
        if any(map(self.is_same, runs)):
            return True
        is_final = any(each.hung or not (self._has_neighbours or each.outcome is Outcome.PASSED) for each in runs)
        return False if is_final or len(runs) >= self.tries else None

    def fails(self, content: bytes) -> bool:
        while (verdict := self.known(content)) is None:
            seen = self.run(content)
            with self._lab.lock:
                self._seen.setdefault(_key(content), []).append(seen)
                if self.likeness and seen.outcome is Outcome.SAME_FAILURE:
                    self.likeness.learn(seen.traits or ())
        return verdict

    def first_failing(self, candidates: Sequence[bytes]) -> int | None:
        verdicts = self._lab.together(self.fails, candidates)
        for at in (at for at, verdict in enumerate(verdicts) if verdict):
            # Runs that overlap in one folder may have read each other's files.
            if len(candidates) == 1 or self._setting.moves:
                return at
            self._seen.pop(_key(candidates[at]), None)
            if self.fails(candidates[at]):
                return at
        return None

    def tally(self) -> tuple[int, Counter[str]]:
        """How many candidates hung, and the symptoms of those that only the stricter comparison refused."""
        last = [runs[-1] for key, runs in self._seen.items() if key != _key(b"")]
        alike = (each.symptom for each in last if each.outcome is Outcome.SAME_FAILURE and not self.is_same(each))
        return sum(each.hung for each in last), Counter(alike)

    def run(self, content: bytes | None, *, is_original: bool = False, is_last: bool = False) -> Seen:
        try:
            stage = self._stages.get_nowait()
        except queue.Empty:
            stage = Stage(self._setting)
        try:
            timeout = None if is_original and not self._setting.recipe.slower_than else self._timeout(is_last)
            return self._run_on(stage, content, timeout, is_original)
        except SleuthError as error:
            # The file may be the program itself, and have lost its first line.
            if is_original or error.code not in (NOT_FOUND, NOT_EXECUTABLE):
                raise
            return Seen(Outcome.NOTHING_RAN, error.message)
        finally:
            self._stages.put(stage)
            with self._lab.lock:
                self._setting.original.guard(self._lab)

    def _run_on(self, stage: Stage, content: bytes | None, timeout: float | None, is_original: bool) -> Seen:
        bench = stage.bench
        if self._is_plain:
            bench.runner = Runner(bench.recipe.command, bench.runner.site)

        def invocation(folder: Path) -> Invocation:
            alone = bench.runner.only([self._test], folder, measure=False) if self._test and self.is_narrow else None
            return alone or bench.runner.whole(folder, measure=False)

        stage.put(content)
        trial = self._lab.run(bench, invocation, timeout)
        assert trial is not None
        with self._lab.lock:
            if is_original:
                trial = self._as_original(trial)
            seen = self._seen_in(trial, self._oracle.judge(trial, self._test), stage, content or b"")
        self._lab.discard(trial)
        return seen

    def _as_original(self, trial: Trial) -> Trial:
        finished, listing = trial.record.finished, trial.record.listing
        self._slowest = max(self._slowest, finished.seconds)
        if self.first is None and not self._setting.recipe.judges_the_whole_run:
            self._test = next(iter(failing_tests(trial)), None)
            # A crash while the tests load is a failure to reduce like any other, though no test ran.
            if not self._test and listing and listing.obstacle and finished.status and trial.reading.failures:
                self._is_plain = True
                return replace(trial, record=replace(trial.record, listing=None))
        return trial

    def _seen_in(self, trial: Trial, judgement: Judgement, stage: Stage, content: bytes) -> Seen:
        def plain(text: str) -> str:
            return text.replace(f"{stage.top}/", "").replace(str(stage.top), ".")

        finished = trial.record.finished
        if judgement.outcome is not Outcome.SAME_FAILURE or judgement.ground is not Ground.STATUS:
            hung = finished.status is None and judgement.outcome is Outcome.NOTHING_RAN
            return Seen(judgement.outcome, plain(judgement.reason), hung=hung)
        if failures := failures_of(trial, self._test):
            traits = traits_of(failures, stage.path.name, content, plain)
            return Seen(judgement.outcome, plain(failures[0].headline()), traits)
        trait = trait_of_output(judgement.reason, finished, content, plain)
        return Seen(judgement.outcome, plain(judgement.reason), None if self._test else (trait,))

    def _timeout(self, is_last: bool) -> float | None:
        recipe = self._setting.recipe
        if recipe.slower_than:
            return min(recipe.slower_than * 1.2 + 0.1, recipe.timeout)
        if recipe.timeout != DEFAULT_TIMEOUT:
            return None
        return max(LEAST_PATIENCE_SECONDS, PATIENCE * self._slowest) * (10 if is_last else 1)


def _key(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
