"""Collects what a program prints, within a bound."""

import os
import selectors
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO

Echo = Callable[[int, bytes], None]
"""Takes 1 for standard output or 2 for standard error, and bytes as they arrive."""

_CHUNK = 1 << 16
_LONGEST_PENDING_LINE = 1 << 20
_LARGEST_PIPE = 2 << 20
_QUIET_SECONDS = 1.0


class KeptOutput:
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


@dataclass(slots=True)
class Stream:
    pipe: IO[bytes]
    number: int
    own: KeptOutput
    pending: bytes = b""
    """The start of a line."""


class Pump:
    """Reads pipes to their end, in a thread. `both` gets whole lines, so that two streams do not break each other's."""

    def __init__(self, streams: Sequence[Stream], both: KeptOutput | None, echo: Echo | None) -> None:
        self._streams, self._both, self._echo = streams, both, echo
        self._read = 0
        self._echoing = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def drain(self) -> None:
        """Waits for what the pipes still hold, however slow the echo, but not for a stray that keeps one open."""
        most, seen = self._read + _LARGEST_PIPE * len(self._streams), -1
        while self._thread.is_alive() and (self._echoing or self._read != seen) and self._read < most:
            seen = self._read
            self._thread.join(_QUIET_SECONDS)
        for stream in self._streams:
            if self._both and stream.pending:
                self._both.add(stream.pending + b"\n")

    def _run(self) -> None:
        for stream, data in _chunks(self._streams):
            self._keep(stream, data)
            if self._echo:
                self._echoing = True
                try:
                    self._echo(stream.number, data)
                except (OSError, ValueError):
                    self._echo = None
                self._echoing = False
            self._read += len(data)

    def _keep(self, stream: Stream, data: bytes) -> None:
        stream.own.add(data)
        if self._both:
            lines, newline, stream.pending = (stream.pending + data).rpartition(b"\n")
            if len(stream.pending) > _LONGEST_PENDING_LINE:
                lines, newline, stream.pending = lines + newline + stream.pending, b"\n", b""
            if newline:
                self._both.add(lines + newline)


def pumps(streams: Sequence[Stream], both: KeptOutput | None, echo: Echo | None) -> list[Pump]:
    """Windows cannot wait for two pipes at once."""
    groups = [[each] for each in streams] if sys.platform == "win32" else [list(streams)]
    return [Pump(group, both, echo) for group in groups]


def _chunks(streams: Sequence[Stream]) -> Iterator[tuple[Stream, bytes]]:
    """Stays with a pipe for as long as it holds more.

    Two full pipes do not say which was written first. A reader that fell behind and took the other would put a runner's
    summary in the middle of its trace, and one failure would read as two.
    """
    left = list(streams)
    if len(left) > 1:
        with selectors.PollSelector() as selector:
            for each in left:
                selector.register(each.pipe, selectors.EVENT_READ, each)
            current, streak = left[0], 0
            while len(left) > 1:
                ready: list[Stream] = [key.data for key, _ in selector.select()]
                others = [each for each in ready if each is not current]
                # A flood on one pipe must not block the writer of the other.
                if others and (len(others) == len(ready) or streak > _LARGEST_PIPE):
                    current, streak = others[0], 0
                if data := os.read(current.pipe.fileno(), _CHUNK):
                    streak += len(data)
                    yield current, data
                else:
                    current.pipe.close()
                    left = [each for each in left if each is not current]
    with left[0].pipe as pipe:
        while data := os.read(pipe.fileno(), _CHUNK):
            yield left[0], data
