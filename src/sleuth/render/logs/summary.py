"""The errors of a log as a terminal report."""

from collections.abc import Iterator

from sleuth.failure.model import Location
from sleuth.phrasing import counted, listed, shortened
from sleuth.render import wording
from sleuth.render.screen import Block, Fit, Need, labelled, lay_out, line
from sleuth.render.sparkline import histogram
from sleuth.render.view import View
from sleuth.telemetry.files.results import ErrorGroup, Summary

_FIRST = 3
_AT_MOST = 12


def render_summary(summary: Summary, view: View) -> str:
    found = f"{counted(summary.errors, 'error')} in {counted(len(summary.groups), 'group')}"
    extent = [listed(summary.sources, 2), counted(summary.entries, "entry")]
    nothing = ("No errors", "green") if summary.entries else ("Nothing to read", "yellow")
    heading = [
        line((found, "bold") if summary.errors else nothing, f"  ·  {', '.join(extent)}", hang=0),
        *([line((period(summary.first, summary.last), "dim"))] if summary.first else []),
    ]
    groups = [block for rank, group in enumerate(summary.groups) for block in _group(rank, group, summary, view)]
    closing = [
        Block([labelled("note", note)], Need.HIGH if at > 1 else Need.ALWAYS, "note")
        for at, note in enumerate(summary.notes)
    ]
    closing += [Block([labelled("next", summary.next, "cyan", Fit.KEEP)])] if summary.next else []
    return lay_out([[Block(heading)], groups, closing], view, [wording.redaction_tally(summary.redacted)])


def _group(rank: int, group: ErrorGroup, summary: Summary, view: View) -> Iterator[Block]:
    count = f"{group.count:,}×".rjust(len(f"{summary.groups[0].count:,}×"))
    margin = " " * (len(count) + 2)
    message = group.message if view.full else shortened(group.message, 200)
    rows = [line((count, "red"), "  ", (message, "bold"), fit=Fit.CUT, hang=len(margin))]
    if group.first:
        is_one_day = (summary.first or "")[:10] == (summary.last or "")[:10]
        when = period(group.first, group.last, dated=not is_one_day).removesuffix(" UTC")
        rows.append(line(margin, (histogram(group.histogram), "yellow"), f"  {when}", hang=len(margin)))
    origin = f"at {place(group.origin)}" if group.origin else None
    ids = group.trace_ids if view.full else group.trace_ids[:1]
    facts = [origin, users(group), f"trace {', '.join(ids)}" if ids else None]
    if view.full or not any(facts):
        facts += [f"first at {group.input.path}:{group.input.line}", group.fingerprint if view.full else None]
    rows.append(line(margin, (" · ".join(filter(None, facts)), "dim"), hang=len(margin)))
    yield Block(rows, Need.ALWAYS if rank < _FIRST else Need.MEDIUM if rank < _AT_MOST else Need.FULL_ONLY, "group")


def place(location: Location) -> str:
    return location.path + (f":{location.line}" if location.line else "")


def users(group: ErrorGroup) -> str | None:
    return None if group.users is None else "about " * group.users_estimated + counted(group.users, "user")


def period(first: str | None, last: str | None, *, dated: bool = True) -> str:
    start, end = ((each or "")[0 if dated else 11 : 19].replace("T", " ") for each in (first, last))
    if start == end:
        return f"{start} UTC"
    return f"{start} to {end[11:] if dated and end[:10] == start[:10] else end} UTC"
