"""Phrases that every format words the same way."""

from collections.abc import Mapping
from itertools import takewhile
from operator import eq

from sleuth.failure.causes import Cause
from sleuth.failure.model import Failure, Kind
from sleuth.locate.budget import Suspect
from sleuth.phrasing import counted
from sleuth.triage.model import FailureClass, Signal
from sleuth.workflows.diagnosis import Diagnosis

LEVELS = ("symptom", "classified", "localized", "root cause", "verified fix")

_NOUNS = {Kind.TEST: "test", Kind.CRASH: "error", Kind.COMPILE: "compiler error"}
_CLASS_NAMES = {FailureClass.TIMING_RACE: "timing or race", FailureClass.TOOLING: "tooling or build"}


def class_name(class_: FailureClass) -> str:
    return _CLASS_NAMES.get(class_, class_.replace("-", " "))


def level_name(level: int) -> str:
    return f"level {level} of {len(LEVELS) - 1}: {LEVELS[level]}"


def tally(diagnosis: Diagnosis) -> str | None:
    """As in "2 tests, one cause". None for a single failure."""
    total = sum(cause.count for cause in diagnosis.causes)
    if total < 2:
        return None
    kinds = {failure.kind for failure in diagnosis.failures}
    noun = _NOUNS[kinds.pop()] if len(kinds) == 1 else "failure"
    if len(diagnosis.causes) == 1:
        return f"{counted(total, noun)}, one cause"
    # Without frames each test has its own fingerprint, which shows neither that two differ nor that they are one.
    firsts = [diagnosis.failures[cause.failures[0]] for cause in diagnosis.causes]
    looks = {each.fingerprint if each.frames else (each.error_type, each.message) for each in firsts}
    if len(looks) > 1:
        return f"{counted(total, noun)}, {len(looks)} distinct"
    is_whole = bool(firsts[0].message) and not firsts[0].message.endswith("...")
    return counted(total, noun) + ", one message" * is_whole


def causes_in_order(diagnosis: Diagnosis) -> list[tuple[Cause, Failure]]:
    """Each cause with its first failure. The one that triage is about comes first."""
    lead = diagnosis.triage.failure
    ordered = sorted(diagnosis.causes, key=lambda cause: lead not in cause.failures)
    return [(cause, diagnosis.failures[lead if lead in cause.failures else cause.failures[0]]) for cause in ordered]


def place(failure: Failure) -> str | None:
    """Its origin; else the innermost frame as it was printed."""
    if failure.origin:
        return failure.origin.path + (f":{failure.origin.line}" if failure.origin.line else "")
    frame = next((frame for frame in failure.frames if frame.file), None)
    return f"{frame.file}{f':{frame.line}' if frame.line else ''}" if frame else None


def span(suspect: Suspect) -> str:
    return str(suspect.start) if suspect.start == suspect.end else f"{suspect.start}-{suspect.end}"


def signal_text(signal: Signal) -> str:
    return f'"{signal.quote}": {signal.meaning}'


def redaction_tally(redacted: Mapping[str, int]) -> str | None:
    total = sum(redacted.values())
    return f"{counted(total, 'value')} redacted ({', '.join(redacted)})" if total else None


def to_fill_in(template: str) -> str:
    return "CMD is a command that shows it." if template.endswith(" CMD") else "The capitals stand for files."


def contrasted(one: str | None, other: str | None, limit: int | None) -> tuple[str | None, str | None]:
    """Two values, the long ones cut to where they begin to differ."""
    shared = sum(1 for _ in takewhile(bool, map(eq, one or "", other or "")))

    def shown(value: str | None) -> str | None:
        if value is None or limit is None or len(value) <= limit:
            return value
        start = max(min(shared - limit // 4, len(value) - limit), 0)
        return "…" * bool(start) + value[start : start + limit] + "…" * (start + limit < len(value))

    return shown(one), shown(other)
