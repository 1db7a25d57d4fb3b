"""What the formats for CI pin to the code. An incident is observed; a suspect is a guess, and is worded as one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sleuth.case.ladder import ROOT_CAUSE
from sleuth.codebase.repository import Repository
from sleuth.failure.causes import Cause
from sleuth.failure.model import Failure, Location
from sleuth.locate.budget import Suspect
from sleuth.phrasing import counted, listed, shortened
from sleuth.render import runs, wording
from sleuth.workflows.debug.model import DebugReport, Finding
from sleuth.workflows.diagnosis import Diagnosis, RunReport

_HEADLINE_CHARS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Incident:
    """The failures of one cause, or a run that failed and printed no trace."""

    headline: str
    facts: tuple[str, ...]
    place: Location | None
    failure: Failure | None
    fingerprint: str | None
    count: int = 1
    passed_on_retry: bool = False


def incidents(diagnosis: Diagnosis, repository: Repository) -> list[Incident]:
    """The one that triage is about comes first."""
    if diagnosis.passed:
        return []
    found = [
        Incident(
            headline=shortened(failure.headline(), _HEADLINE_CHARS),
            facts=(*_facts(diagnosis, cause, failure), *(() if number else _run_facts(diagnosis))),
            place=_place(failure, repository),
            failure=failure,
            fingerprint=cause.fingerprint,
            count=cause.count,
            passed_on_retry=all(diagnosis.failures[each].passed_on_retry for each in cause.failures),
        )
        for number, (cause, failure) in enumerate(wording.causes_in_order(diagnosis))
    ]
    if found or not isinstance(diagnosis, RunReport):
        return found
    headline = shortened(runs.symptom(diagnosis) or "The command failed", _HEADLINE_CHARS)
    fingerprint = diagnosis.reproduction.fingerprint
    return [Incident(headline=headline, facts=_run_facts(diagnosis), place=None, failure=None, fingerprint=fingerprint)]


def open_suspects(diagnosis: Diagnosis) -> tuple[Suspect, ...]:
    """None once experiments have settled every cause, since a guess could then only contradict them."""
    findings = _findings(diagnosis)
    is_settled = bool(findings) and all(each.level >= ROOT_CAUSE for each in findings)
    return () if diagnosis.passed or is_settled else diagnosis.suspects


def failure_of(suspect: Suspect, failures: Sequence[Failure | None]) -> int:
    """Suspects are ranked for the input as a whole. Each goes with the first failure whose trace passes through it."""
    for at, failure in enumerate(failures):
        lines = (each.line for each in failure.all_frames() if each.path == suspect.path) if failure else ()
        if any(suspect.start <= (line or 0) <= suspect.end for line in lines):
            return at
    return 0


def suspect_title(rank: int, suspect: Suspect) -> str:
    return f"Suspect {rank}, {suspect.confidence.lower()} confidence: {suspect.symbol or suspect.path}"


def suspect_reason(suspect: Suspect) -> str:
    return f"Not confirmed as the cause. Evidence: {suspect.reason}"


def _place(failure: Failure, repository: Repository) -> Location | None:
    """Only a place that the failure itself names: a suspect's would pass a guess off as a fact."""
    if failure.origin:
        return failure.origin
    for frame in failure.all_frames():
        if frame.path:
            return Location(frame.path, frame.line)
    return Location(failure.test_file, None) if failure.test_file and repository.has(failure.test_file) else None


def _facts(diagnosis: Diagnosis, cause: Cause, failure: Failure) -> Iterator[str]:
    tests = dict.fromkeys(filter(None, (diagnosis.failures[each].test for each in cause.failures)))
    times = f" ({counted(cause.count, 'time')} in all)" * (cause.count > max(len(tests), 1))
    if tests:
        yield f"Failed in {listed([shortened(each, 200) for each in tests])}{times}"
    elif times:
        yield f"Seen {counted(cause.count, 'time')}"
    if failure.passed_on_retry:
        yield "It passed when the runner tried it again"
    if failure.expected is not None and failure.actual is not None:
        yield f"Expected: {shortened(failure.expected, 200)}"
        yield f"Actual: {shortened(failure.actual, 200)}"
    if not failure.origin and (printed := wording.place(failure)):
        yield f"Raised at {shortened(printed, 200)}"
    for advice in diagnosis.triage.advice:
        if advice.failure in cause.failures:
            yield from (f"Note: {shortened(each.text, 300)}" for each in advice.findings[:2])


def _run_facts(diagnosis: Diagnosis) -> tuple[str, ...]:
    causes = (
        (f"Confirmed cause of {shortened(each.test or each.symptom, 100)}", each.summary)
        for each in _findings(diagnosis)
        if each.level >= ROOT_CAUSE
    )
    ran = ((label.capitalize(), fact) for label, fact in runs.run_facts(diagnosis))
    return tuple(f"{label}: {shortened(fact, 400)}" for label, fact in (*causes, *ran))


def _findings(diagnosis: Diagnosis) -> tuple[Finding, ...]:
    return diagnosis.findings if isinstance(diagnosis, DebugReport) else ()
