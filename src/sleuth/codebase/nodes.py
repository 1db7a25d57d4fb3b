"""Ways through a syntax tree of any language. None recurses, so no tree is too deep."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node


def is_comment(node: "Node") -> bool:
    return node.type.endswith("comment")


def parts(node: "Node | None") -> "list[Node]":
    """Its children, less keywords, signs and comments."""
    return [each for each in node.named_children if not is_comment(each)] if node else []


def ancestors(node: "Node") -> "Iterator[Node]":
    while parent := node.parent:
        yield (node := parent)


def walk(node: "Node", *, named: bool = False) -> "Iterator[Node]":
    """It and all inside it, in source order. With `named`, keywords and signs are left out."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children if named else node.children)


def holds(outer: "Node", inner: "Node") -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def first_line(node: "Node") -> int:
    return node.start_point[0] + 1


def last_line(node: "Node") -> int:
    row, column = node.end_point
    return max(row + bool(column), first_line(node))


def text_of(node: "Node | None") -> str:
    """Only in a tree of `parse_tree`'s. One that was parsed against the clock does not keep its text."""
    return (node.text or b"").decode(errors="replace") if node else ""
