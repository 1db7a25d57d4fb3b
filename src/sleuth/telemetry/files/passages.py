"""From lines to entries.

A passage is a line that a logger wrote and whatever follows it up to the next one. Its traces are read from it as a
whole, and its other lines then become entries of their own. So joining too much does no harm, and joining too little
would tear a trace apart.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from sleuth.failure.limits import MAX_RECORD_BYTES
from sleuth.failure.model import Failure
from sleuth.reading.unwrapping.frames import frame_in
from sleuth.telemetry.files.headers import read_message
from sleuth.telemetry.files.identities import trace_id_of
from sleuth.telemetry.files.model import ROUTINE, SEVERE, UNREAD, Entry, Line
from sleuth.telemetry.files.traces import Trace, Traces, has_cue
from sleuth.telemetry.model import Event, Kind, Level

MAX_LINES = 5_000
"""Of one passage, and so of one trace."""

_ENOUGH_LINES = 400
_MAX_OPEN = 64
_LINES_AFTER_FRAME = 3
_CAPTION_LINES = 3
_PART_OF_A_TRACE = re.compile(
    r"\s|$|Traceback |Caused by|During handling|The above exc|goroutine \d|panic|fatal error|created by |\[signal "
    r"|#\d|[Ss]tack ?(?:back)?trace|\[stacktrace|note: |Next |PHP +(?:\d|Stack)|[}\]^]"
    r"|--- End|[\w.$]{0,200}(?:Error|Exception)\b"
)
_UNLEVELLED_ERROR = re.compile(
    r"(?:[Ff]atal(?: error)?|Error|panic|(?:\w++\.){0,9}[A-Z]\w{0,80}(?:Error|Exception)): \S"
)
_ESCAPED = re.compile(r'\\n|#012|"frames"|": ?\["')


@dataclass(slots=True)
class _Passage:
    lines: list[Line] = field(default_factory=list)
    size: int = 0
    joining: int = 0
    """How many more lines belong to it whatever they look like, since a logger put its header on each frame."""

    def takes(self, line: Line) -> bool:
        if len(self.lines) >= MAX_LINES or self.size > MAX_RECORD_BYTES:
            return False
        self.joining -= 1
        if line.level or line.is_record:
            if not line.is_record and frame_in(line.text):
                self.joining = _LINES_AFTER_FRAME + 1
            # Maven, compilers and exceptions' own messages start lines with a level too, but with no time.
            is_quoted = not (line.is_stamped or line.is_record) and len(self.lines) < _ENOUGH_LINES
            return self.joining > 0 or (is_quoted and (line.level in SEVERE or len(self.lines) > 1))
        if not line.is_stamped and len(self.lines) < _ENOUGH_LINES:
            return True
        above = self.lines[-1].body
        return bool(_PART_OF_A_TRACE.match(line.body) or _PART_OF_A_TRACE.match(above)) or above.endswith(":")


class Assembler:
    """For one file."""

    def __init__(self, source: str, series: str, traces: Traces) -> None:
        self._source = source
        self._series = series
        self._traces = traces
        self._time = 0.0
        self.has_levels = False

    def entries(self, lines: Iterable[Line]) -> Iterator[Entry]:
        """In the order of the file, but for those of services whose lines are interleaved."""
        passages: dict[str | None, _Passage] = {}
        for line in lines:
            self._time = line.time = line.time or self._time
            passage = passages.get(line.service)
            if passage is None or not passage.takes(line):
                if passage:
                    yield from self._split(passages.pop(line.service).lines)
                elif len(passages) >= _MAX_OPEN:
                    yield from self._split(passages.pop(next(iter(passages))).lines)
                passage = passages[line.service] = _Passage()
            passage.lines.append(line)
            passage.size += len(line.text)
        for passage in passages.values():
            yield from self._split(passage.lines)

    def _split(self, lines: list[Line]) -> Iterable[Entry]:
        head = lines[0]
        # Most passages are one routine line.
        if len(lines) == 1 and head.level in ROUTINE and not _ESCAPED.search(head.text):
            if head.lead is None:
                return self._untraced(lines)
            self.has_levels = True
            return (Entry(UNREAD, "", self._source, head.number, self._series, time=head.time or None),)
        for line in lines:
            read_message(line)
        return self._around_traces(lines)

    def _around_traces(self, lines: list[Line]) -> Iterator[Entry]:
        done = 0
        for trace in self._traces_in(lines):
            start = _caption(lines, done, trace.start)
            yield from self._untraced(lines[done:start])
            stack = "\n".join(each.text for each in lines[trace.start : trace.end])
            yield self._entry(lines[start], trace.failure, stack)
            done = max(done, trace.end)
        yield from self._untraced(lines[done:] if done else lines)

    def _traces_in(self, lines: list[Line]) -> Sequence[Trace]:
        head = lines[0]
        if len(lines) > 1:
            return self._traces.in_lines([each.text for each in lines], head.attributes)
        if head.is_record and head.text.startswith("{"):
            has_lines = _ESCAPED.search(head.text)
            return self._traces.in_record(head.text, head.message, head.attributes) if has_lines else ()
        is_likely = head.level in SEVERE or _ESCAPED.search(head.text) or (not head.level and has_cue(head.text))
        return self._traces.in_lines([head.text], head.attributes) if is_likely else ()

    def _untraced(self, lines: Sequence[Line]) -> list[Entry]:
        return [self._entry(line) for line in lines if line.is_record or line.message.strip(' \t{}[]^~"),')]

    def _entry(self, line: Line, failure: Failure | None = None, stack: str | None = None) -> Entry:
        level = line.level or line.fallback or (Level.ERROR if _UNLEVELLED_ERROR.match(line.message) else Level.INFO)
        self.has_levels |= bool(line.level or line.fallback)
        is_error = bool(failure) or level in SEVERE
        event = Event(
            kind=Kind.ERROR if is_error else Kind.LOG,
            time=line.time or 0.0,
            level=Level.ERROR if failure and not line.level else level,
            message=line.message,
            attributes=line.attributes,
            service=line.service,
            trace_id=trace_id_of(line.attributes, line.text) if is_error else None,
            stack=stack,
        )
        place = self._source, line.number, self._series
        return Entry(event, line.whole, *place, failure, line.is_record, line.time or None, is_error)


def _caption(lines: Sequence[Line], done: int, start: int) -> int:
    """The line that a trace was logged with, so that the two count as one error; else the trace's own first line."""
    if lines[start].level in SEVERE and lines[start].is_stamped:
        return start
    for index in reversed(range(max(done, start - _CAPTION_LINES), start)):
        if level := lines[index].level:
            is_adjacent = index == start - 1
            return index if level in SEVERE or (is_adjacent and level is Level.WARNING) else start
    return start
