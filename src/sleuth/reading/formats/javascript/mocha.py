"""The numbered reports that Mocha's spec, dot, list and progress reporters end with. Cypress prints them too."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure
from sleuth.reading.contract import Claim
from sleuth.reading.formats.javascript.extent import stack_end
from sleuth.reading.formats.javascript.failures import failed_test
from sleuth.reading.formats.javascript.headings import heading_of
from sleuth.reading.formats.javascript.logged import run_start
from sleuth.reading.formats.javascript.stack import frame_in
from sleuth.reading.formats.layout import indent_of

_PASSING = re.compile(r"\s*+(\d++) passing \(\d++\w{1,2}\)\s*+$")
_FAILING = re.compile(r"\s*+(\d{1,6}) failing\s*+$")
_NUMBERED = re.compile(r"\s*+(\d{1,6})\) (.*+)")
_TICK = re.compile(r"\s*+[✔✓√] ")
_TIMED_OUT_IN = re.compile(r"^Timeout of .{1,400}\. \((.{1,500})\)$", re.MULTILINE)
_MAX_TITLE_LINES = 12


def read(lines: Sequence[str]) -> Iterator[Claim]:
    floor, index, awaited = 0, 0, 0
    first: int | None = None
    while index < len(lines):
        line, end = lines[index], index + 1
        if passing := _PASSING.match(line):
            failed = any(_FAILING.match(each) for each in lines[end : end + 3])
            start = run_start(lines, index if first is None else first, floor)
            yield Claim(start, end, passed=not failed and passing[1] != "0")
            floor, first = end, None
        elif failing := _FAILING.match(line):
            awaited = int(failing[1])
        elif claim := _report(lines, index, announced=awaited > 0):
            yield claim
            floor, end, awaited = claim.end, claim.end, awaited - 1
        elif first is None and _TICK.match(line):
            first = index
        index = end


def _title(lines: Sequence[str], start: int) -> tuple[str, int] | None:
    """The suites' and the test's titles, one under the other and closed by a colon, and the index after them."""
    numbered = _NUMBERED.match(lines[start])
    if not numbered:
        return None
    titles = [numbered[2].strip()]
    for index in range(start + 1, min(len(lines), start + _MAX_TITLE_LINES)):
        line = lines[index]
        if titles[-1].endswith(":") and (
            not line.strip() or heading_of(line) or indent_of(line) <= indent_of(lines[index - 1])
        ):
            return " ".join(titles)[:-1].strip(), index
        if not line.strip() or _NUMBERED.match(line):
            break
        titles.append(line.strip())
    return None


def _report(lines: Sequence[str], start: int, *, announced: bool) -> Claim | None:
    """With its count cut off, only a stack tells a report from an item of any numbered list."""
    title = _title(lines, start)
    if not title:
        return None
    name, body = title
    end, has_stack = _report_end(lines, body)
    opening = next((line for line in lines[body:end] if line.strip()), "")
    if not announced and not (has_stack and heading_of(opening)):
        return None
    failure = failed_test(lines[body:end], name, None)
    return Claim(start, end, replace(failure, test_file=_test_file(failure)))


def _report_end(lines: Sequence[str], body: int) -> tuple[int, bool]:
    blanks = 0
    for index in range(body, len(lines)):
        if frame_in(lines[index]):
            return stack_end(lines, index, indent_of(lines[body - 1])), True
        blanks = 0 if lines[index].strip() else blanks + 1
        if blanks > 2 or _title(lines, index):
            return index, False
    return len(lines), False


def _test_file(failure: Failure) -> str | None:
    """Mocha calls each test and hook as a method of its `Context`."""
    if timed_out := _TIMED_OUT_IN.match(failure.message):
        return timed_out[1]
    return next((frame.file for frame in failure.all_frames() if (frame.function or "").startswith("Context.")), None)
