"""The wrong operator in a computation or an update, and a lost pair of parentheses."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sleuth.codebase.nodes import ancestors, parts
from sleuth.repair.edits.expressions import (
    ACCESSES,
    LOGICAL,
    SCALINGS,
    SUBSCRIPTS,
    level,
    operation,
)
from sleuth.repair.edits.script import Script
from sleuth.repair.edits.slip import Effect, Rewrite, Slip, over, quote, resigned
from sleuth.repair.edits.sorts import Sort, sort_of

_OTHER_SIGNS = {
    "+": {"-": 0.6, "*": 0.12},
    "-": {"+": 0.7, "*": 0.03, "/": 0.03},
    "*": {"/": 0.3, "+": 0.25, "//": 0.12, "**": 0.05, "-": 0.04},
    "/": {"*": 0.4, "//": 0.4, "%": 0.08, "-": 0.04},
    "//": {"/": 0.5, "%": 0.25, "*": 0.25},
    "%": {"//": 0.3, "/": 0.2, "*": 0.05},
    "**": {"*": 0.4},
    "&": {"|": 0.5, "^": 0.1},
    "|": {"&": 0.5, "^": 0.1},
    "^": {"|": 0.3, "&": 0.3, "**": 0.3},
    "<<": {">>": 0.6},
    ">>": {"<<": 0.6, ">>>": 0.1},
    ">>>": {">>": 0.3, "<<": 0.3},
    "||": {"??": 0.6, "&&": 0.3},
    "??": {"||": 0.3},
    "&&": {"||": 0.3},
}
_RESULTS = {"+": "sum", "-": "difference", "*": "product", "/": "quotient", "//": "rounded-down quotient"}
_RESULTS |= {"%": "remainder", "**": "power", "&": "bitwise and", "|": "bitwise or", "^": "exclusive or"}
_RESULTS |= {"<<": "left shift", ">>": "right shift", ">>>": "unsigned right shift"}
_ASSIGNMENTS = ("assignment", "assignment_expression", "assignment_statement")
_UPDATES = ("augmented_assignment", "compound_assignment", "assignment_statement")
_COMPUTED = "Every result that is computed here changes, also those that no test checks."


def operators(script: Script, node: Node) -> Iterator[Slip]:
    each = operation(node)
    if each is None or each.sign in (*LOGICAL, "??") or (each.sign in ("+", "%") and _is_no_sum(script, node)):
        return
    for sign, prior in _signs(script, each.sign).items():
        # Nobody writes `n * 1`, though it may pass where the 1 should go.
        if sign in SCALINGS and {script.text(each.right), script.text(each.left) * (sign[0] == "*")} & {"0", "1"}:
            continue
        title = f"Compute with {sign} instead of {each.sign}"
        why = f"The code then takes the {_RESULTS[sign]} where it took the {_RESULTS[each.sign]}."
        kind = "bitwise" if each.sign[0] in "&|^<>" else "arithmetic"
        effect = Effect.SIGN if {sign, each.sign} == {"+", "-"} else Effect.SCALE
        yield Slip(kind, prior, over(each.token, sign), title, why, _COMPUTED, effect)
        title += ", keeping the grouping"
        yield Slip(kind, prior / 4, resigned(script, each, sign), title, why, _COMPUTED, effect)


def updates(script: Script, node: Node) -> Iterator[Slip]:
    is_step = node.type in ("inc_statement", "dec_statement")
    token = node.children[-1] if is_step else node.child_by_field_name("operator")
    others: dict[str, float] = {}
    if token and (is_step or node.type == "update_expression"):
        others = {"--" if token.type == "++" else "++": 0.5}
    elif token and token.type != "=" and node.type.startswith(_UPDATES):
        others = {} if _is_no_sum(script, node) else {f"{k}=": v for k, v in _signs(script, token.type[:-1]).items()}
        others["="] = 0.2
    elif node.type in _ASSIGNMENTS and node.child_count == 3 and node.children[1].type == "=":
        token, target = node.children[1], node.children[0]
        target = parts(target)[0] if target.type == "expression_list" and len(parts(target)) == 1 else target
        if target.type in (*ACCESSES, *SUBSCRIPTS, "identifier") and _is_set_before(script, node, target):
            is_repeated = any(each.type.startswith(("for_", "while_")) for each in ancestors(node))
            prior = 0.45 if is_repeated else 0.25
            prior *= 0.15 if re.search(rf"\b{re.escape(script.text(target))}\b", script.field(node, "right")) else 1
            sort = sort_of(script, target)
            others = {"|=": prior / 3} if sort is Sort.TRUTH else {"+=": prior * (1 if sort else 0.4)}
            others |= {"-=": prior / 4, "*=": prior / 10} if sort is Sort.NUMBER else {}
            others = {} if script.is_compiled and sort in (Sort.TRUTH, Sort.OBJECT) else others
    if script.field(node, "right") in ("0", "1"):
        others = {sign: prior for sign, prior in others.items() if sign[:-1] not in SCALINGS}
    for sign, prior in others.items() if token else ():
        assert token
        target_name = quote(script, parts(node)[0], "The target")
        why = f"{target_name} then {'loses' if sign == '=' else 'builds on'} its earlier value."
        why = why if "=" in (sign, token.type) else f"{target_name} is then updated with {sign}."
        title = f"Update with {sign} instead of {token.type}"
        yield Slip("assignment", prior, over(token, sign), title, why, _COMPUTED, Effect.SIGN)


def groupings(script: Script, node: Node) -> Iterator[Slip]:
    """`a + b * c` that was meant as `(a + b) * c`."""
    outer = operation(node)
    for side in (outer.left, outer.right) if outer else ():
        inner = operation(side)
        if not outer or not inner or inner.sign == outer.sign != "-" or _is_no_sum(script, node):
            continue
        if (inner.sign in LOGICAL) != (outer.sign in LOGICAL) or node.type == "comparison_operator":
            continue
        if not script.is_python and level(script, outer.sign) in (level(script, "=="), level(script, "<")):
            continue
        first, last = (inner.right, outer.right) if side == outer.left else (outer.left, inner.left)
        text = script.between(first.start_byte, last.end_byte)
        is_level = level(script, inner.sign) == level(script, outer.sign)
        if is_level and inner.sign in ("+", "*"):
            continue
        title = f"Put {quote(script, text, 'two of the operands')} in parentheses"
        why = f"{outer.sign} is then applied before {inner.sign}."
        rewrite = Rewrite(first.start_byte, last.end_byte, f"({text})")
        yield Slip("grouping", 0.15 if is_level else 0.3, rewrite, title, why, _COMPUTED, Effect.SCALE)


def _signs(script: Script, sign: str) -> dict[str, float]:
    absent = (">>>",) if script.is_python else ("//",) if script.is_javascript else ("//", "**", ">>>")
    return {other: prior for other, prior in _OTHER_SIGNS.get(sign, {}).items() if other not in absent}


def _is_no_sum(script: Script, node: Node) -> bool:
    """Whether an operand shows that this is no arithmetic."""
    return any(sort_of(script, each) is Sort.TEXT or each.type in ("list", "tuple") for each in parts(node))


def _is_set_before(script: Script, node: Node, target: Node) -> bool:
    if target.type != "identifier":
        return (
            script.field(next((each for each in ancestors(node) if "function" in each.type), None), "name")
            != "__init__"
        )
    holder = next((each for each in ancestors(node) if "function" in each.type), script.root)
    earlier = script.between(holder.start_byte, node.start_byte)
    return bool(re.search(rf"(?<![\w.]){re.escape(script.text(target))}\b", earlier))
