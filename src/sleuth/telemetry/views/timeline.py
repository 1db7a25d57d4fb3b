"""Operations side by side: which of them were under way at once, and how their logs interleave."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sleuth.telemetry.model import Event, Kind
from sleuth.telemetry.views.calls import label_of
from sleuth.telemetry.views.tree import Node, grow, is_failure

_NAMING = ("request_id", "request.id", "requestId", "req.id", "trace", "taskName", "thread.name", "thread.id")
_FIELDS = {"trace": "trace_id", "run": "run", "tag": "tag", "service": "service"}
_TOUCH = 1e-6
"""Seconds since the epoch are exact to a quarter of this, so an end and the next start may differ by rounding."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Operation:
    """The fields are the JSON's fields."""

    name: str
    start: float
    duration: float
    trace_id: str | None
    service: str | None
    failed: bool
    overlaps: int = 0
    """How many other operations were under way during it."""
    events: Sequence[Event] = ()
    """Its logs and errors."""

    @property
    def end(self) -> float:
        return self.start + self.duration


def operations_in(events: Sequence[Event], by: str | None = None) -> list[Operation]:
    """In order of their start. `by` names the attribute that tells operations apart, where spans should not."""
    events = [event for event in events if event.kind is not Kind.DROP]
    found = _grouped(events, by) if by else _of_spans(events)
    if not by and len(found) < 2:
        found = next((groups for name in _NAMING if len(groups := _grouped(events, name)) > 1), found)
    found = found or ([] if by else _grouped(events, "trace"))
    starts, ends = sorted(each.start for each in found), sorted(_open_until(each) for each in found)
    counted = (
        replace(each, overlaps=bisect_right(starts, _open_until(each)) - bisect_left(ends, each.start) - 1)
        for each in found
    )
    return sorted(counted, key=lambda each: each.start)


def overlap(one: Operation, other: Operation) -> bool:
    return one.start <= _open_until(other) and other.start <= _open_until(one)


def most_at_once(operations: Sequence[Operation]) -> tuple[int, int]:
    """The peak, and the index of the last operation whose start reached it."""
    ends = sorted(map(_open_until, operations))
    return max(((at + 1 - bisect_left(ends, each.start), at) for at, each in enumerate(operations)), default=(0, 0))


def busiest(operations: Sequence[Operation], most: int) -> Sequence[Operation]:
    """`most` operations around the last failure that overlaps another, or else around the peak."""
    if len(operations) <= most:
        return operations
    failures = [each for each in operations if each.failed and each.overlaps]
    centre = failures[-1] if failures else operations[most_at_once(operations)[1]]
    nearest = sorted(operations, key=lambda each: (not overlap(each, centre), abs(each.start - centre.start)))
    return sorted(nearest[:most], key=lambda each: each.start)


def columns(operations: Sequence[Operation], width: int) -> list[tuple[int, int]]:
    """Each one's first column and the one after its last, on an axis of at most `width` columns.

    Idle time takes one column. Every other stretch between two starts or ends takes one at least, so that two bars
    share a column just when their operations overlap. With more stretches than columns, that cannot be promised.
    """
    edges = sorted(
        edge for at, each in enumerate(operations) for edge in ((each.start, 0, at), (_open_until(each), 1, at))
    )
    stretches, under_way = [], 0
    for (time, is_end, _), (later, _, _) in pairwise(edges):
        under_way += -1 if is_end else 1
        stretches.append(later - time if under_way else 0.0)
    least = min(1.0, width / max(len(stretches), 1))
    scale = (width - least * len(stretches)) / (sum(stretches) or 1.0)
    places: list[list[int]] = [[] for _ in operations]
    reached = 0.0
    for (_, _, at), stretch in zip(edges, [*stretches, 0.0], strict=False):
        places[at].append(int(reached + 1e-9))
        reached += least + stretch * scale
    return [(min(first, width - 1), min(max(last, first + 1), width)) for first, last in places]


def _open_until(operation: Operation) -> float:
    """One that starts as another ends does not overlap it."""
    return max(operation.end - _TOUCH, operation.start)


def _of_spans(events: Sequence[Event]) -> list[Operation]:
    """The outermost spans, or where one holds all the others, the first level of it that has several."""
    tree = grow(events)
    tops = [node for node in tree.roots if node.is_span]
    with_spans = {node.event.trace_id for node in tops}
    bare = _grouped([event for event in events if event.trace_id not in with_spans], "trace") if tops else []
    while len(tops) == 1 and not bare and (inner := [child for child in tops[0].children if child.is_span]):
        tops = inner
    logs: dict[Node, list[Event]] = {top: [] for top in tops}
    only = _only_in_trace(tops)
    owners: dict[Node | None, Node | None] = {}
    for node in tree.nodes:
        owners[node] = owner = node if node in logs else owners.get(node.parent)
        if not node.is_span and (owner := owner or (None if node.parent else only.get(node.event.trace_id))):
            logs[owner].append(node.event)
    return [*(_of_span(top, logs[top]) for top in tops), *bare]


def _only_in_trace(tops: Sequence[Node]) -> dict[str | None, Node | None]:
    """A log that names just its trace belongs to that trace's operation, if there is one alone."""
    only: dict[str | None, Node | None] = {None: None}
    for top in tops:
        only[top.event.trace_id] = None if top.event.trace_id in only else top
    return only


def _of_span(top: Node, logs: Sequence[Event]) -> Operation:
    return Operation(
        name=label_of(top.event),
        start=top.event.time,
        duration=top.seconds,
        trace_id=top.event.trace_id,
        service=top.event.service,
        failed=top.holds_error or any(map(is_failure, logs)),
        events=sorted(logs, key=lambda event: event.time),
    )


def _grouped(events: Sequence[Event], by: str) -> list[Operation]:
    groups: dict[str, list[Event]] = defaultdict(list)
    for event in sorted(events, key=lambda event: event.time):
        value = event.attributes.get(by, getattr(event, _FIELDS[by]) if by in _FIELDS else None)
        if value is not None:
            groups[f"{by}={value}"].append(event)
    return [
        Operation(
            name=name,
            start=group[0].time,
            duration=max(event.time + max(event.duration or 0.0, 0.0) for event in group) - group[0].time,
            trace_id=group[0].trace_id if len({event.trace_id for event in group}) == 1 else None,
            service=group[0].service,
            failed=any(map(is_failure, group)),
            events=[event for event in group if event.kind is not Kind.SPAN],
        )
        for name, group in groups.items()
    ]
