"""Values that may stand in for a missing one, each with what speaks for it."""

import re
from dataclasses import dataclass

from sleuth.repair.templates.draft import called
from sleuth.repair.templates.expectations import echoed, expected_values
from sleuth.repair.templates.nodes import Node, is_literal
from sleuth.repair.templates.scopes import assignments, parameter, returned
from sleuth.repair.templates.situation import Situation
from sleuth.repair.templates.writing import fitted, null

MAX_VALUES = 3
SCRIPT_METHODS = {
    "str": "trim trimStart trimEnd toUpperCase toLowerCase split replace replaceAll startsWith endsWith padStart "
    "padEnd charAt charCodeAt substring match repeat localeCompare",
    "list": "map filter reduce forEach push pop shift unshift some every find findIndex join sort reverse concat flat "
    "flatMap includes indexOf slice splice length",
    "int": "toFixed toPrecision",
}

_EXPECTED = "the test expects that value"
_EMPTY = {"str": '""', "list": "[]", "dict": "{}", "int": "0", "float": "0.0", "set": "set()", "tuple": "()"}
_ANNOTATED = (
    (r"(?i)list|sequence|iterable|array|.*\[\]", "list"),
    (r"(?i)dict|mapping|record", "dict"),
    (r"str(?:ing)?\b", "str"),
    (r"int\b|number\b", "int"),
    (r"float\b", "float"),
    (r"[sS]et\b", "set"),
    (r"bool", "bool"),
)
_SHAPES = {"string": "str", "list": "list", "list_comprehension": "list", "mapping": "dict", "number": "int"}
_SHAPES |= {"dictionary_comprehension": "dict", "true": "bool", "false": "bool", "comparison_operator": "bool"}
_RESULTS = dict.fromkeys(("len", "sum", "int", "round", "length", "Number", "count"), "int")
_RESULTS |= dict.fromkeys(("sorted", "list", "split", "map", "filter"), "list")
_RESULTS |= dict.fromkeys(
    ("str", "join", "strip", "lower", "upper", "title", "trim", "toUpperCase", "toLowerCase"), "str"
)


@dataclass(frozen=True, slots=True)
class Fallback:
    text: str
    reason: str
    """A clause: "the test expects it"."""


def results(situation: Situation, function: Node) -> list[Fallback]:
    """What a function could return when it has nothing to work on. An empty text stands for a bare `return`."""
    file, values, name = function.file, returned(function), called(function)
    annotation = function.field("return_type").text.lstrip(": ")
    if not values or function.own("yield", "yield_expression"):
        return [Fallback("", f"{name} returns no value elsewhere")]
    found = [Fallback(each, _EXPECTED) for each in expected_values(situation, file)]
    found += [Fallback(each, "the test expects that argument back") for each in echoed(situation, function)]
    found += [Fallback(each.text, f"{name} returns that on line {each.line}") for each in values if _is_short(each)]
    may_be_null = re.search(r"Optional|None|null|undefined|[aA]ny", annotation)
    nothing = "undefined" if "undefined" in annotation else null(file)
    found += [Fallback(nothing, "its annotation allows that")] if may_be_null else []
    found += [Fallback(empty(_annotated(annotation), function), f"it is annotated as {annotation}")]
    found += [Fallback(empty(shape(each), function), "that is the empty value of what it returns") for each in values]
    found += [] if annotation else [Fallback(nothing, "that stands for no result")]
    return _distinct(found)


def stand_ins(situation: Situation, node: Node) -> list[Fallback]:
    """What could take the place of an expression, going by how it is used."""
    used = [Fallback(empty(each, node), "that suits the way in which it is used") for each in uses(node)]
    if node.parent.kind == "assignment" and node.parent.right == node:
        name = node.parent.left.text
        later = [each for each in node.scope.own("name") if each.text == name and each.start > node.end]
        used += [Fallback(empty(kind, node), f"that suits the use of {name}") for each in later for kind in uses(each)]
    expected = [Fallback(fitted(each, node), _EXPECTED) for each in expected_values(situation, node.file)]
    is_result = node.function and node in [each.bare for each in returned(node.function)]
    own = results(situation, node.function) if is_result else []
    return _distinct([*used, *own, *(() if used else expected)]) or [
        Fallback(null(node.file), "that stands for no value")
    ]


def empty(kind: str, place: Node) -> str:
    if kind == "bool":
        return "False" if place.file.is_python else "false"
    text = "1" if kind == "one" else _EMPTY.get(kind, "")
    return fitted(text.replace('"', place.file.quote), place)


def shape(node: Node, depth: int = 2) -> str:
    """The type that an expression evidently has, by its name in Python. Empty if there is no telling."""
    node = node.bare
    if node.kind == "binary" and node.type not in _SHAPES:
        sides = (shape(each, depth - 1) for each in (node.left, node.right) if depth)
        return "int" if node.operator in "-*/" else next(filter(None, sides), "") if node.operator in "+%" else ""
    if node.kind == "name" and depth:
        given = parameter(node)
        assigned = (shape(each.right, depth - 1) for each in assignments(node))
        return _annotated(given.annotation if given else "") or next(filter(None, assigned), "")
    return _SHAPES.get(node.type) or _SHAPES.get(node.kind) or _RESULTS.get(node.name, "")


def uses(node: Node) -> list[str]:
    """The types that would do where `node` stands."""
    while node.parent.type == "parenthesized_expression":
        node = node.parent
    parent = node.parent
    if parent.kind == "member" and parent.owner == node:
        return _having(parent.name, node.file.is_python)
    if parent.kind == "subscript" and parent.owner == node:
        return ["list" if parent.key.kind in ("number", "slice") else "dict"]
    is_gone_through = parent.kind in ("loop", "for_in_clause") or parent.operator in ("in", "not in")
    if (is_gone_through and parent.right == node) or parent.kind in ("list_splat", "spread_element"):
        return ["list"]
    if parent.kind in ("binary", "update"):
        other = shape(parent.right if parent.left == node else parent.left)
        sign = parent.operator.removesuffix("=")
        return ["int", "one"] if sign in ("*", "/") else [other] if other else ["int", "str"][: 1 + (sign == "+")]
    if parent.type in ("argument_list", "arguments"):
        name = parent.parent.name
        if name in ("int", "float", "round", "abs", "range"):
            return ["int"]
        return ["dict"] if name in ("keys", "values", "entries", "dict", "update") else _by_callee(name)
    if parent.left.type == "object_pattern" or parent.type == "dictionary_splat":
        return ["dict"]
    return ["str"] if parent.type in ("interpolation", "template_substitution") else []


def _by_callee(name: str) -> list[str]:
    takes_many = name in ("len", "sum", "sorted", "list", "set", "tuple", "enumerate", "zip", "join", "extend", "any")
    return ["list"] if takes_many else ["str"] * (name in ("sub", "match", "search", "findall", "split"))


def _having(member: str, is_python: bool) -> list[str]:
    if is_python:
        return [each.__name__ for each in (str, list, dict, set) if hasattr(each, member)][:2]
    return [kind for kind, names in SCRIPT_METHODS.items() if member in names.split()] or ["dict"]


def _annotated(annotation: str) -> str:
    plain = re.sub(r"^['\"]?(?:\w+\.)?(?:Optional\[|Promise<)?(?:\w+\.)?", "", annotation)
    return next((kind for pattern, kind in _ANNOTATED if re.match(pattern, plain)), "")


def _is_short(value: Node) -> bool:
    return is_literal(value) and len(value.text) < 30 and "\n" not in value.text


def _distinct(found: list[Fallback]) -> list[Fallback]:
    first: dict[str, Fallback] = {}
    for each in found:
        first.setdefault(each.text, each)
    return [each for each in first.values() if each.text][:MAX_VALUES]
