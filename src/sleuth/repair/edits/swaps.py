"""Two things in each other's place."""

from collections.abc import Iterator
from itertools import combinations

from tree_sitter import Node

from sleuth.codebase.nodes import parts
from sleuth.repair.edits.expressions import NUMBERS, STRINGS, arguments, branches, last_name, operation, sign_of
from sleuth.repair.edits.scope import parameters_of
from sleuth.repair.edits.script import Script, is_field, parent_type
from sleuth.repair.edits.slip import Effect, Slip, exchanged, quote
from sleuth.repair.edits.sorts import Sort, fit, sort_of

MOST_ITEMS = 6

_ONE_WAY = {"-": 0.4, "/": 0.3, "//": 0.3, "%": 0.1, "**": 0.2, "<<": 0.15, ">>": 0.1, "in": 0.08, "not in": 0.08}
_ONE_WAY |= {"+": 0.15, "or": 0.06, "||": 0.06, "??": 0.2, "and": 0.04, "&&": 0.04}
_EITHER_WAY = frozenset("min max gcd hypot is".split())
_OBJECT_FIRST = frozenset("getattr hasattr isinstance issubclass setattr super".split())
_NOT_POSITIONAL = ("keyword_argument", "list_splat", "dictionary_splat", "spread_element")
_SEQUENCES = ("tuple", "expression_list", "pattern_list", "tuple_pattern", "array_pattern", "array", "list")
_RISK = "If the order is wrong at the other end instead, this only makes up for it."


def swapped_arguments(script: Script, node: Node) -> Iterator[Slip]:
    given, name = arguments(node), last_name(script, node)
    if len(given) < 2 or name in _EITHER_WAY:
        return
    positional = [each for each in given if each.type not in _NOT_POSITIONAL][:MOST_ITEMS]
    declared = parameters_of(script, name)
    for (i, first), (j, second) in combinations(enumerate(positional), 2):
        if script.is_compiled and not _may_be_of_one_type(script, first, second):
            continue
        prior = (0.35 if j == i + 1 else 0.06) * fit(sort_of(script, first), sort_of(script, second)) ** 0.4
        if name in _OBJECT_FIRST:
            prior *= 1 if first.type in STRINGS else 0.15
        why = f"{quote(script, name or 'The call')} then gets them in the other order."
        names = last_name(script, first), last_name(script, second)
        if j < len(declared) and (names[0] == declared[j] or names[1] == declared[i]):
            prior, why = 4, f"{name} declares {declared[i]} before {declared[j]} in this file."
        elif j < len(declared) and (names[0] == declared[i] or names[1] == declared[j]):
            prior *= 0.1
        yield _swap(script, first, second, prior, "arguments", why)
    keywords = [each for each in given if each.type == "keyword_argument"][: 2 * MOST_ITEMS]
    for one, other in combinations(map(parts, keywords), 2):
        if script.text(one[0]) == last_name(script, other[1]) or script.text(other[0]) == last_name(script, one[1]):
            why = "A value is named like the other's keyword."
            yield _swap(script, one[1], other[1], 2, "arguments", why)


def swapped_operands(script: Script, node: Node) -> Iterator[Slip]:
    if (each := operation(node)) and each.sign in _ONE_WAY:
        if (each.sign == "+" and sort_of(script, node) is Sort.NUMBER) or (
            each.sign == "%" and each.left.type in STRINGS
        ):
            return
        first, inner = each.left, operation(each.left)
        if inner and sign_of(first) == each.sign and each.sign not in ("-", "/", "//", "%", "**"):
            first = inner.right
        prior = _ONE_WAY[each.sign] * (0.2 if each.right.type in NUMBERS else 1)
        yield _swap(script, first, each.right, prior, "operands", f"The two sides of {each.sign} change places.")
    elif ternary := branches(node):
        why = f"Each value is then chosen for the opposite outcome of {quote(script, ternary[0], 'the condition')}."
        yield _swap(script, ternary[1], ternary[2], 0.5, "branches", why)
    elif node.type in _SEQUENCES and len(parts(node)) <= 4 and not _is_unordered(node):
        for first, second in zip(parts(node), parts(node)[1:], strict=False):
            if script.is_compiled and not _may_be_of_one_type(script, first, second):
                continue
            prior = 0.06 if node.type in ("list", "array") else 0.25
            yield _swap(script, first, second, prior, "items", "The two items change places.")


def _may_be_of_one_type(script: Script, first: Node, second: Node) -> bool:
    """A swap that does not compile would cost a build."""
    sorts = {sort_of(script, first), sort_of(script, second)} - {None}
    is_an_error = not {script.text(first), script.text(second)}.isdisjoint(("nil", "err", "ok", "_"))
    return len(sorts) < 2 and not is_an_error and not (first.type in STRINGS and "%" in script.text(first))


def _is_unordered(node: Node) -> bool:
    is_members = sign_of(node.parent) in ("in", "not in") and not is_field(node, "left")
    return is_members or parent_type(node) in ("except_clause", "expression_case")


def _swap(script: Script, first: Node, second: Node, prior: float, what: str, why: str) -> Slip:
    names = quote(script, first, ""), quote(script, second, "")
    title = f"Swap the {what} {names[0]} and {names[1]}" if all(names) else f"Swap two {what}"
    effect = Effect.SIGN if sign_of(second.parent) == "-" else Effect.ORDER
    return Slip(f"swapped-{what}", prior, exchanged(script, first, second), title, why, _RISK, effect)
