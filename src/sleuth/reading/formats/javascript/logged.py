"""The errors that a run's first test logged. They come before the first line that shows which runner this is."""

from collections.abc import Sequence

from sleuth.reading.formats.javascript import traces
from sleuth.reading.formats.javascript.extent import EXIT
from sleuth.reading.formats.javascript.thrown import EXCERPT

_MAX_LINES = 60


def run_start(lines: Sequence[str], first: int, floor: int) -> int:
    """Where the run whose own first line is `first` began: not before `floor`, a command, or another process's end."""
    start = first
    while start > max(floor, first - _MAX_LINES) and not _separates(lines[start - 1]):
        start -= 1
    return next((start + claim.start for claim in traces.read(lines[start:first])), first)


def _separates(line: str) -> bool:
    return bool(EXIT.match(line)) or (line.lstrip().startswith(("> ", "$ ", "```")) and not EXCERPT.match(line))
