"""Finds N+1: one request that fetches things one key at a time, where one call could fetch them all."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sleuth.telemetry.views.calls import Call, call_of, operation_of, template
from sleuth.telemetry.views.tree import Node, Tree, is_failure

FEWEST = 5
_POLL_SECONDS, _BROWSE_SECONDS = 0.2, 2.0


@dataclass(frozen=True, slots=True)
class Repeat:
    shape: str
    nodes: Sequence[Node]
    within: Node | None
    """The innermost span that holds them all."""
    distinct: int | None
    """How many different keys were asked for. None where the spans hide their values."""


def calls_in(tree: Tree) -> dict[Node, Call]:
    return {node: call for node in tree.nodes if node.is_span and (call := call_of(node.event))}


def n_plus_one(tree: Tree, calls: Mapping[Node, Call]) -> list[Repeat]:
    """The costliest first."""
    groups: dict[tuple[object, str], list[Node]] = defaultdict(list)
    places = _places(tree, calls)
    for node, call in calls.items():
        if call.looks_up and not is_failure(node.event) and not _is_request_itself(node, call):
            groups[places[node.parent] if node.parent else node.event.parent_id, call.shape].append(node)
    found = [
        Repeat(shape, nodes, _holder(nodes), _distinct(nodes, calls))
        for (_, shape), nodes in groups.items()
        if len(nodes) >= FEWEST and _is_a_loop_over_keys(nodes, _distinct(nodes, calls))
    ]
    return sorted(found, key=lambda repeat: -busy_seconds(repeat.nodes))


def busy_seconds(nodes: Sequence[Node]) -> float:
    """The time in which at least one of them was under way."""
    total, reached = 0.0, float("-inf")
    for node in sorted(nodes, key=lambda node: node.event.time):
        total += max(node.end - max(node.event.time, reached), 0.0)
        reached = max(reached, node.end)
    return total


def _places(tree: Tree, calls: Mapping[Node, Call]) -> dict[Node, int]:
    """Spans share a number if spans of the same names lead to them from one request.

    So the queries of twenty `resolve author` spans count together, and those of twenty requests do not. A call starts
    afresh too: an ORM's span and its driver's are one query.
    """
    numbers: dict[object, int] = {}
    places: dict[Node, int] = {}
    for node in tree.nodes:
        if not (node.is_span and node.children):
            continue
        afresh = node.parent is None or node in calls or _is_entry(node, node.parent)
        key = (places[node.parent], template(node.event.message)) if node.parent and not afresh else node
        places[node] = numbers.setdefault(key, len(numbers))
    return places


def _is_entry(node: Node, parent: Node) -> bool:
    kind = str(node.event.attributes.get("span.kind") or node.event.attributes.get("sentry.kind")).lower()
    return (
        node.event.service != parent.event.service
        or kind.endswith(("server", "consumer"))
        or operation_of(node.event).startswith(("http.server", "queue.process", "queue.task", "grpc.server"))
    )


def _is_request_itself(node: Node, call: Call) -> bool:
    """A server's root span reads like the client's call that caused it."""
    return node.parent is None and call.shape.startswith(("GET /", "GET http", "HEAD "))


def _distinct(nodes: Sequence[Node], calls: Mapping[Node, Call]) -> int | None:
    values = {calls[node].values for node in nodes}
    return None if None in values else len(values)


def _is_a_loop_over_keys(nodes: Sequence[Node], distinct: int | None) -> bool:
    """One key again and again is a retry or a poll. So are calls with long waits between them, or a person's clicks."""
    if distinct is not None and distinct < 3:
        return False
    in_order = sorted(nodes, key=lambda node: node.event.time)
    wait = _median([after.event.time - before.end for before, after in pairwise(in_order)])
    longest = _POLL_SECONDS if distinct is None else _BROWSE_SECONDS
    return wait < max(longest, 5 * _median([node.seconds for node in nodes]))


def _median(values: Sequence[float]) -> float:
    return sorted(values)[len(values) // 2]


def _holder(nodes: Sequence[Node]) -> Node | None:
    """They all lie at one depth."""
    above = {node.parent for node in nodes}
    while len(above) > 1:
        above = {node.parent if node else None for node in above}
    return above.pop()
