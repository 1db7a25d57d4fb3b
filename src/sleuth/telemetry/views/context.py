"""Errors, each with the lines that were logged around it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sleuth.telemetry.model import Event, Kind, Query
from sleuth.telemetry.store.reading import Reader
from sleuth.telemetry.views.calls import template

_SLACK = 200
"""Clients send in batches, so the nearest in time is among this many of the nearest in arrival."""
_TWIN_SECONDS = 1.0
# What frameworks log for an exception that nobody caught, without a word of the exception itself.
_UNCAUGHT = re.compile(
    r"Exception on /|Internal Server Error: /|Exception in ASGI application|Error handling request"
    r"|(?:Unhandled|Uncaught) [Ee]xception|Task \S+ raised unexpected"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Excerpt:
    """The fields are the JSON's fields."""

    event: Event
    count: int = 1
    """How many like it there are. `event` is the last of them."""
    before: Sequence[Event] = ()
    after: Sequence[Event] = ()
    scope: str
    """What the lines share with it: `trace`, `run`, or just the `time`."""


def excerpt(reader: Reader, event: Event, lines: int, count: int = 1) -> Excerpt:
    """A busy service interleaves its requests, so the event's own trace comes first, if it has any lines."""
    scopes = {"trace": Query(trace_id=event.trace_id)} if event.trace_id else {}
    scopes |= {"run": Query(run=event.run)} if event.run else {"time": Query(project=event.project)}
    for scope, query in scopes.items():
        near = _near(reader, query, event, lines + _SLACK) if lines else []
        if scope != "trace":
            near = [each for each in near if each.service == event.service or None in (each.service, event.service)]
        if any(not _is_twin(each, event) for each in near):
            break
    before = [each for each in near if _order(each) < _order(event)]
    return Excerpt(event=event, count=count, before=before[-lines:], after=near[len(before) :][:lines], scope=scope)


def alike(failures: Sequence[Event]) -> list[list[Event]]:
    """Errors that differ only in numbers and ids, grouped. The group with the latest error is first."""
    groups: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in sorted(without_echoes(failures), key=_order):
        groups[template(event.message), template(event.stack or "")].append(event)
    return sorted(groups.values(), key=lambda group: _order(group[-1]), reverse=True)


def _near(reader: Reader, query: Query, event: Event, most: int) -> list[Event]:
    logs = replace(query, kind=Kind.LOG)
    # Many lines may share one coarse time, and then only arrival tells which are near.
    found = [
        *reader.events(replace(logs, until=event.time), most, newest=True),
        *reader.events(replace(logs, since=event.time), most),
        *reader.events(replace(logs, before_id=event.id), most, newest=True),
        *reader.events(replace(logs, after_id=event.id), most),
    ]
    return sorted({each.id: each for each in found if each.id != event.id}.values(), key=_order)


def _order(event: Event) -> tuple[float, int]:
    return event.time, event.id or 0


def without_echoes(failures: Sequence[Event]) -> list[Event]:
    """One exception often arrives three times: as an error, as the line that logged it, and as a failed span."""
    told = {event.trace_id for event in failures if event.kind is not Kind.SPAN and event.trace_id}
    errors: dict[tuple[str | None, int], list[Event]] = defaultdict(list)
    for event in failures:
        if event.kind is Kind.ERROR:
            errors[event.trace_id, int(event.time)].append(event)

    def is_echo(event: Event) -> bool:
        if event.kind is Kind.SPAN:
            return event.trace_id in told
        near = (error for step in (-1, 0, 1) for error in errors.get((event.trace_id, int(event.time) + step), ())[:50])
        return any(_is_twin(event, error) for error in near)

    return [event for event in failures if not is_echo(event)]


def _is_twin(log: Event, error: Event) -> bool:
    return (
        (log.kind, error.kind, log.level) == (Kind.LOG, Kind.ERROR, error.level)
        and abs(log.time - error.time) <= _TWIN_SECONDS
        and (log.message in error.message or log.message in error.attributes.values() or _announces(log, error))
    )


def _announces(log: Event, error: Event) -> bool:
    return bool(log.trace_id and log.trace_id == error.trace_id and error.stack and _UNCAUGHT.match(log.message))
