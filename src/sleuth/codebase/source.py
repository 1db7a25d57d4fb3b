"""A file's syntax tree, and the way back from UTF-8 to the bytes that it was saved in."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sleuth.codebase.encoding import Encoding, encoding_of
from sleuth.codebase.repository import MAX_FILE_BYTES
from sleuth.codebase.syntax import grammar_of, parse_in_time

if TYPE_CHECKING:
    from tree_sitter import Node

_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c"}


@dataclass(frozen=True, slots=True)
class Source:
    path: str
    family: str
    text: bytes
    """What `encoding` decodes, as UTF-8."""
    root: "Node"
    encoding: Encoding

    def saved(self, text: bytes) -> bytes:
        return self.encoding.mark + self.encoding.encode(text.decode())

    def of(self, node: "Node") -> str:
        return self.text[node.start_byte : node.end_byte].decode(errors="replace")


def family_of(path: str) -> str | None:
    """Languages that can share a helper are one family."""
    grammar = grammar_of(path)
    return grammar and _FAMILIES.get(grammar, grammar)


def parsed(path: str, content: bytes, encoding: Encoding | None = None) -> Source | None:
    """None for a file with no grammar, or too large or too slow to parse."""
    grammar = grammar_of(path)
    if grammar is None or len(content) > MAX_FILE_BYTES:
        return None
    encoding = encoding or encoding_of(path, content)
    text = encoding.decode(content).encode()
    tree = parse_in_time(grammar, text)
    return Source(path, _FAMILIES.get(grammar, grammar), text, tree.root_node, encoding) if tree else None
