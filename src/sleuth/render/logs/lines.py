"""One event as lines of a report. A line is quoted whole or counted as left out, never cut."""

import json
import re
from collections.abc import Collection, Sequence

from sleuth.phrasing import counted, duration
from sleuth.render.screen import Block, Fit, Line, Span, labelled, lay_out, line
from sleuth.render.view import View
from sleuth.telemetry.model import Event, Kind, Level, Scalar
from sleuth.telemetry.views.clock import time_of_day
from sleuth.workflows.logs.listing import Answer
from sleuth.workflows.logs.search import Search

LONGEST_LINE = 4000
_FIRST_LINES, _LAST_LINES = 3, 2
_ATTRIBUTES, _LONGEST_VALUE = 6, 80
_MARKS = {
    Level.TRACE: ("TRACE", "dim"),
    Level.DEBUG: ("DEBUG", "dim"),
    Level.INFO: ("INFO", ""),
    Level.WARNING: ("WARN", "yellow"),
    Level.ERROR: ("ERROR", "red"),
    Level.FATAL: ("FATAL", "red"),
}
# SDKs put these on every event.
_ROUTINE_GROUPS = tuple(
    """diag. sentry. telemetry. otel. service. process. thread. code. logger. os. host. runtime. sdk. exception.
    network.protocol. user_agent. request.env. request.headers. http.request.header. http.response.header.""".split()
)
_ROUTINE = frozenset(
    """environment release platform logger event_id transaction sys.argv server_name server.address server.port
    db.system db.system.name db.namespace middleware.name url.scheme span.kind asctime""".split()
)
_LOOPBACK = ("127.0.0.1", "::1")
_CLIENTS = ("user.ip_address", "client.address")


def mark(event: Event) -> Span:
    name, colour = _MARKS[event.level]
    if event.kind is Kind.SPAN:
        return ("SPAN", "cyan") if colour != "red" else ("SPAN!", colour)
    return ("DROP", "yellow") if event.kind is Kind.DROP else (name, colour)


def took(seconds: float) -> str:
    """Queries take less than a millisecond, where `duration` would say 0."""
    return f"{seconds * 1000:.1f} ms" if 0 < seconds < 0.00995 else duration(seconds)


def offset(seconds: float) -> str:
    """The order of events is the point, so the milliseconds stay."""
    return (
        f"{seconds:.3f} s" if 0.9995 <= seconds < 9.9995 else f"{seconds:.1f} s" if 9 < seconds < 999 else took(seconds)
    )


def quoted(lead: Sequence[Span], text: str, trail: Sequence[Span], view: View, margin: str = "   ") -> list[Line]:
    """Later lines stand behind a bar, so that none can pass for an event of its own."""
    first, *rest = parts = re.split(r"\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]", text.rstrip())
    shown: list[Span] = [_whole(part, view) for part in rest]
    if not view.full and len(parts) > _FIRST_LINES + _LAST_LINES + 1:
        gap = counted(len(parts) - _FIRST_LINES - _LAST_LINES, "more line")
        shown[_FIRST_LINES - 1 : -_LAST_LINES] = [(f"… {gap}; --full shows them", "dim")]
    hang = min(len(margin), 24)
    opening = _whole(first, view)
    # Wrapping would only move a word that is too long for its row to another, where it does not fit either.
    too_long = view.width is not None and len(opening[0].partition(" ")[0]) > view.width - hang
    return [
        line(*lead, opening, *trail, hang=hang, fit=Fit.KEEP if too_long else Fit.WRAP),
        *(line((f"{margin}│ ", "dim"), part, hang=hang + 2) for part in shown),
    ]


def event_lines(
    event: Event,
    view: View,
    *,
    lead: str = "",
    digits: int = 0,
    fields: Collection[str] = (),
    wanted: Sequence[str] = (),
) -> list[Line]:
    """`fields` are those of `run`, `service` and `trace` to show, and `wanted` the attributes to put first."""
    name, colour = mark(event)
    number = f"{lead}{event.id or '':>{digits}} "
    start = [(f"{number}{time_of_day(event.time)} ", "dim"), (f"{name:<5} ", colour), *tag_of(event)]
    values = {"run": event.run, "service": event.service, "trace": event.trace_id and event.trace_id[:8]}
    where = [f"{field}={_value(value)}" for field, value in values.items() if value and field in fields]
    trail = [
        (f"  {took(event.duration)}" if event.duration is not None else "", "cyan"),
        notes([*attribute_notes(event, view, wanted), *where]),
    ]
    return quoted(start, event.message, trail, view, " " * (len(number) + 2))


def tag_of(event: Event) -> list[Span]:
    return [(f"[{event.tag}] ", "cyan")] if event.tag else []


def notes(parts: Sequence[str]) -> Span:
    return (f"  {' '.join(parts)}" if parts else "", "dim")


def attribute_notes(event: Event, view: View, wanted: Sequence[str] = ()) -> list[str]:
    """The service's own attributes. Long ones and those past the first few are counted."""
    own = [
        name
        for name, value in event.attributes.items()
        if name not in wanted
        and name not in _ROUTINE
        and not name.startswith(_ROUTINE_GROUPS)
        and value != event.message
        and not (name in _CLIENTS and value in _LOOPBACK)
    ]
    pairs = [f"{name}={_value(event.attributes[name])}" for name in (*wanted, *own) if name in event.attributes]
    shown = pairs if view.full else [pair for pair in pairs if len(pair) <= _LONGEST_VALUE][:_ATTRIBUTES]
    return [*shown, f"(+{len(pairs) - len(shown)})"] if len(shown) < len(pairs) else shown


def differing(events: Sequence[Event]) -> list[str]:
    """The fields that tell these events apart."""
    fields = {"run": "run", "service": "service", "trace": "trace_id"}
    return [name for name, field in fields.items() if len({getattr(event, field) for event in events}) > 1]


def height(lines: Sequence[Line], view: View) -> int:
    width = view.width or 120
    rows = lay_out([[Block(lines)]], View(width=width, full=True)).splitlines()
    return sum(max(len(row) - 1, 0) // width + 1 for row in rows)


def headline(*parts: str | None) -> Line:
    first, *rest = filter(None, parts)
    return line((first, "bold"), *(f"  ·  {part}" for part in rest))


def warning_lines(answer: Answer) -> list[Line]:
    return [labelled("warning", text, "yellow") for text in answer.warnings]


def next_line(search: Search, *words: str) -> list[Line]:
    command = search.command(*words)
    return [labelled("next", command, fit=Fit.KEEP)] if command else []


def nothing(answer: Answer, view: View) -> str:
    first, *rest = answer.hints
    lines = [line((first, "bold")), *(labelled("note", hint) for hint in rest), *warning_lines(answer)]
    return lay_out([[Block(lines)]], view)


def page(sections: Sequence[Sequence[Line]], view: View, footnotes: Sequence[str] = ()) -> str:
    return lay_out([[Block(lines)] for lines in sections], view, footnotes)


def _whole(text: str, view: View) -> Span:
    if view.full or len(text) <= LONGEST_LINE:
        return (text, "")
    return (f"… a line of {len(text):,} characters; --full shows it", "dim")


def _value(value: Scalar) -> str:
    if isinstance(value, str) and value.isprintable() and re.fullmatch(r'[^\s"]+', value):
        return value
    return json.dumps(value, ensure_ascii=False)
