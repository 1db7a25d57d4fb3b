"""What is measured inside a Python process: calls by cProfile's engine, or memory by tracemalloc's."""

from __future__ import annotations

import _thread
import os
import sys
from time import perf_counter

from .sampler import Sampler

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_FRAMES = 30
_RESUMABLE = 0x20 | 0x80 | 0x200
"""The flags of generators and coroutines, of which cProfile counts each step as a call."""
_LEAST_GROWTH = 128 * 1024


class Meter:
    """By itself it serves a process that py-spy watches from outside."""

    def __init__(self) -> None:
        self.cwd = os.getcwd()

    def start(self) -> None:
        pass

    def discard(self) -> None:
        """In a fork, what was measured so far is the parent's."""

    def stop(self) -> dict[str, Any]:
        return {"background": _background_threads()}


class Calls(Meter):
    """From Python 3.12, cProfile keeps one stack for all threads. Its counts stay right, but its times do not.

    So where times are wanted, a sampler takes over when the first thread starts.
    """

    def __init__(self, is_timed: bool) -> None:
        super().__init__()
        self._profilers: list[tuple[int, Any]] = []
        self._sampler: Sampler | None = None
        self._may_switch = is_timed

    def start(self) -> None:
        if sys.version_info < (3, 12):
            import threading

            threading.setprofile(self._in_new_thread)
        elif self._may_switch:
            sys.addaudithook(self._audit)
        self._enable()

    def discard(self) -> None:
        self._may_switch = False
        for _, profiler in self._profilers:
            profiler.disable()

    def stop(self) -> dict[str, Any]:
        self.discard()  # This also closes the calls that are still under way, such as one that hangs.
        stacks = self._sampler.stop() if self._sampler else []
        graphs = [(thread, [_entry(each) for each in profiler.getstats()]) for thread, profiler in self._profilers]
        return {**super().stop(), "graphs": graphs, "stacks": stacks}

    def _enable(self) -> None:
        from _lsprof import Profiler

        profiler = Profiler()
        profiler.enable(subcalls=True, builtins=True)
        self._profilers.append((_thread.get_ident(), profiler))

    def _in_new_thread(self, frame: FrameType, event: str, argument: object) -> None:
        self._enable()

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._may_switch and event.startswith("_thread.start_"):
            self.discard()
            self._sampler = Sampler()


class Memory(Meter):
    """Looks at every return, when a function's locals are still alive, so that a short peak is seen too."""

    def __init__(self, root: str) -> None:
        import _tracemalloc

        super().__init__()
        self._engine = _tracemalloc
        self._root = os.path.join(root, "")
        self._is_waiting = True
        self._peak: list[Any] = []
        self._last = self._highest = 0
        self._started = self._spent = 0.0
        self._next = float(_LEAST_GROWTH)

    def start(self) -> None:
        """Tracing is slow, so it waits for the project's first code."""
        if self._engine.is_tracing():
            self._engine.clear_traces()
            self._begin()
        else:
            sys.addaudithook(self._audit)

    def discard(self) -> None:
        self._is_waiting = False
        sys.setprofile(None)

    def stop(self) -> dict[str, Any]:
        self.discard()
        self._next = float("inf")
        now, highest = self._engine.get_traced_memory()
        end = self._held()
        self._engine.stop()
        return {"peak": end if now >= self._last else self._peak, "end": end, "highest": max(self._highest, highest)}

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._is_waiting and event == "exec":
            file = getattr(arguments[0], "co_filename", "<")
            if file[:1] != "<" and "-packages" not in file and os.path.realpath(file).startswith(self._root):
                self._begin()

    def _begin(self) -> None:
        import threading

        self._is_waiting, self._started = False, perf_counter()
        self._engine.start(_FRAMES)
        threading.setprofile(self._look)
        sys.setprofile(self._look)

    def _look(self, frame: FrameType, event: str, argument: object) -> None:
        if event[-1] == "n" and (now := self._engine.get_traced_memory()[0]) > self._next:
            self._next, began = float("inf"), perf_counter()
            self._peak, self._last = self._held(), now
            self._spent += perf_counter() - began
            is_cheap = self._spent < 0.5 + (began - self._started) / 4
            self._next = max(now * (1.05 if is_cheap else 1.4), now + _LEAST_GROWTH)

    def _held(self) -> list[Any]:
        """Bytes and blocks for each traceback, innermost frame first."""
        totals: dict[int, list[Any]] = {}
        for trace in self._engine._get_traces():
            total = totals.get(id(trace[2]))
            if total is None:
                total = totals[id(trace[2])] = [trace[2], 0, 0]
            total[1] += trace[1]
            total[2] += 1
        return [each for each in totals.values() if each[1] >= 512]


def _entry(entry: Any) -> tuple[Any, ...]:
    callees = [(_label(each.code), _calls(each), each.totaltime) for each in entry.calls or ()]
    return _label(entry.code), _calls(entry), entry.inlinetime, entry.totaltime, callees


def _calls(entry: Any) -> int:
    return 0 if getattr(entry.code, "co_flags", 0) & _RESUMABLE else int(entry.callcount)


def _label(code: Any) -> tuple[str, str, int]:
    return (code, "", 0) if isinstance(code, str) else (code.co_name, code.co_filename, code.co_firstlineno)


def _background_threads() -> list[int]:
    """Daemon threads that are still alive: the program did not wait for them."""
    threads = sys.modules["threading"].enumerate() if "threading" in sys.modules else ()
    return [number for each in threads if each.daemon for number in (each.ident, getattr(each, "native_id", 0))]
