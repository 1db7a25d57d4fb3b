"""node:test's spec and dot reporters. Node 20 prints each error in the tree and at the end; later ones at the end."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sleuth.failure.model import Failure, Frame
from sleuth.reading.contract import Claim
from sleuth.reading.formats.javascript.failures import failed_test
from sleuth.reading.formats.javascript.headings import heading_of
from sleuth.reading.formats.javascript.logged import run_start
from sleuth.reading.formats.javascript.stack import place_of
from sleuth.reading.formats.javascript.subtests import Result, own_failures
from sleuth.reading.formats.layout import indent_of

_MARKED = re.compile(r"\s*+([✖✔▶﹣⚠ℹ]) (.++)")
_DURATION = re.compile(r" \(\d++(\.\d++)?ms\)( # .*+)?$")
_DECLARED = re.compile(r"\s*+test at (.++)")
_RECAP = ("✖ failing tests:", "Failed tests:")
_MAX_DEPTH = 50


@dataclass(slots=True)
class _Run:
    floor: int
    first: int | None = None
    last: int = 0
    depth: int = 0
    """The indentation of the last test or suite."""
    in_recap: bool = False
    suites: list[tuple[int, str]] = field(default_factory=list)
    opened: set[str] = field(default_factory=set)
    results: list[Result] = field(default_factory=list)
    awaiting_recap: dict[str, deque[Result]] = field(default_factory=dict)


def read(lines: Sequence[str]) -> Iterator[Claim]:
    run, index = _Run(0), 0
    while index < len(lines):
        marked, end = _MARKED.match(lines[index]), index + 1
        if lines[index].strip() in _RECAP:
            run.in_recap = True
        elif marked and marked[1] == "ℹ":
            if marked[2].startswith("fail "):
                start = run_start(lines, index if run.first is None else run.first, run.floor)
                yield Claim(start, end, passed=marked[2].strip() == "fail 0" and not run.results)
                run.first, run.floor = None, end
        elif marked:
            if run.in_recap and marked[1] in "▶✔":
                yield from own_failures(run.results)
                run = _Run(run.last)
            end = _body_end(lines, index) if marked[1] in "✖⚠" else end
            if _take(run, lines, index, end, marked):
                yield Claim(index, end)
                run.first, run.last = index if run.first is None else run.first, end
        index = end
    yield from own_failures(run.results)


def _body_end(lines: Sequence[str], heading: int) -> int:
    """The error is indented under its test, unless the paste lost all indentation."""
    depth, end = indent_of(lines[heading]), heading + 1
    first = lines[end] if end < len(lines) else ""
    if indent_of(first) == depth and (heading_of(first) or first.lstrip().startswith("'")):
        depth = -1
    for index in range(heading + 1, len(lines)):
        if lines[index].strip():
            if indent_of(lines[index]) <= depth or _MARKED.match(lines[index]) or _DECLARED.match(lines[index]):
                break
            end = index + 1
    return end


def _take(run: _Run, lines: Sequence[str], start: int, end: int, marked: re.Match[str]) -> bool:
    """Whether the line is node:test's. Many tools use its marks, but not its durations."""
    text, depth = marked[2].rstrip(), indent_of(lines[start])
    duration = _DURATION.search(text)
    name = text[: duration.start()] if duration else text
    # Where the head was cut off, a suite is known only by closing after tests that stand deeper.
    is_suite = depth < run.depth or name in run.opened
    run.suites = [suite for suite in run.suites[:_MAX_DEPTH] if suite[0] < depth]
    run.depth = depth
    if marked[1] == "▶" and not duration:
        run.suites.append((depth, name))
        run.opened.add(name)
        return False
    if not ((duration and duration[1]) or run.suites or (run.in_recap and end > start + 1)):
        return False
    run.opened.discard(name)
    if marked[1] != "✖" or (duration and duration[2]):
        return True
    failure = _failure(lines[start + 1 : end], name)
    if run.in_recap and run.awaiting_recap.get(text):
        result = run.awaiting_recap[text].popleft()
        result.failure, result.place = failure, _declared(lines, start)
        return True
    path = (*(suite for _, suite in run.suites), name)
    output = lines[max(run.last, run.floor) : start]
    run.results.append(Result(start, end, path, failure, _declared(lines, start), output, is_suite))
    if not run.in_recap:
        run.awaiting_recap.setdefault(text, deque()).append(run.results[-1])
    return True


def _failure(body: Sequence[str], name: str) -> Failure:
    """The runner's own reasons, and any string that a test throws, are printed in quotes."""
    said = [line.strip() for line in body if line.strip()]
    quoted = len(said) == 1 and said[0][0] == said[0][-1] == "'"
    return failed_test([said[0][1:-1]] if quoted else body, name, None)


def _declared(lines: Sequence[str], heading: int) -> Frame | None:
    declared = _DECLARED.match(lines[heading - 1]) if heading else None
    return place_of(declared[1].strip()) if declared else None
