"""What the trials of one technique share: a private folder, a time budget, the jobs, and the count of runs."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.process import Stopped
from sleuth.progress import Progress, silent
from sleuth.trials.bench import Bench, Invoke
from sleuth.trials.environment import site_in
from sleuth.trials.recipe import PORT, Recipe
from sleuth.trials.replay import Replay
from sleuth.trials.runners import runner_for
from sleuth.trials.runners.contract import Site
from sleuth.trials.trial import Trial
from sleuth.trials.workspace import marked, remove, workspace

DEFAULT_TIME_BUDGET = 1800.0

Item = TypeVar("Item")
Result = TypeVar("Result")


class Ending(StrEnum):
    FINISHED = "finished"
    OUT_OF_TIME = "out-of-time"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True, slots=True, kw_only=True)
class Conditions:
    time_budget: float = DEFAULT_TIME_BUDGET
    jobs: int = 1
    stdin: Callable[[], bytes | Iterable[bytes] | None] = bytes
    """Gives each run's standard input."""
    progress: Progress = silent
    say: Callable[[str], None] = lambda text: None
    """Takes a sentence for the person who waits, such as the number of runs to expect."""
    follows: Callable[[tuple[str, ...]], None] = lambda marks: None
    """Is told which failure is being followed."""
    replay: Replay | None = None
    """Given to a search that may be cut short and resumed, while its code and command stay the same."""

    def __post_init__(self) -> None:
        if not (math.isfinite(self.time_budget) and self.time_budget > 0):
            raise SleuthError("bad-argument", f"--time-budget is {self.time_budget:g}.", "Give a time above 0.")


class Lab:
    """Made by `opened`."""

    def __init__(self, repository: Repository, conditions: Conditions, folder: Path, redactor: Redactor) -> None:
        self.repository = repository
        self.folder = folder
        self.redactor = redactor
        self.jobs = conditions.jobs
        self.follows = conditions.follows
        self.stdin = conditions.stdin
        self.replay = conditions.replay
        self.runs = 0
        self.ending = Ending.FINISHED
        self.notes: list[str] = []
        """For the report. They are redacted when it is made."""
        self.site = marked(site_in(repository), folder)
        """The user's own checkout."""
        self.lock = threading.RLock()
        """Held while reading or judging a trial, since the redactor and the oracle remember things."""
        self._conditions = conditions
        self._started = time.monotonic()
        self._activity: tuple[str, int | None] = ("Running", None)
        self._runs_before = 0
        self._is_cancelled = False

    @classmethod
    @contextlib.contextmanager
    def opened(
        cls, repository: Repository, conditions: Conditions, redactor: Redactor | None = None
    ) -> Iterator["Lab"]:
        with workspace() as folder:
            yield cls(repository, conditions, folder, redactor or Redactor())

    @contextlib.contextmanager
    def bounded(self) -> Iterator[None]:
        """Ctrl-C or the end of the budget leaves the block quietly, so that what is known can be reported."""
        try:
            yield
        except KeyboardInterrupt:
            self.ending = Ending.INTERRUPTED
        except Stopped:
            self.ending = Ending.OUT_OF_TIME

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def seconds_left(self) -> float:
        return self._conditions.time_budget - self.seconds

    def should_stop(self) -> bool:
        return self._is_cancelled or self.seconds_left <= 0

    def say(self, text: str) -> None:
        self._conditions.say(self.shown(text))

    def shown(self, text: str) -> str:
        """Any text as it may be shown: inert and redacted."""
        with self.lock:
            return self.redactor.redact(inert(text.encode(errors="replace").decode()))

    def doing(self, activity: str, runs: int | None = None, *, done: int = 0) -> None:
        """Names what the next runs are for, and how many they may be. The progress line counts on from `done`."""
        self._activity, self._runs_before = (activity, runs), self.runs - done

    def bench(self, recipe: Recipe, site: Site | None = None, stdin: Callable[[], bytes] | None = None) -> Bench:
        """By default in the user's checkout. A recipe whose trials cannot overlap brings the jobs down to one."""
        reasons = {
            "--reset shows that they share state": recipe.reset,
            "they are timed": recipe.slower_than,
            "the service has a fixed port": recipe.serve and PORT not in recipe.ready_at,
        }
        if self.jobs > 1 and (why := next((why for why, holds in reasons.items() if holds), None)):
            self.notes.append(f"The runs were made one at a time, despite --jobs, since {why}.")
            self.jobs = 1
        runner = runner_for(recipe.command, site or self.site)
        return Bench(recipe, runner, self.folder, self.redactor, stdin or self._conditions.stdin, self.should_stop)

    def run(self, bench: Bench, invoke: Invoke | None = None, timeout: float | None = None) -> Trial | None:
        """One counted trial, by default of the whole command. Raises `Stopped` once the budget is spent."""
        if self.should_stop():
            raise Stopped
        with self.lock:
            activity, total = self._activity
            number = self.runs - self._runs_before + 1
            self._conditions.progress(f"{activity}, run", number, total and max(total, number))
        trial = bench.run(invoke or (lambda folder: bench.runner.whole(folder, measure=False)), timeout=timeout)
        with self.lock:
            self.runs += trial is not None
        return trial

    def discard(self, trial: Trial) -> None:
        """Frees a trial's folder, for techniques that make thousands."""
        remove(trial.record.folder)

    def together(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """The results in order, from up to `jobs` threads. An error in one ends the others' programs."""
        if self.jobs == 1 or len(items) < 2:
            return [work(each) for each in items]
        with ThreadPoolExecutor(self.jobs) as pool:
            futures = [pool.submit(work, each) for each in items]
            try:
                while True:
                    done, waiting = wait(futures, 0.25, FIRST_EXCEPTION)
                    for each in done:
                        each.result()
                    if not waiting:
                        return [each.result() for each in futures]
            except BaseException:
                self._is_cancelled = True
                pool.shutdown(cancel_futures=True)
                self._is_cancelled = False
                raise
