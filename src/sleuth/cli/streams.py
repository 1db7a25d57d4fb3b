"""Connects a command that is being run to this process's own streams."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import NoReturn

from sleuth.failure.redaction.stream import StreamRedactor
from sleuth.render.workflow_commands import StreamDefuser


class Relay:
    """Shows the command's output as it comes.

    For a person it passes untouched. When a program asked for a format, standard output is the report's alone, and
    what reaches standard error is redacted like the report. For GitHub it also gives the runner no orders.
    """

    def __init__(self, *, for_a_program: bool, for_github: bool = False) -> None:
        self._redactors = {number: StreamRedactor() for number in (1, 2)} if for_a_program else {}
        self._defuser = StreamDefuser() if for_github else None
        self._is_mid_line = False
        self.has_shown = False

    def __call__(self, number: int, data: bytes) -> None:
        self.has_shown = True
        self._write(number, self._redactors[number].feed(data) if self._redactors else data)

    def close(self) -> None:
        for number, redactor in self._redactors.items():
            self._write(number, redactor.rest())
        if self._defuser and self._is_mid_line:
            # Where both streams go to one log, the report's first line would finish this one.
            self._write(2, b"\n")

    def _write(self, number: int, data: bytes) -> None:
        # Not through `sys.stdout`: a thread that holds its lock would keep the interpreter from ending.
        view = memoryview(self._defuser.feed(data) if self._defuser else data)
        self._is_mid_line = not data.endswith(b"\n") if data else self._is_mid_line
        while view:
            view = view[os.write(2 if self._redactors else number, view) :]


def standard_input(*, is_repeated: bool) -> Callable[[], bytes | Iterable[bytes] | None]:
    """The first run reads this process's input. Under --repeat, later runs get what the first was given."""
    seen: list[bytes] = []
    is_first = True

    def recorded() -> Iterator[bytes]:
        while data := os.read(0, 1 << 16):
            seen.append(data)
            yield data

    def for_next_run() -> bytes | Iterable[bytes] | None:
        nonlocal is_first
        was_first, is_first = is_first, False
        if not was_first or sys.stdin is None:
            return b"".join(seen)
        return recorded() if is_repeated and not sys.stdin.isatty() else None

    return for_next_run


def end_like_ctrl_c() -> None:
    """A job that is cancelled, or a terminal that is closed, must also leave no process behind."""

    def interrupt(number: int, frame: object) -> NoReturn:
        raise KeyboardInterrupt

    # A background job ignores Ctrl-C, and its commands would inherit that: a service could then only be killed.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda number, frame: None)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), interrupt)
