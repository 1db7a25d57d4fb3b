"""The shapes that many formats share: indented blocks, and lines that follow a heading."""

import re
from collections.abc import Sequence


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def block_end(lines: Sequence[str], heading: int) -> int:
    """The index after the last line that is indented deeper than `lines[heading]`. Blank lines do not end it."""
    depth, end = indent_of(lines[heading]), heading + 1
    for index in range(heading + 1, len(lines)):
        if lines[index].strip():
            if indent_of(lines[index]) <= depth:
                break
            end = index + 1
    return end


def find(lines: Sequence[str], pattern: re.Pattern[str], start: int, stop: int | None = None) -> int:
    """The index of the first line from `start` that `pattern` matches at its beginning; else where the search ended."""
    stop = len(lines) if stop is None else min(stop, len(lines))
    return next((index for index in range(start, stop) if pattern.match(lines[index])), stop)


def dedented(lines: Sequence[str]) -> str:
    """The lines as one text, without their common indentation or blank lines at either end."""
    depth = min((indent_of(line) for line in lines if line.strip()), default=0)
    return "\n".join(line[depth:].rstrip() for line in lines).strip("\n")
