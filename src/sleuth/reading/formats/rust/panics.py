"""Panics, in the wording from before and after Rust 1.73 and in color-eyre's, and stack overflows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.comparison import compared
from sleuth.reading.formats.layout import dedented, find
from sleuth.reading.formats.rust.backtrace import HEADING, PLACE, after_spans, backtrace_at, frame_of, from_place

_THREAD = r"[Tt]hread '(?P<thread>[^']{0,500}+)'(?: \(\d++\))? "
_PANICKED = re.compile(rf"(?:{_THREAD})?panicked at (?P<rest>.++)")
_OVERFLOWED = re.compile(rf"{_THREAD}has overflowed its stack")
_NEW_PLACE = re.compile(
    r"(?P<file>[^']{1,500}?\.rs):(?P<line>\d{1,9})(?::(?P<column>\d{1,9}))?:?(?: (?P<message>.*+))?$"
)
_OLD_PLACE = re.compile(rf"{PLACE}\s*+$")
_EYRE_LOCATION = re.compile(rf"\s*+Location: {PLACE}\s*+$")
_CLOSING = re.compile(r"\s*+(?:note: (?:[Rr]un with `RUST_|Some details are omitted)|[Ss]tack backtrace:\s*+$)")
_FOREIGN = re.compile(
    r"\s*+(?:test \S++ .{0,200}?\.\.\. |test result: |---- |failures:$|(?:FAILED|ok)$|error(?:\[E\d++\])?: |```"
    r"|fatal runtime error|thread caused non-unwinding|Aborted|note: panic did not|\[?\d{4}-\d\d-\d\d[T ]\d\d:)"
)
# These only pass on another thread's panic, or give up on unwinding one.
_CONSEQUENCE = re.compile(
    r"value: Any\b|: Any \{ \.\. \}|PoisonError|JoinError::Panic|a scoped thread panicked|previously been poisoned"
    r"|panic in a (?:function that cannot unwind|destructor during cleanup)"
)
_WHILE_UNWINDING = "panic in a destructor during cleanup"
_SIDES = re.compile(r"^ *+left: (.++)\n *+right: (.++)", re.MULTILINE)
_OLD_SIDE = re.compile(r"`(.*?)`(?:,$|: |$)")
_MAX_MESSAGE_LINES = 200


@dataclass(frozen=True, slots=True)
class Panic:
    start: int
    end: int
    thread: str | None
    message: str
    frames: tuple[Frame, ...]

    @property
    def is_consequence(self) -> bool:
        return bool(_CONSEQUENCE.search(self.message))


def read(lines: Sequence[str]) -> Iterator[Claim]:
    chains: list[list[Panic]] = []
    for panic in panics_in(lines):
        if chains[1:2] and _WHILE_UNWINDING in panic.message:
            in_destructor = chains.pop()
            chains[-1] += in_destructor
        if chains and panic.is_consequence:
            chains[-1].append(panic)
        else:
            chains.append([panic])
    for chain in chains:
        yield Claim(chain[0].start, chain[0].end, failure_of(chain))
        yield from (Claim(panic.start, panic.end) for panic in chain[1:])


def failure_of(chain: Sequence[Panic]) -> Failure:
    """The first panic is the root cause of the others."""
    root, *later = chain
    expected, actual = _values(root.message) or (None, None)
    return Failure(
        language="rust",
        kind=Kind.CRASH,
        message=root.message,
        frames=root.frames,
        related=tuple(Related(relation=Relation.WRAPPER, message=each.message, frames=each.frames) for each in later),
        expected=expected,
        actual=actual,
    )


def _values(message: str) -> tuple[str, str] | None:
    """`assert_eq!` names neither side; by the custom of Rust's own documentation the expected value is the right."""
    sides = _SIDES.search(message)
    if not sides:
        return None if message.startswith("called `") else compared(message)
    if "left != right" in message:
        return None
    left, right = (old[1] if (old := _OLD_SIDE.match(side)) else side for side in sides.groups())
    return right, left


def panics_in(lines: Sequence[str]) -> Iterator[Panic]:
    index = 0
    while index < len(lines):
        panic = _panic_at(lines, index)
        if panic:
            yield panic
        index = panic.end if panic else index + 1


def _panic_at(lines: Sequence[str], start: int) -> Panic | None:
    line = lines[start]
    if "panicked at " in line and (heading := _PANICKED.search(line)):
        panic = _old_form(lines, start, heading) if heading["rest"][0] == "'" else _new_form(lines, start, heading)
        return panic and _with_backtrace(lines, panic)
    if "has overflowed" in line and (heading := _OVERFLOWED.search(line)):
        fatal = start + 1 < len(lines) and "fatal runtime error" in lines[start + 1]
        message = "stack overflow\nthe thread has overflowed its stack"
        return Panic(start, start + 1 + fatal, heading["thread"], message, ())
    if "The application panicked" in line:
        return _eyre_form(lines, start)
    return None


def _new_form(lines: Sequence[str], start: int, heading: re.Match[str]) -> Panic | None:
    place = _NEW_PLACE.match(heading["rest"].rstrip())
    if not place:
        return None
    end = start + 1 if place["message"] else _message_end(lines, start + 1)
    message = place["message"] or dedented(lines[start + 1 : end])
    return Panic(start, end, heading["thread"], message, (frame_of(place),))


def _message_end(lines: Sequence[str], start: int) -> int:
    """Only a process's first panic is closed by a note. The others end at a blank line."""
    blank = None
    stop = min(len(lines), start + _MAX_MESSAGE_LINES)
    for index in range(start, stop):
        line = lines[index]
        if _CLOSING.match(line):
            return index
        if "panicked at " in line or (index > start and _FOREIGN.match(line)):
            return blank or index
        if not line.strip() and not blank and not _continues(lines, index + 1):
            blank = index
    return blank or stop


def _continues(lines: Sequence[str], index: int) -> bool:
    """The paragraphs that anyhow and pretty_assertions add to a message."""
    return index < len(lines) and lines[index].strip().startswith(("Caused by:", "Diff < left"))


def _old_form(lines: Sequence[str], start: int, heading: re.Match[str]) -> Panic | None:
    said: list[str] = []
    for index in range(start, min(len(lines), start + _MAX_MESSAGE_LINES)):
        line = lines[index] if said else heading["rest"][1:]
        if said and "panicked at " in line:
            break
        last, quote, rest = line.rpartition("', ")
        if quote and ".rs:" in rest and (place := _OLD_PLACE.match(rest.partition(" note: ")[0])):
            return Panic(start, index + 1, heading["thread"], "\n".join([*said, last]).strip(), (frame_of(place),))
        said.append(line)
    return Panic(start, start + 1, heading["thread"], said[0], ()) if heading["thread"] else None


def _eyre_form(lines: Sequence[str], start: int) -> Panic | None:
    location = find(lines, _EYRE_LOCATION, start + 1, start + 20)
    place = _EYRE_LOCATION.match(lines[location]) if location < len(lines) else None
    if not place:
        return None
    message = "\n".join(line.strip() for line in lines[start + 1 : location]).removeprefix("Message:").strip()
    return _with_backtrace(lines, Panic(start, location + 1, None, message, (frame_of(place),)))


def _with_backtrace(lines: Sequence[str], panic: Panic) -> Panic:
    heading = after_spans(lines, panic.end)
    if heading < len(lines) and HEADING.match(lines[heading]):
        frames, end = backtrace_at(lines, heading)
        panic = replace(panic, end=end, frames=from_place(panic.frames[0] if panic.frames else None, frames))
    noted = panic.end < len(lines) and _CLOSING.match(lines[panic.end]) and not HEADING.match(lines[panic.end])
    return replace(panic, end=panic.end + 1) if noted else panic
