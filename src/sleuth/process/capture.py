"""Collects what a program prints, within a bound."""

import os
import threading
from collections import deque
from collections.abc import Callable
from typing import IO

Echo = Callable[[int, bytes], None]
"""Takes 1 for standard output or 2 for standard error, and bytes as they arrive."""

_CHUNK = 1 << 16
_LONGEST_PENDING_LINE = 1 << 20
_LARGEST_PIPE = 2 << 20
_QUIET_SECONDS = 1.0


class Capture:
    """Keeps the start and the end. A failure's report is at one or the other far more often than in between."""

    def __init__(self, limit: int | None) -> None:
        self._half = None if limit is None else limit // 2
        self._head: list[bytes] = []
        self._tail: deque[bytes] = deque()
        self._head_size = self._tail_size = 0
        self._lock = threading.Lock()
        self.dropped = 0

    def add(self, data: bytes) -> None:
        with self._lock:
            if self._half is None or self._head_size < self._half:
                self._head.append(data)
                self._head_size += len(data)
                return
            self._tail.append(data)
            self._tail_size += len(data)
            while self._tail_size > self._half and len(self._tail) > 1:
                size = len(self._tail.popleft())
                self._tail_size -= size
                self.dropped += size

    def content(self) -> bytes:
        with self._lock:
            return b"".join([*self._head, b"\n" * bool(self.dropped), *self._tail])


class Pump:
    """Reads a pipe to its end, in a thread. `both` gets whole lines, so that two streams do not break each other's."""

    def __init__(
        self, pipe: IO[bytes] | None, number: int, own: Capture, both: Capture | None, echo: Echo | None
    ) -> None:
        self._number, self._own, self._both, self._echo = number, own, both, echo
        self._pending = b""
        self._read = 0
        self._echoing = False
        self._thread = threading.Thread(target=self._run, args=(pipe,), daemon=True)
        self._thread.start()

    def drain(self) -> None:
        """Waits for what the pipe still holds, however slow the echo, but not for a stray that keeps it open."""
        most, seen = self._read + _LARGEST_PIPE, -1
        while self._thread.is_alive() and (self._echoing or self._read != seen) and self._read < most:
            seen = self._read
            self._thread.join(_QUIET_SECONDS)
        if self._both and self._pending:
            self._both.add(self._pending + b"\n")

    def _run(self, pipe: IO[bytes]) -> None:
        with pipe:
            while data := os.read(pipe.fileno(), _CHUNK):
                self._keep(data)
                if self._echo:
                    self._echoing = True
                    try:
                        self._echo(self._number, data)
                    except (OSError, ValueError):
                        self._echo = None
                    self._echoing = False
                self._read += len(data)

    def _keep(self, data: bytes) -> None:
        self._own.add(data)
        if self._both:
            lines, newline, self._pending = (self._pending + data).rpartition(b"\n")
            if len(self._pending) > _LONGEST_PENDING_LINE:
                lines, newline, self._pending = lines + newline + self._pending, b"\n", b""
            if newline:
                self._both.add(lines + newline)
