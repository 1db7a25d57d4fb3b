"""Samples every thread's stack from a thread of its own."""

from __future__ import annotations

import _thread
import sys
from time import perf_counter, sleep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_INTERVAL = 0.003


class Sampler:
    def __init__(self) -> None:
        self._seconds: dict[tuple[int, tuple[Any, ...]], float] = {}
        self._is_over = False
        _thread.start_new_thread(self._sample, ())

    def stop(self) -> list[tuple[int, tuple[Any, ...], float]]:
        """Rows of a thread, a stack with its outermost frame first, and seconds."""
        self._is_over = True
        return [(thread, stack, seconds) for (thread, stack), seconds in self._seconds.copy().items()]

    def _sample(self) -> None:
        own, last = _thread.get_ident(), perf_counter()
        while not self._is_over:
            sleep(_INTERVAL)
            # Native code may keep this thread waiting, so a sample weighs as much as the time since the last.
            now = perf_counter()
            for key in _stacks(own):
                self._seconds[key] = self._seconds.get(key, 0) + now - last
            last = now


def _stacks(own: int) -> list[tuple[int, tuple[Any, ...]]]:
    found = []
    for thread, innermost in sys._current_frames().items():
        stack = []
        frame: Any = innermost if thread != own else None
        while frame:
            stack.append((frame.f_code.co_name, frame.f_code.co_filename, frame.f_lineno or 0))
            frame = frame.f_back
        if stack:
            found.append((thread, tuple(reversed(stack))))
    return found
