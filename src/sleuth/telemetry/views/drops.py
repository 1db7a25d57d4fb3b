"""What clients said that they discarded. Where they did, a missing event proves nothing."""

from collections import Counter
from collections.abc import Sequence

from sleuth.phrasing import counted, listed
from sleuth.telemetry.model import Event, Kind, Query
from sleuth.telemetry.store.reading import Reader

_MOST_REPORTS = 2000
_REPORTED_WITHIN = 60.0
"""SDKs send their reports on a timer, and as they end."""


def drop_warnings(reader: Reader, query: Query, shown: Sequence[Event]) -> list[str]:
    """For the run that was asked about, or else those of the events shown. With neither, for the whole store."""
    runs = {query.run} if query.run else {event.run for event in shown}
    reports = reader.events(Query(kind=Kind.DROP, run=query.run), _MOST_REPORTS, newest=True)
    warnings = []
    if named := [each for each in reports if each.run and (each.run in runs or not runs)]:
        names = list(dict.fromkeys(str(each.run) for each in reversed(named)))
        warnings.append(warning(named, f" in run{'s' * (len(names) > 1)} {listed(names)}"))
    if query.run:
        reports = reader.events(Query(kind=Kind.DROP), _MOST_REPORTS, newest=True)
    if unnamed := [each for each in reports if not each.run]:
        during = _during(unnamed, _ends(reader, query.run) if query.run else shown) if runs else unnamed
        warnings += [warning(during, " around that time, and named no run" if runs else "")] if during else []
    return warnings


def warning(reports: Sequence[Event], where: str = "") -> str:
    reasons = Counter(str(reason) for each in reports if (reason := each.attributes.get("reason")))
    why = f" ({listed([reason for reason, _ in reasons.most_common()])})" if reasons else ""
    total = sum(quantity if isinstance(quantity := each.attributes.get("quantity"), int) else 1 for each in reports)
    least = "at least " * (len(reports) == _MOST_REPORTS)
    return f"Clients dropped {least}{counted(total, 'event')}{why}{where}. A missing event proves nothing."


def _ends(reader: Reader, run: str) -> list[Event]:
    return [*reader.events(Query(run=run), 1), *reader.events(Query(run=run), 1, newest=True)]


def _during(reports: Sequence[Event], events: Sequence[Event]) -> list[Event]:
    times = [event.time for event in events]
    return [each for each in reports if times and min(times) <= each.time <= max(times) + _REPORTED_WITHIN]
