"""The functions, methods and classes of one file."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate

from sleuth.codebase.syntax import Definition, Syntax, grammar_of, parse

MAX_DECORATOR_LINES = 10
LONG_CALLBACK_LINES = 60
"""A callback inside a named function is part of it, unless it is longer than this."""

_CALLEE = re.compile(rb"[A-Za-z_$][\w$.]{0,60}+(?=\s?[(\"':]|\s(?:do\b|[A-Z{]))")
_ASSIGNED = re.compile(rb"(?>export |const |let |var |val |private |public |static |final ){1,4}+(\w{1,60})\s?[=:]")
_TEST_ATTRIBUTE = re.compile(rb"#\[(?:cfg\((?:all\()?test\b|(?:\w{1,20}::)?(?:rs)?test\b)")


class SymbolKind(StrEnum):
    FUNCTION = "function"
    METHOD = "method"
    CLASS = "class"
    """Also a struct, trait, interface, enum, `impl` block or module."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Symbol:
    name: str
    """Qualified within its file, as in `Cart.total`. A callback is named for its call, as in `app.get(…)`."""
    kind: SymbolKind
    start: int
    """The first line, decorators included."""
    end: int
    header: int | None
    """The line that declares the enclosing class."""
    lead: int
    """The first line of the comment above it; `start` if there is none."""
    is_test: bool = False
    """Marked as a test in the code itself, as Rust's are."""


def symbols_in(path: str, text: str) -> list[Symbol]:
    """The symbols of `text`, each before those inside it. Empty for a language that has no grammar here."""
    grammar = grammar_of(path)
    if grammar is None:
        return []
    source = text.encode(errors="replace")
    return outline(parse(grammar, source), source)


def enclosing(symbols: list[Symbol], line: int) -> Symbol | None:
    """The innermost function or method that holds `line`."""
    holders = (each for each in reversed(symbols) if each.start <= line <= each.end)
    return next((each for each in holders if each.kind is not SymbolKind.CLASS), None)


def outline(syntax: Syntax, source: bytes) -> list[Symbol]:
    """The symbols of a file that is already parsed."""
    layout = _Layout(syntax, source)
    symbols = []
    around: list[tuple[Definition, Symbol, str]] = []
    for definition in syntax.definitions:
        while around and around[-1][0].end <= definition.start:
            around.pop()
        first, last = layout.line_at(definition.start), layout.line_at(definition.end - 1)
        outer, parent, scope = around[-1] if around else (None, None, "")
        name = definition.name
        if definition.role == "callback":
            in_function = any(each.role == "function" for each, _, _ in around)
            if last - first < (LONG_CALLBACK_LINES if in_function else 1):
                continue
            name = _callback_name(layout.lines[first - 1])
        in_class = outer is not None and outer.role == "class"
        start = max(layout.above(first, layout.decorators), first - MAX_DECORATOR_LINES)
        marked = start < first and any(map(_TEST_ATTRIBUTE.search, layout.lines[start - 1 : first - 1]))
        symbol = Symbol(
            name=scope + name,
            kind=_kind(definition, in_class),
            start=start,
            end=last,
            header=layout.line_at(outer.signature[0]) if outer and in_class else parent.header if parent else None,
            lead=layout.above(start, layout.preambles),
            is_test=marked or bool(parent and parent.is_test),
        )
        symbols.append(symbol)
        around.append((definition, symbol, scope if definition.role == "callback" else f"{symbol.name}."))
    return symbols


class _Layout:
    """A file's lines, and which of them hold only a decorator or a comment."""

    def __init__(self, syntax: Syntax, source: bytes) -> None:
        self.lines = source.split(b"\n")
        self._source = source
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.decorators = self._blocks(syntax.ranges["decorator"])
        comments = [span for span in syntax.ranges["comment"] if source[span[0]] in b"/#="]
        self.preambles = self._blocks(comments) | self.decorators

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def above(self, line: int, blocks: dict[int, int]) -> int:
        while line - 1 in blocks:
            line = blocks[line - 1]
        return line

    def _blocks(self, ranges: list[tuple[int, int]]) -> dict[int, int]:
        """For each range that has its lines to itself, the first line by the last."""
        blocks = {}
        for start, end in ranges:
            first, last = self.line_at(start), self.line_at(end - 1)
            before, after = self._starts[first - 1], self._starts[last]
            alone = start - before < 200 and self._source[before:start].strip() in (b"", b"template")
            if alone and after - end < 200 and self._source[end:after].strip()[:1] in (b"", b"#"):
                blocks[last] = first
        return blocks


def _kind(definition: Definition, in_class: bool) -> SymbolKind:
    if definition.role == "class":
        return SymbolKind.CLASS
    return SymbolKind.METHOD if in_class or "." in definition.name else SymbolKind.FUNCTION


def _callback_name(line: bytes) -> str:
    line = line[:200].strip()
    if assigned := _ASSIGNED.match(line):
        return assigned[1].decode()
    # Only from the line's start: further on, a word may lie in a string, and names are cached in the clear.
    callee = _CALLEE.match(line.lstrip(b".(;!"))
    return f"{callee[0].decode()}(…)" if callee and callee[0] not in (b"function", b"async", b"func") else "(anonymous)"
