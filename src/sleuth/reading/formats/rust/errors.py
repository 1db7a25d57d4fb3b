"""The `Error:` that `main` or a test returned, with anyhow's and eyre's chains of causes."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.layout import indent_of
from sleuth.reading.formats.rust.backtrace import HEADING, PLACE, after_spans, backtrace_at, frame_of, from_place

_ERROR = re.compile(r"\s*+Error:(?: ++(.*+))?$")
_DERIVED_DEBUG = re.compile(r"([A-Z]\w*+)(?:\((?>[A-Z]\w*+ ?[({])*+.*\)| \{ \w++: .* \})$")
_NUMBERED = re.compile(r"\s*+\d{1,3}: (.*+)")
_LOCATION = re.compile(rf"\s*+{PLACE}\s*+$")
_MAX_LINES_FROM_CARGO = 50


def read(lines: Sequence[str]) -> Iterator[Claim]:
    """Many programs print `Error:`, so something else has to show that this one is Rust's."""
    started, index = -_MAX_LINES_FROM_CARGO, 0
    while index < len(lines):
        if lines[index].lstrip().startswith("Running `") and "target" in lines[index]:
            started = index
        claim = error_at(lines, index)
        if claim and claim.failure:
            by_cargo = index - started < _MAX_LINES_FROM_CARGO
            if by_cargo or claim.failure.error_type or claim.failure.related or claim.failure.frames:
                yield claim
        index = claim.end if claim else index + 1


def error_at(lines: Sequence[str], start: int) -> Claim | None:
    heading = _ERROR.match(lines[start])
    if not heading:
        return None
    messages, end = ([heading[1].strip()], start + 1) if heading[1] else _causes(lines, start + 1)
    place: Frame | None = None
    frames: tuple[Frame, ...] = ()
    while (section := after_spans(lines, end)) + 1 < len(lines):
        if lines[section].strip() == "Caused by:":
            causes, end = _causes(lines, section + 1)
            messages += causes
        elif lines[section].strip() == "Location:" and (location := _LOCATION.match(lines[section + 1])):
            place, end = frame_of(location), section + 2
        elif HEADING.match(lines[section]):
            frames, end = backtrace_at(lines, section)
        else:
            break
    if not messages or not (heading[1] or place or frames):
        return None
    derived = _DERIVED_DEBUG.match(messages[-1])
    failure = Failure(
        language="rust",
        kind=Kind.CRASH,
        error_type=derived[1] if derived else None,
        message=messages[-1],
        frames=from_place(place, frames),
        related=tuple(Related(relation=Relation.WRAPPER, message=each) for each in reversed(messages[:-1])),
    )
    return Claim(start, end, failure)


def _causes(lines: Sequence[str], start: int) -> tuple[list[str], int]:
    """The outermost first. A single cause has no number."""
    causes: list[list[str]] = []
    index = start
    while index < len(lines) and lines[index].strip() and _is_cause(lines, start, index):
        numbered = _NUMBERED.match(lines[index])
        if numbered or not causes:
            causes.append([])
        causes[-1].append(numbered[1] if numbered else lines[index].strip())
        index += 1
    return ["\n".join(cause) for cause in causes], index


def _is_cause(lines: Sequence[str], first: int, index: int) -> bool:
    return (
        index == first or indent_of(lines[index]) > indent_of(lines[first - 1]) or bool(_NUMBERED.match(lines[index]))
    )
