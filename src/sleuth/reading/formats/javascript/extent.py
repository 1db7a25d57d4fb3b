"""Where an error's report ends when other text follows it."""

import re
from collections.abc import Sequence

from sleuth.reading.formats.javascript.stack import console_frame_in, frame_in
from sleuth.reading.formats.javascript.thrown import CAUSE, EXCERPT
from sleuth.reading.formats.layout import indent_of

EXIT = re.compile(r"\s*+(?:Node\.js v\d|\(Use `node --trace-uncaught)")
_BETWEEN_FRAMES = re.compile(
    r"\s*+(?:at \S.{0,500}\)(?: \{|,)?$|\.\.\. ?\d++ (?:lines matching|more)|Emitted '.{1,40}' event"
    r"|From previous event:|-{4,}+(?: async -++)?$|at \[?<?\w++>?\]?$)"
)
_INSIDE_BRACES = re.compile(r"\s*+(?:[\]}'\"]|\[?[\w$()]{1,60}\]?: |at )")
_MAX_CAUSE_LINES = 20


def stack_end(lines: Sequence[str], first: int, depth: int) -> int:
    """The index after the frames that start at `first`, their properties and their causes. `depth` is the heading's."""
    end = index = first
    while index < len(lines):
        line = lines[index]
        if index == first or _is_stack(line, follows=index == end):
            end = index = _braces_end(lines, index, depth) if line.rstrip().endswith(" {") else index + 1
        elif CAUSE.match(line):
            end = index = _cause_end(lines, index)
        elif not line.strip() and index == end and _resumes(lines, index + 1):
            index += 1
        else:
            break
    return end


def _is_stack(line: str, *, follows: bool) -> bool:
    return bool(EXCERPT.match(line) or frame_in(line) or _BETWEEN_FRAMES.match(line)) or (
        follows and console_frame_in(line) is not None
    )


def _resumes(lines: Sequence[str], index: int) -> bool:
    """A paste may have gained a blank line between any two."""
    return index < len(lines) and bool(
        CAUSE.match(lines[index]) or EXCERPT.match(lines[index]) or frame_in(lines[index])
    )


def _cause_end(lines: Sequence[str], start: int) -> int:
    """The index of the cause's first frame, or after its heading if it has none."""
    for index in range(start + 1, min(len(lines), start + _MAX_CAUSE_LINES)):
        if frame_in(lines[index]):
            return index
        if not lines[index].strip():
            break
    return start + 1


def _braces_end(lines: Sequence[str], opening: int, depth: int) -> int:
    """Properties are indented under their error, unless the paste lost its indentation."""
    open_, end = 1, opening + 1
    for index in range(opening + 1, len(lines)):
        text = lines[index].strip()
        if not text:
            continue
        nested = indent_of(lines[index]) > depth
        if not nested and not _INSIDE_BRACES.match(text):
            break
        end = index + 1
        open_ += text.endswith(("{", "[")) - text.startswith(("}", "]"))
        if open_ <= 0 and not nested:
            break
    return end
