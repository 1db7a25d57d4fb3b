"""Reading expressions alike in every language, and writing them with the parentheses that they need."""

from dataclasses import dataclass

from tree_sitter import Node

from sleuth.codebase.nodes import parts
from sleuth.repair.edits.script import CALLS, Script, is_field, parent_type

ATOM, UNARY, LOOSEST = 20, 14, 0
CHOICE = 2
ACCESSES = ("attribute", "member_expression", "selector_expression", "field_expression")
SUBSCRIPTS = ("subscript", "subscript_expression", "index_expression")
SLICES = ("slice", "slice_expression", "range_expression")
NUMBERS = ("integer", "float", "number", "int_literal", "integer_literal", "float_literal")
STRINGS: tuple[str, ...] = ("string", "template_string", "concatenated_string")
STRINGS += ("string_literal", "interpreted_string_literal", "raw_string_literal")
TERNARIES = ("conditional_expression", "ternary_expression")
NOTHING = ("none", "null", "undefined", "nil")
TRUTHS = ("true", "false", "boolean_literal")
LOGICAL = ("and", "or", "&&", "||")
SCALINGS = ("*", "/", "//", "%", "**")
ORDERINGS = ("<", "<=", ">", ">=")
EQUALITIES = ("==", "!=", "===", "!==", "is", "is not")
COMPARISONS = (*ORDERINGS, *EQUALITIES, "in", "not in", "instanceof")


def _levels(table: dict[int, str]) -> dict[str, int]:
    return {sign: level for level, signs in table.items() for sign in signs.split(",")}


_SHARED = {11: "<<,>>,>>>", 12: "+,-", 13: "*,/,//,%,@", 15: "**"}
_PYTHON = _levels({3: "or", 4: "and", 6: ",".join(COMPARISONS), 7: "|", 8: "^", 9: "&"} | _SHARED)
_PYTHON_NOT = 5
_SCRIPT = _levels(
    {3: "||,??", 4: "&&", 5: "|", 6: "^", 7: "&", 8: "==,!=,===,!==", 9: "<,<=,>,>=,in,instanceof"} | _SHARED
)
_GO = _levels({3: "||", 4: "&&", 9: "==,!=,<,<=,>,>=", 12: "+,-,|,^", 13: "*,/,%,<<,>>,&,&^"})
_RUST = _levels({3: "||", 4: "&&", 6: "==,!=,<,<=,>,>=", 7: "|", 8: "^", 9: "&"} | _SHARED)
_LEVELS = {"python": _PYTHON, "go": _GO, "rust": _RUST}
_BINARY = ("binary_operator", "boolean_operator", "comparison_operator", "binary_expression")
_UNARY = (
    "unary_operator",
    "unary_expression",
    "await",
    "await_expression",
    "update_expression",
    "reference_expression",
)
_CASTS = ("as_expression", "satisfies_expression")
_LOOSE = frozenset(
    "arrow_function assignment_expression augmented_assignment_expression expression_list lambda named_expression "
    "sequence_expression yield yield_expression closure_expression range_expression return_expression".split()
)
_TESTING = frozenset(
    "do_statement elif_clause for_clause for_statement if_expression if_statement match_pattern ternary_expression "
    "while_expression while_statement".split()
)
_POSTFIX = ("non_null_expression", "await", "slice_expression", "try_expression", "type_assertion_expression")


@dataclass(frozen=True, slots=True)
class Code:
    text: str
    strength: int = ATOM
    """How tightly its outermost operator binds."""

    def at_least(self, strength: int) -> str:
        return self.text if self.strength >= strength else f"({self.text})"


@dataclass(frozen=True, slots=True)
class Operation:
    left: Node
    token: Node
    sign: str
    right: Node


def operations(node: Node | None) -> list[Operation]:
    """One for a binary expression, more for a chain such as `a < b < c`, and none for anything else."""
    if node is None or node.type not in _BINARY:
        return []
    tokens = node.children_by_field_name("operators" if node.type == "comparison_operator" else "operator")
    operands = parts(node)
    return [
        Operation(left, token, token.type, right)
        for left, token, right in zip(operands, tokens, operands[1:], strict=False)
    ]


def operation(node: Node | None) -> Operation | None:
    found = operations(node)
    return found[0] if len(found) == 1 else None


def sign_of(node: Node | None) -> str:
    return next((each.sign for each in operations(node)), "")


def level(script: Script, sign: str) -> int:
    return _LEVELS.get(script.grammar, _SCRIPT).get(sign, LOOSEST)


def code(script: Script, node: Node) -> Code:
    return Code(script.text(node), _strength(script, node))


def joined(script: Script, left: Code, sign: str, right: Code, space: str = " ") -> Code:
    own = level(script, sign)
    return Code(f"{left.at_least(own)}{space}{sign}{space}{right.at_least(own + 1)}", own)


def negated(script: Script, inner: Code) -> Code:
    if script.is_python:
        return Code(f"not {inner.at_least(_PYTHON_NOT)}", _PYTHON_NOT)
    return Code(f"!{inner.at_least(UNARY)}", UNARY)


def needed(script: Script, node: Node) -> int:
    """How tightly whatever takes the node's place must bind."""
    parent = node.parent
    if parent is None:
        return LOOSEST
    if sign := sign_of(parent):
        if sign == "??":
            return level(script, "&&") + 1  # JavaScript refuses it beside a bare || or &&.
        is_left = node == parts(parent)[0]
        if sign == "**":
            return ATOM if is_left else UNARY
        return level(script, sign) + (not is_left or parent.type == "comparison_operator")
    if parent.type in (*ACCESSES, *SUBSCRIPTS, *CALLS, *_POSTFIX):
        return ATOM if node == parts(parent)[0] else LOOSEST
    if parent.type in ("not_operator", *_UNARY, *_CASTS):
        return _strength(script, parent)
    if parent.type == "type_cast_expression":
        return UNARY
    if parent.type in ("list_splat", "dictionary_splat"):
        return level(script, "|")
    return CHOICE + 1 if parent.type in (*TERNARIES, "if_clause", "for_in_clause") else LOOSEST


def bare(node: Node) -> Node:
    while node.type == "parenthesized_expression" and len(parts(node)) == 1:
        node = parts(node)[0]
    return node


def with_parentheses(node: Node) -> Node:
    while node.parent and node.parent.type == "parenthesized_expression":
        node = node.parent
    return node


def negation_of(script: Script, node: Node | None) -> Node | None:
    """What `not` or `!` is applied to, if the node is one of them."""
    return after_sign(node, "not" if script.is_python else "!")


def after_sign(node: Node | None, sign: str) -> Node | None:
    """The operand, if the node applies this unary operator."""
    is_it = node is not None and node.type in ("not_operator", *_UNARY) and node.children[0].type == sign
    return next(iter(parts(node)), None) if is_it else None


def branches(node: Node) -> tuple[Node, Node, Node] | None:
    """A ternary's condition, and its values when that is true and when it is false."""
    if node.type not in TERNARIES or len(parts(node)) != 3:
        return None
    first, second, third = parts(node)
    return (first, second, third) if node.type == "ternary_expression" else (second, first, third)


def is_tested(script: Script, node: Node) -> bool:
    """Whether only its truth is used."""
    node = with_parentheses(node)
    parent = node.parent
    if parent is None:
        return False
    if sign_of(parent) in LOGICAL:
        return is_tested(script, parent) or (sign_of(parent) in ("and", "&&") and node == parts(parent)[0])
    if ternary := branches(parent):
        return node == ternary[0]
    if script.grammar == "go" and parent.type == "for_statement":
        return node.type not in ("block", "for_clause", "range_clause")
    if parent_type(parent) == "expression_case" and parent.type == "expression_list" and parent.parent:
        return not script.field(parent.parent.parent, "value")
    if parent.type in _TESTING and not node.type.startswith("let_"):
        return is_field(node, "condition")
    return parent.type == "if_clause" or negation_of(script, parent) is not None


def arguments(node: Node) -> list[Node]:
    listed = node.child_by_field_name("arguments") if node.type in CALLS else None
    return parts(listed) if listed and listed.type in ("argument_list", "arguments") else []


def call_of(argument: Node) -> Node | None:
    is_argument = argument.parent and parent_type(argument) in ("argument_list", "arguments")
    return argument.parent.parent if is_argument and argument.parent else None


def member(node: Node) -> Node | None:
    """The name after the dot."""
    return next(filter(None, map(node.child_by_field_name, ("attribute", "property", "field"))), None)


def last_name(script: Script, node: Node | None) -> str:
    """Of a variable, an attribute, or what a call calls."""
    if node and node.type in CALLS:
        node = node.child_by_field_name("function") or node.child_by_field_name("constructor")
    if node and node.type in ACCESSES:
        return script.text(member(node))
    return script.text(node) if node and node.type == "identifier" else ""


def _strength(script: Script, node: Node) -> int:
    if sign := sign_of(node):
        return level(script, sign)
    if node.type == "not_operator":
        return _PYTHON_NOT
    if node.type in _UNARY:
        return UNARY
    if node.type == "type_cast_expression":
        return level(script, "*")
    if node.type in _CASTS:
        return level(script, "<")
    return CHOICE if node.type in TERNARIES else 1 if node.type in _LOOSE else ATOM
