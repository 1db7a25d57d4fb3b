"""A throwable as the JVM and its logging libraries print it: its causes, and whatever it suppressed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from sleuth.failure.limits import MAX_FRAMES
from sleuth.failure.model import Failure, Frame, Related, Relation
from sleuth.reading.formats.chains import chained
from sleuth.reading.formats.jvm.frames import frame_of, language_of
from sleuth.reading.formats.layout import dedented, indent_of

_MAX_MESSAGE_LINES = 80
_MAX_GAP = 2
_PACKAGE = r"(?>[a-z_][\w$]{0,80}+\.){1,20}+"
_THROWABLE = r"[A-Z][\w$]{0,120}(?:Exception|Error|Throwable|Failure)(?:\$\w{1,80}+)?"
_ANY_TYPE = re.compile(r"((?>[\w$]++\.)*+[\w$]++)(?::\s?|$| (?=\[)|(?=[({]))")
_TYPE = re.compile(rf"({_PACKAGE}[A-Z][\w$]*+|{_THROWABLE})(?::\s?|$)")
_TYPE_IN_TEXT = re.compile(rf"(?<![\w$.])({_PACKAGE}(?:{_THROWABLE}|Exception|Error|Throwable))(?::\s?|$)")
_UNCAUGHT = re.compile(r'Exception in thread "[^"]{0,300}+" |Fatal Exception: ')
_LINK = re.compile(r"(?:^|(?<=[\s\]]))(Caused by|Suppressed|Wrapped by):? ?(?=[\w$]++[.:]|[\w$]*+$)")
_ELIDED = re.compile(r"(?:^|\s)(?:\.\.\.|…) ?(\d{1,6}) (?:more|common frames omitted)\b")
_FILLER = re.compile(
    r"\[?(?:\.\.\.|…)(?:\]|$| ?\d++ | ?\()|\W{0,4}Coroutine (?:boundary|creation)|at (?:\W{1,4}Coroutine |\S++$)"
    r"|- (?:locked|waiting|parking) |\[CIRCULAR REFERENCE"
)
_RUN_TOGETHER = re.compile(r"\s(?=at [\w$./@<>-]{3,300}+\(|Caused by: |\.\.\. \d{1,6} (?:more|common))")
_TIMESTAMP = re.compile(r"\W{0,2}(?:\d{2,4}-\d\d[- ]\d\d|\d\d:\d\d:\d\d|(?:INFO|WARN|WARNING|ERROR|DEBUG)\b)|```")
_THREAD_DUMP = re.compile(r'java\.lang\.Thread\.State: |^\s*+"[^"]*+"(?::$| .{0,80}(?:prio|[Ii]d)=)')
_GROUPS = ("MultipleFailuresError", "AssertJMultipleFailuresError")


@dataclass(slots=True)
class _Thrown:
    link: str = ""
    """The words that introduced it. Empty for the first."""
    column: int = 0
    error_type: str | None = None
    message: str = ""
    frames: list[Frame] = field(default_factory=list)
    shared: int = 0
    """How many outer frames were left out because the enclosing throwable has them too."""
    whole: bool = True


@dataclass(frozen=True, slots=True)
class Trace:
    start: int
    end: int
    failure: Failure | None
    """None where nothing was printed."""
    thread: bool = False
    """The stack is one thread's in a dump, and no throwable's."""


def traces(lines: Sequence[str]) -> Iterator[Trace]:
    """Every throwable that has a frame."""
    text = _Text(lines)
    floor = index = 0
    while index < len(text.rows):
        if not text.frames[index]:
            index += 1
            continue
        start, first = text.heading_before(index, floor)
        end, thrown = text.follow(first, index)
        start, thrown = text.with_frameless_wrappers(start, floor, thrown)
        dump = _THREAD_DUMP.search(text.rows[max(index - 1, 0)])
        if dump or len(first.frames) > 1 or any(each.error_type for each in thrown):
            yield Trace(text.numbers[start], text.numbers[end - 1] + 1, _failure(thrown), bool(dump))
        floor = index = end


def stated(lines: Sequence[str]) -> Trace:
    """The throwable that a runner prints first in `lines`. It may lack frames, and even a type."""
    text = _Text(lines)
    start = next((index for index, row in enumerate(text.rows) if row.strip()), None)
    if start is None:
        return Trace(0, 0, None)
    marks = (index for index in range(start, len(text.rows)) if text.frames[index] or text.link(index, leading=True))
    stop = next(marks, None)
    if stop is None:
        stop = text.paragraph_end(start)
    head = text.rows[start].strip()
    first = _Thrown() if stop == start else text.thrown(start, stop, _TYPE.match(head), head)
    end, thrown = text.follow(first, stop)
    return Trace(text.numbers[start], text.numbers[max(end - 1, start)] + 1, _failure(thrown))


class _Text:
    """The lines as rows. A trace whose line breaks were lost on the way gets them back."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.rows: list[str] = []
        self.numbers: list[int] = []
        for number, line in enumerate(lines):
            rows = _RUN_TOGETHER.split(line) if line.count("at ") > 1 and line.count(")") > 1 else ()
            rows = rows if len(rows) > 2 else [line]
            self.rows += (row.expandtabs(4).rstrip() for row in rows)
            self.numbers += [number] * len(rows)
        self.frames = [frame_of(row) for row in self.rows]

    def link(self, index: int, *, leading: bool = False) -> re.Match[str] | None:
        row = self.rows[index]
        link = _LINK.search(row) if "ed by" in row or "Suppressed" in row else None
        return link if link and (not leading or link.start() == indent_of(row)) else None

    def heading_before(self, frame: int, floor: int) -> tuple[int, _Thrown]:
        """The throwable that a first frame belongs to. Those quoted in its message are indented like the frames."""
        depth, quoted = indent_of(self.rows[frame]), None
        for index in range(frame - 1, max(floor, frame - _MAX_MESSAGE_LINES) - 1, -1):
            row = self.rows[index].strip()
            if link := self.link(index):
                return index, self.linked(index, frame, link)
            uncaught = _UNCAUGHT.search(row)
            match = _ANY_TYPE.match(row, uncaught.end()) if uncaught else _TYPE.match(row)
            if match and (uncaught or not depth or indent_of(self.rows[index]) < depth):
                return index, self.thrown(index, frame, match, row)
            if not quoted and (match := match or _TYPE_IN_TEXT.search(row)):
                quoted = index, self.thrown(index, frame, match, row)
            if _THREAD_DUMP.search(row) or (_TIMESTAMP.match(row) and (quoted or self._unprefixed(frame))):
                break
        return quoted or (frame, _Thrown())

    def with_frameless_wrappers(self, start: int, floor: int, thrown: list[_Thrown]) -> tuple[int, list[_Thrown]]:
        """Goes back from a `Caused by` over the throwables that were printed without a stack."""
        wrappers: list[_Thrown] = []
        while (wrappers[-1] if wrappers else thrown[0]).link and start > floor:
            row = self.rows[start - 1].strip()
            if link := self.link(start - 1):
                wrappers.append(self.linked(start - 1, start, link))
            elif match := _TYPE.match(row) or _TYPE_IN_TEXT.search(row):
                wrappers.append(self.thrown(start - 1, start, match, row))
            else:
                break
            start -= 1
        return start, [*reversed(wrappers), *thrown]

    def thrown(self, start: int, stop: int, typed: re.Match[str] | None, head: str) -> _Thrown:
        first = head[typed.end() :] if typed else head
        message = f"{first}\n{dedented(self.rows[start + 1 : stop])}".strip()
        return _Thrown(column=indent_of(self.rows[start]), error_type=typed[1] if typed else None, message=message)

    def linked(self, start: int, stop: int, link: re.Match[str]) -> _Thrown:
        head = self.rows[start][link.end() :]
        if not head and start + 1 < stop:
            # Gradle gives `Caused by:` a line of its own.
            start += 1
            head = self.rows[start].strip()
        thrown = self.thrown(start, stop, _ANY_TYPE.match(head), head)
        thrown.link, thrown.column = link[1], link.start()
        return thrown

    def follow(self, first: _Thrown, index: int) -> tuple[int, list[_Thrown]]:
        """Reads on from the first frame. Returns the index after the trace, and its throwables as printed."""
        thrown, end = [first], index
        while index < len(self.rows) and index - end <= _MAX_GAP:
            row, last, following = self.rows[index], thrown[-1], index + 1
            if frame := self.frames[index]:
                if not (frame.function or "").startswith("_COROUTINE."):
                    last.frames.append(frame)
            elif link := self.link(index):
                following = self._message_end(index, link)
                thrown.append(self.linked(index, following, link))
            elif elided := _ELIDED.search(row):
                last.shared = int(elided[1])
            elif _FILLER.match(row.lstrip()):
                last.whole = False
            elif row and not self._interrupts(index):
                break
            else:
                index += 1
                continue
            end = index = following
        return end, thrown

    def paragraph_end(self, start: int) -> int:
        """Where a message with no stack after it ends. Assertion libraries start theirs with an empty line."""
        stop = min(len(self.rows), start + _MAX_MESSAGE_LINES)
        begin = start + (3 if self.rows[start].endswith(":") else 1)
        ends = (index for index in range(start + 1, stop) if _TIMESTAMP.match(self.rows[index].lstrip()))
        stop = next(ends, stop)
        return next((index for index in range(begin, stop) if not self.rows[index]), stop)

    def _message_end(self, start: int, link: re.Match[str]) -> int:
        begin = min(start + (1 if self.rows[start][link.end() :] else 2), len(self.rows))
        for index in range(begin, min(len(self.rows), start + _MAX_MESSAGE_LINES)):
            row = self.rows[index]
            if self.frames[index] or self.link(index) or _ELIDED.search(row) or row.strip() == "[...]":
                return index
            if self._opens(index, link.start()) or (_TIMESTAMP.match(row.lstrip()) and self._unprefixed(start)):
                break
        return begin

    def _opens(self, index: int, column: int) -> bool:
        row = self.rows[index]
        return bool(_UNCAUGHT.search(row) or (indent_of(row) <= column and _TYPE.match(row.lstrip())))

    def _interrupts(self, index: int) -> bool:
        """Whether another thread's log line landed between two frames."""
        row = self.rows[index].lstrip()
        between = index + 1 < len(self.rows) and self.frames[index + 1] and self._unprefixed(index + 1)
        return bool(between and _TIMESTAMP.match(row) and not _TYPE_IN_TEXT.search(row))

    def _unprefixed(self, index: int) -> bool:
        return not _TIMESTAMP.match(self.rows[index].lstrip())


def _failure(thrown: Sequence[_Thrown]) -> Failure:
    chain, suppressed = _sorted_out(thrown)
    if suppressed and (chain[-1].error_type or "").rpartition(".")[2] in _GROUPS:
        chain.append(suppressed.pop(0))
    errors = [_related(Relation.WRAPPER, each) for each in reversed(chain)]
    language = language_of(frame for each in errors for frame in each.frames)
    return chained(language, [*errors, *(_related(Relation.SIBLING, each) for each in suppressed)])


def _sorted_out(thrown: Sequence[_Thrown]) -> tuple[list[_Thrown], list[_Thrown]]:
    """The chain from the outermost inwards, and the rest. A cause that is indented under a suppressed one is its."""
    causes, wrappers, suppressed = [thrown[0]], list[_Thrown](), list[_Thrown]()
    depth: int | None = None
    for each in thrown[1:]:
        if each.link == "Suppressed" and (each.error_type or "").endswith("OnAssemblyException"):
            # Reactor moves the rest of the stack under a note of its own.
            causes[-1].frames += each.frames
        elif each.link == "Suppressed":
            if each.column > thrown[0].column:
                depth = each.column if depth is None else min(depth, each.column)
            suppressed.append(each)
        elif depth is not None and each.column >= depth:
            suppressed.append(each)
        else:
            depth = None
            (wrappers if each.link == "Wrapped by" else causes).append(each)
    chain = [*reversed(wrappers), *causes]
    for outer, inner in pairwise(chain):
        if outer.whole and 0 < inner.shared <= min(len(outer.frames), MAX_FRAMES):
            inner.frames += outer.frames[-inner.shared :]
    return chain, suppressed


def _related(relation: Relation, thrown: _Thrown) -> Related:
    return Related(relation=relation, error_type=thrown.error_type, message=thrown.message, frames=tuple(thrown.frames))
