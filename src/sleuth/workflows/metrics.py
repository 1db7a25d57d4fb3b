"""`sleuth metrics`: asks Prometheus, finds the changes, and looks up the commits before them."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from sleuth.codebase.changes.before import Landed, commits_before
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.phrasing import counted
from sleuth.progress import Progress, silent
from sleuth.telemetry.remote import promql
from sleuth.telemetry.remote.prometheus import MAX_POINTS, Answer, Grid, query_range
from sleuth.telemetry.remote.series import Series, examine, extent_of
from sleuth.telemetry.remote.server import Server
from sleuth.telemetry.remote.transport import Conversation
from sleuth.telemetry.times import in_utc, parse_moment

_POINTS, _COMMITS, _LOOKUPS = 360, 5, 40
_USUAL_SECONDS, _USUAL_WINDOWS = 6 * 3600, 48
_STEPS = (15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_LAST_MOMENT = 2**33


@dataclass(frozen=True, slots=True, kw_only=True)
class MetricsReport:
    """The fields are the JSON's fields. Times are seconds since the epoch."""

    query: str
    start: float
    end: float
    step: float
    series: tuple[Series, ...]
    """Those with the largest change first."""
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    redacted: Mapping[str, int]


def metrics(
    query: str,
    url: str,
    repository: Repository,
    *,
    since: str | None = None,
    until: str | None = None,
    step: str | None = None,
    headers: Sequence[str] = (),
    timeout: float = 30,
    progress: Progress = silent,
) -> MetricsReport:
    if not query.strip():
        raise SleuthError("bad-argument", "The query is empty.", "Give PromQL, such as 'rate(http_errors_total[5m])'.")
    server = Server.at("Prometheus", url, headers, timeout, Redactor())
    grid = _grid(query, since, until, step)
    answer = query_range(Conversation(server, progress), query, grid)
    extent, found = extent_of(answer.series), list[Series]()
    for samples in answer.series:
        progress("searching series", len(found), len(answer.series))
        found.append(examine(samples, query, grid, extent, len(answer.series)))
    found.sort(key=_importance, reverse=True)
    series = _with_commits(found, repository)
    return MetricsReport(
        query=server.safe(query),
        start=grid.start,
        end=grid.time(grid.points - 1),
        step=grid.step,
        series=series,
        warnings=answer.warnings,
        notes=(*(f"Prometheus says: {each}." for each in answer.infos), *_notes(query, answer, series, grid, extent)),
        redacted=server.redactor.counts,
    )


def _grid(query: str, since: str | None, until: str | None, step: str | None) -> Grid:
    now = time.time()
    end = parse_moment(until or "now", now)
    usual = max(_USUAL_SECONDS, min(_USUAL_WINDOWS * promql.window_of(query), 30 * 86400))
    start = parse_moment(since, now) if since else end - usual
    if not 0 <= start < end < _LAST_MOMENT:
        raise SleuthError("bad-argument", "--since must be after 1970 and before --until.", "Try --since 6h.")
    wanted = (end - start) / _POINTS
    default = next((each for each in _STEPS if each >= wanted), math.ceil(wanted / 3600) * 3600)
    seconds = round(promql.seconds_in(step.strip()) or 0, 3) if step else default
    if not seconds:
        raise SleuthError("bad-argument", "--step is not a duration above zero.", "Give one such as 30s or 5m.")
    if (end - start) / seconds >= MAX_POINTS:
        remedy = f"Give a --step of at least {math.floor((end - start) / MAX_POINTS) + 1}s, or a shorter range."
        raise SleuthError("bad-argument", f"That is over {MAX_POINTS:,} points for each series.", remedy)
    # On whole steps, a second run looks at the same moments and gives the same answer.
    first, last = math.ceil(start / seconds), math.floor(end / seconds)
    return Grid(first * seconds, seconds, last - first + 1) if first <= last else Grid(end, seconds, 1)


def _importance(series: Series) -> tuple[float, float]:
    peak = max((abs(each) for each in series.values if each is not None), default=0)
    return max((round(each.weight, 2) for each in series.changes), default=-1), peak


def _with_commits(found: Sequence[Series], repository: Repository) -> tuple[Series, ...]:
    """Each moment costs a call of git, so those of the largest changes are looked up."""
    moments = list(dict.fromkeys(change.latest for each in found for change in each.changes))[:_LOOKUPS]

    @cache
    def before(moment: float) -> tuple[Landed, ...]:
        return commits_before(repository.root, moment, _COMMITS) if moment in moments else ()

    return tuple(
        replace(each, changes=tuple(replace(change, commits=before(change.latest)) for change in each.changes))
        for each in found
    )


def _notes(query: str, answer: Answer, series: Sequence[Series], grid: Grid, extent: tuple[int, int]) -> Iterator[str]:
    if answer.histograms:
        yield f"{answer.histograms:,} series of native histograms left out. Use histogram_count or histogram_quantile."
    if not series and not answer.histograms:
        yield "No series is not a rate of zero. Check the metric's name, its labels, the range and the tenant."
        yield from ["A range must hold two scrapes; try a longer one, such as [5m]."] * (
            0 < promql.window_of(query) < 120
        )
    if counters := sum(each.counter for each in series):
        resets = sum(each.resets for each in series)
        across = f", across {counted(resets, 'reset')}" if resets else ""
        yield f"{counted(counters, 'raw counter')} shown as growth a second{across}."
    if unsearched := sum(not each.searched for each in series):
        yield f"{unsearched:,} series had too few points to search. Give an earlier --since, or a shorter [range]."
    if undefined := sum(each.undefined for each in answer.series):
        yield f"{counted(undefined, 'point')} left out as NaN or infinite, as a ratio is while nothing happens."
    elif series and (extent[0] > grid.points // 10 or extent[1] < grid.points * 0.9 - 1):
        first, last = (in_utc(grid.time(each)) for each in extent)
        advice = "If no data means zero, add `or vector(0)` to a sum."
        yield f"There is data only from {first} to {last} UTC. {advice}"
    if 0 < promql.window_of(query) < grid.step:
        yield f"Points are {grid.step:g} s apart and look back over less, so a burst between them is not seen."
    changes = [change for each in series for change in each.changes]
    if changes and not any(each.commits for each in changes):
        yield "This folder has no commit from before the change. Give the service's repository with --repo."
