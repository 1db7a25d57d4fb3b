"""pytest's terminal output: whole runs, and excerpts of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.python.pytest_body import CAPTURED
from sleuth.reading.formats.python.pytest_crash import crashes, internal_error
from sleuth.reading.formats.python.pytest_failures import failed_tests, retried_tests
from sleuth.reading.formats.python.pytest_outcomes import totals
from sleuth.reading.formats.python.pytest_sections import Outline, body_end, continues_reports, outline
from sleuth.reading.formats.runs import cut_report_start, each_run


def read(lines: Sequence[str]) -> Iterator[Claim]:
    return each_run(_without_printed_totals(_without_inner_runs(lines)), _run_end, _run)


def _run_end(lines: Sequence[str], start: int) -> int:
    for index in range(start, len(lines)):
        if index > start and _is_start(lines[index]):
            return index
        # Where the session's start is there, so is its duration. Totals without one were printed by a test.
        if totals(lines[index]) is not None and (" in " in lines[index] or not _is_start(lines[start])):
            return index + 1
    return len(lines)


def _is_start(line: str) -> bool:
    return "= test session starts =" in line or "Test session starts (platform: " in line


def _without_inner_runs(lines: Sequence[str]) -> Sequence[str]:
    """Blanks each run that a test started and that its report quotes, as the tests of pytest plugins do."""
    kept = list(lines)
    inner: int | None = None
    for index, line in enumerate(lines):
        if _is_start(line):
            inner = index if index and "- Captured std" in lines[index - 1] else None
        elif inner is not None and totals(line) is not None:
            kept[inner : index + 1] = [""] * (index + 1 - inner)
            inner = None
    return kept


def _without_printed_totals(lines: Sequence[str]) -> Sequence[str]:
    """Blanks the totals in a test's captured output. More of the run's reports follow those, and no new progress."""
    kept = list(lines)
    captured, doubtful = False, list[int]()
    for index, line in enumerate(lines):
        if CAPTURED.match(line):
            captured = True
        elif _is_start(line) or line.rstrip().endswith("%]"):
            captured, doubtful = False, []
        elif captured and totals(line) is not None:
            doubtful.append(index)
        elif continues_reports(line.strip()):
            for each in doubtful:
                kept[each] = ""
            captured, doubtful = False, []
    return kept


def _run(lines: Sequence[str]) -> Iterator[Claim]:
    counts = totals(lines[-1])
    found = outline(lines if counts is None else lines[:-1])
    if _is_start(lines[0]):
        found.first, found.headless = 0, False
    if found.sections and counts is None and found.sections[-1].end == len(lines):
        last = found.sections[-1]
        last.end = last.end if last.banner and last.title is None else body_end(lines, last)
    claims = _failures(lines, found, counts)
    first = min((claim.start for claim in claims), default=len(lines) - 1)
    first = first if found.first is None else min(first, found.first)
    if found.headless and claims and found.outcomes and (cut := cut_report_start(lines, first)) is not None:
        first = cut
    if counts is not None:
        passed = not _failing(counts) and counts.get("passed", 0) > 0 and not claims
        claims.append(Claim(first, len(lines), passed=passed))
    elif claims:
        warned = "= warnings summary =" in next((line for line in reversed(lines) if "=====" in line), "")
        claims.append(Claim(first, len(lines) if warned else max(claim.end for claim in claims)))
    for claim in claims:
        yield replace(claim, failure=claim.failure and _rooted(claim.failure, found.rootdir))


def _failing(counts: dict[str, int]) -> bool:
    return any(counts.get(word) for word in ("failed", "error", "subtests failed"))


def _failures(lines: Sequence[str], found: Outline, counts: dict[str, int] | None) -> list[Claim]:
    claims = failed_tests(lines, found) if counts is None or _failing(counts) else []
    if internal := internal_error(lines):
        claims.append(internal)
    if counts is None and not any(section.title for section in found.sections):
        if found.first is not None:
            claims += (claim for claim in crashes(lines) if claim.start >= found.first)
    elif claims:
        claims = _with_worker_stacks(claims, lines)
    claims += retried_tests(found.outcomes)
    if counts and not claims and (_failing(counts) or counts.get("rerun")):
        message = lines[-1].strip("= \t").partition(" in ")[0]
        failure = Failure(language="python", kind=Kind.TEST, message=message, passed_on_retry=not _failing(counts))
        claims.append(Claim(len(lines) - 1, len(lines), failure))
    return sorted(claims, key=lambda claim: claim.start)


def _with_worker_stacks(claims: list[Claim], lines: Sequence[str]) -> list[Claim]:
    """xdist reports only that a worker died. The worker printed why, further up."""
    dumps = {_function(each.failure): each.failure for each in crashes(lines) if each.failure}
    joined = []
    for claim in claims:
        failure = claim.failure
        if failure and "crashed while running" in failure.message and (dump := dumps.get(_function(failure))):
            failure = replace(failure, frames=dump.frames, message=f"{dump.message}\n{failure.message}")
        joined.append(replace(claim, failure=failure))
    return joined


def _function(failure: Failure) -> str:
    return (failure.test or "").partition("[")[0].rpartition("::")[2]


def _rooted(failure: Failure, rootdir: str | None) -> Failure:
    """Relative paths start from the root folder, and so does a node id that was worked out from a full path."""
    if not rootdir:
        return failure

    def placed(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
        return tuple(
            each if PureWindowsPath(each.file or "/").root else replace(each, package=rootdir) for each in frames
        )

    return replace(
        failure,
        frames=placed(failure.frames),
        related=tuple(replace(other, frames=placed(other.frames)) for other in failure.related),
        test=failure.test and failure.test.removeprefix(f"{rootdir}/"),
        test_file=failure.test_file and failure.test_file.removeprefix(f"{rootdir}/"),
    )
