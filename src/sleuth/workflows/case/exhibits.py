"""The stack and the code of a case's diagnosis, as they were then. The files may have changed since."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import msgspec

from sleuth.case.entries import Diagnosed
from sleuth.case.model import CaseReport
from sleuth.failure.model import Failure
from sleuth.locate.budget import Excerpt, Suspect
from sleuth.workflows.case.folder import Folder

_KEPT_SUSPECTS = 3
_LINES_AROUND = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class Exhibits:
    report: CaseReport
    failure: Failure | None = None
    quoted: tuple[Suspect, ...] = ()
    """The first of the report's suspects."""


def to_keep(suspects: Sequence[Suspect]) -> tuple[dict[str, Any], ...]:
    return tuple(asdict(_trimmed(each)) for each in suspects[:_KEPT_SUSPECTS])


def exhibits_of(folder: Folder) -> Exhibits:
    """What another release stored in a form that this one cannot read is left out."""
    report, diagnosed = folder.report(), folder.read().last(Diagnosed)
    if diagnosed is None:
        return Exhibits(report=report)
    try:
        failure, quoted = msgspec.convert(
            (diagnosed.failure, diagnosed.quoted), tuple[Failure | None, tuple[Suspect, ...]]
        )
    except (msgspec.ValidationError, UnicodeEncodeError):
        return Exhibits(report=report)
    return Exhibits(report=report, failure=failure, quoted=quoted)


def _trimmed(suspect: Suspect) -> Suspect:
    first, last = suspect.line - _LINES_AROUND, suspect.line + _LINES_AROUND
    code = []
    for each in suspect.code:
        start, end = max(each.start, first), min(each.end, last)
        if start <= end:
            code.append(
                Excerpt(start, end, "\n".join(each.text.split("\n")[start - each.start : end - each.start + 1]))
            )
    kept = {number for each in code for number in range(each.start, each.end + 1)}
    coverage = suspect.coverage
    if coverage:
        coverage = replace(coverage, lines=tuple(e for e in coverage.lines if e.start <= last and e.end >= first))
    omitted = len({*range(suspect.start, suspect.end + 1)} - kept)
    return replace(suspect, code=tuple(code), omitted_lines=omitted, signals=(), coverage=coverage)
