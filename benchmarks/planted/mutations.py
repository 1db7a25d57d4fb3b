"""Small faults of the kinds that people commit. Each kind gives the ways to plant it at one node of a syntax tree."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from tree_sitter import Node

from planted.syntax import IMPORTS, function_of, parse, text, walk

BINARY = ("binary_operator", "boolean_operator", "binary_expression", "augmented_assignment_expression")
CALLS = ("call", "call_expression")
MEMBERS = ("attribute", "member_expression")
EXITS = ("return_statement", "raise_statement", "throw_statement", "continue_statement", "break_statement")
COMPARISONS = {"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
COMPARISONS |= {"is": "is not", "is not": "is", "in": "not in", "not in": "in"}
BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
OPERATORS = {"+": "-", "-": "+", "*": "/", "/": "*", "//": "/", "+=": "-=", "-=": "+="}
OPERATORS |= {"and": "or", "or": "and", "&&": "||", "||": "&&"}
CONVERSIONS = "int str float bool list tuple set dict bytes String Number Boolean Array.from".split()
EXCEPTIONS = "ValueError TypeError KeyError IndexError RuntimeError".split()
SIBLING_METHODS = [
    names.split()
    for names in (
        "strip lstrip rstrip",
        "startswith endswith",
        "append extend",
        "find rfind",
        "match search",
        "keys values items",
        "lower upper",
        "start end",
        "startsWith endsWith",
        "push unshift",
        "pop shift",
        "some every",
        "find filter",
        "indexOf lastIndexOf",
        "toLowerCase toUpperCase",
    )
]


@dataclass(frozen=True)
class Mutation:
    start: int
    end: int
    new: str

    def applied(self, source: bytes) -> bytes:
        """A line that it leaves empty goes too, so that no gap marks the place."""
        before, after = source[: self.start], source[self.end :]
        if not self.new and not before.rpartition(b"\n")[2].strip() and after.startswith(b"\n"):
            return before.rstrip(b" \t") + after[1:]
        return before + self.new.encode() + after


Ways = Iterator[Mutation]


def _put(node: Node, new: str) -> Mutation:
    return Mutation(node.start_byte, node.end_byte, new)


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _operator(node: Node, table: dict[str, str]) -> Ways:
    if node.type in (*BINARY, "comparison_operator", "augmented_assignment"):
        sign = _field(node, "operator", "operators")
        if text(sign) in table:
            yield _put(sign, table[text(sign)])


def _arguments(node: Node) -> list[Node]:
    given = _field(node, "arguments") if node.type in CALLS else None
    is_list = given and given.type in ("argument_list", "arguments")
    return [each for each in given.named_children if each.type != "comment"] if is_list else []


def _member(node: Node) -> Node | None:
    return _field(node, "attribute", "property") if node.type in MEMBERS else None


def _method(node: Node) -> Node | None:
    return _member(_field(node, "function")) if node.type in CALLS else None


def _is_read(node: Node) -> bool:
    """A name used as a value: not called, bound or part of a longer name."""
    users = ("argument_list", "arguments", "return_statement", "comparison_operator", "subscript", *BINARY[:3])
    return node.type == "identifier" and node.parent.type in users


def _without(arguments: list[Node], at: int) -> Mutation:
    return Mutation(arguments[at - 1].end_byte, arguments[at].end_byte, "")


def comparison(node: Node) -> Ways:
    return _operator(node, COMPARISONS)


def boundary(node: Node) -> Ways:
    yield from _operator(node, BOUNDARIES)
    if text(node) in ("0", "1", "2") and node.parent.type in (*BINARY, "comparison_operator", "slice"):
        yield from (_put(node, str(value)) for value in (int(text(node)) - 1, int(text(node)) + 1) if value >= 0)


def operator(node: Node) -> Ways:
    return _operator(node, OPERATORS)


def swapped_arguments(node: Node) -> Ways:
    plain = [each for each in _arguments(node) if not re.search("keyword|splat|spread", each.type)]
    for first, second in pairwise(plain):
        yield Mutation(first.start_byte, second.end_byte, f"{text(second)}, {text(first)}")


def misspelt_name(node: Node) -> Ways:
    name = node if _is_read(node) else _member(node)
    if len(word := text(name)) > 4:
        for at in range(1, len(word) - 1):
            yield _put(name, word[:at] + word[at + 1 :])
            yield _put(name, word[:at] + word[at + 1] + word[at] + word[at + 2 :])


def missing_import(node: Node) -> Ways:
    if node.type in IMPORTS:
        yield _put(node, "")


def missing_await(node: Node) -> Ways:
    if node.type in ("await", "await_expression") and node.named_children:
        yield _put(node, text(node.named_children[0]))


def removed_guard(node: Node) -> Ways:
    if node.type in BINARY and text(_field(node, "operator")) in ("and", "&&"):
        checked = text(_field(node, "left")).split()[0]
        if checked in text(_field(node, "right")):
            yield _put(node, text(_field(node, "right")))
    if node.type == "if_statement" and not _field(node, "alternative") and node.parent.type != "else_clause":
        body = _field(node, "consequence")
        if [each.type in EXITS for each in (body.named_children if "block" in body.type else [body])] == [True]:
            yield _put(node, "")


def removed_conversion(node: Node) -> Ways:
    if len(_arguments(node)) == 1 and text(_field(node, "function")) in CONVERSIONS:
        yield _put(node, text(_arguments(node)[0]))


def removed_default(node: Node) -> Ways:
    if node.type in BINARY and text(_field(node, "operator")) in ("or", "||", "??"):
        if re.match(r"""["'\d\[{]|\(\)""", text(_field(node, "right"))):
            yield _put(node, text(_field(node, "left")))
    elif text(_method(node)) == "get" and (arguments := _arguments(node)):
        yield _put(node, f"{text(_field(_field(node, 'function'), 'object'))}[{text(arguments[0])}]")
        if len(arguments) == 2:
            yield _without(arguments, 1)


def deleted_statement(node: Node) -> Ways:
    if node.type == "expression_statement" and node.parent.named_child_count > 1:
        yield _put(node, "")


def dropped_argument(node: Node) -> Ways:
    arguments = _arguments(node)
    if len(arguments) > 1 and arguments[-1].type != "keyword_argument" and text(_method(node)) != "get":
        yield _without(arguments, len(arguments) - 1)


def dropped_keyword(node: Node) -> Ways:
    arguments = _arguments(node)
    yield from (_without(arguments, at) for at, each in enumerate(arguments) if at and each.type == "keyword_argument")


def dropped_call(node: Node) -> Ways:
    if re.fullmatch(r"[lr]?strip|lower|upper|replace|copy|trim\w*|to\w+Case|slice|filter|sort", text(_method(node))):
        yield _put(node, text(_field(_field(node, "function"), "object")))


def wrong_string(node: Node) -> Ways:
    if node.type in ("string_content", "string_fragment") and not _is_pattern(node) and len(word := text(node)) < 30:
        yield from (_put(node, new) for new in (word[:-1], word + " ", word.swapcase(), word.replace("_", "-")) if new)


def _is_pattern(node: Node) -> bool:
    return node.type == "regex_pattern" or (node.type == "string_content" and text(node.parent).startswith("r"))


def wrong_regex(node: Node) -> Ways:
    if _is_pattern(node):
        for found in re.finditer(r"(?<![\\(\[])[+*?^$]", text(node)):
            new = {"+": "*", "*": "+"}.get(found[0], "")
            yield _put(node, text(node)[: found.start()] + new + text(node)[found.end() :])


def wrong_exception(node: Node) -> Ways:
    if node.type == "identifier" and text(node).endswith("Error"):
        holder = node.parent.parent if node.parent.type in ("call", "as_pattern") else node.parent
        if holder.type in ("raise_statement", "except_clause"):
            yield from (_put(node, other) for other in EXCEPTIONS)


def wrong_attribute(node: Node) -> Ways:
    if _member(node) and node.parent.type not in CALLS and (function := function_of(node)):
        owner = text(_field(node, "object"))
        others = [x for x in walk(function) if _member(x) and x.parent.type not in CALLS]
        yield from (_put(node, text(x)) for x in others if text(_field(x, "object")) == owner)


def wrong_variable(node: Node) -> Ways:
    if _is_read(node) and (function := function_of(node)):
        earlier = {text(x) for x in walk(function) if _is_read(x) and x.start_byte < node.start_byte}
        yield from (_put(node, name) for name in sorted(earlier))


def wrong_method(node: Node) -> Ways:
    for names in SIBLING_METHODS:
        if text(_method(node)) in names:
            yield from (_put(_method(node), other) for other in names)


def dedented(node: Node) -> Ways:
    if node.type.endswith("_statement") and node.prev_named_sibling and not node.next_named_sibling:
        is_last = node.parent.type == "block" and not node.parent.next_named_sibling
        if is_last and node.parent.parent.type in ("if_statement", "for_statement", "while_statement", "else_clause"):
            yield Mutation(node.start_byte - 4, node.end_byte, text(node))


def wrong_return(node: Node) -> Ways:
    if node.type == "return_statement" and node.named_children:
        value = node.named_children[0]
        opposite = {"True": "False", "False": "True", "true": "false", "false": "true"}.get(text(value))
        yield _put(value, opposite) if opposite else _put(node, text(value) if value.type in CALLS else "return")


def _by_name(*kinds) -> dict:
    return {kind.__name__.replace("_", "-"): kind for kind in kinds}


NAMED = _by_name(comparison, boundary, operator, swapped_arguments, misspelt_name, missing_import, missing_await)
NAMED |= _by_name(removed_guard, removed_conversion, removed_default)
"""The kinds that `fix` was built to mend."""
OTHER = _by_name(deleted_statement, dropped_argument, dropped_keyword, dropped_call, wrong_string, wrong_regex)
OTHER |= _by_name(wrong_exception, wrong_attribute, wrong_variable, wrong_method, dedented, wrong_return)


def sites(kind: str, path: str, source: bytes) -> dict[tuple[int, int], Mutation]:
    """By line and column, one fault of the kind for each place. Only a guard may span lines, and at most three."""
    found, most = {}, 2 if kind == "removed-guard" else 0
    root = parse(path, source)
    for node in walk(root):
        if kind not in ("missing-import", "wrong-regex") and not function_of(node):
            continue
        ways = [
            way
            for way in (NAMED | OTHER)[kind](node)
            if source.count(b"\n", way.start, way.end) <= most and way.new.encode() != source[way.start : way.end]
        ]
        if ways:
            way = random.Random(node.start_byte).choice(ways)
            found[source.count(b"\n", 0, way.start) + 1, way.start - source.rfind(b"\n", 0, way.start)] = way
    return found
