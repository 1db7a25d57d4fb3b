"""A guess at what an expression holds, from its form and from how its function uses it. It only weighs edits."""

import re
from collections import Counter, defaultdict
from enum import Enum, auto
from weakref import WeakKeyDictionary

from tree_sitter import Node

from sleuth.codebase.nodes import ancestors, parts, walk
from sleuth.repair.edits.expressions import (
    ACCESSES,
    COMPARISONS,
    NUMBERS,
    ORDERINGS,
    STRINGS,
    SUBSCRIPTS,
    TRUTHS,
    after_sign,
    bare,
    call_of,
    last_name,
    negation_of,
    operation,
)
from sleuth.repair.edits.script import CALLS, FUNCTIONS, Script, is_field


class Sort(Enum):
    NUMBER = auto()
    TEXT = auto()
    TRUTH = auto()
    OBJECT = auto()
    """Also text that is known only by being indexed, measured or looped over."""


def _table(words: dict[Sort, str]) -> dict[str, Sort]:
    return {word: sort for sort, listed in words.items() for word in listed.split()}


_TEXT_METHODS = (
    "charAt format join lower lstrip padEnd padStart replace rstrip strip substring toLowerCase toUpperCase trim upper"
)
_OF_FORM = _table(
    {
        Sort.NUMBER: " ".join(NUMBERS),
        Sort.TEXT: " ".join(STRINGS),
        Sort.TRUTH: " ".join(TRUTHS),
        Sort.OBJECT: "array dictionary dictionary_comprehension list list_comprehension new_expression object "
        "set tuple composite_literal func_literal",
    }
)
_OF_NAME = _table(
    {
        Sort.NUMBER: "abs bisect bisect_left bisect_right ceil count end findIndex float floor index indexOf int "
        "lastIndexOf len length Number number ord parseFloat parseInt rfind round size start sum tell",
        Sort.TEXT: f"chr group repr str String string toFixed toString {_TEXT_METHODS}",
        Sort.TRUTH: "all any bool boolean endswith endsWith every hasattr includes isinstance some startswith "
        "startsWith",
        Sort.OBJECT: "dict Dict filter items keys list List map range set sorted split splitlines tuple values",
    }
)
_OF_TYPE = {
    Sort.NUMBER: re.compile(r"(?:u?int|float|[iuf])(?:8|16|32|64|128)|u?int|[iu]size|byte|rune"),
    Sort.TEXT: re.compile(r"string|String|&str"),
    Sort.TRUTH: re.compile(r"bool"),
    Sort.OBJECT: re.compile(r"(?:\[|\*|map\[|func\(|error$|Vec<|&\[).*+"),
}
_TYPED = ("parameter_declaration", "var_spec", "parameter", "let_declaration")
_ARITHMETIC = ("-", "/", "//", "**", "<<", ">>")
_ASSIGNING = ("assignment", "assignment_expression", "augmented_assignment", "augmented_assignment_expression")
_VARIABLES = ("identifier", *ACCESSES)
_NUMERIC = re.compile(
    r"(?i:(?:^|_)(?:[ijnxy]|len|pos|idx|end|col|num|lo|hi|mid|low|high|min|max)$|count|size|length|index|offset"
    r"|start$|stop$|depth|level|width|height|lineno|total|limit|step)"
)
_known: WeakKeyDictionary[Script, dict[int, dict[str, Sort]]] = WeakKeyDictionary()


def sort_of(script: Script, node: Node) -> Sort | None:
    node = bare(node)
    if node.type in _VARIABLES:
        return sort_of_name(script, script.text(node), node) or _by_form(script, node, {})
    return _by_form(script, node, _variables(script, node))


def sort_of_name(script: Script, name: str, at: Node) -> Sort | None:
    return _variables(script, at).get(name) or (Sort.NUMBER if _NUMERIC.search(name.rpartition(".")[2]) else None)


def fit(one: Sort | None, other: Sort | None) -> float:
    """The odds that two expressions can take each other's place, against 1 where nothing is known."""
    if one is None or other is None:
        return 1
    return 1.8 if one is other else 0.6 if {one, other} == {Sort.TEXT, Sort.OBJECT} else 0.15


def _variables(script: Script, at: Node) -> dict[str, Sort]:
    holder = [script.root, *(each for each in ancestors(at) if each.type in FUNCTIONS)][-1]
    by_holder = _known.setdefault(script, {})
    if holder.id not in by_holder:
        votes: dict[str, Counter[Sort]] = defaultdict(Counter)
        found = by_holder[holder.id] = {}
        for node in walk(holder, named=True) if holder != script.root else ():
            if node.type in _VARIABLES and node.end_byte - node.start_byte < 80:
                for sort, weight in ((_as_set(script, node, found), 2), (_as_used(script, node, found), 1)):
                    if sort:
                        votes[name := script.text(node)][sort] += weight
                        is_text = votes[name][Sort.TEXT] and votes[name].most_common(1)[0][0] is Sort.OBJECT
                        found[name] = Sort.TEXT if is_text else votes[name].most_common(1)[0][0]
    return by_holder[holder.id]


def _by_form(script: Script, node: Node, variables: dict[str, Sort], depth: int = 0) -> Sort | None:
    node = bare(node)
    if (each := operation(node)) and depth < 8:
        if each.sign in COMPARISONS:
            return Sort.TRUTH
        sides = [_by_form(script, side, variables, depth + 1) for side in (each.left, each.right)]
        if Sort.TEXT in sides and each.sign not in ("and", "&&"):
            return Sort.TEXT
        return sides[0] or sides[1] or (Sort.NUMBER if each.sign in (*_ARITHMETIC, "*") else None)
    if negation_of(script, node):
        return Sort.TRUTH
    if node.type in _VARIABLES:
        return variables.get(script.text(node)) or (Sort.NUMBER if last_name(script, node) == "length" else None)
    if node.type in CALLS and last_name(script, node) in ("min", "max"):
        return Sort.NUMBER
    if node.type in ("call", "call_expression"):
        name = last_name(script, node)
        return (_of_type(name) if script.is_compiled else None) or _OF_NAME.get(name)
    return Sort.NUMBER if after_sign(node, "-") or script.field(node, "operator") == "-" else _OF_FORM.get(node.type)


def _as_set(script: Script, node: Node, variables: dict[str, Sort]) -> Sort | None:
    if script.is_compiled:
        return _as_declared(script, node, variables)
    parent = node.parent
    is_declaration = parent and parent.type.endswith(("_parameter", "_declarator", "assignment_pattern"))
    if parent is None or not (is_declaration or parent.type in _ASSIGNING) or node != parts(parent)[0]:
        return None
    if declared := re.search(r"(\w++)(\[\])?", script.field(parent, "type").replace("Optional", "")):
        return Sort.OBJECT if declared[2] else _OF_NAME.get(declared[1])
    value = parent.child_by_field_name("right") or parent.child_by_field_name("value")
    return _by_form(script, value, variables) if value else None


def _as_declared(script: Script, node: Node, variables: dict[str, Sort]) -> Sort | None:
    parent = node.parent
    if parent and parent.type in _TYPED and is_field(node, "name", "pattern"):
        value = parent.child_by_field_name("value")
        return _of_type(script.field(parent, "type")) or (_by_form(script, value, variables) if value else None)
    if parent and parent.parent and parent.type == "expression_list" and is_field(parent, "left"):
        names, values = parts(parent), parts(parent.parent.child_by_field_name("right"))
        is_paired = len(names) == len(values) and parent.parent.type != "range_clause"
        return _by_form(script, values[names.index(node)], variables) if is_paired else None
    return None


def _of_type(name: str) -> Sort | None:
    return next((sort for sort, pattern in _OF_TYPE.items() if pattern.fullmatch(name)), None)


def _as_used(script: Script, node: Node, variables: dict[str, Sort]) -> Sort | None:
    parent, call = node.parent, call_of(node)
    if parent is None:
        return None
    if parent.type in (*ACCESSES, *SUBSCRIPTS, *CALLS, "slice_expression") and node == parts(parent)[0]:
        is_text = parent.type in ACCESSES and last_name(script, parent) in _TEXT_METHODS.split()
        return Sort.TEXT if is_text else Sort.OBJECT
    if parent.type in ("slice", "update_expression", "inc_statement", "dec_statement", "range_expression"):
        return Sort.NUMBER
    if each := operation(parent):
        other = _by_form(script, each.right if node == each.left else each.left, variables)
        if each.sign in ("+", "==", "!=", "===", "!==") or other is Sort.TEXT:
            return other if each.sign not in ("*", "%", "and", "&&") else None
        return Sort.NUMBER if each.sign in (*_ARITHMETIC, *ORDERINGS) else None
    if call:
        return {"len": Sort.OBJECT, "range": Sort.NUMBER, "enumerate": Sort.OBJECT}.get(last_name(script, call))
    return Sort.OBJECT if parent.type.startswith("for_") and is_field(node, "right") else None
