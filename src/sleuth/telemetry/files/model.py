"""A line of a log, and the entry that one or more lines make."""

from dataclasses import dataclass, field

from sleuth.failure.model import Failure
from sleuth.telemetry.model import Event, Kind, Level, Scalar

SEVERE = (Level.ERROR, Level.FATAL)
ROUTINE = (Level.INFO, Level.DEBUG, Level.TRACE)
UNREAD = Event(kind=Kind.LOG, time=0, level=Level.INFO, message="")
"""Stands for the event of a line that was only skimmed."""


@dataclass(slots=True)
class Line:
    """Filled in step by step, millions of times, so it is not frozen."""

    text: str
    """Without what a container runtime or a system log put around it."""
    message: str
    time: float | None = None
    level: Level | None = None
    fallback: Level | None = None
    """The level that its carrier gave it, as journald does to every line of a trace."""
    attributes: dict[str, Scalar] = field(default_factory=dict)
    is_record: bool = False
    """It is JSON or logfmt, so its attributes are no part of its message."""
    is_stamped: bool = False
    body: str = ""
    """What follows its time, with the indentation."""
    whole: str = ""
    number: int = 0
    service: str | None = None
    lead: str | None = None
    """What stood before its time, while its message has not been read yet."""


@dataclass(slots=True)
class Entry:
    """An event, and where it was read. All its text is redacted. Like a line, it is not frozen for speed."""

    event: Event
    text: str
    """Its first line, whole."""
    source: str
    """A file's name, or a run of the store."""
    line: int
    """Its line in the file, or its id in the store."""
    series: str = ""
    failure: Failure | None = None
    """What its trace says, anchored and with its fingerprint."""
    is_record: bool = False
    time: float | None = None
    """An event has 0 for a time that its log does not give."""
    is_error: bool = False
