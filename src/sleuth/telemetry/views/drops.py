"""What clients said that they discarded. Where they did, a missing event proves nothing."""

from collections import Counter
from collections.abc import Sequence

from sleuth.phrasing import counted, listed
from sleuth.telemetry.model import Event, Kind, Query
from sleuth.telemetry.store.reading import Reader

_MOST_REPORTS = 500
_REPORTED_WITHIN = 60.0
"""SDKs send their reports on a timer, and as they end."""


def drop_warnings(reader: Reader, query: Query, shown: Sequence[Event]) -> list[str]:
    """For the run that was asked about, or else those of the events shown. With neither, for the whole store."""
    runs = {query.run} if query.run else {event.run for event in shown}
    everywhere = reader.events(Query(kind=Kind.DROP), _MOST_REPORTS, newest=True)
    reports = everywhere
    if query.run and len(everywhere) == _MOST_REPORTS:
        reports = reader.events(Query(kind=Kind.DROP, run=query.run), _MOST_REPORTS, newest=True)
    warnings = []
    if named := [each for each in reports if each.run and (each.run in runs or not runs)]:
        names = list(dict.fromkeys(str(each.run) for each in reversed(named)))
        warnings.append(warning(named, f" in run{'s' * (len(names) > 1)} {listed(names)}"))
    # A report has no attributes of the user's, so only `run --capture` can tie it to a run.
    unnamed = [each for each in everywhere if not each.run]
    if during := _during(unnamed, _times(reader, query, shown)) if unnamed and runs else unnamed:
        warnings.append(warning(during, " around that time" if runs else ""))
    kept: list[str | None] = [run or "" for run in runs] or [None]
    refused = sum((Counter(reader.refusals(run)) for run in kept), Counter[str]())
    if refused:
        what = f"{counted(refused.total(), 'request')} or item{'s' * (refused.total() > 1)} ({listed(list(refused))})"
        warnings.append(f"The sink refused {what}. A missing event proves nothing.")
    return warnings


def warning(reports: Sequence[Event], where: str = "") -> str:
    reasons = Counter(str(reason) for each in reports if (reason := each.attributes.get("reason")))
    why = f" ({listed([reason for reason, _ in reasons.most_common()])})" if reasons else ""
    total = sum(quantity if isinstance(quantity := each.attributes.get("quantity"), int) else 1 for each in reports)
    least = "at least " * (len(reports) == _MOST_REPORTS)
    return f"Clients dropped {least}{counted(total, 'event')}{why}{where}. A missing event proves nothing."


def _times(reader: Reader, query: Query, shown: Sequence[Event]) -> list[float]:
    run = reader.run(query.run) if query.run else None
    return [run.first, run.last] if run else [event.time for event in shown]


def _during(reports: Sequence[Event], times: Sequence[float]) -> list[Event]:
    start, end = min(times, default=0.0), max(times, default=-_REPORTED_WITHIN)
    return [each for each in reports if start <= each.time <= end + _REPORTED_WITHIN]
