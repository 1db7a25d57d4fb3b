"""Which rows of a tree to show when there is no room for all: like siblings fold, and failures stay."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sleuth.telemetry.model import Level
from sleuth.telemetry.views.calls import Call, template
from sleuth.telemetry.views.repeats import FEWEST, busy_seconds
from sleuth.telemetry.views.tree import Node, Tree, is_failure

_NEAREST_ANCESTORS = 6
_FEW = 5
DEEPEST = 8
"""More levels than this leave no room for the text."""


@dataclass(frozen=True, slots=True)
class Row:
    node: Node
    alike: Sequence[Node]
    """The siblings that it stands for, itself among them."""


def unfolded(tree: Tree) -> list[Row]:
    return [Row(node, (node,)) for node in tree.nodes]


def outline(tree: Tree, calls: Mapping[Node, Call], flagged: Collection[Node], most: int) -> list[Row]:
    """At most `most` rows, in the tree's order. Runs of like spans always fold, and the rest only for want of room."""
    rows = list(_folded(tree, calls, flagged, everything=False))
    if len(rows) > most:
        rows = list(_folded(tree, calls, flagged, everything=True))
    if len(rows) > most or any(row.node.depth > DEEPEST for row in rows):
        rows = [row for row in rows if len(row.alike) > 1 or row.node in flagged or not _is_a_link(row.node)]
    if len(rows) <= most:
        return rows
    present = {row.node for row in rows}
    kept: set[Node] = set()
    for row in _by_interest(rows, flagged):
        lineage = [node for node in _lineage(row.node) if node in present and node not in kept]
        kept.update(lineage[: most - len(kept)])
        if len(kept) == most:
            break
    return [row for row in rows if row.node in kept]


def _folded(tree: Tree, calls: Mapping[Node, Call], flagged: Collection[Node], *, everything: bool) -> Iterator[Row]:
    def rows_of(siblings: Sequence[Node]) -> list[Row]:
        groups: dict[object, list[Node]] = defaultdict(list)
        for node in siblings:
            name = calls[node].shape if node in calls else template(node.event.message)
            key = (name, node.event.kind, node.event.level, node.holds_error, node in flagged, *node.flaws)
            groups[key if everything or (node.is_span and not node.children) else node].append(node)
        rows = [row for group in groups.values() for row in _rows_of(group)]
        return sorted(rows, key=lambda row: row.alike[0].event.time)[::-1]

    waiting = rows_of(tree.roots)
    while waiting:
        row = waiting.pop()
        yield row
        waiting += rows_of(row.node.children)


def _rows_of(group: Sequence[Node]) -> list[Row]:
    """The slowest speaks for a group, since an outlier is what a reader looks for."""
    if len(group) < FEWEST:
        return [Row(node, (node,)) for node in group]
    return [Row(max(group, key=lambda node: node.seconds), group)]


def _is_a_link(node: Node) -> bool:
    """A span in a chain, as of middleware, which only passes the work on."""
    if node.parent is None or node.flaws or len(node.children) != 1 or len(node.parent.children) != 1:
        return False
    (child,) = node.children
    is_inside = node.parent.event.service == node.event.service == child.event.service
    return is_inside and child.is_span and child.seconds >= 0.8 * node.seconds and child.holds_error == node.holds_error


def _by_interest(rows: Sequence[Row], flagged: Collection[Node]) -> list[Row]:
    def weight(row: Row) -> tuple[bool, float]:
        node = row.node
        seconds = busy_seconds(row.alike) if node.is_span else node.parent.seconds / 20 if node.parent else 0.0
        return (is_failure(node.event) or node.event.level is Level.WARNING, seconds)

    failures = sorted((row for row in rows if is_failure(row.node.event)), key=lambda row: row.node.is_span)
    repeated = [row for row in rows if row.node in flagged]
    slowest = sorted(rows, key=lambda row: -busy_seconds(row.alike))
    moment = failures[0].node.event.time if failures else float("inf")
    logs = [row for row in rows if not row.node.is_span and row.node.event.time < moment]
    lead_up = sorted(logs, key=lambda row: -row.node.event.time)
    first = [*failures[:1], *slowest[:1], *repeated[:3], *lead_up[:3], *failures[:_FEW], *slowest[:_FEW]]
    return [*first, *sorted(rows, key=weight, reverse=True)]


def _lineage(node: Node) -> Iterator[Node]:
    yield node
    for _ in range(_NEAREST_ANCESTORS):
        if node.parent is None:
            return
        node = node.parent
        yield node
