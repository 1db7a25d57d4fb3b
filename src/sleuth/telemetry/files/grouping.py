"""Errors grouped by fingerprint, in memory that does not grow with the log."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sleuth.failure.fingerprint import fingerprint
from sleuth.failure.model import Failure, Kind, Location
from sleuth.phrasing import shortened
from sleuth.telemetry.files.identities import Headcount, users_of, without_users
from sleuth.telemetry.files.model import Entry
from sleuth.telemetry.files.results import ErrorGroup

MAX_GROUPS = 2_000
SLICES = 24

_TRACE_IDS = 3
_MAX_BUCKETS = 512
_MAX_SERIES = 10_000
_MESSAGE_CHARS = 1_000
_REASONS = ("error", "err", "err.message", "error.message", "exception.message", "desc")
_PARTICULARS = re.compile(
    r"""(?<!\w)'[^'\n]{0,200}+'|(?<!\w)"[^"\n]{0,200}+"|(?<=\w=)(?!\d{3}\b)\S++|(?<=\?)\w++=\S*+"""
)


@dataclass(slots=True)
class Extent:
    """How many entries, from when to when."""

    count: int = 0
    first: float = math.inf
    last: float = -math.inf

    def add(self, time: float | None) -> None:
        self.count += 1
        if time:
            self.first = time if time < self.first else self.first
            self.last = time if time > self.last else self.last

    @property
    def is_timed(self) -> bool:
        return self.first <= self.last


@dataclass(slots=True)
class Group:
    key: str
    message: str
    earliest: Entry
    entries_before: int
    """In the rotated set of its earliest occurrence."""
    extent: Extent = field(default_factory=Extent)
    users: Headcount = field(default_factory=Headcount)
    trace_ids: dict[str, None] = field(default_factory=dict)
    buckets: Counter[int] = field(default_factory=Counter)
    width: float = 1 / 1024

    def add(self, entry: Entry, users: list[str], entries_before: int) -> None:
        if time := entry.time:
            if time < self.extent.first:
                self.earliest, self.entries_before = entry, entries_before
            self.buckets[int(time / self.width)] += 1
            while len(self.buckets) > _MAX_BUCKETS:
                self._coarsen()
        self.extent.add(time)
        if users:
            self.users.add(users[0])
        if entry.event.trace_id and len(self.trace_ids) < _TRACE_IDS:
            self.trace_ids[entry.event.trace_id] = None

    def _coarsen(self) -> None:
        finer, self.buckets, self.width = self.buckets, Counter(), self.width * 2
        for bucket, count in finer.items():
            self.buckets[bucket // 2] += count

    def summary(self, log: Extent) -> ErrorGroup:
        failure = self.earliest.failure
        return ErrorGroup(
            fingerprint=self.key,
            message=self.message,
            error_type=failure.error_type if failure else None,
            has_trace=bool(failure and failure.frames),
            origin=failure.origin if failure else None,
            count=self.extent.count,
            first=iso(self.extent.first),
            last=iso(self.extent.last),
            histogram=self._histogram(log),
            users=len(self.users) or None,
            users_estimated=not self.users.is_exact,
            trace_ids=tuple(self.trace_ids),
            input=Location(self.earliest.source, self.earliest.line),
        )

    def _histogram(self, log: Extent) -> tuple[int, ...]:
        slices = [0] * SLICES
        for bucket, count in self.buckets.items():
            time = min(max((bucket + 0.5) * self.width, self.extent.first), self.extent.last)
            slices[min(int((time - log.first) / (log.last - log.first or 1) * SLICES), SLICES - 1)] += count
        return tuple(slices) if self.buckets else ()


class Tally:
    def __init__(self, key_of: Callable[[Entry, str], str | None] | None = None) -> None:
        """`key_of` gets an error and its message, and names its group or leaves it out."""
        self._key_of = key_of or fingerprint_of
        self.log = Extent()
        self.series: dict[str, Extent] = {}
        self.groups: dict[str, Group] = {}
        self.errors = 0
        self.ungrouped = 0

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            time = entry.time
            self.log.add(time)
            if entry.series not in self.series and len(self.series) < _MAX_SERIES:
                self.series[entry.series] = Extent()
            series = self.series.get(entry.series, self.log)
            if entry.is_error:
                self._add_error(entry, series.count)
            if series is not self.log:
                series.add(time)

    def _add_error(self, entry: Entry, entries_before: int) -> None:
        self.errors += 1
        users = users_of(entry.event.attributes, entry.event.message)
        message = message_of(entry, users)
        if (key := self._key_of(entry, message)) is None:
            return
        if key not in self.groups:
            # Messages that never repeat must not crowd out a trace that comes late.
            if len(self.groups) >= MAX_GROUPS * (2 if entry.failure else 1):
                self.ungrouped += 1
                return
            self.groups[key] = Group(
                key, shortened(without_users(message, users), _MESSAGE_CHARS), entry, entries_before
            )
        self.groups[key].add(entry, users, entries_before)


def fingerprint_of(entry: Entry, message: str) -> str:
    if entry.failure:
        return entry.failure.fingerprint
    return fingerprint(Failure(language="unknown", kind=Kind.CRASH, message=_PARTICULARS.sub("0", message)))


def iso(moment: float) -> str | None:
    try:
        return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    except (OverflowError, ValueError, OSError):
        return None


def message_of(entry: Entry, users: list[str]) -> str:
    """A record's message is often just "request failed", and a field says why."""
    if entry.failure:
        return entry.failure.headline()
    attributes, message = entry.event.attributes, entry.event.message.strip().partition("\n")[0][:_MESSAGE_CHARS]
    reasons = (value for key in _REASONS if isinstance(value := attributes.get(key), str)) if entry.is_record else ()
    reason = next(iter(reasons), "").partition("\n")[0][:_MESSAGE_CHARS]
    parts = filter(None, (message, "" if reason in message else reason))
    fields = (f"{key}={value}" for key, value in attributes.items())
    return without_users(": ".join(parts) or " ".join(fields)[:_MESSAGE_CHARS] or "(no message)", users)
