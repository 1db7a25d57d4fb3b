"""Slips in regular expressions."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sleuth.codebase.nodes import ancestors
from sleuth.repair.edits.script import Script
from sleuth.repair.edits.slip import Rewrite, Slip, quote

LONGEST = 200

_PART = re.compile(r"\\.|\[\^?+\]?+(?>\\.|[^\]\\])*+\]|\(\?|[*+?]\??|\{\d{1,4}+(?:,\d{0,4}+)?\}|.")
_OTHERS = {
    "*": {"+": 0.3, "*?": 0.1, "?": 0.05},
    "+": {"*": 0.3, "+?": 0.1},
    "?": {"*": 0.08},
    "*?": {"*": 0.15, "+?": 0.15},
    "+?": {"+": 0.15, "*?": 0.15},
    ".": {"\\.": 0.15},
    **{f"\\{one}": {f"\\{one.swapcase()}": 0.05} for one in "dswDSW"},
}
_REPEATABLE = re.compile(r"\\[dsw]|\[.++|\)")
_RISK = "The pattern may now match, or miss, text that no test has."


def patterns(script: Script, node: Node) -> Iterator[Slip]:
    if not _is_pattern(script, node):
        return
    text = script.text(node)
    found = list(_PART.finditer(text))
    for part, following in zip(found, [*(each[0] for each in found[1:]), ""], strict=True):
        start = node.start_byte + len(text[: part.start()].encode())
        for new, prior in _others(part[0], following).items():
            title = (
                f"Match {quote(script, new, 'otherwise')} instead of {quote(script, part[0], 'this')} in the pattern"
            )
            why = f"It changes what the pattern matches at its character {part.start() + 1}."
            rewrite = Rewrite(start, start + len(part[0].encode()), new)
            yield Slip("pattern", prior * min(1, 12 / len(found)), rewrite, title, why, _RISK)
    for anchor, side, at in (("^", "start", node.start_byte), ("$", "end", node.end_byte)):
        if anchor not in text:
            why = f"The pattern then matches only at the {side}."
            yield Slip("pattern", 0.1, Rewrite(at, at, anchor), f"Anchor the pattern with {anchor}", why, _RISK)
    if node.type == "regex_pattern" and node.parent:
        at = node.parent.end_byte
        for flag, why in (("g", "It then finds every match, not the first."), ("i", "It then ignores case.")):
            if flag not in script.field(node.parent, "flags"):
                is_replacing = flag == "g" and script.between(0, node.start_byte).endswith(("replace(/", "match(/"))
                title = f"Give the pattern the {flag} flag"
                yield Slip("pattern", 0.8 if is_replacing else 0.08, Rewrite(at, at, flag), title, why, _RISK)


def _others(part: str, following: str) -> dict[str, float]:
    if part.startswith("{") and len(part) > 1:
        return {
            part[: each.start()] + str(int(each[0]) + step) + part[each.end() :]: 0.2
            for each in re.finditer(r"\d++", part)
            for step in (1, -1)
            if int(each[0]) + step >= 0
        }
    is_single = _REPEATABLE.fullmatch(part) and not following.startswith(("*", "+", "?", "{"))
    if part == "." and following.startswith(("*", "+")):
        return {}
    return _OTHERS.get(part, {}) | ({f"{part}+": 0.15, f"{part}?": 0.08, f"{part}*": 0.05} if is_single else {})


def _is_pattern(script: Script, node: Node) -> bool:
    """In Python, a raw string in a call of `re`, or under a name that says so."""
    if node.type not in ("regex_pattern", "string_content") or node.end_byte - node.start_byte > LONGEST:
        return False
    if node.type == "regex_pattern":
        return True
    if script.text(node.prev_sibling).lower()[:2] not in ("r'", 'r"') or len(script.lines(node)) > 1:
        return False
    for holder in ancestors(node):
        if holder.type == "call" and script.field(holder, "function").startswith(("re.", "regex.")):
            listed = holder.child_by_field_name("arguments")
            return listed is not None and node.end_byte <= listed.named_children[0].end_byte
        if holder.type == "assignment":
            return "\\" in script.text(node) or "[" in script.text(node)
    return False
