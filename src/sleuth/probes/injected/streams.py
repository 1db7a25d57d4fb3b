"""Reads what the probed processes wrote.

Each process or worker thread has a stream of numbered JSON lines, and beside it a file of counters. Notices tell
what is not an observation: a file was loaded, a worker was stopped by its pool, a child could not be entered.
"""

import json
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SLOTS = 3

Entry = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Stream:
    name: str
    entries: list[Entry]
    counts: list[int]
    """For each probe: times reached, times held, and whether a full stack kept it from looking. Empty if lost."""

    @property
    def pid(self) -> str:
        return self.name.partition("-")[0]

    def losses(self, stopped: set[str]) -> Iterator[str]:
        """`stopped` are the processes whose end was marked for them."""
        numbers = [each.get("seq", 0) for each in self.entries]
        who = f"process {self.pid}"
        if sorted(numbers) != list(range(1, len(numbers) + 1)) or not numbers:
            yield f"the events of {who} have a gap in their sequence numbers"
        if self.pid not in stopped and not any(each.get("end") for each in self.entries):
            yield f"{who} left no end marker: it was killed, crashed or made a hard exit"
        if not self.counts and len(self.entries) > 1:
            yield f"the counts of {who} are missing"


def streams_in(folder: Path, probes: int) -> list[Stream]:
    paths = sorted({each.with_suffix(".stream") for kind in ("*.stream", "*.counts") for each in folder.glob(kind)})
    return [Stream(path.stem, _entries(path), _counts(path.with_suffix(".counts"), probes)) for path in paths]


def notices_in(folder: Path) -> list[Entry]:
    return [each for path in sorted(folder.glob("*.notices")) for each in _entries(path)]


def _entries(path: Path) -> list[Entry]:
    entries = []
    for line in _content(path).splitlines():
        try:
            entries.append(json.loads(line))
        except ValueError:
            entries.append({})
    return [each if isinstance(each, dict) else {} for each in entries]


def _counts(path: Path, probes: int) -> list[int]:
    content = _content(path)
    return list(array("Q", content)) if len(content) == 8 * SLOTS * probes else []


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
