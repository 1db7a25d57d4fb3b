"""Which functions ran, before Python 3.12, by the C profiler behind cProfile.

Unlike a trace function it adds no frame, copies no local variable, and leaves `sys.settrace` to coverage.py and
debuggers. That makes it fit for the user's own run.
"""

from __future__ import annotations

import sys
import threading
from _lsprof import Profiler as CProfiler
from types import CodeType, FrameType

from .collector import Harvest
from .sources import is_project


class _Profile(CProfiler):
    def __call__(self, frame: FrameType, event: str, argument: object) -> None:
        """Code that saves `sys.getprofile()` and puts it back makes this the profile function."""
        self.enable(False, False)


class Profiler:
    def __init__(self) -> None:
        self._own = _Profile()
        self._threads: list[tuple[int, _Profile]] = []
        threading.setprofile(self._on_new_thread)

    def resume(self) -> None:
        if sys.getprofile() is None:
            self._own.enable(False, False)

    def pause(self) -> None:
        if isinstance(sys.getprofile(), _Profile):
            self._own.disable()

    def harvest(self) -> Harvest:
        running, threads = sys._current_frames(), self._threads[:]
        codes = []
        for profile in (self._own, *(profile for _, profile in threads)):
            codes += [entry.code for entry in profile.getstats()]
            profile.clear()
        self._threads[: len(threads)] = [each for each in threads if each[0] in running]
        ours = (code for code in codes if isinstance(code, CodeType) and is_project(code.co_filename))
        return Harvest([(code, 0) for code in ours], by_line=False)

    def _on_new_thread(self, frame: FrameType, event: str, argument: object) -> None:
        profile = _Profile()
        self._threads.append((threading.get_ident(), profile))
        profile.enable(False, False)
