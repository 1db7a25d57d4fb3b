"""Series, their changes and the commits before them, for the terminal."""

import json
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from sleuth.phrasing import duration, shortened
from sleuth.render.screen import Block, Fit, Line, Need, labelled, lay_out, line
from sleuth.render.sparkline import sparkline
from sleuth.render.view import View
from sleuth.render.wording import redaction_tally
from sleuth.telemetry.remote.series import Change, Series
from sleuth.telemetry.times import in_utc
from sleuth.triage.shell import command
from sleuth.workflows.metrics import MetricsReport

_BARS, _MOST_SERIES, _FIRST_COMMITS = 48, 10, 3
_RECENT_SECONDS = 3 * 86400


def render_metrics(report: MetricsReport, view: View, repo_option: Sequence[str] = ()) -> str:
    lead = _lead(report.series[0]) if report.series else None
    period = f"{in_utc(report.start)[:16]} to {_clock(report.end, report.start)} UTC, every {report.step:g} s"
    top = [Block([line((_headline(report, lead), "bold"), hang=0), line((period, "dim"))])]
    top += [
        Block([labelled("warning", text, "yellow")], Need.ALWAYS if number < 2 else Need.LOW, "warning")
        for number, text in enumerate(report.warnings)
    ]
    shared = _shared_labels(report.series)
    rows = [
        Block(list(_series(each, shared, report, view)), _need(each, number), "series row")
        for number, each in enumerate(report.series)
    ]
    notes = [
        Block([labelled("note", text)], Need.HIGH if number < 2 else Need.MEDIUM, "note")
        for number, text in enumerate(report.notes)
    ]
    sections = [top, rows, list(_commits(lead, report)), [*notes, *_next(lead, repo_option)]]
    return lay_out(sections, view, [redaction_tally(report.redacted)])


def _lead(series: Series) -> Change | None:
    """The first of its large changes: what follows an outage is its end."""
    largest = max((each.weight for each in series.changes), default=0)
    return next((each for each in series.changes if each.weight >= largest * 0.75), None)


def _headline(report: MetricsReport, lead: Change | None) -> str:
    total = len(report.series)
    if not total:
        return f"No series for {shortened(report.query, 100)}"
    if lead is None:
        searched = sum(each.searched for each in report.series)
        return f"No change stands out from the noise in {searched:,} series" if searched else "Too few points to search"
    what = _what(lead, report.series[0])
    changed = f"  ·  {sum(bool(each.changes) for each in report.series):,} of {total:,} series changed" * (total > 1)
    return f"{what[0].upper()}{what[1:]} at {_clock(lead.time, report.end)} UTC{changed}"


def _what(change: Change, series: Series) -> str:
    if change.before is None or change.after is None:
        return f"a series {change.direction}"
    digits = next((each for each in range(3, 8) if _number(change.before, each) != _number(change.after, each)), 3)
    before, after = _number(change.before, digits), _number(change.after, digits)
    return f"{change.direction} from {before} to {after}{'/s' * series.counter}"


def _need(series: Series, number: int) -> Need:
    if number >= _MOST_SERIES:
        return Need.FULL_ONLY
    return Need.ALWAYS if not number else Need.MEDIUM if series.changes else Need.LOW


def _shared_labels(series: Sequence[Series]) -> set[str]:
    """They tell no series from another."""
    if len(series) < 2:
        return set()
    first = series[0].labels
    return {name for name in first if all(each.labels.get(name) == first[name] for each in series)}


def _name(labels: Mapping[str, str], left_out: set[str]) -> str:
    shown = {name: value for name, value in labels.items() if name not in left_out}
    metric = shown.pop("__name__", "")
    pairs = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in shown.items())
    return f"{metric}{{{pairs}}}" if pairs else metric


def _series(series: Series, shared: set[str], report: MetricsReport, view: View) -> Iterator[Line]:
    yield line((_name(series.labels, set() if view.full else shared) or report.query, "bold"), fit=Fit.CUT)
    known = [each for each in series.values if each is not None]
    extent = f"{_number(min(known))} to {_number(max(known))}, last {_number(known[-1])}" if known else "no values"
    bars = min(_BARS, max((view.width or 120) - 36, 16))
    yield line("   ", (sparkline(_buckets(series.values, bars)), "cyan"), "  ", (extent, "dim"), fit=Fit.KEEP)
    for change in series.changes:
        is_exact = change.latest - change.earliest <= report.step
        bounds = f"{_clock(change.earliest, change.time)} to {_clock(change.latest, change.time)}"
        what = _what(change, series).removeprefix("a series ")
        when = _clock(change.time, report.end)
        yield line(f"   {when}  ", (what, "yellow"), ("" if is_exact else f"  (began {bounds})", "dim"))


def _buckets(values: Sequence[float | None], most: int) -> list[float | None]:
    count = min(len(values), most)
    parts = (values[len(values) * index // count : len(values) * (index + 1) // count] for index in range(count))
    known = ([each / len(values) for each in part if each is not None] for part in parts)
    return [fmean(each) if each else None for each in known]


def _commits(lead: Change | None, report: MetricsReport) -> Iterator[Block]:
    if lead is None or not lead.commits:
        return
    is_recent = lead.time - lead.commits[0].time < _RECENT_SECONDS
    caution = "a commit's time is not its deployment's" if is_recent else "none is recent, so look beyond the code too"
    yield Block([line((f"Commits before {_clock(lead.time, report.end)}", "bold"), (f"  ({caution})", "dim"))])
    for number, each in enumerate(lead.commits):
        seconds = lead.time - each.time
        age = f"{seconds / 86400:.0f} days" if seconds > 2 * 86400 else duration(seconds)
        when = f"{age} before" if seconds >= 1 else "at that time"
        row = line("   ", (each.commit[:9], "yellow"), f"  {when:>15}  {each.subject}", fit=Fit.CUT)
        yield Block([row], Need.HIGH if number < _FIRST_COMMITS else Need.LOW, "commit")


def _next(lead: Change | None, repo_option: Sequence[str]) -> Iterator[Block]:
    if lead and lead.commits:
        place = ("-C", repo_option[-1]) if repo_option else ()
        words = ("git", *place, "log", "--first-parent", "--stat", f"-{len(lead.commits)}", lead.commits[0].commit[:12])
        if shell_line := command(*words):
            action = "See what changed in them."
            yield Block([labelled("next", action, "cyan"), line((f"      {shell_line}", "bold"), fit=Fit.KEEP)])


def _clock(moment: float, beside: float) -> str:
    """With its date only if that is not the date of the moment beside it."""
    text = in_utc(moment).removesuffix(":00")
    return text[11:] if text[:10] == in_utc(beside)[:10] else text


def _number(value: float, digits: int = 3) -> str:
    for unit, size in (("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if size * 0.9995 <= abs(value) < 1e15:
            return f"{value / size:.{digits}g}{unit}"
    return f"{value:.{digits}g}"
