"""One parse of one file: the byte ranges that its language's query file captures."""

import importlib
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sleuth.codebase.kinds import language_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query

QUERIES = Path(__file__).with_name("queries")
MAX_DEPTH = 200
"""Nothing is captured below this depth of the tree, where matching would take quadratic time."""
MAX_SECONDS = 3
"""Of processor time, for one file. Recovering from some syntax errors takes quadratic time too."""

_ALWAYS_QUICK_BYTES = 40_000
# Each grammar's wheel, the function in it that gives the grammar, and the query file.
_GRAMMARS = {
    **{
        name: (f"tree_sitter_{name}", "language", name)
        for name in ("python", "javascript", "go", "rust", "java", "kotlin", "c", "cpp", "ruby")
    },
    "typescript": ("tree_sitter_typescript", "language_typescript", "typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx", "typescript"),
    "csharp": ("tree_sitter_c_sharp", "language", "csharp"),
    "php": ("tree_sitter_php", "language_php", "php"),
}
_ROLES = ("function", "class", "callback")
_DECLARED = re.compile(rb"operator\s?(?:\(\)|[^\s(]{1,40})|[\w:~]{1,200}(?=\s{0,9}\()")
_TYPE_ARGUMENTS = re.compile(rb"<[^<>]{0,200}>|\[[^\[\]]{0,200}\]")
_ITEM_MACRO = re.compile(rb"(?<=\n)\w{4,60}! \{(?=\n)")
_TEST_MACRO = re.compile(rb"(?:TYPED_)?TEST(?:_[FP])?\(\s{0,9}(\w{1,99}),\s{0,9}(\w{1,99})")

Range = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Definition:
    role: str
    """"function", "class", or "callback" for a function without a name."""
    name: str
    start: int
    end: int
    signature: Range
    """From the name to the body: parameters, or a class's bases."""


@dataclass(frozen=True, slots=True)
class Syntax:
    definitions: list[Definition] = field(default_factory=list)
    """Each before those inside it."""
    ranges: defaultdict[str, list[Range]] = field(default_factory=lambda: defaultdict(list))
    """By capture: "comment", "string", "import" and "decorator"."""


def grammar_of(path: str) -> str | None:
    language = "tsx" if path.endswith(".tsx") else language_of(path)
    return language if language in _GRAMMARS else None


def parse(grammar: str, source: bytes) -> Syntax:
    """What the query finds in UTF-8 `source`. Code that does not compile still gives whatever can be made out."""
    syntax = Syntax()
    found: dict[Range, Definition] = {}
    for _, captures in _matches(grammar, _ITEM_MACRO.sub(_as_block, source) if grammar == "rust" else source):
        for capture, nodes in captures.items():
            span = nodes[0].byte_range
            if capture not in _ROLES:
                syntax.ranges[capture].append(span)
            elif capture != "callback" or span not in found:
                found[span] = _definition(capture, captures, source)
    syntax.definitions.extend(sorted(found.values(), key=lambda each: (each.start, -each.end)))
    return syntax


def _matches(grammar: str, source: bytes) -> "list[tuple[int, dict[str, list[Node]]]]":
    from tree_sitter import Parser, QueryCursor

    language, query = load_grammar(grammar)
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(MAX_DEPTH)
    if len(source) < _ALWAYS_QUICK_BYTES:
        return cursor.matches(Parser(language).parse(source).root_node)
    deadline = time.thread_time() + MAX_SECONDS

    def is_late(*_: object) -> bool:
        return time.thread_time() > deadline

    tree = Parser(language).parse(lambda offset, _: b"" if is_late() else source[offset : offset + 2048])
    return [] if is_late() else cursor.matches(tree.root_node, progress_callback=is_late)


def _as_block(macro: re.Match[bytes]) -> bytes:
    """A grammar sees only tokens in `cfg_io! { fn f() {} }`. In a block of the same length, it sees the items."""
    return b"extern{".rjust(len(macro[0]))


@cache
def load_grammar(grammar: str) -> "tuple[Language, Query]":
    from tree_sitter import Language, Query

    module, function, query = _GRAMMARS[grammar]
    language = Language(getattr(importlib.import_module(module), function)())
    return language, Query(language, (QUERIES / f"{query}.scm").read_text("utf-8"))


def _definition(role: str, captures: "dict[str, list[Node]]", source: bytes) -> Definition:
    node = captures[role][0]
    name, named_at = b"", node.start_byte
    if "declarator" in captures:
        named_at, end = captures["declarator"][0].byte_range
        name = _declared_name(source[named_at:end][:400])
    elif "name" in captures:
        start, named_at = captures["name"][0].byte_range
        name = source[start:named_at][:200]
    if "scope" in captures:
        start, end = captures["scope"][0].byte_range
        name = source[start:end][:200] + b"." + name
    body = node.child_by_field_name("body")
    signature = (named_at, max(named_at, body.start_byte) if body else named_at)
    return Definition(role, _plain(name), node.start_byte, node.end_byte, signature)


def _declared_name(declarator: bytes) -> bytes:
    """The name in a C or C++ declarator, which nests it among pointers, templates and parameters."""
    if test := _TEST_MACRO.match(declarator):
        return test[1] + b"." + test[2]
    declared = _DECLARED.search(_TYPE_ARGUMENTS.sub(b"", declarator))
    return declared[0] if declared else b"function"


def _plain(name: bytes) -> str:
    if not name.replace(b"_", b"").isalnum() and not name.startswith((b"operator", b"[", b"<")):
        name = _TYPE_ARGUMENTS.sub(b"", _TYPE_ARGUMENTS.sub(b"", name)).replace(b"::", b".").replace(b".prototype", b"")
        name = re.sub(
            rb"^(?>[*&`]|'\w{1,20} |mut |this\.|module\.exports\.|exports\.)++|`", b"", b" ".join(name.split())
        )
    return name.decode(errors="replace")
