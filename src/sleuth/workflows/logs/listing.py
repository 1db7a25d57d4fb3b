"""`logs`: the stored events that meet a query, now or as they arrive. What a plain query can do without loads late."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from sleuth.telemetry.model import Event, Kind, Query
from sleuth.telemetry.store.reading import Reader, RunSummary
from sleuth.telemetry.views.drops import drop_warnings, warning
from sleuth.workflows.logs.search import LATEST, Search, opened

NO_STORE = "Nothing is stored for this project. 'sleuth run --capture -- CMD' or 'sleuth sink' starts a store."
_POLL_SECONDS = 0.2
_BATCH = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """What every view of the store reports. The fields are the JSON's fields."""

    total: int = 0
    """Before the limit."""
    run: str | None = None
    """The run that was asked about, with `latest` spelled out."""
    warnings: Sequence[str] = ()
    hints: Sequence[str] = ()
    """Where nothing matched: what was searched, then what the store holds instead."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Listing(Answer):
    events: Sequence[Event] = ()
    """In order of time."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Runs(Answer):
    runs: Sequence[RunSummary] = ()


def list_events(search: Search, limit: int) -> Listing:
    """The last to arrive, or with `after_id` the first, so that paging in either direction misses none."""
    with opened(search) as (reader, query):
        events = reader.events(query, limit, newest=query.after_id is None) if reader and limit else []
        total = reader.count(query) if reader and len(events) == limit else len(events)
        return Listing(
            total=total,
            run=query.run,
            events=in_time(events),
            warnings=drop_warnings(reader, query, events) if reader else (),
            hints=() if total else why_nothing(reader, query),
        )


def list_runs(search: Search, limit: int) -> Runs:
    with opened(search) as (reader, _):
        runs = reader.runs() if reader else []
        if runs or not reader:
            return Runs(total=len(runs), runs=runs[:limit], hints=() if runs else [NO_STORE])
        hint = "No event names a run. 'sleuth run --capture -- CMD' does that, and so does the attribute diag.run_id."
        return Runs(hints=[hint])


def follow(search: Search, recent: int, pause: Callable[[float], None] = time.sleep) -> Iterator[Listing]:
    """The last `recent` matches, which may be none, then each new batch. It ends only at the query's `until`.

    The store is opened anew each time, since it may not exist yet, and may be deleted and begun again.
    """
    cursor, first = search.query.after_id, True
    while True:
        last_round = search.query.until is not None and time.time() > search.query.until
        with opened(replace(search, query=replace(search.query, after_id=cursor))) as (reader, query):
            search = search if query.run == LATEST else replace(search, query=query)
            end = reader.last_id() if reader else 0
            if reader is None:
                batch, cursor = Listing(hints=[NO_STORE] * first), 0
            elif cursor is None:
                batch, cursor = _recent(reader, replace(query, before_id=end + 1), recent), end
            else:
                batch, cursor = _arrived(reader, query, min(cursor, end) if first or cursor <= end else 0, end)
        if first or batch.events or batch.warnings:
            yield batch
        first = False
        if cursor >= end:
            if last_round:
                return
            pause(_POLL_SECONDS)


def in_time(events: Sequence[Event]) -> list[Event]:
    """SDKs send an error at once and logs in batches, so arrival would put an error before what led to it."""
    return sorted(events, key=lambda event: event.time)


def why_nothing(reader: Reader | None, query: Query, what: str = "event") -> list[str]:
    from sleuth.failure.redaction import Redactor
    from sleuth.telemetry.views.misses import near_misses, searched

    redactor, asked = Redactor(), searched(query, what)
    hints = [redactor.redact(hint) for hint in (asked, *(near_misses(reader, query) if reader else [NO_STORE]))]
    if reader and hints[0] != asked:
        hints.append("Secrets and personal values are stored as opaque ids. Search for the id that an event shows.")
    return hints


def _recent(reader: Reader, query: Query, limit: int) -> Listing:
    events = reader.events(query, limit, newest=True) if limit else []
    warnings = drop_warnings(reader, query, events)
    return Listing(total=reader.count(query), run=query.run, events=in_time(events), warnings=warnings)


def _arrived(reader: Reader, query: Query, cursor: int, end: int) -> tuple[Listing, int]:
    """A batch, and the id up to which the store has then been read."""
    if cursor >= end:
        return Listing(run=query.run), cursor
    events = reader.events(replace(query, after_id=cursor, before_id=end + 1), _BATCH)
    reached = events[-1].id or end if len(events) == _BATCH else end
    reports = reader.events(Query(kind=Kind.DROP, after_id=cursor, before_id=reached + 1))
    reports = [each for each in reports if query.run is None or each.run in (None, query.run)]
    warnings = [warning(reports)] if reports else []
    return Listing(total=len(events), run=query.run, events=in_time(events), warnings=warnings), reached
