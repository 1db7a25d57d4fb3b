"""A source file as a tree: the parts that may be edited, and whether an edit leaves it well-formed."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from sleuth.codebase.encoding import encoding_of
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.nodes import ancestors, parts, walk
from sleuth.codebase.repository import Repository
from sleuth.codebase.symbols import symbols_in
from sleuth.codebase.syntax import compiles, grammar_of, parse_tree
from sleuth.repair.proposal import COMPILED_GRAMMARS, EDITED_GRAMMARS, Edit

LARGEST_BYTES = 600_000
LONGEST_LINE = 500
DEEPEST = 120
FUNCTIONS = frozenset(
    "arrow_function closure_expression func_literal function_declaration function_definition function_expression "
    "function_item generator_function generator_function_declaration lambda method_declaration "
    "method_definition".split()
)
CALLS = ("call", "call_expression", "new_expression")

_GENERATED = re.compile(rb"@generated|DO NOT EDIT|(?i:auto-?generated (?:file|code|by))")
_LEFT_ALONE = frozenset(
    "ERROR ambient_declaration assert_statement comment function_signature future_import_statement global_statement "
    "import_from_statement import_statement interface_declaration nonlocal_statement type type_alias_declaration "
    "type_alias_statement type_annotation type_arguments type_parameter type_parameters "
    "array_type attribute_item import_declaration macro_definition macro_invocation parameter_list type_declaration "
    "use_declaration".split()
)
_LOGGING = re.compile(
    r"(?i:(?:^|[._])(?:log|logger|logging|console|getLogger\([\w'\".]{0,80}\)))\??\."
    r"(?:debug|info|warn|warning|error|exception|critical|fatal|trace|log)$"
    r"|^(?:warnings\.warn|_?debug|(?:self|this)\._?(?:log|debug))$"
    r"|(?:^|\.)(?:s?log|[lL]ogger)\.(?:Print|Debug|Info|Warn|Error)\w{0,5}$"
)
_NOT_THE_PRODUCT = re.compile(r"require|import|__import__|importlib\.import_module|(?:\w{1,20}\.)?(?:TypeVar|NewType)")
_CHECK = re.compile(r"(?:describe|it|test|expect|assert)(?:$|[.(])|self\.assert")


class Script:
    """Offsets are those of `source`, which is UTF-8 without a byte order mark, until `edit` maps them to the disk."""

    def __init__(self, path: str, grammar: str, content: bytes, *, prints_matter: bool = False) -> None:
        self.path, self.is_python = path, grammar == "python"
        self.is_compiled = grammar in COMPILED_GRAMMARS
        self.is_javascript = not (self.is_python or self.is_compiled)
        self._prints_matter = prints_matter
        self.grammar, self._encoding = grammar, encoding_of(path, content)
        self.source = self._encoding.decode(content).encode()
        self._tree = parse_tree(grammar, self.source)
        self.root = self._tree.root_node
        self._starts = [0, *(each.end() for each in re.finditer(rb"\n", self.source)), len(self.source) + 1]

    @classmethod
    def open(cls, repository: Repository, path: str, *, prints_matter: bool = False) -> "Script | None":
        """None for a file that is not to be edited. With `prints_matter`, console.log is output and not logging."""
        grammar = grammar_of(path)
        if grammar is None or not is_searched(path):
            return None
        content = repository.read_bytes(path, LARGEST_BYTES)
        if not content or not repository.lines(path) or _GENERATED.search(content[:600]):
            return None
        script = cls(path, grammar, content, prints_matter=prints_matter)
        return None if script._encoding.is_damaged else script

    def text(self, node: Node | None) -> str:
        return self.between(*node.byte_range) if node else ""

    def between(self, start: int, end: int) -> str:
        return self.source[start:end].decode()

    def field(self, node: Node | None, name: str) -> str:
        return self.text(node.child_by_field_name(name)) if node else ""

    def line(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def lines(self, node: Node) -> range:
        return range(self.line(node.start_byte), self.line(max(node.start_byte, node.end_byte - 1)) + 1)

    def editable(self, first: int, last: int) -> Iterator[Node]:
        """The named nodes that touch these lines, each before those inside it."""
        if first >= len(self._starts):
            return
        start, end = self._starts[max(first, 1) - 1], self._starts[min(last, len(self._starts) - 1)]
        stack = [(self.root, 0)]
        while stack:
            node, depth = stack.pop()
            if node.end_byte <= start or node.start_byte >= end or depth > DEEPEST or self._is_left_alone(node):
                continue
            line = self.line(node.start_byte)
            if self._starts[line] - self._starts[line - 1] <= LONGEST_LINE:
                yield node
            inner = parts(node)[:1] if node.type in ("as_expression", "satisfies_expression") else parts(node)
            stack += [(each, depth + 1) for each in reversed(inner)]

    def all(self, *types: str) -> list[Node]:
        return [node for each in types for node in self._by_type.get(each, ())]

    def edit(self, start: int, end: int, text: str) -> Edit | None:
        """None if the file would not parse, or its encoding cannot hold the text."""
        try:
            written, new = self._encoding.encode(text), text.encode()
        except UnicodeError:
            return None
        if not self._parses(start, end, new) or (self.is_python and not self._compiles(start, end, new)):
            return None
        old = self._encoding.encode(self.between(start, end))
        at = self._encoding.offset_after(self.between(0, start))
        least = Edit.between(self.path, old, written)
        return Edit(self.path, at + least.start, at + least.end, least.text)

    @cached_property
    def definitions(self) -> dict[str, list[Node]]:
        """Functions and classes by name."""
        found = defaultdict(list)
        for node in self.all(*sorted(FUNCTIONS), "class_definition", "class_declaration"):
            is_assigned = parent_type(node) == "variable_declarator"
            found[self.field(node.parent if is_assigned else node, "name")].append(node)
        found.pop("", None)
        return found

    @cached_property
    def _by_type(self) -> dict[str, list[Node]]:
        by_type = defaultdict(list)
        for node in walk(self.root, named=True):
            by_type[node.type].append(node)
        return by_type

    def _is_left_alone(self, node: Node) -> bool:
        if node.type in CALLS:
            callee = self.field(node, "function")[-200:]
            if callee == "console.log":
                return not self._prints_matter
            is_check = _CHECK.match(callee) and (self.is_javascript or callee.startswith("self."))
            return bool(is_check or _LOGGING.search(callee) or _NOT_THE_PRODUCT.fullmatch(callee))
        if node.type == "expression_statement":
            return all(each.type in ("string", "concatenated_string") for each in parts(node))
        if node.type == "export_statement":
            return node.child_by_field_name("source") is not None
        if node.type in ("mod_item", "function_item") and self.line(node.start_byte) in self._test_lines:
            return True
        return node.type in _LEFT_ALONE

    @cached_property
    def _test_lines(self) -> set[int]:
        """Rust keeps tests among the code that they test."""
        tests = (each for each in symbols_in(self.path, self.source.decode()) if each.is_test)
        return {line for each in tests for line in range(each.start, each.end + 1)}

    def _parses(self, start: int, end: int, new: bytes) -> bool:
        source, tree = self.source[:start] + new + self.source[end:], self._tree.copy()
        new_end = start + len(new)
        tree.edit(start, end, new_end, _point(source, start), _point(self.source, end), _point(source, new_end))
        return _errors(parse_tree(self.grammar, source, tree).root_node) <= _errors(self.root)

    def _compiles(self, start: int, end: int, new: bytes) -> bool:
        """A whole file would take too long to check."""
        node = self.root.descendant_for_byte_range(start, end) or self.root
        holders = [node, *ancestors(node)]
        holder = next((each for each in holders if each.type == "function_definition"), holders[-2:][0])
        begin = self._starts[self.line(holder.start_byte) - 1]
        head = (b"if 1:\n" if begin < holder.start_byte else b"") + self.source[begin:start]
        tail = self.source[end : holder.end_byte]
        return compiles((head + new + tail).decode()) or not compiles((head + self.source[start:end] + tail).decode())


def is_searched(path: str) -> bool:
    is_known = grammar_of(path) in (*EDITED_GRAMMARS, *COMPILED_GRAMMARS)
    return is_known and kind_of(path) in (FileKind.SOURCE, FileKind.EXAMPLE)


def function_of(node: Node) -> Node | None:
    return next((each for each in ancestors(node) if each.type in FUNCTIONS), None)


def is_field(node: Node, *names: str) -> bool:
    parent = node.parent
    return parent is not None and any(node in parent.children_by_field_name(name) for name in names)


def parent_type(node: Node) -> str:
    return node.parent.type if node.parent else ""


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1


def _errors(root: Node) -> int:
    count, stack = 0, [root] if root.has_error else []
    while stack:
        node = stack.pop()
        inner = [each for each in node.children if each.has_error]
        count += node.is_error or not inner
        stack += inner
    return count
