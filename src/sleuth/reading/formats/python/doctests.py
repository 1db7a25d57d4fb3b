"""A failed doctest example, as pytest and the `doctest` module report it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.layout import block_end, dedented
from sleuth.reading.formats.python.errors import failure_of
from sleuth.reading.formats.python.stack import traces

_PLACE = re.compile(r'\s*+File "([^"]++)", line (\d{1,9}|\?), in (\S++)')
_OUTCOMES = ("Expected:", "Expected nothing", "Got:", "Got nothing")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    """The examples of one docstring are one test, and its first failure may have caused the rest."""
    previous = None
    for claim in _examples(lines):
        test = claim.failure and claim.failure.test
        yield replace(claim, failure=None) if test == previous else claim
        previous = test


def example_failure(lines: Sequence[str], example: Frame, error_type: str | None = None) -> Failure:
    """`lines` say what went wrong with the one example at `example`."""
    marks = {line.strip(): index for index, line in enumerate(lines) if line.strip() in _OUTCOMES}
    if not marks and (trace := next(traces(lines, bounded=True), None)):
        failure = failure_of(trace.chain, Kind.TEST)
        frames = (example if (frame.file or "").startswith("<doctest ") else frame for frame in failure.frames)
        return replace(failure, frames=tuple(frames))
    expected, actual = (
        dedented(lines[marks[label] + 1 : block_end(lines, marks[label])]) if label in marks else None
        for label in ("Expected:", "Got:")
    )
    return Failure(
        language="python",
        kind=Kind.TEST,
        error_type=error_type,
        message=dedented(lines[min(marks.values(), default=0) :]),
        frames=(example,),
        expected=expected,
        actual=actual,
    )


def first_example(lines: Sequence[str]) -> tuple[Failure, int] | None:
    """The first failed example in the `doctest` module's wording, and the index after it."""
    return next(((claim.failure, claim.end) for claim in _examples(lines) if claim.failure), None)


def _examples(lines: Sequence[str]) -> Iterator[Claim]:
    end = 0
    for index in range(len(lines) - 2):
        if index >= end and lines[index + 1].strip() == "Failed example:" and (place := _PLACE.match(lines[index])):
            end = block_end(lines, index + 1)
            while end < len(lines) and lines[end].strip().startswith((*_OUTCOMES, "Exception raised:", "Differences")):
                end = block_end(lines, end)
            line = int(place[2]) if place[2].isdigit() else None
            example = Frame(file=place[1], line=line, source=lines[index + 2].strip())
            failure = example_failure(lines[index + 2 : end], example)
            yield Claim(index, end, replace(failure, test=place[3], test_file=place[1]))
