"""What log files show about errors. The fields are the JSON's fields."""

from dataclasses import dataclass
from enum import StrEnum

from sleuth.failure.model import Location


@dataclass(frozen=True, slots=True, kw_only=True)
class ErrorGroup:
    fingerprint: str
    message: str
    """Of its first occurrence, without the user's name."""
    error_type: str | None
    has_trace: bool
    origin: Location | None
    count: int
    first: str | None
    last: str | None
    histogram: tuple[int, ...]
    """Occurrences in equal slices of the time that the whole log covers. Empty without times."""
    users: int | None
    """None where no occurrence names one."""
    users_estimated: bool
    trace_ids: tuple[str, ...]
    input: Location
    """Where it first occurs: a file and line, or a run and an event's id."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    entries: int
    first: str | None
    last: str | None
    errors: int
    groups: tuple[ErrorGroup, ...]
    """The most frequent first."""
    sources: tuple[str, ...]
    next: str | None
    """A command that diagnoses the file in which the most frequent trace first occurs."""
    redacted: dict[str, int]
    notes: tuple[str, ...]


class Onset(StrEnum):
    """What the logs say about when the failure began."""

    SEEN = "seen"
    TOO_RARE = "too-rare"
    LOG_STARTS_TOO_LATE = "log-starts-too-late"
    UNDATED = "undated"
    NOT_FOUND = "not-found"
    NO_FAILURE = "no-failure"


@dataclass(frozen=True, slots=True, kw_only=True)
class EarlierCommit:
    commit: str
    subject: str
    time: str | None
    seconds_before: int
    in_stack: tuple[str, ...]
    """The files of the failure's stack that it changed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LogHistory:
    entries: int
    first: str | None
    last: str | None
    error: ErrorGroup | None
    """The failure at hand, as the logs have it."""
    matched_by: str | None
    """"fingerprint", or "message" where the logs hold its text but no trace."""
    onset: Onset
    explanation: str
    commits: tuple[EarlierCommit, ...]
    """Newest first."""
    notes: tuple[str, ...]
