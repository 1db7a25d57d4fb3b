"""Charges the time in which an asyncio loop is idle to the `await` that ends it. No stack shows a suspended task."""

from __future__ import annotations

import sys
from time import perf_counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

_MODULE = "asyncio.selector_events"
_LEAST_SECONDS = 0.0005


class Awaiting:
    def __init__(self) -> None:
        self.waits: dict[tuple[tuple[str, str, int], ...], float] = {}
        """Seconds for each chain of coroutines, outermost first."""

    def install(self) -> None:
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Finds nothing. By the time that asyncio asks for this module, the ones to watch are loaded."""
        if name == _MODULE and "asyncio.base_events" in sys.modules:
            self._watch(sys.modules["asyncio.base_events"].BaseEventLoop)
        return None

    def _watch(self, loops: Any) -> None:
        turn = loops._run_once

        def _run_once(loop: Any) -> None:
            state = vars(loop)
            if not loop._ready:
                began = perf_counter()
                try:
                    turn(loop)
                finally:
                    state["_sleuth_idle"] = state.get("_sleuth_idle", 0) + perf_counter() - began
                return
            if state.get("_sleuth_idle", 0) > _LEAST_SECONDS and (chain := _first_to_wake(loop._ready)):
                self.waits[chain] = self.waits.get(chain, 0) + state.pop("_sleuth_idle")
            turn(loop)

        loops._run_once = _run_once


def _first_to_wake(ready: Any) -> tuple[tuple[str, str, int], ...]:
    for handle in list(ready):
        step = getattr(getattr(handle._callback, "__self__", None), "_coro", None)
        chain = []
        while frame := getattr(step, "cr_frame", None):
            chain.append((frame.f_code.co_name, frame.f_code.co_filename, frame.f_lineno))
            step = getattr(step, "cr_await", None)
        if chain:
            return tuple(chain)
    return ()
