"""Slips in numbers: a limit that is off by one, the wrong operator, a lost sign, a lost pair of parentheses."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sleuth.repair.edits.expressions import (
    ACCESSES,
    LOGICAL,
    NUMBERS,
    ORDERINGS,
    STRINGS,
    SUBSCRIPTS,
    UNARY,
    Code,
    arguments,
    call_of,
    code,
    joined,
    last_name,
    level,
    operation,
    sign_of,
)
from sleuth.repair.edits.script import CALLS, Script, ancestors, is_field, parent_type, parts
from sleuth.repair.edits.slip import Effect, Rewrite, Slip, instead, over, quote, resigned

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
_TAKES_POSITIONS = frozenset(
    "at charAt charCodeAt insert islice pop randint randrange range repeat seek slice splice substr substring".split()
)
_COUNTS = re.compile(r"len|length|size|count|r?find|r?index|(?:last)?[iI]ndexOf|findIndex|bisect\w{0,9}|start|end|tell")
_NUMERIC = re.compile(
    r"(?i:^[ijknxy]$|count|size|len|pos|index|idx|offset|start|end|stop|depth|level|width|line|col|num|total|lo$|hi$"
    r"|low|high|mid|left|right|page|limit|max|min|indent|step)"
)
_HOLDERS = ("assignment", "assignment_expression", "variable_declarator", "return_statement", "keyword_argument")
_WHOLE = re.compile(r"0|[1-9]\d{0,8}")
_SHIFTED = "It shifts the value for every input; if the miscount arises elsewhere, this only makes up for it."
_COMPUTED = "Every result that is computed here changes, also those that no test checks."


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
    factor = 0.8 if sign_of(node.parent) in ORDERINGS else 1
    for other, prior in others.items():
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
        )


def steps(script: Script, node: Node) -> Iterator[Slip]:
    each = operation(node)
    if each and each.sign in ("+", "-") and script.text(each.right) == "1":
        why = f"The value becomes one {'less' if each.sign == '+' else 'more'}."
        title = f"Drop the {each.sign} 1 after {quote(script, each.left)}"
        yield Slip("boundary", 0.8, _without_parentheses(script, node, each.left), title, why, _SHIFTED, Effect.STEP)
    elif prior := _may_be_off_by_one(script, node):
        space = _spacing(script, node)
        for sign, title in (("+", "Add 1 to"), ("-", "Subtract 1 from")):
            rewrite = instead(script, node, joined(script, code(script, node), sign, Code("1"), space))
            is_length = last_name(script, node) in ("len", "length")
            why = f"The value becomes one {'more' if sign == '+' else 'less'}."
            own = prior * (1 if not is_length else 1.3 if sign == "-" else 0.6)
            yield Slip("boundary", own, rewrite, f"{title} {quote(script, node)}", why, _SHIFTED, Effect.STEP)


def _may_be_off_by_one(script: Script, node: Node) -> float:
    parent, each, name = node.parent, operation(node), last_name(script, node)
    is_sum = each is not None and each.sign in ("+", "-", "*", "//", "%") and not _has_text(node)
    if parent is None or not (is_sum or node.type in ("identifier", *ACCESSES, *CALLS, *SUBSCRIPTS)):
        return 0
    if (each and each.sign in "+-" and each.right.type in NUMBERS) or is_field(node, "function", "name"):
        return 0
    is_count = node.type != "identifier" and bool(_COUNTS.fullmatch(name))
    likeness = 1 if is_sum or is_count else 0.7 if _NUMERIC.search(name) else 0.15
    call = call_of(node)
    if parent.type == "slice" or (call and last_name(script, call) in _TAKES_POSITIONS):
        return 0.45 * max(likeness, 0.7)
    if parent.type in SUBSCRIPTS:
        return 0.45 * likeness if is_field(node, "subscript", "index") else 0
    if sign := sign_of(parent):
        # A sum gets its 1 at the end.
        return (
            0 if sign in ("+", "-", "in", "not in", "is", "is not", *LOGICAL) or _has_text(parent) else 0.2 * likeness
        )
    if parent.type in _HOLDERS and node == parts(parent)[-1]:
        target = last_name(script, parts(parent)[0])
        return 0.25 * max(likeness**2, 0.6 if _NUMERIC.search(target) else 0)
    is_term = parent.type.startswith("augmented") and is_field(node, "right")
    return 0.15 * likeness**2 if call or is_term or parent.type in ("tuple", "expression_list", "array") else 0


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


def operators(script: Script, node: Node) -> Iterator[Slip]:
    each = operation(node)
    if each is None or each.sign in (*LOGICAL, "??") or (_has_text(node) and each.sign != "*"):
        return
    for sign, prior in _signs(script, each.sign).items():
        title = f"Compute with {sign} instead of {each.sign}"
        why = f"{quote(script, each.right, 'The right side')} is then applied with {sign}."
        kind = "bitwise" if each.sign[0] in "&|^<>" else "arithmetic"
        effect = Effect.SIGN if {sign, each.sign} == {"+", "-"} else Effect.SCALE
        yield Slip(kind, prior, over(each.token, sign), title, why, _COMPUTED, effect)
        title += ", keeping the grouping"
        yield Slip(kind, prior / 4, resigned(script, each, sign), title, why, _COMPUTED, effect)


def updates(script: Script, node: Node) -> Iterator[Slip]:
    token = node.child_by_field_name("operator")
    others: dict[str, float] = {}
    if token and node.type == "update_expression":
        others = {"--" if token.type == "++" else "++": 0.5}
    elif token and node.type.startswith("augmented_assignment"):
        others = {} if _has_text(node) else {f"{k}=": v for k, v in _signs(script, token.type[:-1]).items()}
        others["="] = 0.2
    elif (
        node.type in ("assignment", "assignment_expression") and node.child_count == 3 and node.children[1].type == "="
    ):
        token, target = node.children[1], node.children[0]
        if target.type in (*ACCESSES, *SUBSCRIPTS, "identifier") and _is_set_before(script, node, target):
            is_repeated = any(each.type.startswith(("for_", "while_")) for each in ancestors(node))
            prior = 0.45 if is_repeated else 0.25
            prior *= 0.15 if re.search(rf"\b{re.escape(script.text(target))}\b", script.field(node, "right")) else 1
            others = {"+=": prior, "-=": prior / 5, "*=": prior / 12, "|=": prior / 12}
    for sign, prior in others.items() if token else ():
        assert token
        target_name = quote(script, parts(node)[0], "The target")
        why = f"{target_name} then {'loses' if sign == '=' else 'builds on'} its earlier value."
        why = why if "=" in (sign, token.type) else f"{target_name} is then updated with {sign}."
        title = f"Update with {sign} instead of {token.type}"
        yield Slip("assignment", prior, over(token, sign), title, why, _COMPUTED, Effect.SIGN)


def signs(script: Script, node: Node) -> Iterator[Slip]:
    why, inner = "The value gets the opposite sign.", node.child_by_field_name("argument")
    if inner and script.field(node, "operator") == "-" and _whole_number(script, node) is None:
        title = f"Remove the minus before {quote(script, inner)}"
        yield Slip("sign", 0.4, instead(script, node, code(script, inner)), title, why, _COMPUTED, Effect.SIGN)
    elif prior := _may_be_off_by_one(script, node) or 0.2 * (node.type == "float"):
        rewrite = instead(script, node, Code("-" + code(script, node).at_least(UNARY), UNARY))
        prior *= 0.4 if parent_type(node) == "slice" else 0.08
        yield Slip("sign", prior, rewrite, f"Put a minus before {quote(script, node)}", why, _COMPUTED, Effect.SIGN)


def groupings(script: Script, node: Node) -> Iterator[Slip]:
    """`a + b * c` that was meant as `(a + b) * c`."""
    outer = operation(node)
    for side in (outer.left, outer.right) if outer else ():
        inner = operation(side)
        if not outer or not inner or inner.sign == outer.sign != "-" or _has_text(node):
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
    absent = ">>>" if script.is_python else "//"
    return {other: prior for other, prior in _OTHER_SIGNS.get(sign, {}).items() if other != absent}


def _whole_number(script: Script, node: Node) -> int | None:
    if node.type in (*NUMBERS, "unary_operator", "unary_expression"):
        text = script.text(node)
        return int(text) if _WHOLE.fullmatch(text.removeprefix("-")) else None
    return None


def _has_text(node: Node) -> bool:
    """Whether an operand shows that this is no arithmetic."""
    stack = parts(node)
    while stack:
        each = stack.pop()
        if each.type in (*STRINGS, "list", "tuple"):
            return True
        stack += parts(each) if sign_of(each) == "+" else ()
    return False


def _without_parentheses(script: Script, node: Node, kept: Node) -> Rewrite:
    """`(n + 1) * 2` becomes `n * 2`."""
    holder = node.parent
    is_idle = holder and holder.type == "parenthesized_expression" and sign_of(holder.parent)
    return instead(
        script, holder if holder and is_idle and len(script.lines(holder)) == 1 else node, code(script, kept)
    )


def _spacing(script: Script, node: Node) -> str:
    """As the file mostly writes a 1 that is added, in brackets or outside them."""
    tail = rb"[\]:]" if parent_type(node) in ("slice", *SUBSCRIPTS) else rb"\b"
    tight, loose = (len(re.findall(rb"[\w)]" + form + tail, script.source)) for form in (rb"[-+]1", rb" [-+] 1"))
    return "" if tight > loose else " "


def _is_set_before(script: Script, node: Node, target: Node) -> bool:
    if target.type != "identifier":
        return (
            script.field(next((each for each in ancestors(node) if "function" in each.type), None), "name")
            != "__init__"
        )
    holder = next((each for each in ancestors(node) if "function" in each.type), script.root)
    earlier = script.between(holder.start_byte, node.start_byte)
    return bool(re.search(rf"(?<![\w.]){re.escape(script.text(target))}\b", earlier))
