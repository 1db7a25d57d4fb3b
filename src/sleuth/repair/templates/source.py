"""A source file that is to be edited: its tree, its style, and the way back to its bytes."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sleuth.codebase.encoding import encoding_of
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.syntax import compiles, grammar_of, parse_tree
from sleuth.repair.proposal import EDITED_GRAMMARS, Edit
from sleuth.repair.templates.nodes import Node

_ENDED = ("expression_statement", "return_statement", "lexical_declaration", "import_statement", "throw_statement")


@dataclass(frozen=True, slots=True)
class Splice:
    """Its offsets are the tree's, and its text ends lines with `\\n`."""

    file: "File"
    start: int
    end: int
    text: str


class File:
    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.grammar = path, grammar_of(path) or ""
        self.is_python = self.grammar == "python"
        self.is_typed = self.grammar in ("typescript", "tsx")
        self.is_test = kind_of(path) is FileKind.TEST
        self._encoding = encoding_of(path, content)
        self.data = self._encoding.decode(content).encode()
        self._starts = [0, *(match.end() for match in re.finditer(b"\n", self.data))]

    @cached_property
    def root(self) -> Node:
        return Node(self, parse_tree(self.grammar, self.data).root_node)

    def all(self, *kinds: str) -> list[Node]:
        return sorted((node for kind in kinds for node in self._by_kind[kind]), key=lambda node: node.start)

    def words(self, word: str) -> list[Node]:
        """Every name and property that is spelt so."""
        return [node for node in self.all("name", "property_identifier", "type_identifier") if node.text == word]

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace").replace("\r\n", "\n")

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def span(self, line: int) -> tuple[int, int]:
        """A line without its end."""
        start = self._starts[min(line, len(self._starts)) - 1]
        end = self._starts[line] if line < len(self._starts) else len(self.data)
        return start, start + len(self.data[start:end].rstrip(b"\r\n"))

    def indent_of(self, node: Node) -> str:
        text = self.between(*self.span(node.line))
        return text[: len(text) - len(text.lstrip(" \t"))]

    def starts_line(self, node: Node) -> bool:
        return not self.data[self.span(node.line)[0] : node.start].strip()

    @cached_property
    def step(self) -> str:
        """One level of indentation."""
        bodies = (block for block in self.all("block") if block.parent and self.starts_line(block.child(0)))
        steps = (self.indent_of(block.child(0))[len(self.indent_of(block.parent)) :] for block in bodies)
        return _commonest(filter(None, steps), "    " if self.is_python else "  ")

    @cached_property
    def quote(self) -> str:
        strings = (node.text for node in self.all("string"))
        return _commonest((text[-1] for text in strings if text[-1] in "'\"" and text[-3:] != text[-1] * 3), '"')

    @cached_property
    def semicolon(self) -> str:
        if self.is_python:
            return ""
        return _commonest((";" * node.text.endswith(";") for node in self.all(*_ENDED)), ";")

    @cached_property
    def has_braces(self) -> bool:
        """Whether an `if` around a single statement has them."""
        bodies = (node.field("consequence") for node in self.all("if_statement") if not node.field("alternative"))
        short = (body for body in bodies if body.kind != "block" or len(body.children) == 1)
        return _commonest((body.kind for body in short), "block") == "block"

    def edit(self, splice: Splice) -> Edit:
        """Raises UnicodeError if the file's encoding cannot hold the text."""
        end = self.data.find(b"\n", splice.start)
        end = end if end >= 0 else self.data.rfind(b"\n")
        text = splice.text.replace("\n", "\r\n") if self.data[end - 1 : end + 1] == b"\r\n" else splice.text
        return Edit(self.path, self._on_disk(splice.start), self._on_disk(splice.end), self._encoding.encode(text))

    @cached_property
    def errors(self) -> int:
        """How many syntax errors it has. Python's own compiler also knows where `await` and `continue` may stand."""
        if self.grammar not in EDITED_GRAMMARS:
            return 0
        if self.is_python and compiles(self.data.decode()):
            return 0
        if self.root.raw is None or not self.root.raw.has_error:
            return int(self.is_python)
        return 2 + sum(node.raw is not None and (node.raw.is_error or node.raw.is_missing) for node in self.root.walk())

    def _on_disk(self, offset: int) -> int:
        return self._encoding.offset_after(self.data[:offset].decode())

    @cached_property
    def _by_kind(self) -> defaultdict[str, list[Node]]:
        found = defaultdict(list)
        for node in self.root.walk():
            found[node.kind].append(node)
        return found


def _commonest(texts: Iterable[str], default: str) -> str:
    return next((text for text, _ in Counter(texts).most_common(1)), default)
