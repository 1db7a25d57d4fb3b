"""What the failing test asks for, read from its code: a value, or an error."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sleuth.repair.templates.nodes import Node, is_literal, string_of
from sleuth.repair.templates.situation import Situation
from sleuth.repair.templates.source import File
from sleuth.repair.templates.writing import restyled

_EQUALS = re.compile(r"toBe|to(?:Strict)?Equal|toBeCloseTo|assert(?:\w*Equals?|Is)|(?:deep)?(?:[sS]trict)?[eE]qual|eql")
_IMPLIED = {
    "toBeNull": "null",
    "toBeUndefined": "undefined",
    "toBeFalsy": "false",
    "toBeTruthy": "true",
    "assertIsNone": "None",
    "assertFalse": "False",
    "assertTrue": "True",
}
_RAISES = re.compile(r"raises|assertRaises(?:Regex)?|toThrow(?:Error)?|throws?|rejects")
_NEUTRAL = re.compile(r"""None|null|undefined|[Tt]rue|[Ff]alse|0|0\.0|-1|b?(?:''|"")|\[\]|\{\}|\(\)""")
_PLACEHOLDER = re.compile(r"[^\d\n\\]{3,30}|[^\w\n\\]{1,2}")
_PATTERN_SIGNS = re.compile(r"^\^|\$$|\\(?=\W)")


@dataclass(frozen=True, slots=True)
class Wanted:
    """An error that a test, or a caller's handler, is waiting for."""

    type: str
    message: str | None
    place: Node
    """The statement that expects it."""

    @property
    def reason(self) -> str:
        verb = "expects" if self.place.file.is_test else "handles"
        return f"{self.place.file.path}:{self.place.line} {verb} {self.type}"


def expected_values(situation: Situation, file: File) -> list[str]:
    """As literals for `file`. Only what can mean "nothing": to write out a computed result would fit the test."""
    found = [
        restyled(value, file)
        for check in _checks(situation, file)
        for value in _compared(check)
        if _NEUTRAL.fullmatch(value.text) or _is_placeholder(value, check)
    ]
    return [*found, *(value for check in _checks(situation, file) for value in _implied(check))][:1]


def echoed(situation: Situation, function: Node) -> list[str]:
    """The parameters whose argument the test expects back."""
    expected = {value.text for check in _checks(situation, function.file) for value in _compared(check)}
    given = (each for call, arguments in situation.callers(function) if call.file.is_test for each in arguments.items())
    return [name for name, argument in given if argument.text in expected and not _NEUTRAL.fullmatch(argument.text)]


def wanted_error(situation: Situation) -> Wanted | None:
    for site in situation.sites:
        inner = site.nodes[0]
        for statement in dict.fromkeys(each.statement for each in (inner, *inner.ancestors())):
            head = statement.child(0) if statement.type == "with_statement" else statement
            if head == statement and statement.bare.kind not in ("call", "await", "return_statement"):
                continue
            calls = (each for each in head.walk(nested=False) if each.kind == "call" and _RAISES.fullmatch(each.name))
            if call := next(calls, None):
                return _wanted(call, statement)
    return _handled(situation)


def _handled(situation: Situation) -> Wanted | None:
    for site in situation.sites[1:]:
        attempt = site.nodes[0].inside("try_statement")
        clauses = [each.child(0) for each in attempt.children if each.type == "except_clause"]
        for caught in clauses if attempt.field("body").holds(site.nodes[0]) and not site.file.is_test else ():
            caught = caught.child(0) if caught.type == "as_pattern" else caught
            if caught.name and caught.name not in ("Exception", "BaseException", "KeyboardInterrupt", situation.error):
                return Wanted(caught.name, None, caught)
    return None


def _wanted(call: Node, statement: Node) -> Wanted:
    given = call.arguments[1:] if call.name in ("throws", "rejects") else call.arguments
    parts = [part for each in given for part in (each.children if each.kind in ("tuple", "mapping") else [each])]
    named = {each.field("key", "name").text: each.right for each in parts if each.type in ("pair", "keyword_argument")}
    parts += [argument for each in parts if each.type == "new_expression" for argument in each.arguments]
    types = (each.name for each in parts if each.kind in ("name", "member", "call") and each.name[:1].isupper())
    type_ = next(types, None) or string_of(named.get("name", Node(call.file))) or "Error"
    texts = [named[key] for key in ("match", "message") if key in named]
    texts += parts if call.name not in ("raises", "assertRaises") else []
    found = (each.field("pattern").text if each.type == "regex" else string_of(each) for each in texts)
    message = _PATTERN_SIGNS.sub("", next(filter(None, found), "")).replace(".*", " ")
    return Wanted(type_, message if message and "\\" not in message else None, statement)


def _checks(situation: Situation, file: File) -> Iterator[Node]:
    """The test's statement, and if it only keeps a result, the next that uses the result."""
    for site in situation.sites:
        if site.file.is_test and site.file.is_python == file.is_python:
            statement = site.nodes[0].statement
            kept = next((each.left.text for each in site.all("assignment")), None)
            later = (each for each in statement.parent.children if kept and each.start > statement.start)
            yield from [statement, *(each for each in later if any(one.text == kept for one in each.own("name")))][:2]


def _compared(check: Node) -> Iterator[Node]:
    test = check.child(0).bare
    if check.type == "assert_statement" and test.kind == "binary" and test.tokens in (["=="], ["is"]):
        sides = (each.arguments[0] if each.name == "approx" and each.arguments else each for each in test.children)
        yield from filter(is_literal, sides)
    for call in check.own("call"):
        if ".not." not in call.callee.text and _EQUALS.fullmatch(call.name):
            yield from filter(is_literal, call.arguments[:2])


def _implied(check: Node) -> list[str]:
    if check.type == "assert_statement" and check.child(0).type == "not_operator":
        return ["False"]
    return [
        _IMPLIED[each.name] for each in check.own("call") if each.name in _IMPLIED and ".not." not in each.callee.text
    ]


def _is_placeholder(value: Node, check: Node) -> bool:
    """A few words such as "Unknown user", which owe nothing to the test's input."""
    text = string_of(value) or ""
    earlier = (each for each in check.scope.own("string", "number") if each.start < check.end and each != value)
    inputs = [(string_of(each) or each.text).strip().lower() for each in earlier]
    return bool(_PLACEHOLDER.fullmatch(text)) and not any(each and each in text.lower() for each in inputs)
