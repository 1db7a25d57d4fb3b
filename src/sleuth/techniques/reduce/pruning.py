"""The passes that go by structure. Each only deletes."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from sleuth.techniques.reduce.formats import Format
from sleuth.techniques.reduce.search import Search
from sleuth.techniques.reduce.trees import Node

_DEEP = 12
_MOST_HOISTED_BYTES, _MOST_CHECKED_BYTES = 20_000, 200_000

Span = tuple[int, int]


def prune(search: Search, form: Format) -> None:
    """Level by level from the top, over all the nodes of a level at once."""
    depth, parents, parsed = 0, [], None
    while form.parse:
        if parsed is not search.data:
            parsed, root = search.data, form.parse(search.data)
            parents = [root] if root else []
            for _ in range(depth):
                parents = _children(parents)
        if not (nodes := _children(parents)):
            return
        # Pruning breaks data only by taking all of it, which is not worth parsing a large document again and again.
        is_checked = form.is_code or len(parsed) <= _MOST_CHECKED_BYTES
        search.sweep(nodes, partial(_with_only, parsed, parents), form.is_valid if is_checked else None)
        depth, parents = depth + 1, nodes


def flatten(search: Search, form: Format) -> None:
    """Takes layers out of a deep nesting, many at a time."""
    data, node = search.data, form.parse(search.data) if form.parse else None
    layers = []
    while node and node.children:
        inner = max(node.children, key=lambda each: each.end - each.start)
        layers.append(((node.value, inner.value), (inner.end, node.end)))
        node = inner

    def build(kept: list[int]) -> bytes:
        return without(data, sorted(span for at in set(range(len(layers))).difference(kept) for span in layers[at]))

    if len(layers) > _DEEP and not form.is_code:
        search.sweep(range(len(layers)), build, form.is_valid)


def hoist(search: Search, form: Format) -> None:
    """Puts what a node holds in its place: a body for its `if`, an argument for its call, a value for its list."""
    done: int | None = 0
    while form.parse and done is not None and len(search.data) <= _MOST_HOISTED_BYTES:
        root = form.parse(search.data)
        done = search.first(_hoisted(search.data, root, done), form.is_valid) if root else None


def rows_and_columns(search: Search, form: Format) -> None:
    if table := form.table:
        rows = table.rows(search.data)
        header = b"".join(rows[: bool(table.header)])
        search.sweep(rows[bool(header) :], lambda kept: header + b"".join(kept))
        rows = table.rows(search.data)
        search.sweep(range(len(table.cells(rows[0]))), partial(table.with_columns, rows), table.is_valid)


def _children(parents: list[Node]) -> list[Node]:
    return [child for parent in parents for child in parent.children]


def _with_only(data: bytes, parents: list[Node], kept: list[Node]) -> bytes:
    staying = set(kept)
    return without(data, (span for parent in parents for span in _gaps(parent, staying)))


def _gaps(parent: Node, staying: set[Node]) -> Iterator[Span]:
    """A child takes the separator after it along. Those after the last that stays take the one before them."""
    children = parent.children
    if not parent.is_separated:
        yield from ((each.start, each.end) for each in children if each not in staying)
        return
    last = next((at for at in reversed(range(len(children))) if children[at] in staying), -1)
    yield from ((children[at].start, children[at + 1].start) for at in range(last) if children[at] not in staying)
    if last < len(children) - 1:
        yield children[last].end if last >= 0 else children[0].start, children[-1].end


def without(data: bytes, spans: Iterable[Span]) -> bytes:
    parts, position = [], 0
    for start, end in spans:
        if start > position:
            parts.append(data[position:start])
        position = max(position, end)
    return b"".join((*parts, data[position:]))


def _hoisted(data: bytes, root: Node, done: int) -> Iterator[tuple[int, bytes]]:
    """With each, how far into the data the search has come."""
    waiting = root.children[::-1]
    while waiting:
        node = waiting.pop()
        waiting += node.children[::-1]
        for inner in (*node.children, *_children(node.children)) if node.value >= done else ():
            yield node.value, data[: node.value] + _dedented(data, node, inner) + data[node.end :]


def _dedented(data: bytes, outer: Node, inner: Node) -> bytes:
    def indent(at: int) -> int:
        line = data[data.rfind(b"\n", 0, at) + 1 : at]
        return len(line) - len(line.lstrip())

    text, steps = data[inner.value : inner.end], indent(inner.value) - indent(outer.value)
    return re.sub(rb"\n[ \t]{%d}" % steps, b"\n", text) if steps > 0 else text
