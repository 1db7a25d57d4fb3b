"""The reports of `sleuth logs errors` and `sleuth logs show`."""

import json
from collections.abc import Sequence
from dataclasses import replace

from sleuth.phrasing import counted
from sleuth.render.logs.lines import event_lines, headline, next_line, nothing, page, quoted, took, warning_lines
from sleuth.render.screen import Block, Line, Need, lay_out, line
from sleuth.render.view import View
from sleuth.telemetry.model import Event, Kind
from sleuth.telemetry.views.clock import day, time_of_day
from sleuth.telemetry.views.context import Excerpt
from sleuth.telemetry.views.tree import is_failure
from sleuth.workflows.logs.errors import Excerpts
from sleuth.workflows.logs.search import Search

_SCOPES = {"trace": "lines of its trace", "run": "lines of its run", "time": "lines nearest in time"}


def render_errors(found: Excerpts, search: Search, view: View, *, fit: bool) -> str:
    if not found.total:
        return nothing(found, view)
    title = headline(counted(found.total, "distinct error"), found.run and f"run {found.run}", "the latest first")
    sections = [[Block([title])]]
    for rank, each in enumerate(found.excerpts):
        spare = fit and rank > 0
        before, own, after = _excerpt(each, view)
        lead_up = [Block(before, Need.LOW if spare else Need.ALWAYS, "excerpt")] if before else []
        sections.append([*lead_up, Block([*own, *after, _about(each)], Need.HIGH if spare else Need.ALWAYS, "error")])
    # Frameworks follow an exception with a line such as "Internal Server Error", which tells `diagnose` little.
    telling = sorted(found.excerpts[:2], key=lambda each: not each.event.stack)
    advice = _next(telling[0].event, search) if telling else []
    sections.append([Block(lines)] if (lines := [*warning_lines(found), *advice]) else [])
    left = found.total - len(found.excerpts)
    return lay_out(sections, view, [f"{counted(left, 'older error')} left out: add --limit N"] if left else [])


def render_event(found: Excerpts, search: Search, view: View) -> str:
    """The event itself is whole. Only its neighbours are bounded."""
    (each,) = found.excerpts
    event, whole = each.event, replace(view, full=True)
    title = headline(f"{event.kind} {event.id}", event.level, f"{time_of_day(event.time)} on {day(event.time)}")
    fields = {"project": event.project, "run": event.run, "tag": event.tag, "service": event.service}
    fields |= {"trace": event.trace_id, "span": event.span_id, "parent": event.parent_id}
    fields["took"] = None if event.duration is None else took(event.duration)
    values = {name: each if isinstance(each, str) else json.dumps(each) for name, each in event.attributes.items()}
    before, own, after = _excerpt(replace(each, event=replace(event, attributes={})), view)
    sections = [
        [title, *quoted([("   │ ", "dim")], event.message, [], whole)],
        quoted([("   │ ", "dim")], event.stack, [], whole) if event.stack else [],
        [row for name, text in fields.items() if text for row in quoted([(f"{name}: ", "bold")], text, [], whole)],
        [row for name in sorted(values) for row in quoted([(f"{name} = ", "dim")], values[name], [], whole)],
        [line((_SCOPES[each.scope].capitalize(), "bold")), *before, *own, *after] if before or after else [],
        [*warning_lines(found), *_next(event, search)],
    ]
    return page(sections, view)


def _excerpt(each: Excerpt, view: View) -> tuple[list[Line], list[Line], list[Line]]:
    digits = max(len(str(event.id)) for event in (*each.before, each.event, *each.after))

    def lines(events: Sequence[Event], lead: str) -> list[Line]:
        return [row for event in events for row in event_lines(event, view, lead=lead, digits=digits)]

    return lines(each.before, "  "), lines([each.event], "› "), lines(each.after, "  ")


def _about(each: Excerpt) -> Line:
    event = each.event
    parts = [
        f"the last of {each.count:,}" if each.count > 1 else None,
        day(event.time),
        event.run and f"run {event.run}",
        event.trace_id and f"trace {event.trace_id}",
        _SCOPES[each.scope] if each.scope != "trace" and (each.before or each.after) else None,
    ]
    return line((f"  {' · '.join(filter(None, parts))}", "dim"))


def _next(event: Event, search: Search) -> list[Line]:
    if event.kind is not Kind.SPAN and (event.stack or is_failure(event)):
        return next_line(search, "diagnose", str(event.id))
    return next_line(search, "--trace", event.trace_id) if event.trace_id else []
