"""One run of the tests under one version of the code: its time limit, its results and its report."""

from __future__ import annotations

import json
import os
import signal
import sys
import time
from types import FrameType
from typing import Any, Sequence

from ..sources import is_project

_TEARDOWN_SECONDS = 1.0


class OutOfTime(BaseException):
    """It fails the test, so that the fixtures are torn down."""


class Attempt:
    """`tests` must pass. The first has `tight` CPU seconds. Once it has passed, or is past `mark`, all have `ample`.

    Without `tight`, this is the run of the unedited code, which goes on after a failure.
    """

    def __init__(
        self, pipe: int, tests: Sequence[str], ample: float, tight: float | None = None, mark: Sequence[Any] = ()
    ) -> None:
        # Bound now, since tests mock them.
        self._write, self._exit, self._getpid, self._set_timer = os.write, os._exit, os.getpid, signal.setitimer
        self._clock, self._encode = time.process_time, json.JSONEncoder().encode
        self._pid, self._pipe, self._started = os.getpid(), pipe, self._clock()
        self._tests, self._ample, self._mark = tests, ample, mark
        self._is_baseline, self._is_tight, self._is_late = tight is None, tight is not None, False
        self._results: dict[str, str] = {}
        self._left = set(tests)
        self._facts: dict[str, Any] = {}
        self.shifted: list[str] = []
        """Files in which the live functions' line numbers no longer fit the text."""
        self.is_done = False
        signal.signal(signal.SIGPROF, self._on_timer)
        self._set_timer(signal.ITIMER_PROF, tight or ample)

    def note_result(self, test: str, result: str) -> None:
        if self._results.get(test) != "failed":
            self._results[test] = result

    def note_failure(self, test: str | None, error: BaseException | None) -> None:
        if self._is_baseline and test == self._tests[0] and error is not None and "error" not in self._facts:
            places, entry = [], error.__traceback__
            while entry:
                code = entry.tb_frame.f_code
                if is_project(code.co_filename):
                    places.append([code.co_filename, code.co_name, entry.tb_lineno])
                entry = entry.tb_next
            # Where the stack overflows, or pytest-timeout strikes, differs from run to run.
            end = [] if type(error).__name__ in ("RecursionError", "Failed") else places[-1:]
            self._facts["error"] = [type(error).__name__, *places[:1], *end]

    def finish(self, test: str | None) -> None:
        if test == self._tests[0]:
            self._facts["seconds"] = self._clock() - self._started
            if self._has_passed(test):
                self._relax()
        has_failed = test in self._left and not self._has_passed(test)
        self._left.discard(test or "")
        self.is_done = self.is_done or self._is_late or not self._left or (has_failed and not self._is_baseline)

    def end(self) -> None:
        read = getattr(sys.modules.get("linecache"), "cache", ())
        self._tell(
            passed=[test for test in self._tests if self._has_passed(test)],
            failed=[test for test in self._tests if self._results.get(test) == "failed"],
            late=self._is_late,
            misled=any(file in read for file in self.shifted),
            **self._facts,
        )
        self._exit(0)

    def _has_passed(self, test: str) -> bool:
        """To unittest, a class whose set-up fails is a test. Once that is mended, only its tests are heard of."""
        if test in self._results:
            return self._results[test] == "passed"
        return any(name.startswith(f"{test}.") and result == "passed" for name, result in self._results.items())

    def _relax(self) -> None:
        if self._is_tight and not self._is_late:
            self._is_tight = False
            self._set_timer(signal.ITIMER_PROF, self._ample)
            self._tell(relaxed=True)

    def _on_timer(self, number: int, frame: FrameType | None) -> None:
        if self._is_late:
            self.end()
        elif self._is_tight and self._is_past_the_mark(frame):
            self._relax()
        else:
            self._is_late = True
            self._set_timer(signal.ITIMER_PROF, _TEARDOWN_SECONDS)
            raise OutOfTime

    def _is_past_the_mark(self, frame: FrameType | None) -> bool:
        """The test never got this far before, so nothing says how long the rest takes."""
        while frame and self._mark:
            if [frame.f_code.co_filename, frame.f_code.co_name] == self._mark[:2]:
                return bool((frame.f_lineno or 0) > self._mark[2])
            frame = frame.f_back
        return False

    def _tell(self, **record: Any) -> None:
        """A test may have forked in its turn."""
        data = self._encode(record).encode() + b"\n" if self._getpid() == self._pid else b""
        while data:
            data = data[self._write(self._pipe, data) :]
