"""Syntax nodes of Python, JavaScript and TypeScript under one vocabulary."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sleuth.codebase.nodes import parts

if TYPE_CHECKING:
    import tree_sitter

    from sleuth.repair.templates.source import File

_TYPES = {
    "name": "identifier shorthand_property_identifier shorthand_property_identifier_pattern",
    "member": "attribute member_expression",
    "subscript": "subscript subscript_expression",
    "call": "call call_expression new_expression",
    "binary": "binary_operator comparison_operator binary_expression",
    "update": "augmented_assignment augmented_assignment_expression",
    "assignment": "assignment assignment_expression variable_declarator",
    "function": "function_definition lambda function_declaration function_expression arrow_function method_definition "
    "generator_function generator_function_declaration",
    "class": "class_definition class_declaration abstract_class_declaration class",
    "block": "module block program statement_block switch_case switch_default",
    "loop": "for_statement for_in_statement while_statement do_statement",
    "comprehension": "list_comprehension set_comprehension dictionary_comprehension generator_expression",
    "await": "await await_expression",
    "string": "string template_string concatenated_string",
    "number": "integer float number",
    "list": "list array",
    "mapping": "dictionary object",
    "null": "none null undefined",
    "raise": "raise_statement throw_statement",
}
_KINDS = {each: kind for kind, types in _TYPES.items() for each in types.split()}
_ATOMS = ("name", "member", "subscript", "call", "string", "list", "mapping", "comprehension", "this", "tuple", "set")


class Node:
    """A node that is not there is false and empty, so that a path through the tree needs no checks on the way."""

    __slots__ = ("file", "raw")

    def __init__(self, file: "File", raw: "tree_sitter.Node | None" = None) -> None:
        self.file, self.raw = file, raw

    def __bool__(self) -> bool:
        return self.raw is not None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.file is other.file and self.raw == other.raw

    def __hash__(self) -> int:
        return hash((self.start, self.end))

    def field(self, *names: str) -> "Node":
        found = (self.raw.child_by_field_name(name) for name in names if self.raw is not None)
        return Node(self.file, next((each for each in found if each is not None), None))

    def child(self, index: int) -> "Node":
        return next(iter(self.children[index:]), Node(self.file))

    @property
    def type(self) -> str:
        return self.raw.type if self.raw is not None else ""

    @property
    def kind(self) -> str:
        """What the grammars call by different names. Otherwise the type."""
        return _KINDS.get(self.type, self.type)

    @property
    def start(self) -> int:
        return self.raw.start_byte if self.raw is not None else 0

    @property
    def end(self) -> int:
        return self.raw.end_byte if self.raw is not None else 0

    @property
    def text(self) -> str:
        return self.file.between(self.start, self.end)

    @property
    def operand(self) -> str:
        """Its text, in parentheses if an operator or a dot beside it would bind more tightly."""
        return self.text if self.kind in (*_ATOMS, "parenthesized_expression") else f"({self.text})"

    @property
    def line(self) -> int:
        return self.file.line_at(self.start)

    @property
    def parent(self) -> "Node":
        return Node(self.file, self.raw.parent if self.raw is not None else None)

    @property
    def children(self) -> "list[Node]":
        return [Node(self.file, each) for each in parts(self.raw)]

    @property
    def tokens(self) -> list[str]:
        """Its own keywords and signs."""
        return [each.type for each in self.raw.children if not each.is_named] if self.raw is not None else []

    @property
    def bare(self) -> "Node":
        """Without parentheses, or the statement that only wraps it."""
        node = self
        while node.type in ("parenthesized_expression", "expression_statement", "non_null_expression"):
            node = node.child(0)
        return node

    @property
    def owner(self) -> "Node":
        return self.field("object", "value") if self.kind in ("member", "subscript") else Node(self.file)

    @property
    def key(self) -> "Node":
        return self.field("subscript", "index")

    @property
    def callee(self) -> "Node":
        return self.field("function", "constructor") if self.kind == "call" else Node(self.file)

    @property
    def arguments(self) -> "list[Node]":
        listed = self.field("arguments")
        return [listed] if listed.kind == "comprehension" else listed.children

    @property
    def left(self) -> "Node":
        return self.child(0) if self.type == "comparison_operator" else self.field("left", "name")

    @property
    def right(self) -> "Node":
        return self.child(1) if self.type == "comparison_operator" else self.field("right", "value")

    @property
    def operator(self) -> str:
        return next(iter(self.tokens), "")

    @property
    def label(self) -> "Node":
        """The node that names a variable, a member, a definition, or what a call calls."""
        node = self.callee if self.kind == "call" else self
        if node.kind == "function" and not node.field("name") and node.parent.right == node:
            node = node.parent.left or node.parent.field("key", "property")
            return node.field("attribute", "property") or node
        return node if node.kind == "name" else node.field("attribute", "property", "name")

    @property
    def name(self) -> str:
        return self.label.text

    def holds(self, other: "Node") -> bool:
        return bool(self) and self.file is other.file and self.start <= other.start and other.end <= self.end

    def ancestors(self) -> "Iterator[Node]":
        node = self
        while node := node.parent:
            yield node

    def inside(self, *kinds: str) -> "Node":
        return next((each for each in self.ancestors() if each.kind in kinds), Node(self.file))

    def walk(self, *, nested: bool = True) -> "Iterator[Node]":
        """In source order. Without `nested`, the functions and classes in it are given, and not entered."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            if nested or node is self or node.kind not in ("function", "class"):
                waiting += node.children[::-1]

    def own(self, *kinds: str) -> "list[Node]":
        return [each for each in self.walk(nested=False) if each.kind in kinds and each is not self]

    @property
    def function(self) -> "Node":
        return self.inside("function")

    @property
    def scope(self) -> "Node":
        return self.function or self.file.root

    @property
    def statement(self) -> "Node":
        for node in (self, *self.ancestors()):
            is_body = node.type.endswith("_statement") and node.parent.field("condition", "initializer") != node
            if node.parent.kind == "block" or is_body:
                return node
        return Node(self.file)

    @property
    def is_written(self) -> bool:
        return self.parent.kind in ("assignment", "update") and self.parent.left == self

    @property
    def is_called(self) -> bool:
        return bool(self) and self.parent.callee == self


def is_literal(node: Node) -> bool:
    """Whether it means the same in any file."""
    foreign = ("name", "call", "function", "member", "this", "interpolation", "template_substitution")
    return bool(node) and not any(each.kind in foreign for each in node.walk())


def string_of(node: Node) -> str | None:
    """What stands between the quotes of a plain string."""
    if node.kind != "string" or node.type == "concatenated_string" or not is_literal(node):
        return None
    if node.file.is_python:
        return node.file.between(node.child(0).end, node.child(-1).start)
    return node.text[1:-1]
