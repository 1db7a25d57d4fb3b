"""RSpec's progress and documentation formats."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Kind, Phase
from sleuth.reading.contract import Claim
from sleuth.reading.formats.layout import block_end, find, indent_of
from sleuth.reading.formats.ruby import stack
from sleuth.reading.formats.ruby.rspec_report import read_report
from sleuth.reading.formats.runs import cut_report_start, each_run

_TOTALS = re.compile(r"\s*+(\d++) examples?, (\d++) failures?(?:, \d++ pending)?(, \d++ errors? occurred outside)?")
_NUMBERED = re.compile(r"\d{1,6}\) (\S.*)")
_OUTSIDE = re.compile(
    r"An error occurred (?:while loading (.+)\.|in an? `(before|after)\(:\w++\)` hook\.)$|While loading (.+) an? `"
)
_RERUN = re.compile(r"\s*+rspec ['\"]?([^\s'\"\[]+?)(?::(\d{1,9})|\[[\d:,]++\])['\"]? # ?(.*)")
_PROGRESS = re.compile(r"[.*F]++$|Randomized with seed \d|Run options: (?:in|ex)clude")
_WITHIN = re.compile(r"\d++\.\d|Shared Example Group: ")
_OPENINGS = ("Failure/Error:", "Got ", "Expected pending ", "Expected example to fail")
_MAX_CUT_REPORT_LINES = 30


def read(lines: Sequence[str]) -> Iterator[Claim]:
    return each_run(lines, _run_end, _run)


def _run_end(lines: Sequence[str], start: int) -> int:
    """The commands that rerun the failed examples follow the totals."""
    end = find(lines, _TOTALS, start) + 1
    for index in range(end, len(lines)):
        if _RERUN.match(lines[index]):
            end = index + 1
        elif lines[index].strip() not in ("", "Failed examples:"):
            break
    return end


def _run(lines: Sequence[str]) -> Iterator[Claim]:
    totals = find(lines, _TOTALS, 0)
    counts = _TOTALS.match(lines[totals]) if totals < len(lines) else None
    failed = not counts or counts[2] != "0" or bool(counts[3])
    reports = list(_reports(lines))
    reports = [*_cut_report(lines[: reports[0].start if reports else totals]), *reports] if counts else reports
    claims = list(_with_reruns([claim for claim in reports if claim.failure], lines)) if failed else []
    if counts and failed and not claims:
        claims = [Claim(totals, totals + 1, Failure(language="ruby", kind=Kind.TEST, message=counts[0].strip()))]
    yield from claims
    if counts or reports or claims:
        first = min((claim.start for claim in (*reports, *claims)), default=totals)
        progress = next((index for index in range(first) if _PROGRESS.match(lines[index].strip())), first)
        end = len(lines) if counts else max(claim.end for claim in (*reports, *claims))
        # What the first example printed comes before any progress, and ends right above it.
        yield Claim(max(progress - (progress < first), 0), end, passed=bool(counts and not failed and counts[1] != "0"))


def _reports(lines: Sequence[str]) -> Iterator[Claim]:
    """A pending example's report gives a claim without a failure."""
    index, section = 0, ""
    while index < len(lines):
        text, end = lines[index].strip(), index + 1
        if text.startswith(("Pending:", "Failures:")):
            section = text
        elif (numbered := _NUMBERED.match(text)) and _is_example(lines, index, section):
            end = _report_end(lines, index)
            test = numbered[1].removesuffix(" FIXED").strip()
            failure = replace(read_report(lines[index + 1 : end]), test=test)
            yield Claim(index, end, None if section.startswith("Pending") else failure)
        elif outside := _OUTSIDE.match(text):
            end = _report_end(lines, index)
            file = outside[1] or outside[3]
            phase = Phase.COLLECTION if file else Phase.SETUP if outside[2] == "before" else Phase.TEARDOWN
            failure = read_report(lines[index + 1 : end])
            yield Claim(index, end, replace(failure, test=file, test_file=file, phase=phase))
        elif text.startswith("Failure/Error:"):
            end = _report_end(lines, index)
            yield Claim(index, end, None if section.startswith("Pending") else read_report(lines[index:end]))
        index = end


def _cut_report(lines: Sequence[str]) -> Iterator[Claim]:
    """The end of a report whose start is cut off, in the lines above the first whole one."""
    traced = [index for index, line in enumerate(lines) if line.lstrip().startswith("# ") and stack.frame(line)]
    if traced and (start := cut_report_start(lines, traced[0])) is not None:
        yield Claim(start, traced[-1] + 1, read_report(lines[start : traced[-1] + 1]))


def _is_example(lines: Sequence[str], index: int, section: str) -> bool:
    """Mocha and others number their failures under the same heading."""
    below = [line.strip() for line in lines[index + 1 : index + 4]]
    if below and below[0].startswith(_OPENINGS) and (section or not below[0].startswith("Got ")):
        return True
    return any(text.startswith("Failure/Error:") or (text.startswith("# ") and stack.frame(text)) for text in below)


def _report_end(lines: Sequence[str], heading: int) -> int:
    """A report runs to the end of its last backtrace, since a paste can lose the indentation."""
    end = stop = heading + 1
    traced = False
    while stop < len(lines) and not _is_boundary(lines, stop, heading):
        text = lines[stop].strip()
        if text.startswith("#") and (traced or stack.frame(text)):
            end, traced = stop + 1, True
        elif traced and text and not _WITHIN.match(text) and indent_of(lines[stop]) <= indent_of(lines[heading]):
            break
        elif text:
            traced = False
        stop += 1
    if end == heading + 1 and stop == len(lines) and stop - heading < _MAX_CUT_REPORT_LINES:
        return stop
    return max(end, heading + block_end(lines[heading:stop], 0))


def _is_boundary(lines: Sequence[str], index: int, heading: int) -> bool:
    text = lines[index].strip()
    if text.startswith("Failure/Error:"):
        return lines[heading].lstrip().startswith("Failure/Error:")
    if _NUMBERED.match(text):
        return _is_example(lines, index, "Failures:")
    return bool(text.startswith(("Finished in ", "Failures:", "```")) or _OUTSIDE.match(text) or _TOTALS.match(text))


def _with_reruns(claims: list[Claim], lines: Sequence[str]) -> Iterator[Claim]:
    """The list of commands at the end gives each example's file, and names the examples whose reports are lost."""
    waiting: dict[str | None, deque[int]] = defaultdict(deque)
    for position, claim in enumerate(claims):
        if claim.failure and not claim.failure.phase:
            waiting[claim.failure.test].append(position)
    unreported = []
    for index, line in enumerate(lines):
        if rerun := _RERUN.match(line):
            name = rerun[3].strip()
            if waiting[name]:
                _name(claims, waiting[name].popleft(), name, rerun[1])
            else:
                unreported.append((index, name, rerun[1]))
    while waiting[None] and unreported:
        _name(claims, waiting[None].pop(), *unreported.pop()[1:])
    # A report that the list does not name was a pending example's.
    pending = set(waiting[None]) if any(map(_RERUN.match, lines)) else set()
    yield from (claim for position, claim in enumerate(claims) if position not in pending)
    for index, name, file in unreported:
        yield Claim(index, index + 1, Failure(language="ruby", kind=Kind.TEST, test=name, test_file=file))


def _name(claims: list[Claim], position: int, name: str, file: str) -> None:
    claim = claims[position]
    claims[position] = replace(claim, failure=claim.failure and replace(claim.failure, test=name, test_file=file))
