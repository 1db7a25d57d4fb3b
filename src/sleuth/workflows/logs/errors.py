"""`logs errors` and `logs show`: stored events with the lines around them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sleuth.errors import SleuthError
from sleuth.telemetry.model import Event, Level, Query
from sleuth.telemetry.store.reading import Reader
from sleuth.telemetry.views.context import Excerpt, alike, excerpt
from sleuth.telemetry.views.drops import drop_warnings
from sleuth.workflows.logs.listing import NO_STORE, Answer, why_nothing
from sleuth.workflows.logs.search import Search, opened

MOST_GROUPED = 5000


@dataclass(frozen=True, slots=True, kw_only=True)
class Excerpts(Answer):
    """`total` counts groups of like errors."""

    excerpts: Sequence[Excerpt] = ()


def list_errors(search: Search, limit: int, lines: int) -> Excerpts:
    with opened(search) as (reader, asked):
        query = replace(asked, level=asked.level or Level.ERROR)
        failures = reader.events(query, MOST_GROUPED, newest=True) if reader else []
        groups = alike(failures)
        warnings = drop_warnings(reader, query, failures) if reader else []
        if reader is None or not groups:
            return Excerpts(run=query.run, warnings=warnings, hints=why_nothing(reader, query))
        if len(failures) == MOST_GROUPED and (total := reader.count(query)) > MOST_GROUPED:
            warnings.append(f"Only the newest {MOST_GROUPED:,} of {total:,} were grouped. Add --run or --until.")
        excerpts = [excerpt(reader, group[-1], lines, len(group)) for group in groups[:limit]]
        return Excerpts(total=len(groups), run=query.run, excerpts=excerpts, warnings=warnings)


def show_event(search: Search, event_id: int, lines: int) -> Excerpts:
    with opened(search) as (store, _):
        reader = existing(store)
        event = stored_event(reader, event_id)
        warnings = drop_warnings(reader, Query(run=event.run), [event])
        return Excerpts(total=1, run=event.run, excerpts=[excerpt(reader, event, lines)], warnings=warnings)


def existing(reader: Reader | None) -> Reader:
    if reader is None:
        message, _, remedy = NO_STORE.partition(". ")
        raise SleuthError("no-store", f"{message}.", remedy)
    return reader


def stored_event(reader: Reader, event_id: int) -> Event:
    if event := reader.event(event_id):
        return event
    cause = "It was pruned." if event_id <= reader.last_id() else f"The last is {reader.last_id()}."
    raise SleuthError(
        "no-such-event", f"There is no event {event_id}. {cause}", "'sleuth logs' shows each one's id first."
    )
