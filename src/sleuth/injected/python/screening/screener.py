"""Stops the run at a stage, and lets it go on from there once for each edit, in a fork.

At `loaded`, the tests are collected, and an edit is swapped in. At `unloaded`, the project is yet to be imported.
Either way the edit is on the disk too, for the programs that a test starts. At `unforked`, the tests just run, which
shows how they fail when nothing interferes.
"""

from __future__ import annotations

import gc
import os
import sys
import time
from typing import Any, Callable

from ..journal import Journal
from ..recorder import Recorder
from .attempt import Attempt
from .forks import Forks
from .keeping import Keeper
from .swapping import Swapper, Swaps

LEAST_CPU_SECONDS = 1.0
SPARE_BYTES = 1024**3

_WALL_PER_CPU = 6
"""On a busy machine."""
_WORK_PER_START = 10


class _Relay(Journal):
    def __init__(self, listener: Callable[[dict[str, Any]], None]) -> None:
        self._listener = listener

    def add(self, **record: Any) -> None:
        self._listener(record)


class Screener(Recorder):
    def __init__(self, plan: dict[str, Any]) -> None:
        super().__init__(plan)
        self._screen = plan["screen"]
        self._folder = os.path.dirname(plan["path"])
        self._answers = Journal(self._folder, "answers")
        self._born = time.monotonic()
        self._swapper = Swapper()
        self._attempt: Attempt | None = None
        self.results = _Relay(self._hear)

    @property
    def is_done(self) -> bool:
        return self._attempt is not None and self._attempt.is_done

    def reach(self, stage: str) -> None:
        """At the planned stage, only the forks return."""
        planned = self._screen["stage"]
        if (stage, planned) == ("unloaded", "loaded"):
            self._swapper.watch()
        elif (stage, planned) == ("unloaded", "unforked"):
            report = os.open(os.path.join(self._folder, "answers-0.jsonl"), os.O_WRONLY | os.O_CREAT, 0o600)
            self._attempt = Attempt(report, self._screen["tests"], self._screen["ample"])
        elif stage == planned:
            try:
                self._serve(stage == "loaded")
            finally:
                if self._attempt is None:
                    os._exit(0)

    def note_failure(self, test: str | None, error: BaseException | None) -> None:
        if self._attempt:
            self._attempt.note_failure(test, error)

    def finish(self, test: str | None) -> None:
        if self._attempt:
            self._attempt.finish(test)

    def close(self) -> None:
        """pytest has yet to tear its fixtures down."""
        if self.plan["runner"] != "pytest":
            self.end()

    def end(self) -> None:
        if self._attempt:
            self._attempt.end()

    def _hear(self, record: dict[str, Any]) -> None:
        if self._attempt and record["kind"] == "result":
            self._attempt.note_result(record["test"], record["result"])

    def _serve(self, is_loaded: bool) -> None:
        screen = self._screen
        if (is_loaded and not self._swapper.settle()) or not Forks.are_faithful():
            return
        modules = (each for each in list(sys.modules.values()) if type(each) is type(sys))
        files = (vars(each).get("__file__") for each in modules) if not is_loaded else ()
        imported = {os.path.realpath(each) for each in files if isinstance(each, str)}
        keeper, forks, ample = Keeper(screen["top"]), Forks(), screen["ample"]
        gc.freeze()
        if pipe := forks.start(ample):
            self._attempt = Attempt(pipe, screen["tests"], ample)
            return
        base = forks.wait(ample * _WALL_PER_CPU, 0, float("inf"))
        if base.get("error") != screen["error"] or screen["tests"][0] not in base.get("failed", ()) or base["late"]:
            return
        tests = [each for each in screen["tests"] if each in base["passed" if each in screen["guards"] else "failed"]]
        tight = _tight(base["seconds"], is_cut_short=(base.get("error") or [""])[0] != "AssertionError")
        mark = (base.get("error") or [])[1:2]
        now = time.monotonic()
        deadline = now + max(screen["seconds"], _WORK_PER_START * (now - self._born))
        for number, edits in enumerate(screen["edits"]):
            if (number and time.monotonic() > deadline) or not keeper.restore():
                return
            texts = self._texts(edits)
            swaps = self._swaps(texts) if is_loaded else []
            if swaps is None or not imported.isdisjoint(texts) or not all(map(keeper.holds, texts)):
                self._answers.add(number=number, survived=None)
                continue
            for path, (_, new) in texts.items():
                keeper.put(path, new)
            if pipe := forks.start(tight + ample):
                attempt = Attempt(pipe, tests, ample, tight, mark[0] if mark else ())
                lines_move = any(len(old.splitlines()) != len(new.splitlines()) for old, new in texts.values())
                _swap(swaps, attempt, lines_move)
                self._attempt = attempt
                return
            walls = (3 * base["wall"] + _WALL_PER_CPU * each for each in (tight, tight + ample))
            report = forks.wait(next(walls), next(walls), 3 * base["bytes"] + SPARE_BYTES)
            survived = report.get("passed") == tests
            self._answers.add(number=number, survived=None if report.get("misled") and not survived else survived)
            if survived:
                # It may be the fix, and Sleuth hears of it only when this process ends.
                deadline = min(deadline, time.monotonic() + screen["lingering"] * (now - self._born))

    def _texts(self, edits: dict[str, list[tuple[int, int, str]]]) -> dict[str, tuple[bytes, bytes]]:
        """Each file before and after. Bytes travel as Latin-1, and a file's edits come last one first."""
        texts = {}
        for path, own in edits.items():
            old = new = self._screen["files"][path]
            for start, end, text in own:
                new = new[:start] + text + new[end:]
            texts[path] = old.encode("latin-1"), new.encode("latin-1")
        return texts

    def _swaps(self, texts: dict[str, tuple[bytes, bytes]]) -> Swaps | None:
        found = [self._swapper.swaps(path, *sides) for path, sides in texts.items()]
        return None if None in found else [swap for swaps in found for swap in swaps or ()]


def _tight(seconds: float, *, is_cut_short: bool) -> float:
    """Code that crashed has more to do once it is mended."""
    return max(LEAST_CPU_SECONDS * (1 + is_cut_short), min(10 * seconds, 3 * seconds + 5))


def _swap(swaps: Swaps, attempt: Attempt, lines_move: bool) -> None:
    for function, code in swaps:
        function.__code__ = code
        getattr(sys.modules.get("linecache"), "cache", {}).pop(code.co_filename, None)
        if lines_move:
            attempt.shifted.append(code.co_filename)
