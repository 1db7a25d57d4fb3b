"""Syntax trees and tokens, made without Sleuth's own parsing, which is under test."""

from collections.abc import Iterator
from functools import cache
from pathlib import PurePath

import tree_sitter_go
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

GRAMMARS = {
    ".py": tree_sitter_python.language,
    ".js": tree_sitter_javascript.language,
    ".ts": tree_sitter_typescript.language_typescript,
    ".go": tree_sitter_go.language,
}
IMPORTS = ("import_statement", "import_from_statement")
FUNCTIONS = ("function_definition", "function_declaration", "method_definition", "method_declaration")


@cache
def _parser(suffix: str) -> Parser:
    return Parser(Language(GRAMMARS[suffix]()))


def parse(path: str, source: bytes) -> Node:
    return _parser(PurePath(path).suffix).parse(source).root_node


def text(node: Node | None) -> str:
    return node.text.decode() if node else ""


def walk(node: Node) -> Iterator[Node]:
    """Without comments, docstrings and types, where a change does nothing."""
    if not _is_prose(node) and node.type not in ("type", "type_annotation", "type_arguments", "type_parameters"):
        yield node
        for child in node.children:
            yield from walk(child)


def function_of(node: Node) -> Node | None:
    while node and node.type not in FUNCTIONS:
        node = node.parent
    return node


def tokens(path: str, source: bytes) -> list[str]:
    """Equal for files that differ only in layout, comments, docstrings, quotes, or the order of their imports."""
    if PurePath(path).suffix not in GRAMMARS:
        return source.decode(errors="replace").split()
    statements = parse(path, source).children
    imports = sorted(" ".join(_tokens(node)) for node in statements if node.type in IMPORTS)
    return imports + [token for node in statements if node.type not in IMPORTS for token in _tokens(node)]


def _is_prose(node: Node) -> bool:
    is_docstring = node.type == "expression_statement" and [x.type for x in node.named_children] == ["string"]
    return is_docstring or node.type == "comment"


def _tokens(node: Node) -> Iterator[str]:
    if _is_prose(node) or node.type in (";", "line_continuation"):
        return
    if node.type in ("string_start", "string_end", "'", '"'):
        yield text(node).replace("'", '"')
    elif not node.children or node.type == "string_content":
        yield text(node)
    else:
        for child in node.children:
            yield from _tokens(child)
        if node.type == "block":
            yield "<dedent>"
