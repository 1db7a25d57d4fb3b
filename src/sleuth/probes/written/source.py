"""A file's syntax tree, and the way back from UTF-8 to the bytes that it was saved in."""

import codecs
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sleuth.codebase.repository import MAX_FILE_BYTES
from sleuth.codebase.syntax import MAX_SECONDS, grammar_of, load_grammar

if TYPE_CHECKING:
    from tree_sitter import Node

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c"}


@dataclass(frozen=True, slots=True)
class Source:
    path: str
    family: str
    text: bytes
    """As UTF-8, with its own line ends and no byte order mark."""
    root: "Node"
    mark: bytes
    codec: str

    def saved(self, text: bytes) -> bytes:
        return self.mark + text.decode().encode(self.codec)

    def of(self, node: "Node") -> str:
        return self.text[node.start_byte : node.end_byte].decode(errors="replace")


def family_of(path: str) -> str | None:
    """Languages that can share a helper are one family."""
    grammar = grammar_of(path)
    return grammar and _FAMILIES.get(grammar, grammar)


def parsed(path: str, content: bytes) -> Source | None:
    """None for a file with no grammar, or too large or too slow to parse."""
    from tree_sitter import Parser

    grammar = grammar_of(path)
    if grammar is None or len(content) > MAX_FILE_BYTES:
        return None
    mark = next((each for each in _MARKS if content.startswith(each)), b"")
    codec = _MARKS.get(mark, "utf-8")
    try:
        text = content[len(mark) :].decode(codec).encode()
    except UnicodeError:
        # Latin-1 gives back every byte, whatever the real encoding is.
        codec, text = "latin-1", content[len(mark) :].decode("latin-1").encode()
    deadline = time.thread_time() + MAX_SECONDS

    def read(offset: int, _: object) -> bytes:
        return b"" if time.thread_time() > deadline else text[offset : offset + 2048]

    root = Parser(load_grammar(grammar)[0]).parse(text if len(text) < 40_000 else read).root_node
    if time.thread_time() > deadline:
        return None
    return Source(path, _FAMILIES.get(grammar, grammar), text, root, mark, codec)


def is_comment(node: "Node") -> bool:
    return node.type.endswith("comment")


def parts(node: "Node") -> "list[Node]":
    return [each for each in node.named_children if not is_comment(each)]


def above(node: "Node") -> "Iterator[Node]":
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent


def within(node: "Node") -> "Iterator[Node]":
    pending = [node]
    while pending:
        yield (each := pending.pop())
        pending.extend(reversed(each.children))


def holds(outer: "Node", inner: "Node") -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def first_line(node: "Node") -> int:
    return node.start_point[0] + 1


def last_line(node: "Node") -> int:
    row, column = node.end_point
    return max(row + bool(column), first_line(node))
