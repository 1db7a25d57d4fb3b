"""What `debug` is asked for, and what it reports. The reports' fields are the JSON's fields."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from sleuth.case.model import CaseReport
from sleuth.locate.budget import Suspect
from sleuth.repair.options import Option
from sleuth.techniques.bisect.model import Culprit
from sleuth.techniques.flaky.model import Cause
from sleuth.techniques.report import Step
from sleuth.trials.lab import Ending
from sleuth.workflows.diagnoser import Options
from sleuth.workflows.diagnosis import RunReport


@dataclass(frozen=True, slots=True, kw_only=True)
class DebugOptions:
    diagnosis: Options
    write_up: Callable[[CaseReport], str]
    case: str | None = None
    symptom: str | None = None
    """The text of --report."""
    env: str | None = None
    suite: str | None = None
    repeat: int | None = None
    is_fresh: bool = False
    model_url: str | None = None
    model: str | None = None
    allows_conditions: bool = False


class Result(StrEnum):
    FOUND = "found"
    """It confirmed a cause, or proved a fix."""
    NARROWED = "narrowed"
    NOTHING = "nothing"
    UNFINISHED = "unfinished"
    REFUSED = "refused"
    """It cannot be done on this command or this project."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Taken:
    name: str
    reason: str
    """Why the evidence called for it."""
    result: Result
    summary: str
    level: int
    """After it."""
    runs: int = 0
    seconds: float = 0
    reused: bool = False
    """An earlier `debug` took it, on the same code and command."""
    replayed: int = 0
    """The trials that it took from an earlier `debug`, which had not finished it. They are not among `runs`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """The investigation of one failure."""

    case: str
    level: int
    symptom: str
    test: str | None
    summary: str
    """The cause in a sentence. Below level 3, how far it got."""
    evidence: tuple[str, ...]
    ruled_out: tuple[str, ...]
    culprit: Culprit | None
    cause: Cause | None
    polluters: tuple[str, ...]
    variables: tuple[str, ...]
    suspects: tuple[Suspect, ...]
    options: tuple[Option, ...]
    question: str | None
    """What a person must answer."""
    waiting: tuple[str, ...]
    """All that the model's plan would evaluate, while that is not allowed."""
    plan: str | None
    analysis: str | None
    """These two are files."""
    steps: tuple[Taken, ...]
    next: Step | None


@dataclass(frozen=True, slots=True, kw_only=True)
class DebugReport(RunReport):
    """Its own fields before `findings` are those of the first finding."""

    case: str
    level: int
    summary: str
    culprit: Culprit | None
    cause: Cause | None
    polluters: tuple[str, ...]
    variables: tuple[str, ...]
    options: tuple[Option, ...]
    next: Step | None
    findings: tuple[Finding, ...]
    """One for each failure that has a cause of its own."""
    runs: int
    seconds: float
    ending: Ending


@dataclass(frozen=True, slots=True, kw_only=True)
class Foreseen:
    name: str
    when: str
    cost: str
    state: str
    """`will-run`, `may-run`, `will-not-run`, or `done` by an earlier `debug`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DryRun:
    case: str
    time_budget: float
    steps: tuple[Foreseen, ...]
