"""The one way to parse a file: its tree, or the byte ranges that its language's query file captures."""

import importlib
import re
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sleuth.codebase.kinds import language_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query, Tree

QUERIES = Path(__file__).with_name("queries")
MAX_DEPTH = 200
"""Nothing is captured below this depth of the tree, where matching would take quadratic time."""
MAX_SECONDS = 3
"""Of processor time, for one file. Recovering from some syntax errors takes quadratic time too."""
JAVASCRIPT_GRAMMARS = ("javascript", "typescript", "tsx")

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


def parse_tree(grammar: str, source: bytes, earlier: "Tree | None" = None) -> "Tree":
    """Of UTF-8 `source`, however long that takes. What an `earlier` tree's edits left alone is not parsed again."""
    from tree_sitter import Parser

    parser = Parser(load_grammar(grammar)[0])
    return parser.parse(source, earlier) if earlier else parser.parse(source)


def parse_in_time(grammar: str, source: bytes) -> "Tree | None":
    """None if it takes over MAX_SECONDS."""
    from tree_sitter import Parser

    if len(source) < _ALWAYS_QUICK_BYTES:
        return parse_tree(grammar, source)
    is_late = _timer()
    tree = Parser(load_grammar(grammar)[0]).parse(
        lambda offset, _: b"" if is_late() else source[offset : offset + 2048]
    )
    return None if is_late() else tree


def is_well_formed(grammar: str, source: bytes) -> bool:
    tree = parse_in_time(grammar, source)
    return tree is not None and not tree.root_node.has_error


def compiles(code: str | bytes, flags: int = 0) -> bool:
    """Whether this Python takes it. The grammar lets through some of what Python refuses."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "<source>", "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _matches(grammar: str, source: bytes) -> "list[tuple[int, dict[str, list[Node]]]]":
    from tree_sitter import QueryCursor

    cursor = QueryCursor(load_grammar(grammar)[1])
    cursor.set_max_start_depth(MAX_DEPTH)
    if len(source) < _ALWAYS_QUICK_BYTES:
        return cursor.matches(parse_tree(grammar, source).root_node)
    is_late = _timer()
    tree = parse_in_time(grammar, source)
    return cursor.matches(tree.root_node, progress_callback=is_late) if tree else []


def _timer() -> Callable[..., bool]:
    deadline = time.thread_time() + MAX_SECONDS
    return lambda *_: time.thread_time() > deadline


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
