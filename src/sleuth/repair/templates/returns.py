"""A function that works its result out, and does not return it."""

from collections.abc import Iterator, Sequence

from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, ROBUST, Draft, Odds, by_place, called, shown
from sleuth.repair.templates.fallbacks import empty, results
from sleuth.repair.templates.nodes import Node
from sleuth.repair.templates.scopes import bindings, returned
from sleuth.repair.templates.situation import Situation

_BRANCHES = ("block", "elif_clause", "else_clause", "except_clause", "catch_clause", "case_clause")
_COMPOUND = ("if_statement", "try_statement", "with_statement", "match_statement", *_BRANCHES)
_EFFECTS = ("print", "log", "append", "push", "add", "extend", "update", "sort", "debug", "info", "warn", "forEach")
_VALUES = ("call", "binary", "name", "member", "subscript", "await", "comprehension", "list", "mapping", "tuple")
_VALUES_TOO = ("boolean_operator", "not_operator", "conditional_expression", "ternary_expression", "true", "false")
_USE_RESULTS = ("map", "flatMap", "reduce", "then", "find", "filter")
_RISK = "Callers that relied on getting nothing back now get a value."


def lost_results(situation: Situation) -> Iterator[Draft]:
    """Where the only symptom is an empty result."""
    is_empty = situation.says(
        r"^assert None\b|unexpectedly None|^None (?:!=|is not)|!= None$|expected undefined|NoneType"
    )
    if is_empty or any(each in (situation.failure.actual or "") for each in ("None", "undefined", "NaN")):
        unfinished = [site.nodes[0].function for site in situation.sites]
        for place, function in enumerate([each for each in situation.suspects if each not in unfinished][:5]):
            callbacks = [
                each for each in function.walk() if each.kind == "function" and each.parent.type == "arguments"
            ]
            for each in (function, *(each for each in callbacks if each.parent.parent.name in _USE_RESULTS)):
                yield from missing_return(situation, each, by_place(place // 2))


def missing_return(situation: Situation, function: Node, odds: Odds, kinds: Sequence[str] = ()) -> Iterator[Draft]:
    body, name = function.field("body"), called(function)
    if body.kind != "block" or function.own("yield", "yield_expression") or name in ("__init__", "constructor"):
        return
    ends = _ends(body)
    for end in ends:
        value = end.bare
        is_value = value.kind in (*_VALUES, *_VALUES_TOO, "number") or (value.kind == "string" and end != body.child(0))
        if is_value and not (value.kind == "call" and value.name in _EFFECTS) and situation.ran(end):
            why = f"{name} works out {shown(value)} on line {end.line}, and drops it."
            splices = [writing.prefix(end, "return ")]
            yield Draft("return", BEST, odds, splices, f"Return {shown(value)} from {name}", why, _RISK)
    if any(end.kind not in ("return_statement", "raise") for end in ends):
        yield from _appended(situation, function, odds, kinds)
    for bare in [each for each in function.own("return_statement") if not each.children and situation.ran(each)][:2]:
        for text in _kept(function, bare.start)[:2]:
            splices = [writing.replace(bare, f"return {text}{bare.file.semicolon}")]
            why = f"Line {bare.line} returns without a value."
            yield Draft("return", BEST, by_place(1, odds), splices, f"Return {text} from {name}", why, _RISK)


def _appended(situation: Situation, function: Node, odds: Odds, kinds: Sequence[str]) -> Iterator[Draft]:
    last, name, semicolon = function.field("body").child(-1), called(function), function.file.semicolon
    why = f"{name} can reach its end without a return."
    for place, text in enumerate(_kept(function, last.end)[:3]):
        splices = [writing.after(last, [f"return {text}{semicolon}"])]
        yield Draft("return", BEST, by_place(place, odds), splices, f"Return {text} at the end of {name}", why, _RISK)
    if returned(function):
        values = [*(empty(kind, function) for kind in kinds), *(each.text for each in results(situation, function))]
        for text in [each for each in dict.fromkeys(values) if each not in ("", "None", "undefined")][:2]:
            splices = [writing.after(last, [f"return {text}{semicolon}"])]
            risk = f"A case that {name} does not handle now gives {text}, and no longer shows."
            yield Draft("default", ROBUST, Odds.FAIR, splices, f"Return {text} at the end of {name}", why, risk, True)


def _ends(body: Node) -> list[Node]:
    """The statements after which the function ends, and each `if` that it can pass by."""
    found, waiting = [], [body]
    while waiting:
        node = waiting.pop()
        if node.kind == "block":
            waiting += node.children[-1:]
        elif node.kind in _COMPOUND:
            waiting += [each for each in node.children if each.kind in _BRANCHES or each.type.endswith("_statement")]
            if node.type == "if_statement" and node.child(-1).type != "else_clause":
                found.append(node)
        else:
            found.append(node)
    return found


def _kept(function: Node, offset: int) -> list[str]:
    """The variables that may hold the result, the one used last first."""
    own = {
        name
        for name, places in bindings(function).items()
        if any(each.start < offset and (each.is_written or each.parent.kind == "function") for each in places)
        and (function.file.is_python or any(each.statement.parent == function.field("body") for each in places))
    }
    used = [each.label for each in function.own("name", "function") if each.start < offset][::-1]
    filled = [each for each in used if each.is_written or each.parent.owner == each or each.parent.kind == "function"]
    found = [each.text for each in (*filled, *used) if each.text in own]
    if function.inside("class") and function.name and not returned(function):
        found.insert(1, "self" if function.file.is_python else "this")
    return list(dict.fromkeys(found))
