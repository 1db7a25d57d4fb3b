"""A backtrace whose panic was cut off."""

from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.rust.backtrace import backtrace_at, from_place


def read(lines: Sequence[str]) -> Iterator[Claim]:
    index = 0
    while index < len(lines):
        frames, end = backtrace_at(lines, index - 1)
        own = from_place(None, frames)
        # Any numbered list reads as symbols, so it takes a Rust file. After a failure it is only that one's tail.
        if any((frame.file or "").endswith(".rs") for frame in own):
            yield Claim(index, end, Failure(language="rust", kind=Kind.CRASH, frames=own), last_resort=True)
        index = max(end, index + 1)
