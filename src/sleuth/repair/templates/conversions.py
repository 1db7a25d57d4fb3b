"""A value of the wrong type: converted where it is used or where it enters, or checked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sleuth.repair.proposal import Approach
from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, ROBUST, Draft, Odds, by_place, called, shown
from sleuth.repair.templates.fallbacks import SCRIPT_METHODS
from sleuth.repair.templates.guards import Hazard, guards, inline
from sleuth.repair.templates.nodes import Node, is_literal
from sleuth.repair.templates.scopes import assignments, parameter, returned
from sleuth.repair.templates.situation import UNKNOWN, Situation, evaluated

MAX_MISFITS = 4

_NUMBERS = ("int", "float")
_LAZY = "dict_keys|dict_values|dict_items|map|filter|zip|generator|set|reversed|list_reverseiterator"
# By the type that is there and the type beside it or asked for. `$` stands for the value.
_FORMS = {
    ("str", "int"): ("int($)", "float($)"),
    ("str", "float"): ("float($)",),
    ("str", "bytes"): ("$.encode()",),
    ("bytes", "str"): ("$.decode()",),
    ("float", "int"): ("int($)",),
    ("float", "Decimal"): ("Decimal(str($))",),
    ("str", "Decimal"): ("Decimal($)",),
    ("list", "tuple"): ("tuple($)",),
    ("list", "set"): ("set($)",),
    ("str", "list"): ("[$]",),
    ("int", "list"): ("[$]",),
}
# What a message says of an argument: the type that is there is `has`, and the one that is needed follows.
_ARGUMENTS = (
    (r"'(?P<has>\w+)' object cannot be interpreted as an integer", "int"),
    (r"(?:real number(?: is required)?|a number is required), not '?(?P<has>\w+)", "float"),
    (r"type (?P<has>str) doesn't define __round__|bad operand type for abs\(\): '(?:str)'", "float"),
    (r"bytes-like object is required, not '(?P<has>\w+)'|must be encoded before hashing", "bytes"),
    (r"(?:must be str|must be a? ?string|expected str[\w ,.-]*), (?:not|got) '?(?P<has>\w+)", "str"),
    (r"string pattern on a (?P<has>bytes)", "str"),
    (rf"object of type '(?P<has>{_LAZY})' has no len|type (?:set) is not JSON", "list"),
    (r"unhashable type: '(?P<has>list)'", "tuple"),
)
_OPERANDS = (
    r"(?:for (?P<sign>\S+?)(?: or pow\(\))?:|between instances of) '(?P<left>[\w.]+)' and '(?P<right>[\w.]+)'",
    r"can only concatenate (?P<left>\w+) \(not \"(?P<right>\w+)\"\)",
    r"can't concat (?P<right>\w+) to (?P<left>\w+)",
)
_CHECKS = {"int": "(int, float)", "float": "(int, float)", "str": "str", "bytes": "bytes", "list": "list"}
_SCRIPT_FORMS = {"int": ("Number($)",), "str": ("String($)",), "list": ("Array.from($)", "Object.values($)")}
_RISKS = {
    "int": "Text that is no whole number raises ValueError, and a fraction is cut off.",
    "float": "Text that is no number raises ValueError.",
    "Number": "Text that is no number becomes NaN.",
    "str": "Any value is now accepted, and None becomes the text 'None'.",
    "String": "Any value is now accepted, and undefined becomes the text 'undefined'.",
    "$": "It assumes UTF-8, and fails on a value that has the right type already.",
}


@dataclass(frozen=True, slots=True)
class Misfit:
    node: Node
    has: str
    needs: str
    forms: tuple[str, ...] = ()


def wrong_types(situation: Situation) -> Iterator[Draft]:
    found = [*_operands(situation), *_others(situation), *_script(situation)] if situation.sites else []
    possible = [each for each in found if each.node and each.has != "NoneType" and _may_be(situation, each)]
    for rank, misfit in enumerate([each for each in possible if not is_literal(each.node)][:MAX_MISFITS]):
        for place, form in enumerate(misfit.forms or _forms(misfit.has, misfit.needs)):
            yield from _converted(situation, misfit, form, by_place(place + rank // 2, Odds.SURE))
        if rank == 0:
            yield from _checked(situation, misfit)


def blank_numbers(situation: Situation) -> Iterator[Draft]:
    if situation.says(r"(?:with base 10|string to float): ''$"):
        for call in [each for each in situation.here("call") if each.name in _NUMBERS and each.arguments][:2]:
            hazard = Hazard(call, call.arguments[0], "not $", "$", "$ is empty")
            yield from inline(situation, hazard)
            yield from guards(situation, hazard)


def wrong_results(situation: Situation) -> Iterator[Draft]:
    """An assertion that got its value in another type."""
    actual, expected = evaluated(situation.failure.actual), evaluated(situation.failure.expected)
    has, needs = type(actual).__name__, type(expected).__name__
    if UNKNOWN in (actual, expected) or None in (actual, expected) or has == needs:
        return
    is_same = str(actual).strip("[]()") == str(expected).strip("[]()")
    for function in situation.suspects[:2]:
        forms = _forms(has, needs) if function.file.is_python else _SCRIPT_FORMS.get(needs.replace("float", "int"), ())
        nodes = [each for each in returned(function) if is_same and not is_literal(each)]
        if has == "str" and needs in _NUMBERS and not function.file.is_python:
            sums = [
                each for each in function.walk() if each.kind in ("binary", "update") and each.operator in ("+", "+=")
            ]
            sides = [side for each in sums for side in (each.right, each.left)]
            nodes += [each for each in sides if each.kind in ("name", "member", "subscript") and not each.is_written]
            yield from _both_sides(sums)
        for node, form in [(node, form) for node in nodes[:MAX_MISFITS] for form in forms[:1]]:
            why = f"The test expects {situation.failure.expected}, and got {situation.failure.actual}."
            yield _at(node, form, QUICK, Odds.LIKELY, why)


def _both_sides(sums: list[Node]) -> Iterator[Draft]:
    for node in [each for each in sums if each.kind == "binary" and not any(map(is_literal, each.children))][:2]:
        splices = [writing.replace(side, f"Number({side.bare.text})") for side in (node.left, node.right)]
        title, why = (
            f"Add {shown(node.left)} and {shown(node.right)} as numbers",
            "With a string, + joins and does not add.",
        )
        yield Draft("conversion", ROBUST, Odds.LIKELY, splices, title, why, _RISKS["Number"])


def _forms(has: str, needs: str) -> tuple[str, ...]:
    general = ("str($)",) if needs == "str" else ("list($)",) if needs == "list" else ()
    return _FORMS.get((has, needs), ("float($)",) if (has, needs) == ("Decimal", "float") else general)


def _may_be(situation: Situation, misfit: Misfit) -> bool:
    value = situation.value(misfit.node)
    return value is UNKNOWN or not misfit.has or type(value).__name__ == misfit.has


def _operands(situation: Situation) -> Iterator[Misfit]:
    said = next(filter(None, map(situation.says, _OPERANDS)), None)
    nodes = situation.here("binary", "update")
    if situation.says("can't multiply sequence by non-int|not all arguments converted"):
        factors = (side for each in nodes if each.operator[0] in "*%" for side in (each.left, each.right))
        yield from (Misfit(side, "str", "int") for side in factors if not side.is_written)
    if not said or "NoneType" in said[0]:
        return
    left, right = (said[side].rpartition(".")[2] for side in ("left", "right"))
    sign = said.groupdict().get("sign") or ("+" if "concat" in said[0] else "")
    for node in [each for each in nodes if each.operator.startswith(sign)]:
        sides = [Misfit(node.right, right, left), Misfit(node.left, left, right)]
        if left == right == "str":
            sides = [Misfit(each.node, "str", "int") for each in sides]
        if _may_be(situation, sides[0]) and _may_be(situation, sides[1]):
            yield from (each for each in sides if not each.node.is_written and (sign[:1] == "+" or each.needs != "str"))
    for call in situation.here("call") if not nodes else ():
        if call.name == "sum" and call.arguments and right == "str":
            yield Misfit(call.arguments[0], "", "", ("map(int, $)", "map(float, $)"))


def _others(situation: Situation) -> Iterator[Misfit]:
    given = [each for call in situation.here("call") for each in call.arguments if each.type != "keyword_argument"]
    subscripts = situation.here("subscript")
    for pattern, needs in _ARGUMENTS:
        if said := situation.says(pattern):
            has = said["has"] or ("set" if needs == "list" else "str")
            yield from (
                Misfit(each, has, needs) for each in (*given, *(each.key for each in subscripts if has == "list"))
            )
    if said := situation.says(r"indices must be integers(?: or slices)?, not '?(str|float)"):
        yield from (Misfit(each.key, said[1], "int", ("int($)",)) for each in subscripts)
    if said := situation.says(rf"'({_LAZY})' object is not subscriptable"):
        yield from (Misfit(each.owner, said[1], "list") for each in subscripts)
    if situation.says(r"sequence item \d+: expected str"):
        yield from (Misfit(each, "", "", ("map(str, $)",)) for each in given if each.parent.parent.name == "join")
        yield from (Misfit(each.field("body"), "", "str") for each in given if each.kind == "comprehension")
    if situation.says(r"Unknown format code '\w' for object of type 'str'"):
        formatted = (each.child(0) for each in situation.here("interpolation") if each.field("format_specifier"))
        yield from (Misfit(each, "str", "float", ("float($)", "int($)")) for each in formatted)
    if situation.says(r"invalid literal for int\(\) with base 10: '-?\d+\.\d+'"):
        yield from (Misfit(each, "str", "float") for each in given if each.parent.parent.name == "int")
    if (said := situation.says(r"'(int|float|bytes|\w*Path)' object has no attribute '(\w+)'")) and hasattr(
        str, said[2]
    ):
        yield from (Misfit(each.owner, said[1], "str") for each in situation.here("member") if each.name == said[2])


def _script(situation: Situation) -> Iterator[Misfit]:
    if said := situation.says(r"\.(\w+) is not a function"):
        needs = next((kind for kind, names in SCRIPT_METHODS.items() if said[1] in names.split()), "")
        owners = (each.owner for each in situation.here("member") if needs and each.name == said[1])
        yield from (Misfit(each, "", needs, _SCRIPT_FORMS[needs]) for each in owners)
    elif situation.says(r"is not iterable") and not situation.sites[0].file.is_python:
        for loop in [each for each in situation.here("loop") if each.right.kind != "call"]:
            form = "Object.entries($)" if loop.left.type == "array_pattern" else "Object.values($)"
            yield Misfit(loop.right, "", "list", (form,))


def _applied(form: str, node: Node) -> str:
    is_bare_generator = node.type == "generator_expression" and node.parent.kind == "call"
    text = form.replace("$", node.operand if form[0] == "$" else node.bare.text)
    return f"({text})" if is_bare_generator else text


def _risk(form: str) -> str:
    name = re.split(r"[.(]", form.removeprefix("map(").replace(",", "("))[0]
    return _RISKS.get(name, "A value of an unexpected type is now converted, and no longer refused.")


def _at(node: Node, form: str, approach: Approach, odds: Odds, why: str, where: str = "") -> Draft:
    text = _applied(form, node)
    title = f"Use {shown(text)}{where}"
    return Draft("conversion", approach, odds, [writing.replace(node, text)], title, why, _risk(form))


def _converted(situation: Situation, misfit: Misfit, form: str, odds: Odds) -> Iterator[Draft]:
    node, file = misfit.node.bare, misfit.node.file
    why = f"{shown(node)} is of type {misfit.has} here, where {misfit.needs} is needed."
    why = why if misfit.has else f"Line {node.line} cannot work with the type of {shown(node)}."
    if form == "int($)" and node.operator == "/" and node.kind == "binary":
        splices = [writing.replace(node, f"{node.left.text} // {node.right.text}")]
        yield Draft("conversion", BEST, odds, splices, "Divide with // instead of /", why, "The remainder is dropped.")
    yield _at(misfit.node, form, QUICK, odds, why)
    if form.startswith("map("):
        return
    for assignment in [each for each in assignments(node)[:1] if each.right and not is_literal(each.right)]:
        yield _at(assignment.right, form, BEST, odds, why, f" where {shown(node)} is set")
    if parameter(node) and not assignments(node) and node.kind == "name":
        line = f"{node.text} = {_applied(form, node)}"
        title = f"Set {line} at the start of {called(node.function)}"
        splices = writing.at_start(node.function, [line + file.semicolon])
        yield Draft("conversion", ROBUST, by_place(1, odds), splices, title, why, _risk(form))
        for call, given in situation.callers(node.function):
            if node.text in given and not is_literal(given[node.text]):
                yield _at(given[node.text], form, BEST, by_place(1, odds), why, f" in the call of {call.name}")


def _checked(situation: Situation, misfit: Misfit) -> Iterator[Draft]:
    node, quote = misfit.node.bare, misfit.node.file.quote
    if misfit.needs not in _CHECKS or node.kind not in ("name", "member", "subscript"):
        return
    if node.file.is_python:
        good = f"isinstance($, {_CHECKS[misfit.needs]})"
        bad, what = f"not {good}", "number" if misfit.needs in _NUMBERS else misfit.needs
    elif misfit.needs == "list":
        good, bad, what = "Array.isArray($)", "!Array.isArray($)", "array"
    else:
        what = "string" if misfit.needs == "str" else "number"
        good, bad = (f"typeof $ {sign} {quote}{what}{quote}" for sign in ("===", "!=="))
    state = "$ is not " + {"array": "an array", "bytes": "bytes"}.get(what, f"a {what}")
    yield from guards(
        situation,
        Hazard(
            node.parent.parent if node.parent.type == "argument_list" else node.parent,
            node,
            bad,
            good,
            state,
            "type-check",
        ),
    )
