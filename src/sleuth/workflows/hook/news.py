"""The parts of a diagnosis that are well founded, and that whoever reads the output cannot see there."""

import re
from dataclasses import dataclass

from sleuth.case.memory.model import Recurrence
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.failure.model import Failure, Kind
from sleuth.locate.budget import Suspect
from sleuth.locate.model import Confidence
from sleuth.triage.model import Finding
from sleuth.triage.regression.model import Certainty, Change
from sleuth.workflows.diagnosis import Diagnosis

_SUSPECTS = 2
_TIES = {"exercised.called": 0.025, "exercised.reached": 0.025, "leads.strength": 0.2}
"""Without one of these signals at this value, a MEDIUM suspect rests on shared words alone."""
_CORRECTED = re.compile(r"did you mean|did you forget|perhaps you (?:meant|forgot)", re.IGNORECASE)
_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")


@dataclass(frozen=True, slots=True, kw_only=True)
class News:
    diagnosis: Diagnosis
    failure: Failure
    """The one that triage is about."""
    recurrence: Recurrence | None
    findings: tuple[Finding, ...]
    change: Change | None
    suspects: tuple[Suspect, ...]
    next_step: str | None = None
    """A shell line."""
    root: str | None = None
    """Set where the agent's shell stands elsewhere."""

    def paths(self) -> list[str]:
        named = (*self.findings, self.change, *self.suspects, self.failure.origin)
        return sorted({each.path for each in named if each and each.path})


def news_in(diagnosis: Diagnosis) -> News | None:
    if not diagnosis.failures:
        return None
    failure = diagnosis.failures[diagnosis.triage.failure or 0]
    advice = (each for each in diagnosis.triage.advice if each.failure is not None)
    findings = tuple(
        dict.fromkeys(
            finding
            for each in sorted(advice, key=lambda each: each.failure != diagnosis.triage.failure)
            if not _CORRECTED.search(diagnosis.failures[each.failure or 0].message)
            for finding in each.findings
        )
    )
    has_cause = _has_cause_elsewhere(failure)
    news = News(
        diagnosis=diagnosis,
        failure=failure,
        recurrence=next(iter(diagnosis.recurrences), None),
        findings=findings,
        change=_change(diagnosis, failure) if has_cause else None,
        suspects=_suspects(diagnosis) if has_cause else (),
    )
    return news if news.recurrence or news.findings or news.change or news.suspects else None


def _has_cause_elsewhere(failure: Failure) -> bool:
    """Not if it has nothing to do with the project's code, or its message points to the very slip."""
    is_ours = failure.origin is not None or (failure.kind is Kind.TEST and failure.test is not None)
    is_slip = failure.kind is Kind.COMPILE or failure.error_type in _SYNTAX_ERRORS or failure.language == "shell"
    return is_ours and not is_slip and not _CORRECTED.search(failure.message)


def _change(diagnosis: Diagnosis, failure: Failure) -> Change | None:
    """A loosely tied change counts only inside a HIGH suspect. One to the very line that raised is no news."""
    account = diagnosis.test_failure
    if account is None or not account.changes or kind_of((change := account.changes[0]).path) is FileKind.TEST:
        return None
    origin = failure.origin
    if not change.commit and origin and origin.path == change.path and change.start <= (origin.line or 0) <= change.end:
        return None
    firm = (each for each in diagnosis.suspects if each.confidence is Confidence.HIGH and each.path == change.path)
    is_inside = any(each.start <= change.end and change.start <= each.end for each in firm)
    return change if account.confidence is not Certainty.LOW or is_inside else None


def _suspects(diagnosis: Diagnosis) -> tuple[Suspect, ...]:
    frames = {(frame.path, frame.line or 0) for failure in diagnosis.failures for frame in failure.all_frames()}
    unseen = (
        each
        for each in diagnosis.suspects
        if _is_founded(each) and not any(path == each.path and each.start <= line <= each.end for path, line in frames)
    )
    return tuple(unseen)[:_SUSPECTS]


def _is_founded(suspect: Suspect) -> bool:
    if suspect.confidence is Confidence.LOW or kind_of(suspect.path) is FileKind.TEST:
        return False
    is_tied = any(each.value >= _TIES[each.signal] for each in suspect.signals if each.signal in _TIES)
    return suspect.confidence is Confidence.HIGH or is_tied
