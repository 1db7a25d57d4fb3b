"""The names that a function binds, and the constants that it reads."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from sleuth.codebase.nodes import ancestors, parts, walk
from sleuth.repair.edits.expressions import ACCESSES, SUBSCRIPTS, call_of
from sleuth.repair.edits.script import FUNCTIONS, Script, function_of, is_field, parent_type

SELVES = ("self", "cls", "this")
NAMES = ("identifier", "shorthand_property_identifier_pattern")

_ITEMS = ("const_spec", "var_spec", "const_item", "static_item")
_BINDS = {
    **dict.fromkeys(("assignment", "for_statement", "for_in_clause", "for_in_statement"), "left"),
    **dict.fromkeys(("named_expression", "variable_declarator", *_ITEMS), "name"),
    "as_pattern": "alias",
    "catch_clause": "parameter",
    "field_definition": "property",
    "public_field_definition": "name",
}
_DEFAULTS = frozenset(
    "assignment_pattern default_parameter object_assignment_pattern optional_parameter required_parameter "
    "typed_default_parameter typed_parameter".split()
)
_PATTERNS = frozenset(
    "array_pattern as_pattern_target dictionary_splat_pattern formal_parameters lambda_parameters list_pattern "
    "list_splat_pattern object_pattern parameters pattern_list rest_pattern tuple_pattern "
    "parameter parameter_declaration parameter_list variadic_parameter_declaration".split()
)


class Scope:
    """An outermost function, with those inside it."""

    def __init__(self, script: Script, holder: Node) -> None:
        self.bindings: dict[str, list[range]] = defaultdict(list)
        """For each name, the offsets at which it has a value."""
        self.text = script.text(holder)
        self.reads: Counter[str] = Counter()
        self.roles: dict[str, list[str]] = defaultdict(list)
        for node in walk(holder, named=True):
            for name in bound_by(node):
                self.bindings[script.text(name)].append(_reach(node, name, holder))
            if node.type == "shorthand_property_identifier" or (node.type in NAMES and is_read(node)):
                self.reads[script.text(node)] += 1
                self.roles[script.text(node)].append(role_of(node))

    def visible_at(self, node: Node) -> list[str]:
        return [
            name
            for name, reaches in self.bindings.items()
            if name != "_" and any(node.start_byte in each for each in reaches)
        ]


def bound_by(node: Node) -> list[Node]:
    """The names that a statement, a clause or a function's parameters bind."""
    if node.type in FUNCTIONS:
        target = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
    else:
        target = node.child_by_field_name(_BINDS[node.type]) if node.type in _BINDS else None
    return list(_names_in(target)) if target else []


def is_read(node: Node) -> bool:
    """Whether an identifier stands for a variable's value."""
    parent = node.parent
    if parent is None or parent.type in (*_PATTERNS, "dotted_name") or parent.type.endswith("_element"):
        return parent_type(node) == "spread_element"
    if parent.type in _DEFAULTS:
        return node != parts(parent)[0]
    if is_field(node, "left"):
        return not ("assignment" in parent.type or parent.type.startswith("for_"))
    return not is_field(node, "name", "attribute", "parameter", "alias")


def role_of(node: Node) -> str:
    """How a variable is used. Variables that are used alike probably hold the same type."""
    parent, call = node.parent, call_of(node)
    if parent is None:
        return ""
    if parent.type in ACCESSES:
        return "." + (parts(parent)[-1].text or b"").decode()
    if parent.type in SUBSCRIPTS:
        return "indexed" if node == parts(parent)[0] else "number"
    if parent.type in ("slice", "binary_operator", "update_expression") or parent.type.startswith("augmented"):
        return "number"
    if is_field(node, "function"):
        return "called"
    return "(" + (parts(call)[0].text or b"")[-60:].decode(errors="replace") if call else ""


def parameters_of(script: Script, name: str) -> list[str]:
    """Those of the file's function or class of this name, if all that have it agree."""
    found = {tuple(map(script.text, bound_by(each))) for each in definitions_of(script, name)}
    return [each for each in found.pop() if each not in SELVES] if len(found) == 1 else []


def definitions_of(script: Script, name: str) -> list[Node]:
    found = []
    for node in script.definitions.get(name, ()):
        if node.type in FUNCTIONS:
            found.append(node)
        else:
            members = parts(node.child_by_field_name("body"))
            found += [each for each in members if script.field(each, "name") in ("__init__", "constructor")]
    return found


def constants(script: Script) -> dict[str, list[Node]]:
    """The assignments outside any function, by the name that they set."""
    found: dict[str, list[Node]] = {}
    for node in script.all("assignment", "variable_declarator", "field_definition", "public_field_definition", *_ITEMS):
        value = node.child_by_field_name("right") or node.child_by_field_name("value")
        if value and value.type not in FUNCTIONS and function_of(node) is None:
            for name in bound_by(node):
                found.setdefault(script.text(name), []).append(node)
    return found


def _names_in(node: Node) -> Iterator[Node]:
    if node.type in (*NAMES, "property_identifier"):
        yield node
    elif node.type in _DEFAULTS or node.type in _PATTERNS or node.type == "pair_pattern":
        inner = [each for each in parts(node) if not each.type.endswith("_modifier")]
        for each in inner[:1] if node.type in _DEFAULTS else inner[1:] if node.type == "pair_pattern" else inner:
            yield from _names_in(each)


def _reach(binder: Node, name: Node, holder: Node) -> range:
    if binder.type in FUNCTIONS:
        return range(name.parent.end_byte if name.parent != binder and name.parent else name.end_byte, binder.end_byte)
    if binder.type == "for_in_clause" and binder.parent:
        return range(*binder.parent.byte_range)
    if body := binder.child_by_field_name("body"):
        return range(*body.byte_range)
    ends = (each for each in ancestors(binder) if each.type in ("statement_block", *FUNCTIONS))
    return range(binder.end_byte, next(ends, holder).end_byte)
