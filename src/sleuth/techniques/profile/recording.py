"""Makes one profiled run, and has its processes save their readings before anything ends them."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from tempfile import mkdtemp

from sleuth.process import Stopped
from sleuth.process.family import send
from sleuth.techniques.profile.project import Function, Project
from sleuth.techniques.profile.readings import read_folder
from sleuth.techniques.profile.samples import Samples, Stack
from sleuth.techniques.profile.spy import Spies, find_py_spy
from sleuth.trials.bench import Bench
from sleuth.trials.injection import Injection
from sleuth.trials.lab import Ending, Lab
from sleuth.trials.runners.contract import Invocation
from sleuth.trials.trial import Trial
from sleuth.trials.workspace import remove

_INJECTION = Injection(python="profiling.measure", node="profiling/preload.cjs")
_NOTHING = (sys.executable, "-I", "-S", "-c", "")
_SAVING_SECONDS = 3.0
_POLL_SECONDS = 0.01


class Mode(StrEnum):
    SAMPLE = "sample"
    """Time, by py-spy and V8."""
    TRACE = "trace"
    """Time, by cProfile and V8."""
    COUNT = "count"
    MEMORY = "memory"


@dataclass(frozen=True, slots=True)
class Recording:
    samples: Samples
    trial: Trial | None
    """None if the run was cut short."""
    timed_out: bool = False
    refusal: str | None = None
    """Why py-spy could not attach."""


def record(lab: Lab, bench: Bench, project: Project, mode: Mode) -> Recording:
    """After Ctrl-C or the end of the budget, it sets the lab's `ending` and gives what was measured until then."""
    recording = _record(lab, bench, project, mode, bench.recipe.command)
    if bench.recipe.serve and recording.trial and mode in (Mode.SAMPLE, Mode.TRACE):
        _take_out(_record(lab, bench, project, mode, _NOTHING).samples, recording.samples, project)
        lab.notes.append("What the service does to start and to stop was measured in a run of its own, and left out.")
    return recording


def _take_out(idle: Samples, samples: Samples, project: Project) -> None:
    """Start-up varies from run to run, so a call path goes as a whole unless it took much longer with the command."""

    def path(stack: Stack) -> tuple[Function, ...]:
        return tuple(filter(None, map(project.function_at, stack)))

    def totals(of: Samples) -> dict[tuple[Function, ...], float]:
        found: dict[tuple[Function, ...], float] = defaultdict(float)
        for stack, amount in (each for thread in of.threads for each in thread.stacks.items()):
            found[path(stack)] += amount
        return found

    before = totals(idle)
    kept = {key: 1 - before[key] / amount for key, amount in totals(samples).items() if amount > 3 * before[key]}
    for thread in samples.threads:
        thread.stacks = {
            each: amount * kept[path(each)] for each, amount in thread.stacks.items() if path(each) in kept
        }


def _record(lab: Lab, bench: Bench, project: Project, mode: Mode, command: tuple[str, ...]) -> Recording:
    folder = Path(mkdtemp(prefix="profile-", dir=lab.folder))
    program = find_py_spy() if mode is Mode.SAMPLE else None
    watch = _Watch(lab, folder, Spies(program, folder) if program else None, bench.recipe.timeout)
    mode = Mode.TRACE if mode is Mode.SAMPLE and not program else mode
    trial = None
    with lab.bounded(), watch.kept():
        trial = lab.run(
            bench, lambda _: _invocation(bench, command, folder, mode), bench.recipe.timeout + _SAVING_SECONDS
        )
        if watch.is_out_of_budget:
            raise Stopped
    samples = read_folder(folder, project)
    remove(folder)
    is_whole = lab.ending is Ending.FINISHED and not watch.timed_out
    refusal = watch.spies.refusal if watch.spies else None
    return Recording(samples, trial if is_whole else None, watch.timed_out, refusal)


def _invocation(bench: Bench, command: tuple[str, ...], folder: Path, mode: Mode) -> Invocation:
    site = bench.runner.site
    namespace = Path("/proc/self/ns/pid")
    plan = (folder, mode, site.repository.root, os.getpid(), namespace.readlink() if namespace.is_symlink() else "")
    env = {**_INJECTION.variables(site.env), "_SLEUTH_PROFILE": "\n".join(map(str, plan))}
    return Invocation(tuple(map(_INJECTION.word, command)), env)


class _Watch:
    def __init__(self, lab: Lab, folder: Path, spies: Spies | None, timeout: float) -> None:
        self.spies = spies
        self.timed_out = self.is_out_of_budget = False
        self._lab, self._folder, self._timeout = lab, folder, timeout
        self._is_over = threading.Event()

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        thread = threading.Thread(target=self._keep, daemon=True)
        thread.start()
        try:
            with _before_interrupts(self._save):
                yield
        finally:
            self._is_over.set()
            thread.join()
            if self.spies:
                self.spies.finish()

    def _keep(self) -> None:
        began: float | None = None
        margin = min(_SAVING_SECONDS, self._lab.seconds_left / 4)
        while not self._is_over.wait(_POLL_SECONDS):
            if self.spies:
                self.spies.answer()
            # The clock starts with the first process, since --reset comes before it.
            began = began or (time.monotonic() if any(self._folder.iterdir()) else None)
            self.timed_out = began is not None and time.monotonic() - began > self._timeout
            self.is_out_of_budget = self._lab.seconds_left < margin
            if self.timed_out or self.is_out_of_budget:
                # Only a process that has just answered is sure to be the command's still.
                for pid in self._save():
                    send(pid, signal.SIGINT)
                return

    def _save(self) -> list[int]:
        """Gives the processes that did so."""
        asked = {each: pid for each in self._unsaved() if (pid := int(each.stem.partition("-")[0]))}
        (self._folder / "save").touch()
        deadline = time.monotonic() + _SAVING_SECONDS
        for each in (each for each in asked if each.suffix == ".python" and hasattr(signal, "SIGURG")):
            send(asked[each], signal.SIGURG)
        if self.spies:
            self.spies.stop()
        while self._unsaved() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return [pid for each, pid in asked.items() if each.with_suffix(".json").exists()]

    def _unsaved(self) -> list[Path]:
        started = (each for each in self._folder.iterdir() if each.suffix in (".python", ".node"))
        return [each for each in started if not each.with_suffix(".json").exists()]


@contextlib.contextmanager
def _before_interrupts(act: Callable[[], object]) -> Iterator[None]:
    """Once an interrupt is raised, the command's processes are ended within a second."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if is_main and hasattr(signal, name)]
    usual = {number: handler for number in numbers if callable(handler := signal.getsignal(number))}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def interrupted(number: int, frame: object) -> None:
        restore()
        act()
        usual[number](number, None)

    for number in usual:
        signal.signal(number, interrupted)
    try:
        yield
    finally:
        restore()
