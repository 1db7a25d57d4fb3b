"""What one process reports. Nothing is buffered, so all that it saw is on disk however it ends."""

from __future__ import annotations

from itertools import count, repeat
from json import dumps
from mmap import mmap
from os import O_APPEND, O_CREAT, O_RDWR, close, getpid, urandom, write
from os import open as open_file
from time import monotonic_ns
from typing import Any

SLOTS = 3
"""For each probe: times reached, times held, and whether a full stack kept it from looking."""


class Stream:
    """Its functions are taken at start-up, before a test can replace them."""

    def __init__(self, plan: dict[str, Any]) -> None:
        self.pid = getpid()
        self._path = f"{plan['folder']}/{self.pid}-{urandom(4).hex()}"
        self._numbers = count(1)
        self.send({"run": plan["run"], "language": "Python"})
        size = SLOTS * len(plan["probes"])
        descriptor = open_file(f"{self._path}.counts", O_RDWR | O_CREAT, 0o600)
        write(descriptor, bytes(8 * size))
        self.counts = memoryview(mmap(descriptor, 8 * size)).cast("Q")
        close(descriptor)
        # Counting and storing are one call into C, so threads need no lock, which would hide their races.
        self.ticks = [map(self.counts.__setitem__, repeat(slot), count(1)).__next__ for slot in range(size)]

    def send(self, record: dict[str, Any]) -> None:
        append(f"{self._path}.stream", {"seq": next(self._numbers), "at": monotonic_ns() // 1000, **record})


def notice(plan: dict[str, Any], kind: str, **facts: Any) -> None:
    """Something that is not an observation, such as that a file was loaded."""
    append(f"{plan['folder']}/{getpid()}.notices", {"kind": kind, **facts})


def append(path: str, record: dict[str, Any]) -> None:
    """The file is not kept open, since a program may close every descriptor. A failure shows as a gap."""
    try:
        descriptor = open_file(path, O_RDWR | O_CREAT | O_APPEND, 0o600)
        try:
            write(descriptor, f"{dumps(record)}\n".encode())
        finally:
            close(descriptor)
    except OSError:
        return
