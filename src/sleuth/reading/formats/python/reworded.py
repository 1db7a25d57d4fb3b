"""For printers whose traces differ from CPython's only in dress: reword them line for line, then read them as its."""

from collections.abc import Iterator, Sequence

from sleuth.reading.contract import Claim
from sleuth.reading.formats.python.errors import failure_of
from sleuth.reading.formats.python.stack import traces

OMITTED = "    ..."
"""Stands for a line that is part of a trace and says nothing."""


def frame_line(file: str, line: str | None, function: str | None) -> str:
    return f'  File "{file}", line {line or None}' + (f", in {function}" if function else "")


def source_line(code: str) -> str:
    return f"    {code.strip()}"


def claims(printed: Sequence[str], reworded: Sequence[str]) -> Iterator[Claim]:
    """The traces that the rewording brought to light."""
    for trace in traces(reworded):
        if any(printed[index] != reworded[index] for index in range(trace.start, trace.end)):
            yield Claim(trace.start, trace.end, failure_of(trace.chain))
