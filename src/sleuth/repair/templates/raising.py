"""Errors that a test or a caller waits for: of another type, with their cause, or not raised at all."""

import builtins
import re
from collections.abc import Iterator

from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, ROBUST, Draft, Odds, by_place, called, shown
from sleuth.repair.templates.expectations import Wanted, wanted_error
from sleuth.repair.templates.imports import imports_of
from sleuth.repair.templates.nodes import Node, is_literal
from sleuth.repair.templates.scopes import parameters, passed, unused_name, visible
from sleuth.repair.templates.situation import UNKNOWN, Situation
from sleuth.repair.templates.source import Splice

_NOT_RAISED = (
    r"DID NOT RAISE|not raised|did not throw|Missing expected (?:exce|reje)|to throw an error|instead of reject"
)
_SCRIPT_ERRORS = ("Error", "TypeError", "RangeError", "SyntaxError", "ReferenceError", "URIError")
_CHECKED = {"int": "int", "float": "(int, float)", "str": "str", "list": "list", "dict": "dict", "bytes": "bytes"}


def raise_statement(
    situation: Situation, wanted: Wanted, place: Node, message: str, cause: str = ""
) -> tuple[str, list[Splice]]:
    """Without a semicolon, and with the import that its type needs."""
    file = place.file
    text = writing.quoted(file, wanted.message or message)
    if file.is_python:
        statement = f"raise {wanted.type}({text})" + (f" from {cause}" if cause else "")
    else:
        statement = f"throw new {wanted.type}({text}{f', {{ cause: {cause} }}' if cause else ''})"
    return statement, _imported(situation, wanted, place)


def verb(place: Node) -> str:
    return "Raise" if place.file.is_python else "Throw"


def errors(situation: Situation) -> Iterator[Draft]:
    if not (wanted := wanted_error(situation)):
        return
    calls = [each for each in wanted.place.walk() if each.kind == "call"][:8]
    tried = [(call, each) for call in calls for each in situation.project.callees(call) if not each.file.is_test]
    if situation.says(_NOT_RAISED):
        for function in dict.fromkeys([*(each for _, each in tried), *situation.suspects]):
            yield from _never_raised(function, wanted)
        for call, function in tried:
            yield from _validations(situation, wanted, call, function)
        return
    statements = [each.nodes[0].statement for each in situation.sites if not each.file.is_test][:2]
    # Node's assert reports an error of the wrong type without its frames.
    statements = statements or [each.statement for _, function in tried for each in function.own("raise", "call")]
    for place, statement in enumerate(list(dict.fromkeys(statements))[:4]):
        if statement.kind == "raise":
            yield from _retyped(situation, wanted, statement)
        elif not statement.holds(wanted.place) and situation.error != wanted.type:
            yield from _wrapped(situation, wanted, statement, by_place(place))


def _imported(situation: Situation, wanted: Wanted, place: Node) -> list[Splice]:
    is_built_in = hasattr(builtins, wanted.type) if place.file.is_python else wanted.type in _SCRIPT_ERRORS
    if is_built_in or wanted.type in visible(place):
        return []
    return next(([splice] for splice, _ in imports_of(situation.project, place.file, wanted.type)), [])


def _retyped(situation: Situation, wanted: Wanted, statement: Node) -> Iterator[Draft]:
    made = statement.child(0)
    old = made.callee or made
    if old.name[:1].isupper() and old.name != wanted.type:
        splices = [*_imported(situation, wanted, statement), writing.replace(old, wanted.type)]
        why = f"Line {statement.line} raises {old.name}, and {wanted.reason}."
        risk = f"Callers that catch {old.name} may no longer catch this."
        yield Draft(
            "error-type",
            QUICK,
            Odds.LIKELY,
            splices,
            f"{verb(statement)} {wanted.type} instead of {old.name}",
            why,
            risk,
        )


def _is_a_holder(use: Node) -> bool:
    return use.parent.owner == use and not use.parent.is_called


def _wrapped(situation: Situation, wanted: Wanted, statement: Node, odds: Odds) -> Iterator[Draft]:
    file, function, body = statement.file, statement.function, writing.indented(statement)
    if not body or not function or statement.field("body", "consequence"):
        return
    caught, name = situation.error, unused_name("error", statement)
    known = [each.label.text for each in parameters(function) if each.label.text != "self"]
    # A key says more than its mapping does, and all of a mapping may hold secrets.
    uses = sorted((each for each in statement.own("name") if each.text in known), key=_is_a_holder)
    used = uses[0].text if uses else ""
    action, imports = raise_statement(situation, wanted, statement, f"invalid {used or 'input'}", name)
    if used and not _is_a_holder(uses[0]) and not wanted.message and file.is_python:
        action = action.replace("(", "(f", 1).replace(f"invalid {used}", f"invalid {used}: {{{used}!r}}", 1)
    if file.is_python:
        caught, needed = _catchable(situation, statement)
        lines = ["try:", *body, f"except {caught} as {name}:", file.step + action]
        imports += needed
    else:
        caught = "any error"
        lines = _script_try(statement, body, name, action)
    if caught and lines:
        title = f"{verb(statement)} {wanted.type} in {called(function)}, with the original error as its cause"
        why = f"{caught if file.is_python else 'Another error'} escapes from {called(function)}, and {wanted.reason}."
        risk = f"It turns {caught} from that whole statement into {wanted.type}, with the original as its cause."
        yield Draft(
            "error-context", ROBUST, odds, [*imports, writing.replace_lines(statement, lines)], title, why, risk
        )


def _catchable(situation: Situation, place: Node) -> tuple[str, list[Splice]]:
    """How this file can name the error that was raised."""
    name, module, known = situation.error, (situation.failure.error_type or "").partition(".")[0], visible(place)
    if hasattr(builtins, name) or name in known:
        return name, []
    if module in known:
        return f"json.{name}" if module == "json" else situation.failure.error_type or "", []
    return next(((name, [splice]) for splice, _ in imports_of(situation.project, place.file, name)), ("", []))


def _script_try(statement: Node, body: list[str], name: str, action: str) -> list[str]:
    file, declared = statement.file, []
    if statement.type == "lexical_declaration":
        # What a `try` declares is gone after it.
        target = statement.child(0)
        if len(statement.children) > 1 or target.left.kind != "name":
            return []
        declared = [f"let {target.left.text}{target.field('type').text}{file.semicolon}"]
        head = file.between(statement.start, target.right.start)
        body = [body[0].replace(head, f"{target.left.text} = ", 1), *body[1:]]
    return [*declared, "try {", *body, f"}} catch ({name}) {{", file.step + action + file.semicolon, "}"]


def _never_raised(function: Node, wanted: Wanted) -> Iterator[Draft]:
    word = verb(function).lower()
    for call in function.own("call"):
        statement = call.statement
        is_dropped = statement.bare == call or call.parent.type == "return_statement"
        if is_dropped and (call.name == wanted.type or re.search(r"(?:Error|Exception)$", call.name)):
            splice = Splice(call.file, statement.start, call.start, f"{word} ")
            why = f"Line {call.line} makes the error and does not {word} it."
            title, risk = (
                f"{word.title()} the {call.name} that is only made",
                "Callers that went on will now stop here.",
            )
            yield Draft("validation", BEST, Odds.SURE, [splice], title, why, risk)


def _validations(situation: Situation, wanted: Wanted, call: Node, function: Node) -> Iterator[Draft]:
    given, file = passed(call, function), function.file
    for each in parameters(function):
        name = each.label.text
        if name not in given or each.label.kind != "name":
            continue
        checks = _refusals(situation, given[name], name, each.annotation, wanted)
        for place, (condition, rule) in enumerate(checks):
            action, imports = raise_statement(situation, wanted, function, f"{name} must {rule}")
            if guard := writing.at_start(function, writing.if_lines(file, condition, action)):
                title = f"{verb(function)} {wanted.type} from {called(function)} if {condition}"
                why = f"{wanted.reason} when {name} is {shown(situation.printed(given[name]) or given[name])}."
                risk = f"The rule that {name} must {rule} is inferred from one example, and may be too wide or narrow."
                yield Draft("validation", ROBUST, by_place(place), [*imports, *guard], title, why, risk)


def _refusals(
    situation: Situation, argument: Node, name: str, annotation: str, wanted: Wanted
) -> list[tuple[str, str]]:
    """Conditions that hold of this argument and are commonly refused, each with its rule."""
    is_python, value = argument.file.is_python, situation.value(argument)
    if argument.kind == "null" or value is None:
        return [(f"{name} is None", "not be None") if is_python else (f"{name} == null", "be given")]
    if argument.text == "NaN":
        return [(f"Number.isNaN({name})", "be a number")]
    if value is UNKNOWN and not is_literal(argument):
        return []
    found = _by_value(value, name, is_python)
    if wanted.type == "TypeError":
        quote, actual = argument.file.quote, type(value).__name__
        meant = annotation if annotation in (*_CHECKED, "number", "string") else "float" if actual == "str" else "str"
        if not is_python:
            meant = {"float": "number", "str": "string"}.get(meant, meant)
            found.insert(0, (f"typeof {name} !== {quote}{meant}{quote}", f"be a {meant}"))
        elif meant != actual and meant in _CHECKED:
            found.insert(0, (f"not isinstance({name}, {_CHECKED[meant]})", f"be of type {meant}"))
    return found


def _by_value(value: object, name: str, is_python: bool) -> list[tuple[str, str]]:
    if isinstance(value, int | float) and not isinstance(value, bool):
        positive = (f"{name} <= 0", "be positive")
        if value == 0:
            return [positive, (f"{name} {'==' if is_python else '==='} 0", "not be zero")]
        return [(f"{name} < 0", "not be negative"), positive] if value < 0 else []
    if isinstance(value, str) and value and not value.strip():
        return [(f"not {name}.strip()" if is_python else f"!{name}.trim()", "not be blank")]
    if isinstance(value, str | list | tuple | dict) and not value and (is_python or value != {}):
        return [(f"not {name}" if is_python else f"{name}.length === 0", "not be empty")]
    return []
