"""`cargo nextest`: a status line for each try of each test, above its output, and again in the summary."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sleuth.reading.contract import Claim
from sleuth.reading.formats.rust.outcomes import failure_from

_STATUS = re.compile(
    r"\s*+(?:TRY \d++ )?(?P<status>[A-Z][A-Z+ -]{2,12}?)(?: \d++/\d++)? \[[ >]*+[\d.]++s\] "
    r"(?:\([ \d/─]{1,20}\) )?(?P<binary>\S++) ++(?P<test>\S++)\s*+$"
)
_SUMMARY = re.compile(r"\s*+Summary \[ *+[\d.]++s\] [\d/]++ tests? run: (.*+)")
_END_OF_OUTPUT = re.compile(r"\s*+(?:─{12}|-{12}|Cancell?ing due to .*+|error: test run failed)\s*+$")
_FAILED = re.compile(r"FAIL|FL|LEAK-FAIL|TIMEOUT|TMT|ABORT|ABRT|SEGV|SIG[A-Z]++|XFAIL")
_PASSED = ("PASS", "FLAKY", "LEAK")


@dataclass(slots=True)
class _Try:
    line: int
    status: str
    output: list[str]
    passed_later: bool = False


def read(lines: Sequence[str]) -> Iterator[Claim]:
    tries: dict[tuple[str, str], _Try] = {}
    output: list[str] | None = None
    start, end = None, 0
    for index, line in enumerate(lines):
        if status := _STATUS.match(line):
            start, end = index if start is None else start, index + 1
            output = _record(tries, status, index)
        elif summary := _SUMMARY.match(line):
            start, end, output = index if start is None else start, index + 1, None
            if not re.search(r"failed|timed out", summary[1]):
                yield Claim(index, end, passed=True)
        elif _END_OF_OUTPUT.match(line):
            output = None
        elif output is not None:
            output.append(line)
            end = index + 1
    if start is not None:
        yield Claim(start, end)
    for (_, name), first in tries.items():
        reason = "the test timed out" if first.status in ("TIMEOUT", "TMT") else first.status
        failure = replace(failure_from(name, first.output, None, reason), passed_on_retry=first.passed_later)
        yield Claim(first.line, first.line + 1, failure)


def _record(tries: dict[tuple[str, str], _Try], status: re.Match[str], index: int) -> list[str]:
    """Where the lines under this status go: to the first failed try that has any, or nowhere."""
    key = status["binary"], status["test"]
    if _FAILED.match(status["status"]):
        first = tries.setdefault(key, _Try(index, status["status"], []))
        return [] if any(line.strip() for line in first.output) else first.output
    if status["status"] in _PASSED and key in tries:
        tries[key].passed_later = True
    return []
