"""Every line and its order, by `sys.settrace`. It is slow, so only reruns use it, and each test gets a budget."""

from __future__ import annotations

import os
import sys
import threading
from types import CodeType, FrameType
from typing import Any

from .collector import Harvest
from .sources import entry_line, is_project

_FORMATTERS = tuple(
    os.path.join(*parts)
    for parts in (("_pytest", "_io", "saferepr.py"), ("_pytest", "assertion", "util.py"), ("unittest", "util.py"))
)
"""They print the values of a failed assertion. What they call runs only in failing tests, and is not at fault."""


class Tracer:
    """`wanted` limits it to some functions: for each file, their entry lines."""

    def __init__(self, budget: int, wanted: dict[str, list[int]] | None) -> None:
        self._budget = budget
        self._wanted = wanted
        self._handlers: dict[int, tuple[CodeType, Any]] = {}
        self._ticks: dict[tuple[int, int], int] = {}
        self._tick = 0
        self._is_whole = self._is_muted = True
        self._hook = self._on_call
        self._displaced: Any = None

    def resume(self) -> None:
        self._is_muted = False
        self._displaced = sys.gettrace()
        threading.settrace(self._hook)
        sys.settrace(self._hook)

    def pause(self) -> None:
        # Python drops a trace function that raises, as it does at the recursion limit.
        self._is_whole = self._is_whole and sys.gettrace() is self._hook
        sys.settrace(self._displaced)
        self._is_muted = True

    def harvest(self) -> Harvest:
        ticks, is_whole = self._ticks.copy(), self._is_whole and self._tick <= self._budget
        self._ticks, self._tick, self._is_whole = {}, 0, True
        places = {key: (self._handlers[key[0]][0], key[1]) for key in ticks}
        latest = [places[key] for key in sorted(ticks, key=ticks.__getitem__, reverse=True)]
        return Harvest(list(places.values()), is_whole, latest if is_whole else None)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        self._tick += 1
        if self._tick > self._budget:
            sys.settrace(None)
        if self._is_muted:
            return None
        code = frame.f_code
        if id(code) not in self._handlers:
            self._handlers[id(code)] = code, self._handler_for(code)
        return self._handlers[id(code)][1]

    def _handler_for(self, code: CodeType) -> Any:
        if code.co_filename.endswith(_FORMATTERS):
            return self._in_formatter
        if self._wanted is None:
            return self._on_line if is_project(code.co_filename) else None
        entries = self._wanted.get(code.co_filename)
        return self._on_line if entries and entry_line(code) in entries else None

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            self._tick += 1
            self._ticks[id(frame.f_code), frame.f_lineno] = self._tick
            if self._tick > self._budget:
                sys.settrace(None)
        return self._on_line

    def _in_formatter(self, frame: FrameType, event: str, argument: object) -> Any:
        self._is_muted = event != "return"
        return self._in_formatter
