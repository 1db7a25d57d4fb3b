"""What can be done about any bad value that a condition can tell: pass it by, leave early, or refuse it."""

from collections.abc import Iterator
from dataclasses import dataclass

from sleuth.repair.templates import writing
from sleuth.repair.templates.draft import BEST, QUICK, ROBUST, Draft, Odds, by_place, called, shown
from sleuth.repair.templates.expectations import wanted_error
from sleuth.repair.templates.fallbacks import results, stand_ins
from sleuth.repair.templates.nodes import Node
from sleuth.repair.templates.raising import raise_statement, verb
from sleuth.repair.templates.scopes import parameter, unused_name
from sleuth.repair.templates.situation import Situation
from sleuth.repair.templates.source import Splice

_HARMLESS = ("len", "get", "strip", "trim", "lower", "upper", "toLowerCase", "toUpperCase", "str", "int")


@dataclass(frozen=True, slots=True)
class Hazard:
    """In each text, `$` stands for the subject."""

    operation: Node
    subject: Node
    bad: str
    good: str
    state: str
    """As in "$ is None"."""
    kind: str = "guard"

    def told(self) -> str:
        return self.state.replace("$", shown(self.subject), 1)

    def hidden(self) -> str:
        return f"It no longer shows when {self.told()}. If that should never happen, the cause is still there."


def guards(situation: Situation, hazard: Hazard) -> Iterator[Draft]:
    yield from _statements(situation, hazard, hazard.operation)
    yield from _filtered(hazard)
    yield from _at_caller(situation, hazard)


def inline(situation: Situation, hazard: Hazard) -> Iterator[Draft]:
    """The operation as one branch of a conditional expression."""
    operation, subject = hazard.operation, hazard.subject
    if not is_repeatable(subject) or operation.is_written or operation.kind == "update" or "\n" in operation.text:
        return
    if operation.statement.bare == operation or operation.parent.type == "delete_statement":
        return
    good = writing.fitted(hazard.good, operation).replace("$", subject.operand, 1)
    if test := _test_of(operation):
        splice = writing.replace(test, f"{good} {'and' if test.file.is_python else '&&'} {test.text}")
        title, why = f"Test {shown(test)} only if {good}", f"{shown(operation)} goes wrong when {hazard.told()}."
        yield Draft(hazard.kind, QUICK, Odds.LIKELY, [splice], title, why, hazard.hidden(), True)
        return
    for place, value in enumerate(stand_ins(situation, operation)[:2]):
        text = writing.conditional(operation.file, good, operation.text, value.text)
        title = f"Use {value.text} for {shown(operation)} when {hazard.told()}"
        why = f"{shown(operation)} goes wrong when {hazard.told()}. {value.text} is used because {value.reason}."
        splice = writing.replace_loosely(operation, text)
        yield Draft(hazard.kind, QUICK, by_place(place), [splice], title, why, hazard.hidden(), True)


def _test_of(node: Node) -> Node | None:
    """The condition that `node` is, or is compared in."""
    while node.parent.type in ("comparison_operator", "binary_operator", "not_operator"):
        node = node.parent
    return (
        node
        if node.parent.field("condition") == node or node.parent.type in ("boolean_operator", "if_clause")
        else None
    )


def _statements(situation: Situation, hazard: Hazard, place: Node, odds: Odds = Odds.LIKELY) -> Iterator[Draft]:
    if not writing.can_precede(place):
        return
    function, told = place.function, hazard.told()
    why = f"{shown(hazard.operation)} goes wrong when {told}."
    if wanted := wanted_error(situation):
        message = hazard.state.replace("$", hazard.subject.name or "the value", 1)
        action, imports = raise_statement(situation, wanted, place, message)
        risk = f"Callers that catch {situation.error or 'the present error'} here will get {wanted.type} instead."
        splices = [*imports, *_guard(hazard, place, action)]
        title = f"{verb(place)} {wanted.type} when {told}"
        yield Draft("validation", BEST, Odds.SURE, splices, title, f"{why[:-1]}, and {wanted.reason}.", risk)
        if wanted.place.file.is_test:
            return
    loop = place.statement.inside("loop", "function")
    if loop.kind == "loop" and function == loop.function:
        title = f"Skip to the loop's next round when {told}"
        risk = "Such items are left out without a word, and whatever produces them is unchanged."
        yield Draft(hazard.kind, ROBUST, odds, _guard(hazard, place, "continue"), title, why, risk, True)
    for rank, value in enumerate(results(situation, function) if function else ()):
        splices = _guard(hazard, place, f"return {value.text}".strip())
        title = f"Return {value.text or 'early'} from {called(function)} when {told}"
        reason = f"{why} {value.text or 'Nothing'} is returned because {value.reason}."
        yield Draft(hazard.kind, ROBUST, by_place(rank, odds), splices, title, reason, hazard.hidden(), True)
    yield from _skipped(hazard, place, why)


def _skipped(hazard: Hazard, place: Node, why: str) -> Iterator[Draft]:
    statement, file = place.statement, place.file
    is_effect = statement.bare.kind in ("call", "await", "update", "delete_statement") or statement.bare.left.owner
    if is_effect and statement.scope == place.scope and is_repeatable(hazard.subject):
        good = hazard.good.replace("$", hazard.subject.operand, 1)
        if body := writing.indented(statement):
            lines = [f"if {good}:", *body] if file.is_python else [f"if ({good}) {{", *body, "}"]
            title = f"Skip {shown(statement).rstrip(';')} when {hazard.told()}"
            splices = [writing.replace_lines(statement, lines)]
            yield Draft(hazard.kind, ROBUST, Odds.FAIR, splices, title, why, hazard.hidden(), True)


def _guard(hazard: Hazard, place: Node, action: str) -> list[Splice]:
    subject, file = hazard.subject, place.file
    if is_repeatable(subject):
        return writing.before(place, writing.if_lines(file, hazard.bad.replace("$", subject.operand, 1), action))
    wish = "match" if subject.name in ("match", "search", "fullmatch", "exec") else "value"
    name = unused_name(wish, subject)
    kept = f"{'' if file.is_python else 'const '}{name} = {subject.text}{file.semicolon}"
    lines = [kept, *writing.if_lines(file, hazard.bad.replace("$", name, 1), action)]
    whole = subject.parent if subject.parent.type == "parenthesized_expression" else subject
    return [*writing.before(place, lines), writing.replace(whole, name)]


def _filtered(hazard: Hazard) -> Iterator[Draft]:
    whole = hazard.operation.inside("comprehension")
    if whole.field("body").holds(hazard.operation) and is_repeatable(hazard.subject):
        splice = writing.suffix(whole.child(-1), f" if {hazard.good.replace('$', hazard.subject.operand, 1)}")
        title = f"Leave out the items for which {hazard.told()}"
        why = f"{shown(hazard.operation)} goes wrong when {hazard.told()}."
        risk = "Such items are left out without a word, and whatever produces them is unchanged."
        yield Draft(hazard.kind, ROBUST, Odds.LIKELY, [splice], title, why, risk, True)


def _at_caller(situation: Situation, hazard: Hazard) -> Iterator[Draft]:
    # A condition that names anything but its subject means nothing in another function.
    is_portable = hazard.bad in ("$ is None", "$ == null", "not $", "$ == 0", "$ === 0", "$.length === 0")
    if not is_portable or not parameter(hazard.subject):
        return
    for call, given in situation.callers(hazard.subject.function):
        argument = given.get(hazard.subject.text)
        if argument and not call.file.is_test and argument.kind in ("name", "member", "subscript", "call"):
            moved = Hazard(call, argument, hazard.bad, hazard.good, hazard.state, hazard.kind)
            yield from _statements(situation, moved, call, Odds.FAIR)
            yield from _filtered(moved)


def is_repeatable(node: Node) -> bool:
    return not any(each.kind == "await" or (each.kind == "call" and each.name not in _HARMLESS) for each in node.walk())
