"""None, null or undefined where a value was needed: at the use, and where it came from."""

import re
from collections.abc import Iterator

from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, ROBUST, Draft, Odds, by_place, called, shown
from sleuth.repair.templates.fallbacks import empty, stand_ins, uses
from sleuth.repair.templates.guards import Hazard, guards, inline
from sleuth.repair.templates.lookups import normalized_keys
from sleuth.repair.templates.members import misspelt_property
from sleuth.repair.templates.nodes import Node, is_literal
from sleuth.repair.templates.returns import missing_return
from sleuth.repair.templates.scopes import SELVES, assignments, parameter, parameters
from sleuth.repair.templates.situation import Situation

MAX_SUBJECTS = 3
MAX_STEPS = 3

_READ = r"'NoneType' object has no attribute '(\w+)'|(?:undefined|null) \((?:reading|setting) '([^']*+)'\)"
_SCRIPT = r"of (?:undefined|null)|Cannot destructure|is not iterable|undefined or null to object|Received undefined"
_IN_PLACE = {"sort": "sorted({})", "reverse": "{}[::-1]"}


def absent_values(situation: Situation) -> Iterator[Draft]:
    for operation, subject in _subjects(situation)[:MAX_SUBJECTS]:
        kinds = uses(subject)
        yield from _origins(situation, subject, kinds, MAX_STEPS)
        if subject.file.is_python:
            hazard = Hazard(_chain(operation), subject, "$ is None", "$ is not None", "$ is None")
            yield from _defaulted(situation, hazard)
            if operation.owner.bare == subject:
                yield from inline(situation, hazard)
        else:
            hazard = Hazard(_chain(operation), subject, "$ == null", "$ != null", "$ is null or undefined")
            yield from _created(hazard, kinds)
            yield from _chained(situation, hazard, operation)
            yield from _defaulted(situation, hazard)
        yield from guards(situation, hazard)


def _subjects(situation: Situation) -> list[tuple[Node, Node]]:
    """Each operation that can have failed, with the expression that was absent."""
    if not situation.says(rf"NoneType|not None\b|{_SCRIPT}") or situation.error not in (
        "TypeError",
        "AttributeError",
        "",
    ):
        return []
    if situation.says("'[^']+' object is not iterable") and not situation.says("NoneType"):
        return []
    read = situation.says(_READ)
    named = [each for each in situation.here("member") if read and each.name == (read[1] or read[2])]
    pairs = [(each, each.owner) for each in named] or _operands(situation, bool(read))
    pairs = [(operation, subject.bare) for operation, subject in pairs if subject and subject.text not in SELVES]
    possible = [pair for pair in pairs if not is_literal(pair[1]) and situation.printed(pair[1]) in (None, "None")]
    return [pair for pair in possible if situation.printed(pair[1])] or possible


def _operands(situation: Situation, is_read: bool) -> list[tuple[Node, Node]]:
    subscripts = [(each, each.owner) for each in situation.here("subscript")]
    binaries = situation.here("binary", "update")
    arguments = [
        (call, each.right if each.type == "keyword_argument" else each)
        for call in situation.here("call")
        for each in call.arguments
        if each.kind not in ("function", "comprehension", "list_splat", "dictionary_splat", "spread_element")
    ]
    if situation.says("subscriptable|item (?:assignment|deletion)") or (is_read and not situation.says("NoneType")):
        return subscripts or arguments
    if situation.says("not callable"):
        return [(each, each.callee) for each in situation.here("call")]
    if situation.says("operand|not supported between|concatenate"):
        sides = [each.left for each in binaries] * bool(situation.says("'NoneType' and"))
        sides += [each.right for each in binaries] * (not situation.says("'NoneType' and '(?!NoneType)"))
        return [(side.parent, side) for side in sides if side.kind != "binary"]
    if situation.says("iterable|unpack|destructure"):
        return _taken_apart(situation) or arguments
    return arguments


def _taken_apart(situation: Situation) -> list[tuple[Node, Node]]:
    wholes = [each for each in situation.here("assignment") if "pattern" in each.left.type]
    wholes += situation.here("loop", "for_in_clause")
    wholes += [each for each in situation.here("binary") if each.operator in ("in", "not in")]
    found = [(each.right, each.right) for each in wholes if each.right.name not in ("enumerate", "zip", "range")]
    found += [(each.child(0), each.child(0)) for each in situation.here("list_splat", "spread_element")]
    patterns = [each for each in situation.here("object_pattern") if each.inside("formal_parameters")]
    return [each for each in found if each[1]] + [(each, each) for each in patterns]


def _chain(operation: Node) -> Node:
    """With the members, calls and subscripts that follow it."""
    while operation.owner or operation.callee:
        if operation not in (operation.parent.owner, operation.parent.callee):
            break
        operation = operation.parent
    return operation


def _defaulted(situation: Situation, hazard: Hazard) -> Iterator[Draft]:
    subject = hazard.subject
    if subject.is_written or subject.type == "object_pattern" or hazard.operation.is_written:
        return
    # An empty value would lack the item too, or be filled and thrown away.
    is_futile = subject.parent.kind == "subscript" or hazard.operation.statement.bare == hazard.operation
    if subject.parent.owner == subject and (is_futile or not subject.file.is_python):
        return
    sign = "or" if subject.file.is_python else "??"
    for place, value in enumerate(stand_ins(situation, subject)[: min(len(uses(subject)), 2)]):
        splice = writing.replace_loosely(subject, f"{subject.operand} {sign} {value.text}")
        title = f"Use {value.text} when {hazard.told()}"
        why = f"{shown(subject)} has no value here. {value.text} is used because {value.reason}."
        yield Draft("default", QUICK, by_place(place), [splice], title, why, hazard.hidden(), True)


def _created(hazard: Hazard, kinds: list[str]) -> Iterator[Draft]:
    """A container that is filled before anything has made it."""
    subject, operation = hazard.subject, hazard.operation
    is_filled = operation.is_written or operation.name in ("push", "unshift")
    if is_filled and subject.owner and kinds and not subject.own("call") and writing.can_precede(subject):
        value = empty(kinds[0], subject)
        splices = writing.before(subject, [f"{subject.text} ??= {value}{subject.file.semicolon}"])
        title, why = (
            f"Start {shown(subject)} as {value} when it is missing",
            f"{shown(subject)} is filled before it exists.",
        )
        yield Draft(
            "default", ROBUST, Odds.LIKELY, splices, title, why, "A misspelt key starts an entry of its own.", True
        )


def _chained(situation: Situation, hazard: Hazard, operation: Node) -> Iterator[Draft]:
    whole, file = hazard.operation, operation.file
    if operation.owner.bare != hazard.subject or whole.is_written or whole.parent.type == "update_expression":
        return
    at = operation.owner.end if operation.kind == "subscript" else file.data.rfind(b".", 0, operation.label.start)
    mark = "?." if operation.kind == "subscript" else "?"
    text = file.between(whole.start, at).removesuffix("!") + mark + file.between(at, whole.end)
    why = f"{shown(whole)} throws when {hazard.told()}."
    title = f"Read {shown(hazard.subject)} with optional chaining"
    yield Draft("guard", QUICK, Odds.LIKELY, [writing.replace(whole, text)], title, why, hazard.hidden(), True)
    for place, value in enumerate(stand_ins(situation, whole)[:2] if whole.statement.bare != whole else ()):
        if value.text != "undefined":
            splices = [writing.replace_loosely(whole, f"{text} ?? {value.text}")]
            reason = f"{why} {value.text} is used because {value.reason}."
            heading = f"{title}, and fall back to {value.text}"
            yield Draft("default", QUICK, by_place(place), splices, heading, reason, hazard.hidden(), True)


def _origins(situation: Situation, value: Node, kinds: list[str], steps: int) -> Iterator[Draft]:
    """Follows the value back through assignments, arguments and calls."""
    value = (value.child(0) if value.kind == "await" else value).bare
    if value.kind == "call":
        yield from _produced(situation, value, kinds)
    if not value.file.is_python:
        yield from misspelt_property(situation, value)
    if value.kind == "subscript" or (value.name == "get" and value.arguments):
        yield from normalized_keys(situation, value.owner or value.callee.owner, value.key or value.arguments[0])
    if not steps:
        return
    for assignment in assignments(value)[:2]:
        yield from _initialized(assignment, kinds)
        yield from _origins(situation, assignment.right, kinds, steps - 1)
    if parameter(value):
        yield from _parameter(situation, value, kinds)
        for _, given in situation.callers(value.function):
            if value.text in given:
                yield from _origins(situation, given[value.text], kinds, steps - 1)


def _produced(situation: Situation, call: Node, kinds: list[str]) -> Iterator[Draft]:
    functions, owner = situation.project.callees(call), call.callee.owner
    for function in functions:
        yield from missing_return(situation, function, Odds.SURE, kinds)
    if not call.file.is_python or not owner:
        return
    why = f"{call.name} changes {shown(owner)} in place, and gives None."
    if call.name in ("sort", "reverse", "append", "extend", "update", "insert") and call.parent.left.text == owner.text:
        title, risk = f"Do not assign the result of {call.name}", f"Whatever shares {shown(owner)} sees the change."
        yield Draft("return", BEST, Odds.SURE, [writing.replace(call.parent, call.text)], title, why, risk)
    elif call.name in _IN_PLACE:
        text = _IN_PLACE[call.name].format(", ".join([owner.text, *(each.text for each in call.arguments)]))
        title, risk = f"Use {shown(text)}", f"{shown(owner)} itself now stays in its order."
        yield Draft("return", BEST, Odds.SURE, [writing.replace(call, text)], title, why, risk)
    elif call.name in ("get", "getenv") and len(call.arguments) == 1:
        for value in filter(None, (empty(kind, call) for kind in kinds[:2])):
            title, why = f"Give {shown(call)} the default {value}", f"{shown(call)} gives None for a missing key."
            risk = "A missing or misspelt key no longer shows."
            yield Draft("default", ROBUST, Odds.LIKELY, [writing.add_argument(call, value)], title, why, risk, True)


def _initialized(assignment: Node, kinds: list[str]) -> Iterator[Draft]:
    name, old = assignment.left.text, assignment.right
    for value in filter(None, (empty(kind, assignment) for kind in kinds[:2])) if old.kind in ("null", "") else ():
        splice = writing.replace(old, value) if old else writing.suffix(assignment, f" = {value}")
        why = f"Line {assignment.line} leaves {name} without a value, and it is used before it gets one."
        risk = f"Code that tests whether {name} is set will find that it is, and a skipped assignment no longer shows."
        yield Draft("default", BEST, Odds.LIKELY, [splice], f"Start {name} as {value}", why, risk, True)


def _parameter(situation: Situation, name: Node, kinds: list[str]) -> Iterator[Draft]:
    given, function = parameter(name), name.function
    kinds = ["dict"] if name.type == "object_pattern" else kinds
    for value in filter(None, (empty(kind, name) for kind in kinds[:2])) if given else ():
        assert given
        title = f"Let {shown(name)} default to {value} in {called(function)}"
        risk = "A caller that forgets the argument is no longer noticed."
        if given.default.kind == "null" and name.file.is_python:
            lines = writing.if_lines(name.file, f"{name.text} is None", f"{name.text} = {value}")
            why = f"{name.text} defaults to None, and {called(function)} uses it as it is."
            yield Draft("default", BEST, Odds.LIKELY, writing.at_start(function, lines), title, why, risk, True)
        elif value == "{}" and given.annotation and not re.search(r"\?:|Partial|Record|any", given.annotation):
            continue
        elif not name.file.is_python and not given.default and not situation.says(r"\bnull\b"):
            text = f"{given.node.text.replace('?:', ':', 1)} = {value}"
            splice = writing.replace(given.node, f"({text})" if function.field("parameter") else text)
            odds = Odds.LIKELY if given == parameters(function)[-1] else Odds.FAIR
            yield Draft("default", BEST, odds, [splice], title, f"{called(function)} got undefined for it.", risk, True)
