"""What `pytest --sleuth` adds to a run. Read again, its guesses would count as evidence for themselves."""

import re
from collections.abc import Sequence

TITLE = "sleuth diagnosis"
MORE = "Pipe this output to `sleuth diagnose --full` for "

_OPENING = re.compile(rf"\s*+=++ {TITLE} =++\s*+")
_NEXT_PART = re.compile(r"\s*+(?:[=!_-]{3,}+ |=++ .*=$|\d++ (?:failed|passed|errors?)\b|(?:FAILED|ERROR) )")
_MOST_LINES = 60


def is_in(text: str) -> bool:
    return f"= {TITLE} =" in text or MORE in text


def without_own_section(lines: Sequence[str]) -> list[str]:
    """As many lines, with those of the section blank."""
    kept, left = list(lines), 0
    for index, line in enumerate(lines):
        if TITLE in line and _OPENING.fullmatch(line):
            left = _MOST_LINES
        elif left and _NEXT_PART.match(line):
            left = 0
        if left:
            kept[index], left = "", 0 if MORE in line else left - 1
    return kept
