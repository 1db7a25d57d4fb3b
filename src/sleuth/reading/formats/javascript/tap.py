"""The Test Anything Protocol, from node:test, tape, node-tap, Mocha, Bats, Perl or any other producer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.javascript.stack import SCRIPT
from sleuth.reading.formats.javascript.subtests import Result, own_failures
from sleuth.reading.formats.javascript.tap_diagnostics import diagnostics_at
from sleuth.reading.formats.layout import indent_of

_POINT = re.compile(r"\s*+(not )?ok (?:(\d++)(?: -)?(?: |$)|- )(.*+)")
_DIRECTIVE = re.compile(r"(?:^| )# ?(?:(todo|skip)|time=|timeout after)", re.IGNORECASE)
_VERSION = re.compile(r"\s*+TAP version \d")
_PLAN = re.compile(r"\s*+1\.\.(\d{1,9})(?: #.*+)?\s*+$")
_SUBTEST = re.compile(r"\s*+# Subtest: (.++)")
_BAIL_OUT = re.compile(r"\s*+Bail out!(.*+)")
_ESCAPE = re.compile(r"\\([#\\])")
_MAX_DEPTH = 50


@dataclass(slots=True)
class _Run:
    start: int | None = None
    end: int = 0
    planned: int | None = None
    points: int = 0
    suites: list[tuple[int, str]] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    title: str | None = None
    """tape names a test in a comment, and only its assertions in the test points."""
    results: list[Result] = field(default_factory=list)


def read(lines: Sequence[str]) -> Iterator[Claim]:
    run, index = _Run(), 0
    while index < len(lines):
        line, end, ours = lines[index], index + 1, True
        if _VERSION.match(line):
            yield from _claims(run)
            run = _Run()
        elif point := _POINT.match(line):
            end = _take_point(run, lines, index, point)
        elif plan := _PLAN.match(line):
            run.planned = int(plan[1])
        elif subtest := _SUBTEST.match(line):
            _close_suites(run, indent_of(line))
            run.suites.append((indent_of(line), _ESCAPE.sub(r"\1", subtest[1].strip())))
        elif (bail := _BAIL_OUT.match(line)) and not run.results:
            yield Claim(index, end, Failure(language="unknown", kind=Kind.CRASH, message=bail[0].strip()))
            run.planned = None
        else:
            ours = False
            if line.lstrip().startswith("# ") and run.start is not None:
                run.title = line.lstrip()[2:]
                run.comments.append(_ESCAPE.sub(r"\1", run.title))
        if ours:
            run.start, run.end = index if run.start is None else run.start, end
        index = end
    yield from _claims(run)


def _close_suites(run: _Run, depth: int) -> None:
    run.suites = [suite for suite in run.suites[:_MAX_DEPTH] if suite[0] < depth]


def _take_point(run: _Run, lines: Sequence[str], index: int, point: re.Match[str]) -> int:
    depth, directive = indent_of(lines[index]), _DIRECTIVE.search(point[3])
    name = _ESCAPE.sub(r"\1", point[3][: directive.start() if directive else None].strip()) or f"test {point[2]}"
    _close_suites(run, depth)
    output, run.comments, run.points = run.comments, [], run.points + 1
    if not point[1]:
        return index + 1
    diagnostics = diagnostics_at(lines, index + 1, name)
    if not (directive and directive[1]):
        path = (
            *(suite for _, suite in run.suites),
            *([run.title] if diagnostics.is_assertion and run.title else []),
            name,
        )
        run.results.append(Result(index, diagnostics.end, path, diagnostics.failure, diagnostics.place, output))
    return diagnostics.end


def _claims(run: _Run) -> Iterator[Claim]:
    if run.start is None or not run.points:
        return
    complete = run.planned is not None and run.points >= run.planned > 0
    yield Claim(run.start, run.end, passed=complete and not run.results)
    for claim in own_failures(run.results):
        yield replace(claim, failure=claim.failure and replace(claim.failure, language=_language(claim.failure)))


def _language(failure: Failure) -> str:
    files = [file for file in (failure.test_file, *(frame.file for frame in failure.frames)) if file]
    if any(file.endswith((".bats", ".sh", ".bash")) for file in files):
        return "shell"
    return failure.language if any(SCRIPT.search(file) or file.startswith("node:") for file in files) else "unknown"
