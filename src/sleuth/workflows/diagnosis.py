"""The results of `diagnose` and `run`. Their fields are the JSON's fields."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sleuth.case.memory.model import Recurrence
from sleuth.failure.causes import Cause
from sleuth.failure.execution import Value
from sleuth.failure.model import Failure
from sleuth.locate.budget import Budget, Suspect
from sleuth.telemetry.files.results import LogHistory
from sleuth.triage.model import Triage
from sleuth.triage.regression.model import TestFailure
from sleuth.trials.model import Reproduction

if TYPE_CHECKING:
    from sleuth.telemetry.capture import CaptureSummary


@dataclass(frozen=True, slots=True, kw_only=True)
class Search:
    """How the suspects were found."""

    frames: int
    """How many different frames are in the repository."""
    terms: tuple[str, ...]
    matched: int
    """How many places had any evidence for them, listed or not."""
    large_codebase: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnosis:
    """What failed and which code to open. All its text is redacted."""

    recurrences: tuple[Recurrence, ...] = ()
    """The closed cases that had this failure, the surest first."""
    failures: tuple[Failure, ...]
    """In order of appearance; one for each failed test, crash or compiler error."""
    causes: tuple[Cause, ...]
    passed: bool
    """The input is a test run that passed."""
    triage: Triage
    suspects: tuple[Suspect, ...]
    """Best first."""
    test_failure: TestFailure | None
    """None unless a test failed or is said to."""
    search: Search
    budget: Budget
    redacted: dict[str, int]
    """How many distinct secrets of each kind were replaced."""
    notes: tuple[str, ...]
    """Whatever was cut, ambiguous or out of date."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DiagnosisWithLogs(Diagnosis):
    """What `diagnose --logs` gives."""

    logs: LogHistory


@dataclass(frozen=True, slots=True, kw_only=True)
class RunReport(Diagnosis):
    """The diagnosis of the first run that failed, and how it behaved when it was run again."""

    reproduction: Reproduction
    values: tuple[Value, ...]
    exit_status: int
    capture: "CaptureSummary | None" = None
    """Under --capture, what the sink got from the run that is diagnosed."""
