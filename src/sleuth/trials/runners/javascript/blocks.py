"""From V8's counts, which go by offsets in the code that it ran, to lines of the repository's files."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import accumulate
from typing import Any

from sleuth.codebase.repository import Repository
from sleuth.reading.anchoring.source_maps import SourceMap

Place = tuple[str, int]
Point = tuple[int, int, Place]
"""A line and a column of the code that ran, from 0, and the line of source that they stand for."""

_WORD = re.compile(r"[\w$]++|['\"`]")
_COMMENT = re.compile(r"\s*+(?://|/\*|\*[ /]|\*$)")
_LONGEST_LINE = 2000
_WRAPPERS = ("", "Object.<anonymous>")


class _State(IntEnum):
    SKIPPED = 0
    RAN = 1
    LOADED = 2
    """It ran at the module's top level."""
    UNCALLED_LINE = 3
    UNCALLED_LINES = 4


class Blocks:
    """One script. `lengths` are its lines', and `shift` is the length of a runner's wrapper on the first."""

    def __init__(self, points: Iterator[Point], lengths: Sequence[int], shift: int) -> None:
        starts = [0, *accumulate(length + 1 for length in lengths)]
        starts[0] = self._shift = shift
        ordered = sorted((starts[line] + column, place) for line, column, place in points if line < len(lengths))
        self._offsets = [offset for offset, _ in ordered]
        self.places = [place for _, place in ordered]

    def executed(self, functions: Sequence[Mapping[str, Any]]) -> set[Place]:
        """Defining a function runs none of it, so its first line does not count for that alone."""
        states = [_State.SKIPPED] * len(self.places)
        for start, end, state in sorted(self._spans(functions), key=lambda span: (span[0], -span[1])):
            low, high = bisect_left(self._offsets, start), bisect_left(self._offsets, end)
            if state is _State.UNCALLED_LINE and len(set(self.places[low:high])) > 1:
                state = _State.UNCALLED_LINES
            states[low:high] = [state] * (high - low)
        found: dict[_State, set[Place]] = {state: set() for state in _State}
        for place, state in zip(self.places, states, strict=True):
            found[state].add(place)
        return (found[_State.RAN] | (found[_State.LOADED] - found[_State.UNCALLED_LINE])) - found[_State.UNCALLED_LINES]

    def _spans(self, functions: Sequence[Mapping[str, Any]]) -> Iterator[tuple[int, int, _State]]:
        for function in functions:
            name, ranges = function["functionName"], function["ranges"]
            # V8 gives a class's field initializers the span of the whole class.
            if name.startswith("<") and name.endswith("_initializer>"):
                continue
            is_module = name in _WRAPPERS and ranges[0]["startOffset"] < max(self._shift, 1)
            for at, each in enumerate(ranges):
                idle = _State.SKIPPED if at or is_module else _State.UNCALLED_LINE
                busy = _State.LOADED if is_module else _State.RAN
                yield each["startOffset"], each["endOffset"], busy if each["count"] else idle


def mapped_points(source_map: SourceMap, paths: Mapping[str, str], repository: Repository) -> Iterator[Point]:
    """`paths` gives the repository's path for those of the map's sources that have one."""
    words = {source: set(_words(repository.lines(path))) for source, path in paths.items()}
    for line, column, source, original_line, original_column in source_map.positions():
        if (original_line, original_column) in words.get(source, ()):
            yield line, column, (paths[source], original_line + 1)


def unmapped_points(path: str, lengths: Sequence[int], repository: Repository) -> Iterator[Point] | None:
    """For a file that ran as it is written. None if it was transformed on the way."""
    lines = repository.lines(path)
    # A wrapper or a removed #! changes the first line, and `lines` has no carriage returns.
    pairs = zip(lines[1:], lengths[1:], strict=False)
    if not 0 <= len(lengths) - len(lines) <= 3 or any(not 0 <= length - _width(text) <= 1 for text, length in pairs):
        return None
    return ((line, column, (path, line + 1)) for line, column in _words(lines))


def _words(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Where words and strings start, from 0. Signs cannot tell: V8 leaves some out of the blocks that did not run."""
    for line, text in enumerate(lines):
        if not _COMMENT.match(text):
            for word in _WORD.finditer(text, endpos=_LONGEST_LINE):
                yield line, word.start() if text.isascii() else _width(text[: word.start()])


def _width(text: str) -> int:
    """V8 counts UTF-16 units."""
    return len(text.encode("utf-16-le", errors="replace")) // 2
