"""Spans under their parents and logs inside their spans, whatever state the data is in. Nothing here recurses."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from sleuth.telemetry.model import Event, Kind, Level

_SKEW_SECONDS = 0.002
"""Some SDKs round times to a millisecond."""


class Flaw(StrEnum):
    MISSING_PARENT = "missing-parent"
    CYCLE = "cycle"
    SHARED_ID = "shared-id"
    SENT_TWICE = "sent-twice"
    CLOCK_SKEW = "clock-skew"
    NO_DURATION = "no-duration"


@dataclass(eq=False, slots=True)
class Node:
    event: Event
    parent: "Node | None" = field(default=None, repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)
    flaws: list[Flaw] = field(default_factory=list)
    depth: int = 0
    holds_error: bool = False
    """It failed, or something inside it did."""

    @property
    def is_span(self) -> bool:
        return self.event.kind is Kind.SPAN

    @property
    def seconds(self) -> float:
        return max(self.event.duration or 0.0, 0.0)

    @property
    def end(self) -> float:
        return self.event.time + self.seconds


@dataclass(frozen=True, slots=True)
class Tree:
    nodes: Sequence[Node]
    """Each parent comes before its children, and siblings in order of time."""
    flaws: Counter[Flaw]

    @property
    def roots(self) -> list[Node]:
        return [node for node in self.nodes if node.parent is None]


def is_failure(event: Event) -> bool:
    return event.kind is Kind.ERROR or event.level in (Level.ERROR, Level.FATAL)


def grow(events: Iterable[Event]) -> Tree:
    """Every event but a span's exact copy gets one node. The events may be of several traces."""
    flaws: Counter[Flaw] = Counter()
    nodes = [Node(event) for event in _distinct(sorted(events, key=lambda event: event.time), flaws)]
    spans: dict[tuple[str | None, str | None], list[Node]] = {}
    for node in nodes:
        if node.is_span and node.event.span_id:
            namesakes = spans.setdefault((node.event.trace_id, node.event.span_id), [])
            node.flaws += [Flaw.SHARED_ID] * bool(namesakes)
            namesakes.append(node)
    for node in nodes:
        _adopt(node, spans.get((node.event.trace_id, _wanted_parent(node)), ()))
    _break_cycles(nodes)
    for node in nodes:
        if node.parent:
            node.parent.children.append(node)
        _check_times(node)
        flaws.update(node.flaws)
    ordered = list(_depth_first([node for node in nodes if node.parent is None]))
    for node in reversed(ordered):
        node.holds_error = is_failure(node.event) or any(child.holds_error for child in node.children)
    return Tree(ordered, flaws)


def _distinct(events: Iterable[Event], flaws: Counter[Flaw]) -> Iterator[Event]:
    """An exporter that retries sends a span again, and so does an SDK with two destinations."""
    seen = set()
    for event in events:
        if event.kind is Kind.SPAN and event.span_id:
            identity = (event.trace_id, event.span_id, event.parent_id, event.message, event.time, event.duration)
            if identity in seen:
                flaws[Flaw.SENT_TWICE] += 1
                continue
            seen.add(identity)
        yield event


def _wanted_parent(node: Node) -> str | None:
    wanted = node.event.parent_id if node.is_span else node.event.span_id
    return wanted if wanted and wanted.strip("0") else None


def _adopt(node: Node, candidates: Sequence[Node]) -> None:
    """Of several spans with the wanted id, the last one that was open at the time is the parent."""
    others = [each for each in candidates[:50] if each is not node]
    around = [each for each in others if each.event.time <= node.event.time <= each.end]
    node.parent = around[-1] if around else others[0] if others else None
    if node.parent is None and node.is_span and _wanted_parent(node):
        node.flaws.append(Flaw.CYCLE if candidates else Flaw.MISSING_PARENT)


def _break_cycles(nodes: Sequence[Node]) -> None:
    """The earliest span of each cycle becomes a root."""
    reached_from: dict[Node, Node] = {}
    for start in nodes:
        path: list[Node] = []
        node: Node | None = start
        while node and node not in reached_from:
            reached_from[node] = start
            path.append(node)
            node = node.parent
        if node and path and reached_from[node] is start:
            first = min(path[path.index(node) :], key=lambda each: each.event.time)
            first.parent = None
            first.flaws.append(Flaw.CYCLE)


def _check_times(node: Node) -> None:
    """A child may outlive its parent, as background work does. It cannot start before it."""
    if not node.is_span:
        return
    if node.parent and node.event.time < node.parent.event.time - _SKEW_SECONDS:
        node.flaws.append(Flaw.CLOCK_SKEW)
    if node.event.duration is None or node.event.duration < 0:
        node.flaws.append(Flaw.NO_DURATION)


def _depth_first(roots: Sequence[Node]) -> Iterator[Node]:
    waiting = list(reversed(roots))
    while waiting:
        node = waiting.pop()
        node.depth = node.parent.depth + 1 if node.parent else 0
        yield node
        waiting += reversed(node.children)
