"""Traces that the runtime or a logger printed, outside any test's report."""

from collections.abc import Iterator, Sequence

from sleuth.reading.contract import Claim
from sleuth.reading.formats.dotnet.stack import traces


def read(lines: Sequence[str]) -> Iterator[Claim]:
    return traces(lines)
