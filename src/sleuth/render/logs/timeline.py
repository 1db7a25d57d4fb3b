"""Operations as bars on one axis, and their logs in the order in which they interleaved."""

from collections.abc import Sequence

from sleuth.phrasing import counted, listed
from sleuth.render.logs.lines import (
    attribute_notes,
    headline,
    height,
    mark,
    notes,
    nothing,
    offset,
    page,
    quoted,
    tag_of,
    took,
    warning_lines,
)
from sleuth.render.screen import ROWS, Line, Span, labelled
from sleuth.render.view import View
from sleuth.telemetry.views.clock import day, time_of_day
from sleuth.telemetry.views.timeline import Operation, columns, overlap
from sleuth.telemetry.views.tree import is_failure
from sleuth.workflows.logs.trace import Timeline

_FEWEST_LINES = 6


def render_timeline(timeline: Timeline, view: View, *, fit: bool) -> str:
    if not timeline.total:
        return nothing(timeline, view)
    shown = timeline.operations
    crowd = f"{timeline.overlapping:,} overlap, up to {timeline.most_at_once:,} at once"
    title = headline(
        counted(timeline.total, "operation"),
        crowd if timeline.overlapping else "none overlap",
        f"from {time_of_day(shown[0].start)} on {day(shown[0].start)}" if shown else None,
    )
    bars, advice = _bars(shown, view), warning_lines(timeline)
    if len({each.service for each in shown if each.overlaps}) > 1:
        advice.append(labelled("note", "Several services' clocks are compared, and may disagree."))
    logs, focus = _interleaved(shown, view)
    room = max(ROWS - 4 - height([title, *bars, *advice], view), _FEWEST_LINES)
    kept = _around(logs, focus, room, view) if fit else logs
    footnotes = []
    if left := timeline.total - len(shown):
        footnotes.append(f"{counted(left, 'operation')} left out: add --limit N")
    if left := len(logs) - len(kept):
        footnotes.append(f"--full shows {counted(left, 'more line')}")
    return page([[title], bars, [row for lines in kept for row in lines], advice], view, footnotes)


def _name(index: int) -> str:
    """A to Z, then AA."""
    return (_name(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _bars(operations: Sequence[Operation], view: View) -> list[Line]:
    width = 24 if (view.width or 120) < 100 else 40
    places = columns(operations, width)
    letters = len(_name(max(len(operations) - 1, 0)))
    lines = []
    for index, (each, (first, last)) in enumerate(zip(operations, places, strict=True)):
        others = [_name(at) for at, other in enumerate(operations[:200]) if at != index and overlap(each, other)]
        bar = (" " * first + ("#" if each.overlaps else "=") * (last - first)).ljust(width)
        lead: list[Span] = [
            (f"{_name(index):<{letters}} ", "bold"),
            (f"{offset(each.start - operations[0].start):>7} {took(each.duration):>7} │", "dim"),
            (bar, "red" if each.failed else "yellow" if each.overlaps else "cyan"),
            ("│ ", "dim"),
            *[("FAILED ", "red")] * each.failed,
        ]
        partners = listed(others) if len(others) == each.overlaps <= 3 else f"{each.overlaps:,} others"
        remark = [f"(with {partners})"] if each.overlaps else []
        lines += quoted(lead, each.name, [notes(remark)], view, " " * (letters + 19))
    return lines


def _interleaved(operations: Sequence[Operation], view: View) -> tuple[list[list[Line]], int]:
    """Each log's lines, and the index of the most telling: a failure, or where two operations first alternate."""
    logs = sorted(
        ((event, index) for index, each in enumerate(operations) for event in each.events),
        key=lambda pair: (pair[0].time, pair[0].id or 0),
    )
    letters = len(_name(max(len(operations) - 1, 0)))
    lines = []
    for event, index in logs:
        name, colour = mark(event)
        lead = [(f"{_name(index):<{letters}} ", "bold"), (f"{offset(event.time - operations[0].start):>7} ", "dim")]
        lead += [("  " * min(index, 8), ""), (f"{name} ", colour), *tag_of(event)]
        lines.append(quoted(lead, event.message, [notes(attribute_notes(event, view))], view, " " * (letters + 11)))
    failures = [at for at, (event, _) in enumerate(logs) if is_failure(event)]
    turns = (at for at in range(1, len(logs)) if logs[at][1] < logs[at - 1][1])
    return lines, failures[-1] if failures else next(turns, 0)


def _around(logs: Sequence[list[Line]], focus: int, room: int, view: View) -> Sequence[list[Line]]:
    """An unbroken stretch that fits, with more before the focus than after it."""
    kept: list[int] = []
    for at in sorted(range(len(logs)), key=lambda at: focus - at if at <= focus else 2 * (at - focus)):
        room -= height(logs[at], view)
        if room < 0 and kept:
            break
        kept.append(at)
    return [logs[at] for at in sorted(kept)]
