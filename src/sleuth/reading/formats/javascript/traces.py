"""Errors that Node, Deno, Bun or a browser printed with a stack, uncaught or logged."""

import re
from collections.abc import Iterator, Sequence

from sleuth.reading.contract import Claim
from sleuth.reading.formats.javascript.extent import EXIT, stack_end
from sleuth.reading.formats.javascript.failures import failure_of
from sleuth.reading.formats.javascript.headings import banner_at, heading_of, heading_within
from sleuth.reading.formats.javascript.stack import SCRIPT, console_frame_in, frame_in
from sleuth.reading.formats.javascript.thrown import parse
from sleuth.reading.formats.layout import indent_of

_WARNING = re.compile(
    r"\s*+(?:\S{1,500}?:\d++ )?(?:\(node:\d++\) (?:\[\w++\] )?)?"
    r"(?!Unhandled)(?:(?:[A-Z]\w{0,40}?)?Warning: |Trace(?::|$)|console\.trace|\[Vue warn\])"
)
_LOG_RECORD = re.compile(r"\s*+(?:\[?\d{4}-\d\d-\d\d[T ]\d\d:|\[?\d\d:\d\d:\d\d|```)")
_RUNTIME = re.compile(r"^node:|node_modules")
_MAX_MESSAGE_LINES = 120


def read(lines: Sequence[str]) -> Iterator[Claim]:
    index = floor = 0
    while index < len(lines):
        claim = _claim_at(lines, index, floor)
        if claim:
            yield claim
            index = floor = claim.end
        else:
            index += 1


def _claim_at(lines: Sequence[str], index: int, floor: int) -> Claim | None:
    line = lines[index]
    if banner_at(lines, index):
        return _uncaught(lines, index)
    if line.rstrip().endswith("] {") and (heading := heading_within(line)) and heading.stackless:
        return _claim(lines, index, stack_end(lines, index, indent_of(line)))
    frame = frame_in(line)
    if not frame and index > floor and console_frame_in(line) and _names_an_error(lines[index - 1]):
        return _claim(lines, index - 1, stack_end(lines, index, indent_of(lines[index - 1])))
    if not frame:
        return None
    start = _heading_above(lines, index, floor)
    end = stack_end(lines, index, indent_of(lines[start]) if start < index else max(indent_of(line) - 4, 0))
    placed = sum(bool(each and each.line) for each in map(frame_in, lines[index:end]))
    if _WARNING.match(lines[start]):
        return Claim(start, end)
    # One line that looks like a frame may be prose, unless an error stands above it.
    if placed >= (1 if _names_an_error(lines[start]) or (frame.function and frame.column) else 2):
        return _claim(lines, start, end)
    # Frames that name no place are passed over together, so that each is looked at once.
    return None if placed else Claim(index, end)


def _names_an_error(line: str) -> bool:
    heading = heading_within(line)
    return bool(heading and heading.is_certain)


def _heading_above(lines: Sequence[str], first: int, floor: int) -> int:
    """A message may run over many lines. With no type above them, the frames belong to the line before."""
    fallback = first - 1 if first > floor and lines[first - 1].strip() and "```" not in lines[first - 1] else first
    custom = None
    for index in range(first - 1, max(floor, first - _MAX_MESSAGE_LINES) - 1, -1):
        line = lines[index]
        heading = heading_within(line)
        if _WARNING.match(line) or (heading and (heading.is_certain or index == first - 1)):
            return index
        if heading and heading.message and custom is None:
            custom = index
        if _LOG_RECORD.match(line) or frame_in(line):
            break
    return fallback if custom is None else custom


def _uncaught(lines: Sequence[str], banner: int) -> Claim | None:
    """Anything can be thrown, so what follows the banner need not be an error, nor have frames."""
    stop = min(len(lines), banner + _MAX_MESSAGE_LINES)
    first = next((index for index in range(banner + 3, stop) if lines[index].strip()), None)
    if first is None:
        return None
    heading = heading_of(lines[first])
    paragraph_end = None
    for index in range(first, stop):
        line = lines[index]
        if frame_in(line) or (index == first and heading and heading.stackless):
            return _claim(lines, banner, stack_end(lines, index, indent_of(lines[first])))
        if EXIT.match(line):
            return _claim(lines, banner, index)
        if index > first and (_LOG_RECORD.match(line) or banner_at(lines, index)):
            stop = index
            break
        if not line.strip() and paragraph_end is None:
            paragraph_end = index
    ours = SCRIPT.search(lines[banner].rpartition(":")[0]) or lines[banner].lstrip().startswith("node:")
    return _claim(lines, banner, paragraph_end or stop) if ours else None


def _claim(lines: Sequence[str], start: int, end: int) -> Claim:
    failure = failure_of(parse(lines[start:end], prefixed=True))
    # ts-node only relays the compiler's errors, and each of those is a failure already.
    relayed = failure.error_type == "TSError" and "error TS" in failure.message
    # What is left of a trace whose head was cut off may be the runtime's frames alone.
    own = (frame for frame in failure.all_frames() if frame.file and not _RUNTIME.search(frame.file))
    telling = failure.error_type or failure.message or any(own)
    # A child's trace is quoted inside its parent's message, and parts the parent's heading from its frames.
    secondary = failure.message.startswith("Command failed: ") or not (failure.error_type or failure.message)
    return Claim(start, end, failure if telling and not relayed else None, last_resort=secondary)
