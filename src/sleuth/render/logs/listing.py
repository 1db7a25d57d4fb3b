"""The report of a `sleuth logs` query, its live form, and the list of runs."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby

from sleuth.phrasing import counted, duration
from sleuth.render.json import SCHEMA
from sleuth.render.logs.lines import differing, event_lines, headline, height, next_line, nothing, page, warning_lines
from sleuth.render.screen import ROWS, Fit, Line, line
from sleuth.render.view import View
from sleuth.telemetry.model import Event, Kind, Level, Query
from sleuth.telemetry.views.clock import day, moment
from sleuth.workflows.logs.listing import Listing, Runs
from sleuth.workflows.logs.search import Search

_FEWEST = 5


def render_listing(listing: Listing, search: Search, view: View, *, fit: bool) -> str:
    """With `fit`, events are left out until the rest fill one screen."""
    if not listing.total:
        return nothing(listing, view)
    onward = search.query.after_id is not None
    by_arrival = sorted(listing.events, key=lambda event: event.id or 0, reverse=not onward)
    if fit:
        del by_arrival[_fitting(by_arrival, listing, search.query, view) :]
    kept = {event.id for event in by_arrival}
    events = [event for event in listing.events if event.id in kept]
    runs = {listing.run} if listing.run else {event.run for event in events}
    run = f"run {runs.pop()}" if len(runs) == 1 and None not in runs else None
    title = headline(counted(listing.total, "event"), run, day(events[0].time) if events else None)
    footnotes = []
    if events and (left := listing.total - len(events)):
        option = f"--{'after' if onward else 'before'} {by_arrival[-1].id}"
        more = counted(left, "later event" if onward else "earlier event")
        footnotes.append(f"{more} left out: add {option} for the next page, or --limit N")
    advice = [*warning_lines(listing), *(_diagnosis(events, search) or _closer_look(events, search, listing.run))]
    return page([[title, *_lines(events, search.query, view, differing(events))], advice], view, footnotes)


def render_batch(batch: Listing, search: Search, view: View) -> str:
    """Each batch stands alone, so its lines name whatever the query leaves open."""
    query = search.query
    fields = [name for name, given in (("run", query.run), ("trace", query.trace_id)) if not given]
    lines = _lines(batch.events, query, view, fields)
    if left := batch.total - len(batch.events):
        lines.insert(0, line((f"… {counted(left, 'earlier event')}; --limit N starts with more", "dim")))
    return page([[*lines, *warning_lines(batch), *_diagnosis(batch.events, search)]], view)


def render_json_line(batch: Listing) -> str:
    return json.dumps({"schema": SCHEMA, **asdict(batch)})


def render_runs(runs: Runs, search: Search, view: View) -> str:
    if not runs.total:
        return nothing(runs, view)
    table = [("started", "took", "events", "errors", "dropped", "run")] + [
        (moment(each.first), duration(each.last - each.first), *(f"{n:,}" for n in counts), each.run)
        for each in runs.runs
        for counts in [(each.events, each.errors, each.drops)]
    ]
    widths = [max(len(row[column]) for row in table) for column in range(5)]
    rows = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:5], widths[1:]), row[5]]) for row in table]
    lines = [line((rows[0], "bold"), fit=Fit.KEEP), *(line(row, fit=Fit.KEEP) for row in rows[1:])]
    advice = [
        each for run in runs.runs[:1] for each in next_line(search, *["errors"] * bool(run.errors), "--run", run.run)
    ]
    left = runs.total - len(runs.runs)
    return page([lines, advice], view, [f"{counted(left, 'older run')} left out: add --limit N"] if left else [])


def _fitting(events: Sequence[Event], listing: Listing, query: Query, view: View) -> int:
    room = ROWS - 4 - height(warning_lines(listing), view)
    fields = differing(events)
    for count, event in enumerate(events):
        room -= height(_lines([event], query, view, fields), view)
        if room < 0 and count >= _FEWEST:
            return count
    return len(events)


def _lines(events: Sequence[Event], query: Query, view: View, fields: Sequence[str]) -> list[Line]:
    digits = max((len(str(event.id)) for event in events), default=0)
    wanted = list(dict.fromkeys(name for name, _ in query.where))
    lines: list[Line] = []
    for date, of_the_day in groupby(events, key=lambda event: day(event.time)):
        lines += [line((date, "bold"))] * bool(lines)
        for event in of_the_day:
            lines += event_lines(event, view, digits=digits, fields=fields, wanted=wanted)
    return lines


def _diagnosis(events: Sequence[Event], search: Search) -> list[Line]:
    errors = [event for event in events if event.kind is Kind.ERROR or event.stack]
    return next_line(search, "diagnose", str(errors[-1].id)) if errors else []


def _closer_look(events: Sequence[Event], search: Search, run: str | None) -> list[Line]:
    if any(event.level in (Level.ERROR, Level.FATAL) for event in events):
        return next_line(search, "errors", *(("--run", run) if run else ()))
    traces = [event.trace_id for event in events if event.kind is Kind.SPAN and event.trace_id]
    return next_line(search, "--trace", traces[-1]) if traces and search.query.trace_id is None else []
