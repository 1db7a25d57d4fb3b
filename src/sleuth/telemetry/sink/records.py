"""What the protocols share: a request's items, and the making of an event from attributes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sleuth.phrasing import counted
from sleuth.telemetry.model import PROJECT, RUN, TAG, Event, Kind, Level
from sleuth.telemetry.sink.refusal import Reason, Refusal
from sleuth.telemetry.sink.values import flat, text_of
from sleuth.telemetry.store.tally import QUANTITY

MOST_RECORDS = 200_000
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
"""What reading a value of the wrong shape raises."""

_LABELS = (PROJECT, RUN, TAG, "service.name")
_SEVERITIES = list(Level)
_STACK, _TYPE, _TEXT = "exception.stacktrace", "exception.type", "exception.message"

Record = TypeVar("Record")


@dataclass(frozen=True, slots=True)
class Item:
    """Events that were sent as one piece."""

    events: list[Event]
    payload: bytes
    has_id: bool
    """The same bytes a second time are then a retry. Without an id, they may be the same thing happening again."""


@dataclass(slots=True)
class Delivery:
    """What a request holds. `run` is the one in its address."""

    run: str | None
    items: list[Item] = field(default_factory=list)
    bad: int = 0
    records: int = 0
    event_id: str | None = None

    def count(self) -> None:
        self.records += 1
        if self.records > MOST_RECORDS:
            raise Refusal(Reason.TOO_LARGE, f"The body holds over {MOST_RECORDS:,} records. Send smaller batches.")

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """A malformed part is counted, and its neighbours are still read."""
        self.count()
        try:
            yield
        except MALFORMED:
            self.bad += 1

    def each(self, records: Iterable[Record], read: Callable[[Record], Event]) -> list[Event]:
        """As `isolated`, for the many records of a batch, at a fraction of the cost."""
        events = []
        for record in records:
            self.count()
            try:
                events.append(read(record))
            except MALFORMED:
                self.bad += 1
        return events

    def event(
        self,
        kind: Kind,
        time: float,
        level: Level,
        message: str,
        values: dict[str, Any],
        trace_id: str | None = None,
        span_id: str | None = None,
        *,
        parent_id: str | None = None,
        duration: float | None = None,
        stack: str | None = None,
    ) -> Event:
        """A run that the event names itself holds over that of the address."""
        if (_STACK in values or _TYPE in values or _TEXT in values) and kind is Kind.LOG:
            kind, (message, stack) = Kind.ERROR, _with_exception(message, values)
        attributes = flat(values)
        project, run, tag, service = [
            each if each is None else (each if type(each) is str else text_of(each)) or None
            for each in map(attributes.get, _LABELS)
        ]
        return Event(
            kind=kind,
            time=time,
            level=level,
            message=message,
            attributes=attributes,
            project=project,
            run=run or self.run,
            tag=tag,
            service=service,
            trace_id=trace_id,
            span_id=span_id,
            parent_id=parent_id,
            duration=duration,
            stack=stack,
        )

    def drop(self, time: float, quantity: int, category: str, reason: str, *ids: str | None) -> Event:
        if type(quantity) is not int or not 0 <= quantity < 2**40:
            raise ValueError
        message = f"The client discarded {counted(quantity, 'item')}: {category}, {reason}"
        values = {QUANTITY: quantity, "category": category, "reason": reason}
        return self.event(Kind.DROP, time, Level.WARNING, message, values, *ids)


def listed(value: Any) -> list[Any]:
    """An absent list is an empty one. Anything else in its place is malformed."""
    if value is not None and not isinstance(value, list):
        raise TypeError
    return value or []


def level_numbered(severity: Any) -> Level | None:
    """OpenTelemetry's scale, which Sentry shares: four numbers to a level."""
    return _SEVERITIES[(severity - 1) // 4] if type(severity) is int and 1 <= severity <= 24 else None


def _with_exception(message: str, values: dict[str, Any]) -> tuple[str, str | None]:
    """OpenTelemetry's convention. The trace leaves the attributes, and the message gains the exception's text."""
    stack = text_of(values.pop(_STACK, None))
    headline = ": ".join(filter(None, (text_of(values.get(_TYPE)), text_of(values.get(_TEXT)))))
    if stack.strip() and not headline:
        lines = stack.strip().split("\n")
        headline = lines[-1 if lines[0].startswith("Traceback") else 0]
    elif stack.startswith((" ", "\t")) and "Traceback (most recent call last)" not in stack:
        is_python = stack.lstrip().startswith('File "')
        stack = (
            f"Traceback (most recent call last):\n{stack.rstrip()}\n{headline}" if is_python else f"{headline}\n{stack}"
        )
    return joined(message, headline), stack or None


def joined(message: str, headline: str) -> str:
    """A logger's words and the exception's, with neither said twice."""
    return message if headline in message else headline if message in headline else f"{message}: {headline}"
