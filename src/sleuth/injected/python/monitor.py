"""Which lines ran, from Python 3.12 on. Each line reports once in a test and then runs at full speed."""

from __future__ import annotations

import sys
from types import CodeType
from typing import Any

from .collector import Harvest
from .sources import is_project

_UNRESERVED_TOOLS = (4, 3)


class Monitor:
    def __init__(self) -> None:
        self._api: Any = vars(sys)["monitoring"]
        self._tool: int | None = None
        self._places: list[tuple[CodeType, int]] = []
        self._is_paused = self._is_spent = True

    def resume(self) -> None:
        if self._tool is None:
            self._register()
        if self._is_spent:
            self._api.restart_events()
        self._is_paused = self._is_spent = False

    def pause(self) -> None:
        self._is_paused = True

    def harvest(self) -> Harvest:
        places, self._places, self._is_spent = self._places, [], True
        return Harvest(places, by_line=True)

    def _register(self) -> None:
        api = self._api
        self._tool = next((each for each in _UNRESERVED_TOOLS if api.get_tool(each) is None), None)
        if self._tool is None:
            raise RuntimeError("other tools hold every free slot of sys.monitoring")
        api.use_tool_id(self._tool, "sleuth")
        api.register_callback(self._tool, api.events.PY_START, self._on_start)
        api.register_callback(self._tool, api.events.LINE, self._on_line)
        api.set_events(self._tool, api.events.PY_START)

    def _on_start(self, code: CodeType, offset: int) -> object:
        try:
            if is_project(code.co_filename):
                self._api.set_local_events(self._tool, code, self._api.events.LINE)
        except RecursionError:
            return None
        return self._api.DISABLE

    def _on_line(self, code: CodeType, line: int) -> object:
        if not self._is_paused:
            self._places.append((code, line))
        return self._api.DISABLE
