"""Slips in counting: a limit, an index or a constant that is off by one, or has lost its sign."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from sleuth.codebase.nodes import parts
from sleuth.repair.edits.conditions import is_foregone
from sleuth.repair.edits.expressions import (
    ACCESSES,
    COMPARISONS,
    LOGICAL,
    NUMBERS,
    ORDERINGS,
    SCALINGS,
    SLICES,
    SUBSCRIPTS,
    UNARY,
    Code,
    after_sign,
    arguments,
    call_of,
    code,
    joined,
    last_name,
    operation,
    sign_of,
)
from sleuth.repair.edits.script import CALLS, Script, is_field, parent_type
from sleuth.repair.edits.slip import Effect, Rewrite, Slip, instead, over, quote
from sleuth.repair.edits.sorts import Sort, sort_of

_TAKES_POSITIONS = frozenset(
    "at charAt charCodeAt insert islice pop randint randrange range repeat seek slice splice substr substring".split()
)
_HOLDERS: tuple[str, ...] = (
    "assignment",
    "assignment_expression",
    "variable_declarator",
    "return_statement",
    "keyword_argument",
)
_HOLDERS += ("let_declaration", "return_expression")
_WHOLE = re.compile(r"0|[1-9]\d{0,8}")
_SHIFTED = "It shifts the value for every input; if the miscount arises elsewhere, this only makes up for it."


_NEGATED = "It turns the sign for every input; if the sign is lost elsewhere, this only makes up for it."


def constants(script: Script, node: Node) -> Iterator[Slip]:
    number = _whole_number(script, node)
    if number is None or (node.parent and _whole_number(script, node.parent) is not None):
        return
    is_term = sign_of(node.parent) in ("+", "-")
    others = {number - 1: 0.5, number + 1: 0.5} if abs(number) <= 10 else {number - 1: 0.3, number + 1: 0.3}
    if number == 0:
        others[-1] = 0.4 if parent_type(node) in SUBSCRIPTS else 0.15
    elif is_term and abs(number) == 1:
        others = {2 * number: 0.25}
    elif not is_term:
        others |= {-number: 0.25 if number < 0 or number == 1 else 0.04}
        others.setdefault(0, 0.04)
    # For whole numbers `n > 1` is `n >= 2`, and the comparison is the likelier slip.
    factor, each = 0.8 if sign_of(node.parent) in ORDERINGS else 1, operation(node.parent)
    if each and node.parent and (each.sign == "*" or (each.sign in SCALINGS and node == each.right)):
        others.pop(0, None)
        if others.pop(1, None) and each.sign != "%":
            kept = each.left if node == each.right else each.right
            rewrite, why = instead(script, node.parent, code(script, kept)), "The other operand is then used as it is."
            risk = "It changes the value for every input; if the factor is wrong elsewhere, this only makes up for it."
            yield Slip("constant", 0.2, rewrite, f"Drop the {each.sign} {number}", why, risk, Effect.SCALE)
    for other, prior in others.items():
        # A negative index does not compile.
        if other < 0 and script.is_compiled and parent_type(node) in (*SLICES, *SUBSCRIPTS):
            continue
        is_step = abs(other - number) == 1
        why = f"The constant becomes one {'more' if other > number else 'less'}."
        yield Slip(
            "boundary" if is_step else "constant",
            prior * factor,
            instead(script, node, Code(str(other), UNARY) if other < 0 else Code(str(other))),
            f"Use {other} instead of {number}",
            why if is_step else "The constant gets the opposite sign." if other else "The constant becomes zero.",
            "Other code may rely on the old number, and the tests may allow more than one.",
            Effect.STEP if is_step else Effect.SIGN,
            disables=each is not None and node == each.right and is_foregone(script, each.left, each.sign, str(other)),
        )


def steps(script: Script, node: Node) -> Iterator[Slip]:
    each = operation(node)
    if each and each.sign in ("+", "-") and script.text(each.right) == "1":
        why = f"The value becomes one {'less' if each.sign == '+' else 'more'}."
        title = f"Drop the {each.sign} 1 after {quote(script, each.left)}"
        yield Slip("boundary", 0.8, _without_parentheses(script, node, each.left), title, why, _SHIFTED, Effect.STEP)
    elif prior := _may_be_off_by_one(script, node):
        is_bracketed = parent_type(node) in (*SLICES, *SUBSCRIPTS)
        space = _go_spacing(node) if script.grammar == "go" else _spacing(script.source, is_bracketed)
        for sign, title in (("+", "Add 1 to"), ("-", "Subtract 1 from")):
            rewrite = instead(script, node, joined(script, code(script, node), sign, Code("1"), space))
            is_length = last_name(script, node) in ("len", "length")
            why = f"The value becomes one {'more' if sign == '+' else 'less'}."
            own = prior * (1 if not is_length else 1.3 if sign == "-" else 0.6)
            yield Slip("boundary", own, rewrite, f"{title} {quote(script, node)}", why, _SHIFTED, Effect.STEP)


def _may_be_off_by_one(script: Script, node: Node) -> float:
    parent, each, call = node.parent, operation(node), call_of(node)
    is_sum = each is not None and each.sign in ("+", "-", "*", "//", "%")
    if parent is None or not (is_sum or node.type in ("identifier", *ACCESSES, *CALLS, *SUBSCRIPTS)):
        return 0
    if (each and each.sign in ("+", "-") and each.right.type in NUMBERS) or is_field(
        node, "function", "name", "pattern"
    ):
        return 0
    if parent.type == "slice_expression" and is_field(node, "operand"):
        return 0
    if parent.type == "expression_list" and script.is_compiled and not _is_a_value(parent):
        return 0
    sort = sort_of(script, node)
    if sort not in (None, Sort.NUMBER):
        return 0
    likeness = (
        0.08 if sort is None else 1 if is_sum or node.type in CALLS or last_name(script, node) == "length" else 0.7
    )
    if parent.type in SLICES or (call and last_name(script, call) in _TAKES_POSITIONS):
        return 0.45 * max(likeness, 0.5)
    if parent.type in SUBSCRIPTS:
        return 0.45 * likeness if node != parts(parent)[0] else 0
    if sign := sign_of(parent):
        # A sum gets its 1 at the end.
        return 0 if sign in ("+", "-", "in", "not in", "is", "is not", "??", *LOGICAL) else 0.2 * likeness
    if parent.type in _HOLDERS and node == parts(parent)[-1]:
        is_count = sort_of(script, parts(parent)[0]) is Sort.NUMBER
        return 0.35 * max(likeness, 0.4 * is_count)
    is_term = parent.type.startswith("augmented") and is_field(node, "right")
    return 0.15 * likeness if call or is_term or parent.type in ("tuple", "expression_list", "array") else 0


def _is_a_value(listed: Node) -> bool:
    return is_field(listed, "right", "value") or parent_type(listed) == "return_statement"


def bounds(script: Script, node: Node) -> Iterator[Slip]:
    """A slice or a range that has a limit too many or too few, or has it at the wrong end."""
    risk = "It changes which items are taken for every input."
    old, given, name = script.text(node), arguments(node), last_name(script, node)
    others: dict[str, float] = {}
    if node.type == "slice" and len(node.children) - len(parts(node)) == 1:
        if old.startswith(":"):
            others = {f"1{old}": 0.12, f"{old[1:].strip()}:": 0.15} if old != ":" else {"1:": 0.3, ":-1": 0.3}
        elif old.endswith(":"):
            others = {f"{old}-1": 0.12, f":{old[:-1].strip()}": 0.15}
        else:
            first, last = map(script.text, parts(node))
            others = {f"{first}:": 0.08, f":{last}": 0.08}
    elif node.type == "range_expression" and len(parts(node)) == 2:
        token = next(each for each in node.children if not each.is_named)
        new = ".." if token.type == "..=" else "..="
        why = f"The range then {'includes' if new == '..=' else 'leaves out'} its end."
        yield Slip("boundary", 0.9, over(token, new), f"Use {new} instead of {token.type}", why, risk, Effect.STEP)
    elif script.is_python and name in ("range", "enumerate") and script.field(node, "function") == name:
        texts = [script.text(each) for each in given]
        if len(given) == 1 and given[0].type != "list_splat":
            others = {f"range(1, {texts[0]})": 0.2} if name == "range" else {f"enumerate({texts[0]}, 1)": 0.25}
        elif len(given) == 2 and (texts[0] if name == "range" else texts[1]) in ("1", "start=1"):
            others = {f"{name}({texts[name == 'range']})": 0.6}
    for new, prior in others.items():
        shown = (f"[{new}]", f"[{old}]") if node.type == "slice" else (new, old)
        title = f"Take {quote(script, shown[0], 'other limits')} instead of {quote(script, shown[1], 'these')}"
        yield Slip("boundary", prior, over(node, new), title, "It starts or ends at another place.", risk, Effect.STEP)


def signs(script: Script, node: Node) -> Iterator[Slip]:
    why, inner = "The value gets the opposite sign.", after_sign(node, "-")
    if inner and _whole_number(script, node) is None:
        title = f"Remove the minus before {quote(script, inner)}"
        yield Slip("sign", 0.4, instead(script, node, code(script, inner)), title, why, _NEGATED, Effect.SIGN)
    elif prior := _may_be_off_by_one(script, node) or 0.2 * (node.type == "float"):
        rewrite = instead(script, node, Code("-" + code(script, node).at_least(UNARY), UNARY))
        prior *= 0.4 if parent_type(node) == "slice" else 0.08
        yield Slip("sign", prior, rewrite, f"Put a minus before {quote(script, node)}", why, _NEGATED, Effect.SIGN)


def _whole_number(script: Script, node: Node) -> int | None:
    if node.type in (*NUMBERS, "unary_operator", "unary_expression"):
        text = script.text(node)
        return int(text) if _WHOLE.fullmatch(text.removeprefix("-")) else None
    return None


def _without_parentheses(script: Script, node: Node, kept: Node) -> Rewrite:
    """`(n + 1) * 2` becomes `n * 2`."""
    holder = node.parent
    is_idle = holder and holder.type == "parenthesized_expression" and sign_of(holder.parent)
    return instead(
        script, holder if holder and is_idle and len(script.lines(holder)) == 1 else node, code(script, kept)
    )


def _go_spacing(node: Node) -> str:
    """As gofmt has it: tight inside an index, a comparison or a list of several."""
    is_among_others = parent_type(node) in ("argument_list", "expression_list") and len(parts(node.parent)) > 1
    is_compared = sign_of(node.parent) in COMPARISONS
    return "" if is_among_others or is_compared or parent_type(node) in (*SLICES, *SUBSCRIPTS) else " "


@lru_cache(maxsize=16)
def _spacing(source: bytes, is_bracketed: bool) -> str:
    """As the file mostly writes a 1 that is added, in brackets or outside them."""
    tail = rb"[\]:]" if is_bracketed else rb"\b"
    tight, loose = (len(re.findall(form + tail, source)) for form in (rb"[\w)][-+]1", rb" [-+] 1"))
    return "" if tight > loose else " "
