"""Counts the copies of a trace that floods a log, without reading each one.

A copy has the same bytes as traces that were read, but for the numbers that differed among those. It also stands
between lines that begin as theirs did, which tells it from one link of a longer chain.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

VOLATILE = b"0123456789abcdef"
"""Without these, two lines that differ only in times and ids are the same."""

_READINGS = 20
_MAX_SHAPES = 64
_MAX_PATTERNS = 8
_MAX_TRACE_BYTES = 32 * 1024
_MAX_OPENINGS = 10_000
_NUMBER = re.compile(rb"(?<![0-9a-f])((?=[a-f]{0,31}\d)[0-9a-f]++)")
_ANY_NUMBER = rb"[0-9a-f]++"
_CONTEXT_BYTES = 2000
_OPENING_BYTES = 40


@dataclass(slots=True)
class _Shape:
    fingerprint: str
    words: Sequence[bytes]
    numbers: list[bytes | None]
    """What stands between the words; None where it has varied."""
    readings: int = 0
    before: set[bytes] = field(default_factory=set)
    after: set[bytes] = field(default_factory=set)

    def pattern(self) -> re.Pattern[bytes]:
        numbers = (*(number or _ANY_NUMBER for number in self.numbers), b"")
        trace = b"".join(re.escape(word) + number for word, number in zip(self.words, numbers, strict=True))
        return re.compile(b"\n" + trace + b"(?=\n)")


class Repeats:
    def __init__(self) -> None:
        self._shapes: dict[tuple[str, tuple[bytes, ...]], _Shape] = {}
        self.counts: Counter[str] = Counter()
        """For each fingerprint, the copies that were taken out."""

    def learn(self, fingerprint: str, lines: Sequence[bytes], start: int, end: int) -> None:
        """`lines[start:end]` were read as that failure, and as nothing else."""
        trace = b"\n".join(lines[start:end])
        if len(trace) > _MAX_TRACE_BYTES:
            return
        parts = _NUMBER.split(trace)
        key, numbers = (fingerprint, tuple(parts[::2])), parts[1::2]
        if key not in self._shapes:
            if len(self._shapes) >= _MAX_SHAPES:
                del self._shapes[min(self._shapes, key=lambda each: self._shapes[each].readings)]
            self._shapes[key] = _Shape(*key, list(numbers))
        shape = self._shapes[key]
        shape.numbers = [old if old == new else None for old, new in zip(shape.numbers, numbers, strict=True)]
        shape.readings += 1
        if len(shape.before) + len(shape.after) < _MAX_OPENINGS:
            shape.before.add(_last_opening(b"\n".join(lines[max(start - 3, 0) : start])))
            shape.after.add(_first_opening(b"\n".join(lines[end : end + 3])))

    def remove(self, block: bytes) -> bytes:
        """`block` with blank lines in place of the copies. Those near its ends stay: their neighbours are unknown."""
        shapes = sorted(self._shapes.values(), key=lambda shape: -shape.readings)[:_MAX_PATTERNS]
        spans = sorted(
            (*match.span(), shape.fingerprint)
            for shape in shapes
            if shape.readings >= _READINGS
            for match in shape.pattern().finditer(block, _CONTEXT_BYTES, len(block) - _CONTEXT_BYTES)
            if _last_opening(block[match.start() - _CONTEXT_BYTES : match.start()]) in shape.before
            and _first_opening(block[match.end() : match.end() + _CONTEXT_BYTES]) in shape.after
        )
        parts, position = [], 0
        for first, end, fingerprint in spans:
            if first >= position:
                parts += [block[position:first], b"\n" * block.count(b"\n", first, end)]
                self.counts[fingerprint] += 1
                position = end
        return b"".join((*parts, block[position:])) if parts else block


def _last_opening(lines: bytes) -> bytes:
    return _first_opening(lines.rstrip().rpartition(b"\n")[2])


def _first_opening(lines: bytes) -> bytes:
    return lines.lstrip(b"\r\n").partition(b"\n")[0].translate(None, VOLATILE)[:_OPENING_BYTES].rstrip()
