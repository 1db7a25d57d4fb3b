"""The text that the code is searched with: all of a short input, the telling parts of a long one."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sleuth.failure.limits import MAX_LINE_CHARS, MAX_TEXT_CHARS
from sleuth.reading.claims import Placed
from sleuth.reading.stream import Stream

_LINES_BEFORE, _LINES_AFTER = 10, 3
_LINES_OF_A_FAILURE = 120
_LINES_AT_AN_END = 40
_ERROR_LINE = re.compile(r'\b(?:ERROR|FATAL|CRITICAL|SEVERE)\b|(?:": ?"|=|\[)(?:error|fatal)\b|\b(?:[Ee]rror|fatal): ')
_DIGITS = re.compile(r"\d++")


class _Line(NamedTuple):
    text: str
    claimed: bool


class _Selection:
    """Lines up to the limit."""

    def __init__(self) -> None:
        self.lines: list[_Line] = []
        self.room = MAX_TEXT_CHARS

    def extend(self, lines: Iterable[_Line]) -> None:
        for line in lines:
            self.room -= len(line.text) + 1
            if self.room < 0:
                return
            self.lines.append(line)


class Digest:
    def __init__(self) -> None:
        self._whole, self._near_failures, self._errors = _Selection(), _Selection(), _Selection()
        self._error_wordings: set[str] = set()
        self._end: list[_Line] = []

    @property
    def is_whole(self) -> bool:
        return self._whole.room >= 0

    def add(self, streams: Sequence[Stream], placed: Sequence[Placed], new: Sequence[Placed], *, sifted: bool) -> None:
        """`new` are the claims whose failures have a cause that was not seen before."""
        lines = {id(stream): _lines(stream) for stream in streams}
        for each in placed:
            own = lines[id(each.stream)]
            own[each.claim.start : each.claim.end] = _as_claimed(own[each.claim.start : each.claim.end])
        unpacked = {each.first for each in placed if each.stream.embedded}
        ordered = sorted(
            (
                (number, line._replace(claimed=True) if number in unpacked and "\\n" in line.text else line)
                for stream in streams
                for number, line in zip(stream.numbers, lines[id(stream)], strict=True)
            ),
            key=lambda pair: pair[0],
        )
        self._add_in_order([line for _, line in ordered])
        if sifted:
            self._whole.room = -1
        done: dict[int, int] = {}
        for each in new:
            start = max(each.claim.start - _LINES_BEFORE, done.get(id(each.stream), 0))
            end = done[id(each.stream)] = max(min(each.claim.end + _LINES_AFTER, start + _LINES_OF_A_FAILURE), start)
            self._near_failures.extend(lines[id(each.stream)][start:end])

    def _add_in_order(self, lines: list[_Line]) -> None:
        self._whole.extend(lines)
        self._end = lines[-_LINES_AT_AN_END:] or self._end
        if self._near_failures.lines:
            return
        for line in lines:
            if self._errors.room > 0 and _ERROR_LINE.search(line.text):
                wording = _DIGITS.sub("", line.text)
                self._errors.extend([] if wording in self._error_wordings else [line])
                self._error_wordings.add(wording)

    def text_and_prose(self) -> tuple[str, str]:
        lines = self._whole.lines if self.is_whole else self._telling_lines()
        return "\n".join(line.text for line in lines), "\n".join(line.text for line in lines if not line.claimed)

    def _telling_lines(self) -> list[_Line]:
        if telling := self._near_failures.lines or self._errors.lines:
            return telling
        ends = _Selection()
        ends.extend(dict.fromkeys((*self._whole.lines[:_LINES_AT_AN_END], *self._end)))
        return ends.lines


def _lines(stream: Stream) -> list[_Line]:
    return [_Line(line[:MAX_LINE_CHARS], False) for line in stream.lines]


def _as_claimed(lines: list[_Line]) -> list[_Line]:
    return [_Line(line.text, True) for line in lines]
