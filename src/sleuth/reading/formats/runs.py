"""A log can hold several runs of a test runner. Each is read by itself."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from sleuth.reading.contract import Claim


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
