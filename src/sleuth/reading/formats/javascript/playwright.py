"""Playwright's list, line and dot reporters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.javascript.failures import failed_test
from sleuth.reading.formats.javascript.logged import run_start
from sleuth.reading.formats.layout import find

_TEST = r"(?P<place>(?:\[[^\]]{1,200}+\] › )?(?P<file>[^›]{1,500}?):(?P<line>\d{1,9}):\d{1,9}) › (?P<title>.++)"
_REPORT = re.compile(rf"\s*+\d++\) {_TEST}")
_LISTED = re.compile(rf"\s*+{_TEST}")
_PROGRESS = re.compile(rf"\s*+(?:(?P<mark>[✘✓x-]|ok) ++(?:\d++ )?|\[\d++/\d++\] (?:\(retries\) )?){_TEST}")
_PROGRESS_SUFFIX = re.compile(r"(?: \(retry #\d++\))?(?: \([\d.]++(?:ms|s|m)\))?$")
_START = re.compile(r"\s*+Running \d++ tests? using \d++ worker")
_COUNT = re.compile(
    r"\s*+\d++ (failed|flaky|interrupted|skipped|did not run|passed(?= \([\d.]++(?:ms|s|m|h)\)))(?: \(\S++)?\s*+$"
)
_END_OF_ERRORS = re.compile(r"\s*+(?:Retry #\d++ [─=-]|attachment #\d++: |Error Context: |Slow test file: |```)")
_TIMEOUT = re.compile(r"\s*+(?:Test timeout of |\"\w++\" hook timeout of |Tearing down \")")
_NO_TESTS = "Error: No tests found"
_MAX_NAMESAKES = 500


@dataclass(slots=True)
class _Run:
    floor: int
    start: int | None = None
    end: int = 0
    counts: set[str] = field(default_factory=set)
    reports: dict[str, list[tuple[str, Claim]]] = field(default_factory=dict)
    """For each project and place, the titles that were reported. A loop can declare several tests in one place."""
    listed: list[tuple[re.Match[str], str, int]] = field(default_factory=list)
    crossed: dict[tuple[str, str], Claim] = field(default_factory=dict)


def read(lines: Sequence[str]) -> Iterator[Claim]:
    run, index, outcome = _Run(0), 0, None
    while index < len(lines):
        line, end, ours = lines[index], index + 1, True
        if _START.match(line):
            yield from _claims(run, lines)
            run = _Run(run.end, start=index)
        elif count := _COUNT.match(line):
            outcome = count[1]
            ours = outcome == "passed" or (end < len(lines) and bool(_LISTED.match(lines[end])))
            run.counts.update([outcome] if ours else [])
        elif line.strip().startswith(_NO_TESTS):
            # Playwright says this after a file that failed to load, too.
            failure = Failure(language="javascript", kind=Kind.CRASH, error_type="Error", message="No tests found")
            yield Claim(index, end, failure, last_resort=True)
            ours = False
        elif " › " not in line:
            outcome, ours = None, False
        elif report := _REPORT.match(line):
            end = _take_report(run, lines, index, report)
        elif progress := _PROGRESS.match(line):
            _take_progress(run, progress, index)
        elif outcome and (listed := _LISTED.match(line)):
            run.listed.append((listed, outcome, index))
        else:
            ours = False
        if ours:
            run.start, run.end = index if run.start is None else run.start, end
        index = end
    yield from _claims(run, lines)


def _title(test: re.Match[str]) -> str:
    return test["title"].rstrip(" ─=")


def _take_progress(run: _Run, progress: re.Match[str], index: int) -> None:
    title = _PROGRESS_SUFFIX.sub("", progress["title"].rstrip(), count=1)
    key = progress["place"], title
    if progress["mark"] in ("✘", "x"):
        run.crossed.setdefault(key, Claim(index, index + 1, _failure([], progress, title)))
    elif progress["mark"] in ("✓", "ok") and (known := run.crossed.get(key)) and known.failure:
        run.crossed[key] = replace(known, failure=replace(known.failure, passed_on_retry=True))


def _take_report(run: _Run, lines: Sequence[str], start: int, report: re.Match[str]) -> int:
    """The first try's errors stand for the test."""
    end = start + 1
    while end < len(lines) and not any(each.match(lines[end]) for each in (_REPORT, _PROGRESS, _COUNT, _START)):
        end += 1
    body = lines[start + 1 : find(lines, _END_OF_ERRORS, start + 1, end)]
    claim = Claim(start, end, _failure(body, report, _title(report)))
    run.reports.setdefault(report["place"], []).append((_title(report), claim))
    return end


def _failure(body: Sequence[str], test: re.Match[str], title: str) -> Failure:
    """A timeout is announced on a line of its own, above the error of the call that it interrupted."""
    said = [index for index, line in enumerate(body) if line.strip()]
    failure = failed_test(body, title, test["file"])
    if len(said) > 1 and _TIMEOUT.match(body[said[0]]) and "Error" in body[said[1]].partition(":")[0]:
        interrupted = failed_test(body[said[1] :], title, test["file"])
        message = f"{body[said[0]].strip()}\n{interrupted.message}"
        failure = replace(interrupted, message=message, phase=failure.phase)
    return (
        failure
        if failure.frames or not said
        else replace(failure, frames=(Frame(file=test["file"], line=int(test["line"])),))
    )


def _claims(run: _Run, lines: Sequence[str]) -> Iterator[Claim]:
    if run.start is None or not (run.counts or run.reports or run.crossed):
        return
    start = run.start if _START.match(lines[run.start]) else run_start(lines, run.start, run.floor)
    yield Claim(start, run.end, passed="passed" in run.counts and not run.counts & {"failed", "interrupted"})
    for listed, outcome, index in run.listed:
        title = _title(listed)
        claim = _pop_report(run, listed["place"], title) or Claim(index, index + 1, _failure([], listed, title))
        if claim.failure and outcome in ("failed", "flaky"):
            yield replace(claim, failure=replace(claim.failure, test=title, passed_on_retry=outcome == "flaky"))
    if not run.listed:
        yield from (claim for reports in run.reports.values() for claim in dict(reversed(reports)).values())
    # A test that is meant to fail is crossed too, so the crosses count only where nothing better is left.
    if not run.counts and not run.reports:
        yield from run.crossed.values()


def _pop_report(run: _Run, place: str, title: str) -> Claim | None:
    """A report's heading adds the steps that the test was in."""
    reports = run.reports.get(place, [])
    for position, (heading, claim) in enumerate(reports[:_MAX_NAMESAKES]):
        if heading == title or heading.startswith(f"{title} › "):
            del reports[position]
            return claim
    return None
