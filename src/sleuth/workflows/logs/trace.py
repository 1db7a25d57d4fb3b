"""`logs --trace` and `logs timeline`: events by their place in a trace, and operations side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sleuth.errors import SleuthError
from sleuth.telemetry.model import Event, Kind, Query
from sleuth.telemetry.views.calls import Call, label_of
from sleuth.telemetry.views.drops import drop_warnings
from sleuth.telemetry.views.repeats import Repeat, busy_seconds, calls_in, n_plus_one
from sleuth.telemetry.views.timeline import Operation, busiest, most_at_once, operations_in
from sleuth.telemetry.views.tree import Node, Tree, grow
from sleuth.workflows.logs.listing import Answer, Listing, in_time, why_nothing
from sleuth.workflows.logs.search import Search, opened

MOST_IN_TRACE = 50_000
MOST_IN_TIMELINE = 10_000
_LOGS_IN_OPERATION = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class NPlusOne:
    query: str
    """With `?` for each value."""
    count: int
    duration: float
    """The time in which at least one of them was under way."""
    within: str | None
    span_id: str | None
    """The first one's."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TraceListing(Listing):
    n_plus_one: Sequence[NPlusOne] = ()
    flaws: Mapping[str, int]
    """How many spans have each kind of broken data."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Trace:
    listing: TraceListing
    tree: Tree
    calls: Mapping[Node, Call]
    repeats: Sequence[Repeat]


@dataclass(frozen=True, slots=True, kw_only=True)
class Timeline(Answer):
    """`total` counts operations."""

    overlapping: int = 0
    most_at_once: int = 0
    operations: Sequence[Operation] = ()


def stored_trace(search: Search, limit: int) -> Trace:
    """The limit is for the listing. The tree and its findings take in the whole trace."""
    with opened(search) as (reader, query):
        events = reader.events(query, MOST_IN_TRACE, newest=True) if reader else []
        total = reader.count(query) if reader and len(events) == MOST_IN_TRACE else len(events)
        warnings = drop_warnings(reader, query, events) if reader else []
        if total > len(events):
            warnings.append(f"Only the newest {len(events):,} of the trace's {total:,} events were read.")
        hints = () if total else why_nothing(reader, query)
        return _trace(events, limit, Answer(total=total, run=query.run, warnings=warnings, hints=hints))


def jaeger_trace(url: str, query: Query, headers: Sequence[str], timeout: float, limit: int) -> Trace:
    from sleuth.failure.redaction import Redactor
    from sleuth.telemetry.remote.jaeger import fetch_trace

    if query.trace_id is None or query != Query(trace_id=query.trace_id):
        raise SleuthError(
            "bad-argument", "--jaeger fetches one whole trace.", "Give it --trace ID, and no other filter."
        )
    events = fetch_trace(url, query.trace_id, headers, timeout, Redactor())
    return _trace(events, limit, Answer(total=len(events)))


def timeline(search: Search, by: str | None, limit: int) -> Timeline:
    with opened(search) as (reader, query):
        events = reader.events(query, MOST_IN_TIMELINE, newest=True) if reader else []
        warnings = drop_warnings(reader, query, events) if reader else []
        if reader is None or not events:
            return Timeline(run=query.run, warnings=warnings, hints=why_nothing(reader, query))
        if len(events) == MOST_IN_TIMELINE and (total := reader.count(query)) > len(events):
            warnings.append(f"Only the newest {len(events):,} of {total:,} events were read. Add --run or --until.")
    operations = operations_in(events, by)
    shown = busiest(operations, limit)
    if any(len(each.events) > _LOGS_IN_OPERATION for each in shown):
        warnings.append(f"Only the last {_LOGS_IN_OPERATION} lines of an operation are listed. --trace has them all.")
    return Timeline(
        total=len(operations),
        run=query.run,
        overlapping=sum(bool(each.overlaps) for each in operations),
        most_at_once=most_at_once(operations)[0],
        operations=[replace(each, events=each.events[-_LOGS_IN_OPERATION:]) for each in shown],
        warnings=warnings,
        hints=() if operations else _why_no_operations(events, by),
    )


def _why_no_operations(events: Sequence[Event], by: str | None) -> list[str]:
    from sleuth.phrasing import counted, listed

    lack = "the attribute that --by names" if by else "a span, a trace or a request id"
    names = sorted({name for event in events if event.kind is not Kind.DROP for name in event.attributes})
    choice = f"--by takes an attribute that tells operations apart. These have {listed(names, 8)}."
    return [f"Of {counted(len(events), 'matching event')}, none has {lack}.", *[choice] * bool(names)]


def _trace(events: Sequence[Event], limit: int, answer: Answer) -> Trace:
    tree = grow(events)
    calls = calls_in(tree)
    repeats = n_plus_one(tree, calls)
    listing = TraceListing(
        total=answer.total,
        run=answer.run,
        warnings=answer.warnings,
        hints=answer.hints,
        events=in_time(events[max(len(events) - limit, 0) :]),
        n_plus_one=[_finding(repeat) for repeat in repeats],
        flaws={flaw.value: count for flaw, count in tree.flaws.items()},
    )
    return Trace(listing=listing, tree=tree, calls=calls, repeats=repeats)


def _finding(repeat: Repeat) -> NPlusOne:
    return NPlusOne(
        query=repeat.shape,
        count=len(repeat.nodes),
        duration=round(busy_seconds(repeat.nodes), 6),
        within=label_of(repeat.within.event) if repeat.within else None,
        span_id=repeat.nodes[0].event.span_id,
    )
