"""Vitest's default, verbose and dot reporters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sleuth.failure.model import Failure, Phase
from sleuth.reading.contract import Claim
from sleuth.reading.formats.javascript.failures import failed_test, failure_of, with_sibling
from sleuth.reading.formats.javascript.logged import run_start
from sleuth.reading.formats.javascript.thrown import parse

_FILE = r"(?P<file>\S{1,500}?\.(?:[cm]?[jt]sx?|vue|svelte))(?::\d++(?::\d++)?)?"
_PROJECT = r"(?P<project>(?:\S++ ++){0,3}?)"
_FAIL = re.compile(rf"\s*+FAIL ++{_PROJECT}{_FILE}(?: > (?P<name>.++)| \[ .++)")
_RULE = re.compile(r"\s*+⎯++(?: (?P<title>[^⎯]++))?")
_START = re.compile(r"\s*+(?:RUN|DEV|RERUN) ++v\d")
_LISTED_FILE = re.compile(rf"\s*+❯ {_PROJECT}{_FILE} ++\(\d++ tests?")
_CROSS = re.compile(rf"\s*+× (?:{_PROJECT}{_FILE} > )?(?P<name>.++)")
_DURATION = re.compile(r" \d++ms(?: \(retry x\d++\))?$")
_SUMMARY = re.compile(r"\s*+Test Files ++(\d.*+|no tests)")
_OUTSIDE_TESTS = re.compile(r"(?:Unhandled (?:Rejection|Error)|Uncaught Exception|Startup Error|Collect Error) ")
_ORIGINATED = re.compile(r"\s*+This error originated in \"([^\"]++)\"")


@dataclass(slots=True)
class _Run:
    floor: int
    first: int | None = None
    file: str | None = None
    in_suites: bool = False
    failed: dict[tuple[str, ...], Claim] = field(default_factory=dict)
    outside: list[Claim] = field(default_factory=list)
    crossed: list[Claim] = field(default_factory=list)

    def claims(self) -> list[Claim]:
        """The list of tests serves only where the reports under it were cut off."""
        return [*(self.failed.values() or self.crossed), *self.outside]


def read(lines: Sequence[str]) -> Iterator[Claim]:
    run, index = _Run(0), 0
    while index < len(lines):
        line, end = lines[index], index + 1
        if _FAIL.match(line):
            end = _take_report(run, lines, index)
            yield Claim(index, end)
        elif (rule := _RULE.match(line)) and rule["title"]:
            run.in_suites = rule["title"].startswith("Failed Suites")
            if _OUTSIDE_TESTS.match(rule["title"]):
                end = _report_end(lines, index + 1)
                run.outside.append(Claim(index, end, _outside_tests(lines[index + 1 : end])))
        elif _START.match(line):
            run.first = index if run.first is None else run.first
        elif listed := _LISTED_FILE.match(line):
            run.file = listed["file"]
        elif (cross := _CROSS.match(line)) and (run.file or cross["file"]):
            run.crossed.append(_crossed(lines, index, cross, run.file))
        elif summary := _SUMMARY.match(line):
            start = run_start(lines, index, run.floor) if run.first is None else run.first
            yield Claim(start, end, passed="passed" in summary[1] and "failed" not in summary[1] and not run.outside)
            yield from run.claims()
            run = _Run(end)
        index = end
    if run.first is not None and (last := max((claim.end for claim in run.claims()), default=0)) > run.first:
        yield Claim(run.first, last)
    yield from run.claims()


def _take_report(run: _Run, lines: Sequence[str], start: int) -> int:
    """Tests that failed with the same error share one report, and a test with several errors has several."""
    headings, body = [], start
    while body < len(lines) and (heading := _FAIL.match(lines[body])):
        headings.append(heading)
        body += 1
    end = _report_end(lines, body)
    shared = failed_test(lines[body:end], None, headings[0]["file"])
    for index, heading in enumerate(headings, start):
        name = heading["name"] and heading["name"].strip()
        phase = shared.phase if name else Phase.COLLECTION
        if run.in_suites and phase is Phase.CALL:
            phase = Phase.SETUP
        key = heading["project"], heading["file"], name or ""
        if (known := run.failed.get(key)) and known.failure:
            run.failed[key] = replace(known, failure=with_sibling(known.failure, shared))
        else:
            run.failed[key] = Claim(index, end, replace(shared, test=name, test_file=heading["file"], phase=phase))
    return end


def _report_end(lines: Sequence[str], start: int) -> int:
    for index in range(start, len(lines)):
        line = lines[index]
        if _RULE.match(line) or _FAIL.match(line) or _SUMMARY.match(line) or line.lstrip().startswith("```"):
            return index
    return len(lines)


def _outside_tests(body: Sequence[str]) -> Failure:
    note = next((index for index, line in enumerate(body) if _ORIGINATED.match(line)), len(body))
    file = _ORIGINATED.match(body[note]) if note < len(body) else None
    return replace(failure_of(parse(body[:note])), test_file=file[1] if file else None)


def _crossed(lines: Sequence[str], index: int, cross: re.Match[str], file: str | None) -> Claim:
    below = lines[index + 1].strip() if index + 1 < len(lines) else ""
    body = [below.removeprefix("→")] if below.startswith("→") else []
    return Claim(index, index + 1, failed_test(body, _DURATION.sub("", cross["name"].rstrip()), cross["file"] or file))
