"""Slips in what is true: comparisons, and, or, not, and the difference between empty and absent."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sleuth.repair.edits.expressions import (
    ACCESSES,
    CHOICE,
    COMPARISONS,
    EQUALITIES,
    LOGICAL,
    NOTHING,
    NUMBERS,
    ORDERINGS,
    STRINGS,
    SUBSCRIPTS,
    TRUTHS,
    Code,
    Operation,
    bare,
    code,
    is_tested,
    joined,
    last_name,
    negated,
    negation_of,
    operation,
    operations,
    sign_of,
    with_parentheses,
)
from sleuth.repair.edits.script import CALLS, Script, parent_type
from sleuth.repair.edits.slip import Effect, Slip, instead, over, quote, resigned
from sleuth.repair.edits.sorts import Sort, sort_of

_ORDER = {
    "<": {"<=": 1, ">": 0.35, ">=": 0.3, "!=": 0.05, "==": 0.06},
    "<=": {"<": 1, ">=": 0.35, ">": 0.3, "==": 0.12, "!=": 0.03},
    ">": {">=": 1, "<": 0.35, "<=": 0.3, "!=": 0.06, "==": 0.06},
    ">=": {">": 1, "<=": 0.35, "<": 0.3, "==": 0.12, "!=": 0.03},
    "==": {">=": 0.14, "<=": 0.14, ">": 0.06, "<": 0.05},
    "!=": {">": 0.1, "<": 0.1, ">=": 0.03, "<=": 0.03},
}
_OPPOSITE = {"==": "!=", "===": "!==", "is": "is not", "in": "not in", "and": "or", "&&": "||"}
_OPPOSITE |= {other: one for one, other in _OPPOSITE.items()}
_STRICTNESS = {"==": "===", "!=": "!==", "===": "==", "!==": "!="}
_BY_VALUE = {"is": "==", "is not": "!="}
_VALUES = ("identifier", *ACCESSES, *SUBSCRIPTS)
_PREDICATE = re.compile(r"_{0,2}(?:is|(?:has|can|should|Is|Has|Can|Equal|Contains|contains|Less)(?![a-z]))")
_REVERSED = "The condition gets the opposite outcome."
_EVERY_INPUT = "It changes the outcome for nearly every input, so a caller that made up for the old one would break."
_EMPTY = "Zero, an empty string and other false values"


def comparisons(script: Script, node: Node) -> Iterator[Slip]:
    for each in operations(node):
        if each.sign in COMPARISONS:
            for sign, prior, why, risk, effect in _other_comparisons(script, each):
                if script.is_javascript and sign in ("==", "!=") and each.sign in ORDERINGS:
                    sign += "=" * (script.source.count(b"===") >= script.source.count(b" == "))
                title = f"Compare with {sign} instead of {each.sign}"
                is_constant = is_foregone(script, each.left, sign, script.text(each.right))
                yield Slip("comparison", prior, resigned(script, each, sign), title, why, risk, effect, is_constant)


def is_foregone(script: Script, left: Node, sign: str, right: str) -> bool:
    """Whether a comparison of a length has the same outcome for every input."""
    if last_name(script, left) not in ("len", "length") or sign not in COMPARISONS:
        return False
    return (right[:1] == "-" and right[1:].isdigit()) or (right == "0" and sign in ("<", ">="))


def _has_a_plainer_twin(script: Script, each: Operation, sign: str) -> bool:
    """People write `i < n` and `n > 0`, sooner than `i <= n - 1` and `n >= 1`."""
    right = script.text(each.right).replace(" ", "")
    return right.endswith("-1" if sign in ("<=", ">") else "+1") or (sign, right) in ((">=", "1"), ("<", "1"))


def _other_comparisons(script: Script, each: Operation) -> Iterator[tuple[str, float, str, str, Effect]]:
    left, right = quote(script, each.left, "the left side"), quote(script, each.right, "the right side")
    types = {each.left.type, each.right.type}
    if each.sign in _OPPOSITE:
        yield (
            _OPPOSITE[each.sign],
            0.7,
            f"The condition on {left} gets the opposite outcome.",
            _EVERY_INPUT,
            Effect.TRUTH,
        )
    if each.sign in _BY_VALUE and types.isdisjoint(NOTHING):
        why = f"{left} and {right} can be equal without being the same object."
        risk = "An object that only equals the other now matches too."
        yield _BY_VALUE[each.sign], 0.1 if types & {"true", "false"} else 0.4, why, risk, Effect.OTHER
    if each.sign in _STRICTNESS and script.is_javascript:
        is_loose, is_absent = len(each.sign) == 2, not types.isdisjoint(NOTHING)
        why = "== converts its operands and holds null equal to undefined; === does neither."
        risk = f"Values of different types {'no longer' if is_loose else 'can now'} count as equal."
        yield _STRICTNESS[each.sign], 0.4 if is_loose or is_absent else 0.03, why, risk, Effect.ABSENCE
    if each.sign in EQUALITIES and not types.isdisjoint((*NOTHING, *STRINGS, *TRUTHS)):
        return
    is_numeric = each.sign in ORDERINGS or Sort.NUMBER in (sort_of(script, each.left), sort_of(script, each.right))
    for sign, prior in _ORDER.get(each.sign[:2], {}).items():
        if prior == 1:
            why = f"The condition becomes {'true' if '=' in sign else 'false'} when {left} equals {right}."
            yield (
                sign,
                0.3 if _has_a_plainer_twin(script, each, sign) else 1,
                why,
                "Only inputs exactly on that limit are treated differently.",
                Effect.STEP,
            )
        else:
            why = f"The condition holds for another range of {left}."
            risk = "The tests may not reach every range of values in which the two comparisons differ."
            yield sign, prior * (1 if is_numeric else 0.15), why, risk, Effect.TRUTH


def connectives(script: Script, node: Node) -> Iterator[Slip]:
    each = operation(node)
    if each is None or each.sign not in LOGICAL:
        return
    sign = _OPPOSITE[each.sign]
    title = f"Join the conditions with {sign} instead of {each.sign}"
    why = "One true side is now enough." if sign in ("or", "||") else "Both sides must now be true."
    risk = "It changes the outcome wherever just one side is true, and when the right side is evaluated."
    prior = 0.7 if is_tested(script, node) or _is_given_back(node) else 0.4
    # In a chain the word alone may be wrong, and then the grouping changes with it.
    yield Slip("logical", prior, over(each.token, sign), title, why, risk, Effect.TRUTH)
    yield Slip("logical", prior / 4, resigned(script, each, sign), f"{title}, keeping their grouping", why, risk)
    for kept, dropped in ((each.left, each.right), (each.right, each.left)):
        title = f"Drop {quote(script, dropped, 'one side')} from the {each.sign} expression"
        why = f"The outcome then depends on {quote(script, kept, 'the other side')} alone."
        risk = "Someone wrote that part for a case, which the tests may not cover."
        yield Slip("dropped-condition", 0.2, instead(script, node, code(script, kept)), title, why, risk, disables=True)


def negations(script: Script, node: Node) -> Iterator[Slip]:
    if inner := negation_of(script, node):
        if not negation_of(script, node.parent):
            title = f"Remove the negation of {quote(script, inner, 'the condition')}"
            rewrite = instead(script, node, code(script, inner if len(script.lines(inner)) > 1 else bare(inner)))
            yield Slip("negation", 0.6, rewrite, title, _REVERSED, _EVERY_INPUT, Effect.TRUTH)
    elif prior := _may_lack_negation(script, node):
        rewrite = instead(script, node, negated(script, code(script, node)))
        title = f"Negate {quote(script, node, 'the condition')}"
        yield Slip("negation", prior, rewrite, title, _REVERSED, _EVERY_INPUT, Effect.TRUTH)


def _may_lack_negation(script: Script, node: Node) -> float:
    sign = sign_of(node)
    if node.type == "parenthesized_expression" or negation_of(script, with_parentheses(node).parent):
        return 0
    if sign in COMPARISONS:
        is_chain = len(operations(node)) > 1
        return 0.5 if is_chain or (not script.is_python and sign in ("in", "instanceof")) else 0
    if sign in LOGICAL:
        is_enclosed = with_parentheses(node) != node and script.is_python and len(script.lines(node)) == 1
        return (0.5 if is_enclosed else 0.1) if is_tested(script, node) else 0
    if is_tested(script, node):
        return 0 if node.type in (*TRUTHS, *NUMBERS) else 0.55
    is_result = parent_type(node) in ("return_statement", "lambda", "arrow_function", "keyword_argument")
    is_result = is_result or (script.is_compiled and _is_given_back(node))
    is_stored = parent_type(node) in ("assignment", "variable_declarator", "generator_expression", "boolean_operator")
    if node.type in (*CALLS, *_VALUES) and (is_result or is_stored) and not node.next_named_sibling:
        sort = sort_of(script, node)
        is_predicate = sort is Sort.TRUTH or _PREDICATE.match(last_name(script, node))
        return 0.3 if is_predicate else 0 if sort or script.is_compiled else 0.012
    return 0


def _is_given_back(node: Node) -> bool:
    """Go lists even a lone result, and a block of Rust ends in its value."""
    holder = node.parent.parent if node.parent and node.parent.type == "expression_list" else node.parent
    return holder is not None and holder.type in (
        "return_statement",
        "return_expression",
        "block",
        "closure_expression",
    )


def booleans(script: Script, node: Node) -> Iterator[Slip]:
    if node.type in TRUTHS and parent_type(node) != "parenthesized_expression":
        old = script.text(node)
        new = {"True": "False", "False": "True", "true": "false", "false": "true"}[old]
        is_loop = parent_type(node) == "while_statement"
        why, risk = f"The value there becomes {new}.", "Everything that reads this value sees the opposite."
        yield Slip(
            "boolean", 0 if is_loop else 0.6, over(node, new), f"Use {new} instead of {old}", why, risk, Effect.TRUTH
        )


def absences(script: Script, node: Node) -> Iterator[Slip]:
    each, inner = operation(node), negation_of(script, node)
    if each and each.sign in EQUALITIES and each.right.type in NOTHING:
        value = code(script, each.left)
        new = value if each.sign in ("is not", "!=", "!==") else negated(script, value)
        why = f"{_EMPTY} then count as absent too."
        risk = "A false value that was given on purpose is now treated as missing."
        title = f"Test the truth of {quote(script, each.left)} instead of comparing it with {script.text(each.right)}"
        yield Slip("absence", 0.25, instead(script, node, new), title, why, risk, Effect.ABSENCE)
    elif each and each.sign in ("or", "||", "??"):
        yield from _defaults(script, node, each)
    elif inner and inner.type in _VALUES:
        yield from _tests_for_nothing(script, node, inner, is_absent=True)
    elif node.type in _VALUES and is_tested(script, node) and not negation_of(script, node.parent):
        yield from _tests_for_nothing(script, node, node, is_absent=False)


def _tests_for_nothing(script: Script, node: Node, value: Node, *, is_absent: bool) -> Iterator[Slip]:
    odds = 0.1 if sort_of(script, value) is Sort.TRUTH else 1 if _may_be_nothing(script, value) else 0.4
    if script.is_python:
        forms = [("is" if is_absent else "is not", "None", 0.35)]
    else:
        first = "=" if is_absent else "!"
        forms = [(f"{first}==", "undefined", 0.25), (f"{first}=", "null", 0.2), (f"{first}==", "null", 0.1)]
    for sign, nothing, prior in forms:
        new = joined(script, code(script, value), sign, Code(nothing))
        title = f"Compare {quote(script, value)} with {nothing} instead of testing its truth"
        why = f"{_EMPTY} then count as present."
        risk = "Code behind the condition must now cope with an empty value."
        yield Slip("absence", prior * odds, instead(script, node, new), title, why, risk, Effect.ABSENCE)


def _may_be_nothing(script: Script, value: Node) -> bool:
    """Whether the file gives the name None, a type that allows it, or the result of a call."""
    name = re.escape(last_name(script, value)).encode()
    given = rb"\b%s(?:\?:|[:= ][^\n]{0,80}?(?:None|Optional|null|undefined)| = [\w.]{1,60}\()" % name
    return not script.is_python or bool(name and re.search(given, script.source))


def _defaults(script: Script, node: Node, each: Operation) -> Iterator[Slip]:
    left = quote(script, each.left, "the left side")
    why, risk = (
        f"{_EMPTY} in {left} are then kept.",
        "A caller that gives an empty value to get the default is affected.",
    )
    if each.sign == "??":
        why, risk = f"{_EMPTY} in {left} then get the default.", "A 0 or an empty string given on purpose is replaced."
        yield Slip(
            "absence", 0.4, resigned(script, each, "||"), "Default with || instead of ??", why, risk, Effect.ABSENCE
        )
    elif is_tested(script, node) or sign_of(each.left) in COMPARISONS:
        return
    elif each.sign == "||":
        yield Slip(
            "absence", 0.8, resigned(script, each, "??"), "Default with ?? instead of ||", why, risk, Effect.ABSENCE
        )
    elif each.left.type in _VALUES:
        value = script.text(each.left)
        new = Code(f"{value} if {value} is not None else {script.text(each.right)}", CHOICE)
        title = f"Use the default only when {left} is None"
        yield Slip("absence", 0.25, instead(script, node, new), title, why, risk, Effect.ABSENCE)
