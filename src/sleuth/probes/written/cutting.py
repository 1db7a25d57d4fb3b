"""Takes statements out of a file's bytes, with the space that they took and no more."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sleuth.codebase.source import Source
from sleuth.probes.written.places import SEPARATED

if TYPE_CHECKING:
    from tree_sitter import Node

_HASH_COMMENTS = ("python", "ruby", "php")
_SLASH_COMMENT = rb"//.*|/\*(?:(?!\*/).)*\*/[ \t\r]*"


def without(source: Source, nodes: "Iterable[Node]") -> bytes:
    """The file as it would be saved. A comment after a statement that has its line to itself goes with it."""
    text = source.text
    comment = rb"#.*|" * (source.family in _HASH_COMMENTS) + _SLASH_COMMENT
    rest_of_line = re.compile(rb"[ \t;]*(?:%b)?\r?(?:\n|\Z)" % comment)
    is_separated = source.family in SEPARATED
    for start, end in reversed(_spans(text, nodes)):
        line_start = text.rfind(b"\n", 0, start) + 1
        before, rest = text[line_start:start], rest_of_line.match(text, end)
        if rest and not before.strip():
            start, end = line_start, rest.end()
            if not rest[0].endswith(b"\n"):
                start -= 2 if text.endswith(b"\r\n", 0, start) else bool(start)
        elif rest or (before.strip() and text[end : end + 80].lstrip(b" \t").startswith((b"}", b"?>", b"end"))):
            start = line_start + len(before.rstrip(b" \t").removesuffix(b";" * is_separated).rstrip(b" \t"))
        else:
            following = text[end : end + 200]
            end += len(following) - len(following.lstrip(b" \t").removeprefix(b";" * is_separated).lstrip(b" \t"))
        text = text[:start] + text[end:]
    return source.saved(text)


def _spans(text: bytes, nodes: "Iterable[Node]") -> list[tuple[int, int]]:
    """Neighbours on one line become one span, as does a statement inside another."""
    spans: list[tuple[int, int]] = []
    for node in sorted(nodes, key=lambda each: each.start_byte):
        start = node.start_byte
        end = start + len(text[start : node.end_byte].rstrip())
        if spans and not text[spans[-1][1] : start].strip(b" \t;"):
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans
