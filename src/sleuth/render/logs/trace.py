"""A trace as a tree."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from sleuth.phrasing import counted
from sleuth.render.logs.lines import (
    attribute_notes,
    headline,
    height,
    mark,
    next_line,
    notes,
    nothing,
    offset,
    page,
    quoted,
    tag_of,
    took,
    warning_lines,
)
from sleuth.render.screen import ROWS, Line, Span, labelled, line
from sleuth.render.view import View
from sleuth.telemetry.model import Kind
from sleuth.telemetry.views.calls import label_of
from sleuth.telemetry.views.clock import moment
from sleuth.telemetry.views.outline import DEEPEST, Row, outline, unfolded
from sleuth.telemetry.views.repeats import Repeat, busy_seconds
from sleuth.telemetry.views.tree import Flaw, Node, is_failure
from sleuth.workflows.logs.search import Search
from sleuth.workflows.logs.trace import Trace

_FEWEST_ROWS = 7
_FINDINGS = 3
_COLUMNS = re.compile(r"^select (?:(?! from ).){30,}(?= from )")
"""An ORM lists every column, which hides the table and the key. The tree has the statement whole."""
_FLAWS = {
    Flaw.MISSING_PARENT: ("parent missing", "{} with a parent that never arrived, shown at the top level"),
    Flaw.CYCLE: ("own ancestor", "{} among its own ancestors, shown at the top level"),
    Flaw.SHARED_ID: ("id used twice", "{} with another's id, whose children were placed by time"),
    Flaw.SENT_TWICE: ("", "{} sent again, shown once"),
    Flaw.CLOCK_SKEW: ("starts before its parent", "{} starting before the parent, so the clocks disagree"),
    Flaw.NO_DURATION: ("", "{} with no duration or a negative one"),
}


def render_trace(trace: Trace, search: Search, view: View, most: int, *, fit: bool) -> str:
    """`most` limits the rows. With `fit` there are fewer, until the report fills one screen."""
    nodes = trace.tree.nodes
    if not nodes:
        return nothing(trace.listing, view)
    start, end = min(node.event.time for node in nodes), max(node.end for node in nodes)
    kinds = Counter(node.event.kind for node in nodes)
    title = [
        headline(f"trace {nodes[0].event.trace_id}", moment(start)),
        line(
            f"{took(end - start)}  ·  ", ", ".join(counted(kinds[kind], kind) for kind in sorted(kinds, reverse=True))
        ),
    ]
    advice = [
        *_findings(trace, end - start, view),
        *_flaws(trace),
        *warning_lines(trace.listing),
        *_next(trace, search),
    ]
    flagged = {node for repeat in trace.repeats for node in repeat.nodes}
    room = ROWS - 3 - height([*title, *advice], view)
    while True:
        everything = not fit and len(nodes) <= most
        rows = unfolded(trace.tree) if everything else outline(trace.tree, trace.calls, flagged, most)
        lines = _lines(rows, start, flagged, view)
        if not fit or len(rows) <= _FEWEST_ROWS or (excess := height(lines, view) - room) <= 0:
            break
        most = max(len(rows) - (excess + 2) // 3, _FEWEST_ROWS)
    return page([title, lines, advice], view, _left_out(rows, len(nodes), view))


def _lines(rows: Sequence[Row], start: float, flagged: Collection[Node], view: View) -> list[Line]:
    shown = {row.node for row in rows}
    several = len({row.node.event.service for row in rows if row.node.is_span}) > 1
    lines = [line((f"{'at':>7} {'took':>7}", "dim"))] * bool(rows)
    for row, level in zip(rows, _levels(rows), strict=True):
        node, event = row.node, row.node.event
        spent = ("?" if Flaw.NO_DURATION in node.flaws else took(busy_seconds(row.alike))) if node.is_span else ""
        guides = "│ " * min(level, DEEPEST)
        lead: list[Span] = [(f"{offset(row.alike[0].event.time - start):>7} ", "dim"), (f"{spent:>7}  ", "cyan")]
        lead += [(guides + _place(node, level, shown), "dim"), *_marks(row, flagged)]
        trail = [notes(_remarks(row, several) + ([] if node.is_span else attribute_notes(event, view)))]
        text = label_of(event) if node.is_span else event.message
        lines += quoted(lead, text, trail, view, " " * (19 + len(guides)))
    return lines


def _levels(rows: Sequence[Row]) -> list[int]:
    """How many of each row's ancestors are shown."""
    levels: dict[Node, int] = {}
    for row in rows:
        above = row.node.parent
        while above and above not in levels:
            above = above.parent
        levels[row.node] = levels[above] + 1 if above else 0
    return list(levels.values())


def _place(node: Node, level: int, shown: Collection[Node]) -> str:
    if level > DEEPEST:
        return f"(depth {node.depth}) "
    return "… " if node.parent and node.parent not in shown else ""


def _marks(row: Row, flagged: Collection[Node]) -> list[Span]:
    node = row.node
    marks: list[Span] = [(f"{len(row.alike):,}× ", "bold")] * (len(row.alike) > 1)
    marks += [("N+1 ", "yellow")] * (node in flagged)
    if node.is_span:
        return marks + [("FAILED ", "red")] * is_failure(node.event)
    name, colour = mark(node.event)
    return [*marks, (f"{name} ", colour), *tag_of(node.event)]


def _remarks(row: Row, several_services: bool) -> list[str]:
    node = row.node
    remarks = [_FLAWS[flaw][0] for flaw in node.flaws]
    if node.is_span and len(row.alike) > 1:
        remarks.append(f"the slowest, {took(node.seconds)}")
    crosses = node.parent is None or node.parent.event.service != node.event.service
    service = [f"[{node.event.service}]"] if several_services and crosses and node.event.service else []
    return [*service, *(f"({remark})" for remark in remarks if remark)]


def _findings(trace: Trace, whole: float, view: View) -> list[Line]:
    shown = trace.repeats if view.full else trace.repeats[:_FINDINGS]
    lines = [row for repeat in shown for row in _finding(repeat, whole, view)]
    if left := len(trace.repeats) - len(shown):
        lines.append(labelled("N+1", f"{left:,} more; --full shows them", "yellow"))
    return lines


def _finding(repeat: Repeat, whole: float, view: View) -> list[Line]:
    seconds = busy_seconds(repeat.nodes)
    keys = " (values unknown)" if repeat.distinct is None else f" for {counted(repeat.distinct, 'key')}"
    share = f", {seconds / whole:.0%} of the trace" if whole else ""
    summary = f"{counted(len(repeat.nodes), 'lookup')}{keys} took {took(seconds)}{share}. Batch them:"
    shape = repeat.shape if view.full else _COLUMNS.sub("select …", repeat.shape)
    return [labelled("N+1", summary, "yellow"), *quoted([("     ", "")], shape, [], view, "     ")]


def _flaws(trace: Trace) -> list[Line]:
    parts = [_FLAWS[flaw][1].format(counted(count, "span")) for flaw, count in trace.tree.flaws.items()]
    return [labelled("note", f"{'; '.join(parts)}.")] if parts else []


def _next(trace: Trace, search: Search) -> list[Line]:
    errors = [node.event for node in trace.tree.nodes if node.event.kind is Kind.ERROR or node.event.stack]
    if not errors:
        return []
    if (last := max(errors, key=lambda event: event.time)).id is None:
        # The address may hold a password, so it is not printed.
        return [labelled("help", "'sleuth logs diagnose' takes the same options, and ranks the code behind the error.")]
    return next_line(search, "diagnose", str(last.id))


def _left_out(rows: Sequence[Row], total: int, view: View) -> list[str]:
    folded = sum(len(row.alike) - 1 for row in rows)
    counts = {"folded": folded, "left out": total - folded - len(rows)}
    parts = [f"{counted(count, 'event')} {fate}" for fate, count in counts.items() if count]
    option = f"--limit {total}" if view.full or total > 10_000 else "--full"
    return [f"{', '.join(parts)}: {option} shows all"] if parts else []
