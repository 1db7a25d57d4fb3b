"""A log can hold several runs of a test runner. Each is read by itself."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from sleuth.reading.contract import Claim

_NOT_OUTPUT = re.compile(r"\s*+(?:```|~~~|[$%] |(?:[^\W\d_]++[,.']?+\w{0,2}+ ){5}[^\W\d_])")
_CHAIN_LINKS = ("The above exception", "During handling")
_MAX_CUT_REPORT_LINES = 150


def each_run(
    lines: Sequence[str],
    end_of: Callable[[Sequence[str], int], int],
    read_run: Callable[[Sequence[str]], Iterable[Claim]],
) -> Iterator[Claim]:
    """`end_of` gives the index after the run that includes a line. `read_run` counts from its own first line."""
    start = 0
    while start < len(lines):
        end = max(end_of(lines, start), start + 1)
        for claim in read_run(lines[start:end]):
            yield replace(claim, start=start + claim.start, end=start + claim.end)
        start = end


def cut_report_start(lines: Sequence[str], below: int) -> int | None:
    """Where the paste starts, if that is inside a report that goes on to line `below`.

    A fence, a prompt or a sentence comes before a paste. None if the start is further up than a report is long.
    """
    for index in range(below - 1, max(below - _MAX_CUT_REPORT_LINES, 0) - 1, -1):
        if _NOT_OUTPUT.match(lines[index]) and not lines[index].lstrip().startswith(_CHAIN_LINKS):
            return index + 1
    return 0 if below <= _MAX_CUT_REPORT_LINES else None
