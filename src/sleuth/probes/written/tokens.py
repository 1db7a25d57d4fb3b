"""What is left of a file without its probes, comments and layout."""

import hashlib
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from sleuth.codebase.nodes import first_line, is_comment
from sleuth.codebase.source import Source
from sleuth.probes.written.places import BLOCKS, SEPARATED
from sleuth.probes.written.scan import scan

if TYPE_CHECKING:
    from tree_sitter import Node

# Comments that a compiler, an interpreter or a test runner obeys.
_DIRECTIVE = re.compile(
    rb"^//(?:go:|line |export | ?\+build)|^/// ?<reference|frozen_string_literal:|@(?:jest|vitest)-environment|@jsx"
    rb"|webpack[A-Z]\w+:|[#@]__PURE__|^# ?cython:|^// (?:Unordered o|O)utput:"
)
_HEADER = re.compile(rb"^#!|^#.*coding[:=]")
_WHOLE = re.compile(r"string|heredoc|nowdoc|regex|char(?:acter)?_literal|^text$|^jsx_text$|^subshell$")


class Token(NamedTuple):
    line: int
    """0 for the edge of a node."""
    depth: int
    text: bytes


def essence(path: str, content: bytes) -> str:
    """A digest that acceptable probes, their imports, comments and layout do not change, and any other edit does."""
    found = scan(path, content)
    if found is None:
        return hashlib.sha256(content if b"\0" in content else content.replace(b"\r\n", b"\n")).hexdigest()
    return digest(found.source, found.acceptable())


def anchor(path: str, content: bytes, line: int) -> int | None:
    """A number for the code that starts on `line`, valid in any content of equal essence. None if no code does."""
    lines = _lines(path, content)
    return lines.index(line) if line in lines else None


def line_of(path: str, content: bytes, anchor: int) -> int | None:
    lines = _lines(path, content)
    return lines[anchor] if 0 <= anchor < len(lines) else None


def _lines(path: str, content: bytes) -> list[int]:
    found = scan(path, content)
    if found is None:
        return list(range(1, len(content.splitlines()) + 1))
    return [each.line for each in tokens(found.source, found.acceptable()) if each.line]


def digest(source: Source, without: Collection[int]) -> str:
    total = hashlib.sha256(b"broken" if source.root.has_error else b"whole")
    for each in tokens(source, without):
        total.update(b"%d %d:%b" % (bool(each.line), len(each.text), each.text))
    return total.hexdigest()


def tokens(source: Source, without: Collection[int]) -> list[Token]:
    """The tree in order, less the nodes whose ids are given and any node that is then empty."""
    found: list[Token] = []
    has_c_in_comments = source.family == "go" and b'import "C"' in source.text
    pending: list[tuple[Node | Token | None, int]] = [(source.root, 0)]
    while pending:
        node, depth = pending.pop()
        if node is None:
            if found[-1].line == 0 and found[-1].text != b")":
                found.pop()
            else:
                found.append(Token(0, depth, b")"))
        elif isinstance(node, Token):
            found.append(node)
        elif node.id in without:
            continue
        elif is_comment(node):
            text = _bytes(source, node.start_byte, node.end_byte).rstrip()
            is_header = first_line(node) <= (1 if text.startswith(b"#!") else 2) and _HEADER.match(text)
            if has_c_in_comments or is_header or _DIRECTIVE.search(text):
                found.append(Token(first_line(node), 0, text))
        elif not node.child_count or (node.is_named and _WHOLE.search(node.type)):
            text = _bytes(source, node.start_byte, node.end_byte)
            if text.strip() or (text and node.is_named and _WHOLE.search(node.type)):
                found.append(Token(first_line(node), depth, text.rstrip() if node.type == "preproc_arg" else text))
        else:
            found.append(Token(0, depth, b"(" + node.type.encode()))
            pending.append((None, depth))
            pending.extend((each, depth + 1) for each in reversed(_inside(source, node, depth + 1)))
    return found


def _inside(source: Source, node: "Node", depth: int) -> "list[Node | Token]":
    """The children, and any text between them that the grammar gives no node."""
    is_separated = source.family in SEPARATED and node.type in BLOCKS[source.family]
    layout = b"" if node.type == "jsx_element" else b" \t\r\n\f\\" + b";" * is_separated
    inside: list[Node | Token] = []
    at, line = node.start_byte, first_line(node)
    for child in node.children:
        if at < child.start_byte and (gap := _bytes(source, at, child.start_byte).strip(layout)):
            inside.append(Token(first_line(child), depth, gap))
        if not (is_separated and child.type in (";", "empty_statement")):
            inside.append(child)
        at, line = child.end_byte, child.end_point[0] + 1
    if at < node.end_byte and (gap := _bytes(source, at, node.end_byte).strip(layout)):
        inside.append(Token(line, depth, gap))
    return inside


def _bytes(source: Source, start: int, end: int) -> bytes:
    text = source.text[start:end].replace(b"\r\n", b"\n")
    codec = source.encoding.codec
    return text if codec.startswith("utf") else text.decode(errors="replace").encode(codec, errors="replace")
