"""One thing that a service reported, whatever carried it, and a question about many of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

Scalar = str | int | float | bool | None

PROJECT, RUN, TAG = "diag.project", "diag.run_id", "diag.tag"
"""The attributes by which an event says where it belongs."""


class Kind(StrEnum):
    LOG = "log"
    ERROR = "error"
    SPAN = "span"
    DROP = "drop"
    """A client's own report that it discarded events."""


class Level(StrEnum):
    """Least severe first."""

    TRACE = "trace"
    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"
    FATAL = "fatal"


_OTHER_NAMES = {
    Level.TRACE: "trc finest finer verbose silly",
    Level.DEBUG: "dbg fine",
    Level.INFO: "inf information informational notice log",
    Level.WARNING: "warn wrn",
    Level.ERROR: "err severe exception",
    Level.FATAL: "ftl crit critical panic alert emerg emergency",
}
_LEVELS = {name: level for level, names in _OTHER_NAMES.items() for name in (level.value, *names.split())}


def level_named(name: str) -> Level | None:
    return _LEVELS.get(name.strip().lower())


@dataclass(slots=True, kw_only=True)
class Event:
    """The fields are the JSON's fields. It is never changed, but a frozen one takes four times as long to make."""

    id: int | None = None
    """Its number in the store, which grows with arrival and is never used again."""
    kind: Kind
    time: float
    """Seconds since the epoch, by the sender's clock. A span's start."""
    level: Level
    message: str
    """An error's includes the exception's type and text. A span's is its name or description."""
    attributes: Mapping[str, Scalar] = field(default_factory=dict)
    """Flat: nested names are joined by dots."""
    project: str | None = None
    run: str | None = None
    tag: str | None = None
    service: str | None = None
    trace_id: str | None = None
    span_id: str | None = None
    parent_id: str | None = None
    duration: float | None = None
    """A span's, in seconds."""
    stack: str | None = None
    """An error's trace, written as its own runtime prints one, so that `diagnose` can read it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    """Every part that is given must hold."""

    project: str | None = None
    run: str | None = None
    trace_id: str | None = None
    tag: str | None = None
    kind: Kind | None = None
    level: Level | None = None
    """This one or a more severe one."""
    since: float | None = None
    until: float | None = None
    text: str | None = None
    """A part of the message, in any case."""
    where: tuple[tuple[str, str], ...] = ()
    """Attributes and their values, as a person types them: `7` finds the number and the string, `true` the boolean."""
    after_id: int | None = None
    before_id: int | None = None
