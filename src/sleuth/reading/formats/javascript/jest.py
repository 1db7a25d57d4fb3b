"""Jest's default and verbose reporters."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sleuth.failure.model import Failure, Phase
from sleuth.reading.contract import Claim
from sleuth.reading.formats.javascript.failures import failed_test, failure_of, with_sibling
from sleuth.reading.formats.javascript.logged import run_start
from sleuth.reading.formats.javascript.stack import frame_in
from sleuth.reading.formats.javascript.thrown import parse
from sleuth.reading.formats.layout import block_end, indent_of

_FILE = re.compile(r"\s*+(PASS|FAIL) ++(?:\S++ ++){0,3}?(\S{1,500}?\.[cm]?[jt]sx?)(?: \(.{1,60}\))?\s*+$")
_BULLET = re.compile(r"\s*+● ++(\S.*+)")
_RETRIED = re.compile(r"\s*+LOGGING RETRY ERRORS ++(.++)")
_RETRY = re.compile(r"\s*+RETRY \d++\s*+$")
_CROSS = re.compile(r"\s*+[✕×] (.++)")
_DURATION = re.compile(r" \([\d.]++ ?m?s\)$")
_SUMMARY = re.compile(r"\s*+(?:Test Suites|Tests): ++(\d.{0,100} total)")
_ASIDE = re.compile(
    r"\s*+(?:Summary of all failing tests|Snapshot Summary|› \d++ snapshot|-{5,}+\||console\.\w++$|```)"
)
_CONSOLE = re.compile(r"\s++console\.(?:log|info|debug|warn|error)(?: \S{1,500}:\d++)?\s*+$")
_NO_TEST = re.compile(r"Console$|(?:Validation|Deprecation) Warning|Multiple configs")
_OPEN_HANDLE = re.compile(r"\s*+●  (?!process\.exit)")
_OUTSIDE_TESTS = ("process.exit called", "Cannot log after tests are done", "Validation Error")
_UNLOADED = "Test suite failed to run"


@dataclass(slots=True)
class _Run:
    floor: int
    first: int | None = None
    file: str | None = None
    failed: dict[tuple[str | None, str, int], Claim] = field(default_factory=dict)
    """By file, name, and which of the tests with that name it is."""
    crossed: list[tuple[str | None, str, int]] = field(default_factory=list)
    crosses: Counter[tuple[str | None, str]] = field(default_factory=Counter)
    reports: Counter[tuple[str | None, str]] = field(default_factory=Counter)
    retried: dict[str, Claim] = field(default_factory=dict)

    def report(self, name: str, claim: Claim, failure: Failure) -> None:
        """Jest repeats the heading for each error of one test, but the list of tests shows which are namesakes."""
        self.reports[self.file, name] += 1
        namesakes = self.crosses[self.file, name.rpartition(" › ")[2]]
        key = self.file, name, min(self.reports[self.file, name], max(namesakes, 1))
        if (known := self.failed.get(key)) and known.failure:
            self.failed[key] = replace(known, failure=with_sibling(known.failure, failure))
        else:
            self.failed[key] = claim

    def claims(self) -> Iterator[Claim]:
        yield from self.failed.values()
        reported = {name.rpartition(" › ")[2] for _, name, _ in self.failed}
        for file, name, index in self.crossed:
            if name not in reported:
                yield Claim(index, index + 1, failed_test([], name, file))
        yield from (claim for name, claim in self.retried.items() if name not in reported)


def read(lines: Sequence[str]) -> Iterator[Claim]:
    run, index = _Run(0), 0
    while index < len(lines):
        line, end = lines[index], index + 1
        if file := _FILE.match(line):
            run.file, run.first = file[2], index if run.first is None else run.first
        elif heading := _BULLET.match(line) or _RETRIED.match(line):
            end = _block_end(lines, index)
            if _take_block(run, heading, lines[index + 1 : end], Claim(index, end)):
                yield Claim(index, end)
        elif (cross := _CROSS.match(line)) and (run.file or "✕" in line) and indent_of(line):
            _take_cross(run, _DURATION.sub("", cross[1].rstrip()), index)
        elif _CONSOLE.match(line):
            end = block_end(lines, index)
            yield Claim(index, end)
        elif line.strip() == "Summary of all failing tests":
            run.reports.clear()
        elif summary := _SUMMARY.match(line):
            start = run_start(lines, index if run.first is None else run.first, run.floor)
            while end < len(lines) and _SUMMARY.match(lines[end]):
                end += 1
            yield Claim(start, end, passed="failed" not in summary[1] and "passed" in summary[1])
            yield from run.claims()
            run = _Run(end)
        index = end
    yield from run.claims()


def _take_cross(run: _Run, name: str, index: int) -> None:
    if run.file:
        run.crossed.append((run.file, name, index))
    run.crosses[run.file, name] += 1


def _take_block(run: _Run, heading: re.Match[str], body: Sequence[str], claim: Claim) -> bool:
    """Whether the block is Jest's. Other tools use the same bullet."""
    name = heading[1].strip()
    if _NO_TEST.match(name) or _OPEN_HANDLE.match(heading.string):
        return True
    if heading.re is _RETRIED:
        failure = failed_test([line for line in body if not _RETRY.match(line)], name, None)
        run.retried.setdefault(name, replace(claim, failure=replace(failure, passed_on_retry=True)))
        return True
    if not (run.file or " › " in name or name == _UNLOADED or any(frame_in(line) for line in body)):
        return False
    if name == _UNLOADED:
        # The error itself comes after a page of advice.
        details = next((index + 1 for index, line in enumerate(body) if line.strip() == "Details:"), 0)
        failure = failed_test(body[details:], None, run.file, Phase.COLLECTION)
    elif name.startswith(_OUTSIDE_TESTS):
        failure = failure_of(parse([name, *body]))
    else:
        failure = failed_test(body, name, run.file)
    run.report(name, replace(claim, failure=failure), failure)
    return True


def _block_end(lines: Sequence[str], heading: int) -> int:
    """Jest indents the whole report, so it ends with the indentation, unless the paste lost all of that."""
    depth, end = indent_of(lines[heading]), heading + 1
    indented = None
    for index in range(heading + 1, len(lines)):
        line = lines[index]
        if not line.strip() or _RETRY.match(line):
            continue
        deeper = indent_of(line) > depth
        indented = deeper if indented is None else indented
        if _BULLET.match(line) or _FILE.match(line) or _SUMMARY.match(line) or _RETRIED.match(line):
            break
        if not deeper and (indented or _ASIDE.match(line)):
            break
        end = index + 1
    return end
