"""The account of a failed test."""

from dataclasses import dataclass
from enum import StrEnum


class Mode(StrEnum):
    ASSERTION_MISMATCH = "assertion-mismatch"
    SETUP_ERROR = "setup-error"
    ENVIRONMENTAL = "environmental"
    SELECTOR_BREAKAGE = "selector-breakage"
    TIMING_LOGIC = "timing-logic"
    UNCLASSIFIED = "unclassified"


class Certainty(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Refusal(StrEnum):
    INSUFFICIENT_SIGNAL = "INSUFFICIENT_SIGNAL"
    CRASH = "CRASH"
    INTERMITTENT = "INTERMITTENT"


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """A hunk that bears on the failure, redacted."""

    path: str
    start: int
    end: int
    removed: tuple[str, ...]
    added: tuple[str, ...]
    omitted_lines: int
    """How many of its lines are in neither `removed` nor `added`."""
    commit: str | None
    """The full hash. None if the change is not committed."""
    subject: str | None
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Fix:
    """A proposal that has not been tried."""

    path: str
    line: int
    change: str
    why_minimal: str


@dataclass(frozen=True, slots=True, kw_only=True)
class TestFailure:
    test: str | None = None
    mode: Mode = Mode.UNCLASSIFIED
    confidence: Certainty = Certainty.LOW
    refusal: Refusal | None = None
    hypothesis: str
    """For a refusal, the reason for it."""
    window: str | None = None
    """Which changes were examined."""
    changes: tuple[Change, ...] = ()
    """Most closely tied first."""
    fix: Fix | None = None
    question: str | None = None
    """What only a person can decide, where the change looks intended."""
    rerun: str | None = None
    """A shell line that runs just this test, from the current folder."""
    next_step: str
    command: str | None = None
    """A shell line for the next step."""
    bug_report: str | None = None
    """A draft, where the fix spans files."""
