"""The test-unit gem, which ships with Ruby."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.chains import chained
from sleuth.reading.formats.layout import dedented, find
from sleuth.reading.formats.ruby import stack

_RULE = re.compile(r"\s*+={20,}+\s*+$")
_HEADING = re.compile(r"(Error|Failure):\s++(test[^\n]{1,400}?)\(([^()\n]{1,400}+)\)(?::|$)", re.MULTILINE)
_EXCERPT = re.compile(r"\s*+(?:=> ++)?\d++:(?: |$)")
_VALUES = re.compile(r"^<(.*)> expected but was\n<(.*)>", re.MULTILINE)
_TOTALS = re.compile(r"\s*+[1-9]\d*+ tests, \d++ assertions, 0 failures, 0 errors, \d++ pendings")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    start = None
    for index, line in enumerate(lines):
        text = line.strip()
        if text.startswith("Loaded suite "):
            start = index
        elif _TOTALS.match(text):
            yield Claim(index if start is None else start, index + 1, passed=True)
        elif index and text.startswith(("Error:", "Failure:")) and _RULE.match(lines[index - 1]):
            end = find(lines, _RULE, index)
            if failure := _failure(lines[index:end]):
                yield Claim(index, end, failure)


def _failure(lines: Sequence[str]) -> Failure | None:
    text = dedented([line for line in lines if not _EXCERPT.match(line) and not stack.frame(line)])
    heading = _HEADING.match(text)
    if not heading:
        return None
    message = dedented(text[heading.end() :].split("\n")).strip()
    first, newline, rest = message.partition("\n")
    named = stack.named_error(first) if heading[1] == "Error" else None
    error_type, message = (named[0], named[1] + newline + rest) if named else (None, message)
    frames = [frame for frame in map(stack.frame, lines) if frame]
    failure = chained("ruby", [stack.raised(error_type, message, frames)], Kind.TEST)
    values = _VALUES.search(message)
    return replace(
        failure,
        test=f"{heading[3]}#{heading[2]}",
        expected=values[1] if values else None,
        actual=values[2] if values else None,
    )
