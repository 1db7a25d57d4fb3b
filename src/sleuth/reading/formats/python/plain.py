"""Traces as the interpreter and the `traceback` module print them."""

from collections.abc import Iterator, Sequence

from sleuth.reading.contract import Claim
from sleuth.reading.formats.python.errors import failure_of
from sleuth.reading.formats.python.stack import traces


def read(lines: Sequence[str]) -> Iterator[Claim]:
    for trace in traces(lines):
        yield Claim(trace.start, trace.end, failure_of(trace.chain))
