"""Follows Sleuth's plan for one run: collects what each test executes, and writes it down."""

from __future__ import annotations

import functools
import os
import sys
import time
from types import CodeType
from typing import Any, Callable

from .collector import Collector
from .describe import fields_of
from .journal import Journal
from .sources import LIBRARIES, entry_line, is_function, own_lines
from .values import failing_frames, values_in

MOST_FAILURES_DESCRIBED = 10
MOST_BYTES = 48 * 1024**2
"""Past this, only the coverage of failing tests is written."""


def _guarded(method: Callable[..., None]) -> Callable[..., None]:
    """A fault of ours ends the collecting, and never a test."""

    @functools.wraps(method)
    def guarded(recorder: Recorder, *arguments: Any) -> None:
        try:
            method(recorder, *arguments)
        except Exception as error:
            recorder.give_up(error)

    return guarded


class Recorder:
    """`results` gets what happened to each test. What was seen inside them goes to a second file, read on failure."""

    def __init__(self, plan: dict[str, Any]) -> None:
        self.plan = plan
        self.write_to(os.path.dirname(plan["path"]))
        self._clock = functools.partial(time.perf_counter)
        self._started: float | None = None
        self._failures = 0
        self._has_failed = self._tests_repr = False
        self._collector: Collector | None = None
        self._choose_collector()
        self.results.add(kind="attached")

    def write_to(self, folder: str) -> None:
        self.results, self._seen = Journal(folder, "results"), Journal(folder, "seen")

    def reach(self, stage: str) -> None:
        """The project is about to be imported (`unloaded`), or its tests are about to run (`loaded`)."""

    @property
    def is_done(self) -> bool:
        """Whether the remaining tests need not run."""
        return False

    def __enter__(self) -> None:
        """Guards a hook. A fault there may have cost a result, so the run's list of results is void."""

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, Exception):
            return False
        self.results.add(kind="void")
        self.give_up(error)
        return True

    @_guarded
    def resume(self) -> None:
        if self._collector:
            self._started = self._started or self._clock()
            self._collector.resume()

    @_guarded
    def pause(self) -> None:
        if self._collector:
            self._collector.pause()

    @_guarded
    def note_failure(self, test: str | None, error: BaseException | None) -> None:
        is_first, self._has_failed = not self._has_failed, True
        if isinstance(error, RecursionError):
            self.results.add(kind="overflow")
        if not self._collector or error is None or not is_first:
            return
        frames = failing_frames(error)
        codes = [each.tb_frame.f_code for each in frames]
        self._tests_repr = any("repr" in code.co_name or "repr" in code.co_names for code in codes)
        self._failures += 1
        if self._failures <= MOST_FAILURES_DESCRIBED:
            self._seen.add(kind="values", test=test, frames=list(values_in(frames)))

    @_guarded
    def finish(self, test: str | None) -> None:
        if self._collector and self._started is not None:
            places, by_line, latest = self._collector.harvest()
            if self._has_failed and latest is None and not self._tests_repr:
                # The runner calls these to print the failure, so it would seem that only failing tests run them.
                places = [each for each in places if each[0].co_name != "__repr__"]
            if self._has_failed or self._seen.size < MOST_BYTES:
                self._write(test, self._clock() - self._started, places, by_line, latest)
        self._started, self._has_failed, self._tests_repr = None, False, False

    @_guarded
    def close(self) -> None:
        """Says where each top-level module came from, so that an installed copy of the project can be noticed."""
        files = {name: fields_of(each).get("__file__") for name, each in sys.modules.copy().items() if "." not in name}
        kept = {name: file for name, file in files.items() if type(file) is str and not _is_standard(file)}
        self.results.add(kind="end", modules=kept)
        if self._seen.size >= MOST_BYTES:
            self._seen.add(kind="full")

    def give_up(self, error: Exception) -> None:
        self._seen.add(kind="fault", error=f"{type(error).__name__}: {error}")
        collector, self._collector = self._collector, None
        if collector:
            collector.pause()

    @_guarded
    def _choose_collector(self) -> None:
        if self.plan["measure"] == "trace":
            from .tracer import Tracer

            self._collector = Tracer(self.plan["budget"], self.plan["wanted"])
        elif self.plan["measure"] and hasattr(sys, "monitoring"):
            from .monitor import Monitor

            self._collector = Monitor()
        elif self.plan["measure"]:
            from .profiler import Profiler

            self._collector = Profiler()

    def _write(
        self,
        test: str | None,
        seconds: float,
        places: list[tuple[CodeType, int]],
        by_line: bool,
        latest: list[tuple[CodeType, int]] | None,
    ) -> None:
        lines: dict[str, set[int]] = {}
        entries: dict[str, set[int]] = {}
        for code, line in places:
            if is_function(code):
                entries.setdefault(code.co_filename, set()).add(entry_line(code))
            elif not self._is_script(code):
                continue
            if by_line and line in own_lines(code):
                lines.setdefault(code.co_filename, set()).add(line)
            elif not by_line:
                whole = {entry_line(code)} if is_function(code) else own_lines(code)
                lines.setdefault(code.co_filename, set()).update(whole)
        record: dict[str, Any] = {"test": test, "seconds": seconds, "by_line": by_line, "lines": _listed(lines)}
        if self._has_failed and by_line:
            order = [(code.co_filename, line) for code, line in latest or reversed(places)]
            record["last"] = [(file, line) for file, line in order if line in lines.get(file, ())]
            record["entries"] = _listed(entries)
        self._seen.add(kind="coverage", **record)

    def _is_script(self, code: CodeType) -> bool:
        """Other modules' top levels run for whichever test imports them first, which says nothing about that test."""
        return self.plan["runner"] == "script" and code.co_name == "<module>" and _is_main(code.co_filename)


def _is_main(filename: str) -> bool:
    loader = fields_of(sys.modules.get("__main__")).get("__loader__")
    return bool(fields_of(loader).get("path") == filename)


def _is_standard(file: str) -> bool:
    return file.startswith(LIBRARIES) and "site-packages" not in file


def _listed(lines: dict[str, set[int]]) -> dict[str, list[int]]:
    return {file: list(numbers) for file, numbers in lines.items()}
