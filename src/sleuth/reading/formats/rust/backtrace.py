"""Rust's backtraces, short and full: a numbered symbol, then its place if the build kept one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sleuth.failure.model import Frame
from sleuth.reading.formats.layout import find

PLACE = r"(?P<file>\S.{0,500}?):(?P<line>\d{1,9})(?::(?P<column>\d{1,9}))?"
HEADING = re.compile(r"\s*+(?:[Ss]tack backtrace:|━++ BACKTRACE ━++)\s*+$")
_SPANS = re.compile(r"\s*+━++ SPANTRACE")
_MAX_SPAN_LINES = 200
_SYMBOL = re.compile(r"\s*+\d{1,6}: ++(?:0x[0-9a-f]++ - )?(\S.*+)")
_AT = re.compile(rf"\s*+at {PLACE}\s*+$")
_SKIPPED = re.compile(r"\s*+(?:\[\.\.\. omitted \d|⋮ \d|\d++ [│>]|at <unknown source)")
_HASH = re.compile(r"::h[0-9a-f]{16}$|\[[0-9a-f]{8,16}\]")
_INLINED = re.compile(r"\s*+([\w<]\S{0,500}::.*+)")
_STANDARD = re.compile(r"(?:<\w as |<*+&?)(?:std|core|alloc|test|__rustc|anyhow|eyre|color_eyre|backtrace)::")


def frame_of(place: re.Match[str]) -> Frame:
    return Frame(file=place["file"], line=int(place["line"]), column=int(place["column"] or 0) or None)


def after_spans(lines: Sequence[str], start: int) -> int:
    """The next line that is not blank, nor part of the trace of spans that color-eyre puts before a backtrace."""
    index = start + (start < len(lines) and not lines[start].strip())
    if index < len(lines) and _SPANS.match(lines[index]):
        heading = find(lines, HEADING, index, index + _MAX_SPAN_LINES)
        return heading if heading < len(lines) and HEADING.match(lines[heading]) else index
    return index


def backtrace_at(lines: Sequence[str], heading: int) -> tuple[tuple[Frame, ...], int]:
    """The frames under a heading, innermost first, and the index after them."""
    frames: list[Frame] = []
    index = heading + 1
    while index < len(lines):
        line = lines[index]
        if frames and (place := _AT.match(line)):
            frames[-1] = replace(frame_of(place), function=frames[-1].function)
        elif _SKIPPED.match(line):
            pass
        elif symbol := _SYMBOL.match(line) or _inlined(lines, index):
            frames.append(Frame(function=_HASH.sub("", symbol[1].rstrip())))
        else:
            break
        index += 1
    return tuple(frames), index


def _inlined(lines: Sequence[str], index: int) -> re.Match[str] | None:
    """A function that was inlined into the one above has no number."""
    return _INLINED.match(lines[index]) if index + 1 < len(lines) and _AT.match(lines[index + 1]) else None


def from_place(place: Frame | None, frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """The stack from where the error was raised, without the machinery that reported it."""
    own = (index for index, frame in enumerate(frames) if not _is_standard(frame))
    rest = tuple(frames[next(own, len(frames)) :])
    if place is None:
        return rest
    printed = (place.file or "").replace("\\", "/")
    for index, frame in enumerate(frames):
        file = (frame.file or "").replace("\\", "/")
        if frame.line != place.line or not file:
            continue
        if file.endswith(printed):
            return tuple(frames[index:])
        if printed.endswith(file.removeprefix(".")):
            # A test runs in its package's folder, while the panic's own place starts from the workspace's.
            return _within(printed.removesuffix(file.removeprefix(".")), frames[index:])
    return (place, *rest)


def _is_standard(frame: Frame) -> bool:
    name = frame.function or ""
    return bool(_STANDARD.match(name)) or "::" not in name or "/rustc/" in (frame.file or "")


def _within(folder: str, frames: Sequence[Frame]) -> tuple[Frame, ...]:
    return tuple(
        replace(frame, package=folder) if (frame.file or "").startswith(("./", ".\\")) else frame for frame in frames
    )
