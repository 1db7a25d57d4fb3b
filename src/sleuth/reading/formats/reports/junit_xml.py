"""JUnit XML, from any runner."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from sleuth.failure.limits import MAX_LINE_CHARS
from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.comparison import compared
from sleuth.reading.formats.layout import indent_of
from sleuth.reading.formats.reports.cases import Element, ReportedTest, reports
from sleuth.reading.formats.reports.dialects import Problem, first_failure, in_dialect

_LANGUAGES = {
    "py": "python",
    "js": "javascript",
    "ts": "typescript",
    "go": "go",
    "rs": "rust",
    "java": "java",
    "kt": "kotlin",
    "cs": "csharp",
    "rb": "ruby",
    "php": "php",
    "c": "c",
    "cc": "cpp",
    "cpp": "cpp",
    "sh": "shell",
    "bats": "shell",
}
_PLACE = re.compile(rf"(?<![^\s(\[])((?:[A-Za-z]:)?[^\s:(\[]{{1,400}}\.(?:{'|'.join(_LANGUAGES)})):(\d{{1,9}})")
_MAX_SIBLINGS = 20


def read(lines: Sequence[str]) -> Iterator[Claim]:
    ends = list(accumulate(len(line) + 1 for line in lines))

    def claim(start: int, end: int, failure: Failure | None = None, *, passed: bool = False) -> Claim:
        return Claim(bisect_right(ends, start), bisect_right(ends, end - 1) + 1, failure, passed)

    for report in reports("\n".join(lines)):
        if not report.cases:
            continue
        margin = indent_of(lines[bisect_right(ends, report.start)])
        failed = _without_parents([case for case in report.cases if case.problems])
        ran = any(not case.skipped for case in report.cases)
        yield claim(report.start, report.end, passed=report.complete and ran and not (failed or report.counts_failures))
        yield from (claim(case.start, case.end, _failure(case, margin)) for case in failed)


def _without_parents(failed: list[ReportedTest]) -> list[ReportedTest]:
    """Go reports a test whose subtest failed as failed too."""
    names = ((case.attributes.get("classname"), case.attributes.get("name", "")) for case in failed)
    parents = {(owner, name.rpartition("/")[0]) for owner, name in names if name.startswith("Test") and "/" in name}
    return [
        case
        for case in failed
        if (case.attributes.get("classname"), case.attributes.get("name")) not in parents
        or ".go:" in case.problems[0].text
    ]


def _failure(case: ReportedTest, margin: int) -> Failure:
    first, *others = case.problems
    problem = _problem(case, first, margin)
    failure = in_dialect(problem) or _from_output(case, problem, margin) or _as_stated(problem)
    further = (_problem(case, other, margin) for other in others[:_MAX_SIBLINGS] if not other.name.startswith("flaky"))
    siblings = (
        Related(relation=Relation.SIBLING, error_type=each.error_type, message=each.message, frames=each.frames)
        for each in (in_dialect(other) or _as_stated(other) for other in further)
    )
    return replace(
        failure,
        kind=Kind.TEST,
        format="",
        test=failure.test or problem.qualified or None,
        test_file=failure.test_file or problem.file,
        related=(*failure.related, *siblings),
        passed_on_retry=first.name.startswith("flaky"),
    )


def _problem(case: ReportedTest, element: Element, margin: int) -> Problem:
    message = element.attributes.get("message", "")
    return Problem(
        name=case.attributes.get("name", ""),
        owner=case.attributes.get("classname", ""),
        file=case.attributes.get("file"),
        is_error=element.name.lower().endswith("error"),
        error_type=element.attributes.get("type") or None,
        message=message,
        # Some runners put the whole trace in the attribute.
        lines=_lines(element.text, margin) or (_lines(message, 0) if "\n" in message else []),
    )


def _lines(text: str, margin: int) -> list[str]:
    """`margin` is how far a paste has indented the whole report. The first line follows a tag, so it has none."""
    first, *rest = text.split("\n")
    kept = "\n".join((first, *(line[min(margin, indent_of(line)) :] for line in rest))).rstrip().lstrip("\n")
    return [line[:MAX_LINE_CHARS] for line in kept.split("\n")] if kept else []


def _from_output(case: ReportedTest, problem: Problem, margin: int) -> Failure | None:
    """CTest and cargo-nextest say what went wrong only in the captured output. Elsewhere a trace there was handled."""
    if problem.lines or (problem.message not in ("", "Failed") and "panicked" not in problem.message):
        return None
    return first_failure(_lines(case.output, margin))


def _as_stated(problem: Problem) -> Failure:
    text = "\n".join(problem.lines).strip()
    frames = tuple(Frame(file=file, line=int(line)) for file, line in _PLACE.findall(text or problem.message))
    file = frames[0].file if frames else problem.file
    message = text if problem.message in text else f"{problem.message}\n{text}".strip()
    expected, actual = compared(message) or (None, None)
    return Failure(
        language=_LANGUAGES.get((file or "").rpartition(".")[2], "unknown"),
        kind=Kind.TEST,
        error_type=problem.error_type,
        message=message,
        frames=frames,
        expected=expected,
        actual=actual,
    )
