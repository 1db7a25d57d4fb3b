"""The console runners of JUnit 3 and 4."""

import re
from collections.abc import Iterator, Sequence

from sleuth.reading.contract import Claim
from sleuth.reading.formats.jvm.stack import stated
from sleuth.reading.formats.jvm.verdicts import failed_test
from sleuth.reading.formats.layout import find

_CLASS = r"(?>[a-z_]\w*+\.)*+[A-Z][\w$]*+"
_HEADING = re.compile(rf"\s*+\d{{1,5}}\) (?:(?P<method>\S.{{0,500}}?)\((?P<owner>{_CLASS})\)|(?P<class>{_CLASS})$)")
_BOUNDARY = re.compile(rf"{_HEADING.pattern}|\s*+(?:FAILURES!!!|There (?:was|were) \d++ (?:failure|error))")
_START = re.compile(r"\s*+JUnit version \d")
_END = re.compile(r"\s*+(?:(OK) \([1-9]\d*+ tests?\)|Tests run: \d++,  Failures: )")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    start: int | None = None
    for index, line in enumerate(lines):
        if _START.match(line):
            start = index
        elif (heading := _HEADING.match(line)) and (claim := _failure(lines, index, heading)):
            yield claim
        elif (end := _END.match(line)) and start is not None:
            yield Claim(start, index + 1, passed=bool(end[1]))
            start = None


def _failure(lines: Sequence[str], index: int, heading: re.Match[str]) -> Claim | None:
    # JUnit 3 starts the throwable on the heading's line.
    body = [lines[index][heading.end() :], *lines[index + 1 : find(lines, _BOUNDARY, index + 1)]]
    trace = stated(body)
    if not trace.failure or not any(trace.failure.all_frames()):
        return None
    name = heading[0].strip().partition(" ")[2]
    failure = failed_test(trace.failure, name, heading["owner"] or heading["class"], heading["method"] or "")
    return Claim(index, index + trace.end, failure)
