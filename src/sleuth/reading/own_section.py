"""What `pytest --sleuth` adds to a run. Read again, its guesses would count as evidence for themselves."""

import re
from collections.abc import Sequence

TITLE = "sleuth diagnosis"
MORE = "Pipe this output to `sleuth diagnose --full` for "

_OPENING = re.compile(rf"\s*+=++ {TITLE} =++\s*+")
_OTHER_PART = re.compile(r"\s*+(?:[=!_-]{3,}+ |=++ .*=$|```|\$ |\d++ (?:failed|passed|errors?)\b|(?:FAILED|ERROR) )")
_MOST_LINES = 60


def is_in(text: str) -> bool:
    return f"= {TITLE} =" in text or MORE in text


def without_own_section(lines: Sequence[str]) -> list[str]:
    """As many lines, with those of the section blank. It may have lost either end, as to `head` or `tail`."""
    kept = list(lines)
    for index, line in enumerate(lines):
        if TITLE in line and _OPENING.fullmatch(line):
            _blank(kept, range(index + 1, min(index + _MOST_LINES, len(lines))))
            kept[index] = ""
        elif MORE in kept[index]:
            _blank(kept, range(index - 1, max(index - _MOST_LINES, -1), -1))
            kept[index] = ""
    return kept


def _blank(lines: list[str], indexes: range) -> None:
    for index in indexes:
        if _OTHER_PART.match(lines[index]):
            return
        lines[index] = ""
