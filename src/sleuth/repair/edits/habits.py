"""How a file is usually written. Code repeats itself, so a correction tends to resemble lines nearby."""

import re
from collections import Counter

from sleuth.repair.edits.script import Script
from sleuth.repair.edits.slip import Rewrite

ORDER = 4
STRONGEST = 2.5

_TOKEN = re.compile(rb"\w++|[<>=!]=++|\S")


class Habits:
    def __init__(self, script: Script) -> None:
        self._source = script.source
        self._counts = Counter(run for line in script.source.splitlines() for run in _runs(line))

    def factor(self, rewrite: Rewrite) -> float:
        """Above 1 if the new line is more like the rest of the file than the old one is."""
        source = self._source
        head = source[source.rfind(b"\n", 0, rewrite.start) + 1 : rewrite.start]
        tail = source[rewrite.end : rewrite.end + 500].partition(b"\n")[0]
        old = _runs(head + source[rewrite.start : rewrite.end] + tail)
        new = _runs(head + rewrite.text.encode() + tail)
        gained = [self._counts[run] > 0 for run in new - old]
        lost = [self._counts[run] > 1 for run in old - new]
        return float(STRONGEST ** (sum(gained) / max(len(gained), 1) - sum(lost) / max(len(lost), 1)))


def _runs(line: bytes) -> set[tuple[bytes, ...]]:
    tokens = [b"", *_TOKEN.findall(line[:1000]), b""]
    return {tuple(tokens[at : at + size]) for size in (ORDER - 1, ORDER) for at in range(len(tokens) - size + 1)}
