"""Where a probe goes in JavaScript or TypeScript, and the text that it adds.

The text follows the token before the statement, so every line, and nearly every column, stays where it was.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sleuth.codebase.encoding import with_line_feeds
from sleuth.codebase.kinds import language_of
from sleuth.codebase.nodes import text_of, walk
from sleuth.codebase.syntax import grammar_of, parse_tree

if TYPE_CHECKING:
    from tree_sitter import Node

HOOK = "__sleuth_probe__"

_BLOCKS = ("program", "statement_block", "switch_case", "switch_default")
_DECLARATIONS = ("lexical_declaration", "variable_declaration", "class_declaration", "abstract_class_declaration")
_NEVER_RUN = ("import_statement", "empty_statement")
_ENTERED = ("function_declaration", "generator_function_declaration", "method_definition", "catch_clause")
_ASSIGNING = ("assignment_expression", "augmented_assignment_expression", "update_expression", "delete")
_MUTATING = frozenset(
    "push pop shift unshift splice sort reverse fill copyWithin set add delete clear next return throw assign "
    "defineProperty defineProperties deleteProperty setPrototypeOf freeze seal emit write end destroy abort exit kill "
    "eval Function setTime setDate setMonth setFullYear setHours setMinutes setSeconds setItem removeItem".split()
)
_FRESH = re.compile(r"\[.*\]|.*\.(?:slice|map|filter|concat|split|flat|keys|values|entries|from)\(.*\)", re.DOTALL)

Edit = tuple[int, str]
"""Text to insert at an offset in bytes."""


@dataclass(frozen=True, slots=True)
class Spot:
    node: "Node"
    """What the probe precedes."""
    opening: str
    closing: str
    """What must follow the node."""

    def edits(self, call: str, is_typed: bool) -> list[Edit]:
        before = _token_before(self.node)
        is_bare = self.closing == ")"
        at = self.node.start_byte if before is None or is_bare or before.type == "hash_bang_line" else before.end_byte
        edits = [(at, self.opening.replace("CALL", call)), (_end_of(self.node), self.closing)]
        # ts-jest and ts-node check types, and a condition need not satisfy them.
        row = self.node.start_point[0] if before is None or at != before.end_byte else before.end_point[0]
        while before is not None and before.end_point[0] >= row:
            before = _token_before(before)
        if is_typed and before is not None and not _is_in_text(before):
            edits.append((before.end_byte, " /* @ts-ignore */"))
        return edits


def is_typed(path: str) -> bool:
    return language_of(path) == "typescript"


def spots(path: str, content: bytes) -> dict[int, Spot]:
    """For each line, the first thing on it that runs."""
    found: dict[int, Spot] = {}
    for node in walk(_file(path, content)):
        if spot := _spot(node):
            found.setdefault(node.start_point[0] + 1, spot)
    return found


def is_well_formed(path: str, content: bytes) -> bool:
    return not _file(path, content).has_error


def lines_of(path: str, content: bytes) -> Mapping[int, int]:
    """For each line that a probe suits, or that continues one, that line."""
    found = spots(path, content)
    inner = {
        each: line
        for line, spot in sorted(found.items())
        if not any(line < other <= spot.node.end_point[0] + 1 for other in range(line + 1, line + 30) if other in found)
        for each in range(line, spot.node.end_point[0] + 2)
    }
    return inner | {line: line for line in found}


def call(number: int, expressions: Sequence[str], is_typed: bool) -> str:
    hook = f"(globalThis as any).{HOOK}" if is_typed else f"globalThis.{HOOK}"
    looks = ", ".join(f"() => ({_harmless(each).replace(HOOK, hook)})" for each in expressions)
    return f"{hook}.hit({number}, [{looks}])"


def names_at(spot: Spot) -> list[str]:
    """The parameters and variables that are declared around it, the innermost first."""
    names: list[str] = []
    node = spot.node
    while parent := node.parent:
        patterns = [parent.child_by_field_name(field) for field in ("parameters", "parameter")]
        patterns += [parent.child_by_field_name("left")] if parent.type == "for_in_statement" else []
        earlier = (each for each in parent.children if each.end_byte <= node.start_byte and each.type in _DECLARATIONS)
        patterns += [part.child_by_field_name("name") for each in earlier for part in each.named_children]
        leaves = (leaf for pattern in patterns if pattern for leaf in walk(pattern))
        names += [
            text_of(leaf) for leaf in leaves if leaf.type in ("identifier", "shorthand_property_identifier_pattern")
        ]
        node = parent
    return list(dict.fromkeys(names))


def flaw_in(expression: str) -> str | None:
    """A clause that follows the expression."""
    root = parse_tree("javascript", f"({expression}\n)".encode(errors="replace")).root_node
    statement = root.children[0]
    if root.has_error or root.child_count > 1 or statement.children[0].type != "parenthesized_expression":
        return "is not a JavaScript expression"
    for node in walk(root):
        if node.type in _ASSIGNING:
            return "assigns; a probe only looks, and === compares"
        if node.type in ("await_expression", "yield_expression"):
            return "would suspend the program"
        if node.type == "comment":
            return "holds a comment"
        if node.type == "call_expression" and (callee := node.child_by_field_name("function")):
            name = text_of(callee.child_by_field_name("property") or callee.child_by_field_name("index") or callee)
            is_on_a_copy = name in ("sort", "reverse") and _FRESH.fullmatch(text_of(callee.children[0]))
            if name.strip("'\"") in _MUTATING and not is_on_a_copy:
                return f"calls {name}(), which changes the program's state"
    return None


def _harmless(expression: str) -> str:
    """On one line, and made to throw where it would use up an iterator."""
    source = f"({' '.join(expression.splitlines())})".encode()
    edits: list[Edit] = []
    for node in walk(parse_tree("javascript", source).root_node):
        is_read = node.type == "spread_element" or (
            node.type == "arguments"
            and node.prev_sibling is not None
            and text_of(node.prev_sibling) in ("Array.from", "Set", "Map", "Object.fromEntries")
        )
        if is_read and node.named_children and node.named_children[0].type in ("identifier", "member_expression"):
            edits += [(node.named_children[0].start_byte, f"{HOOK}.unspent("), (node.named_children[0].end_byte, ")")]
    return edited(source, edits).decode()[1:-1]


def edited(content: bytes, edits: Sequence[Edit]) -> bytes:
    """At one offset, what closes comes before what opens."""
    for at, text in sorted(edits, key=lambda edit: (edit[0], edit[1] != ")", edit[1] != "}"))[::-1]:
        content = content[:at] + text.encode() + content[at:]
    return content


def _spot(node: "Node") -> Spot | None:
    parent = node.parent
    if parent is None:
        return None
    body = node.child_by_field_name("body")
    if node.type in _ENTERED and body:
        first = next(each for each in body.children[1:] if each.type != "comment" and not _is_directive(each))
        return Spot(first, ";CALL;", "")
    if parent.type == "arrow_function" and node == parent.child_by_field_name("body"):
        is_on_its_own_line = node.start_point[0] > (_token_before(node) or node).end_point[0]
        return Spot(node, "(CALL, ", ")") if node.type != "statement_block" and is_on_its_own_line else None
    if node.type == "while_statement" and (test := node.child_by_field_name("condition")):
        return Spot(test.named_children[0], "(CALL, ", ")")
    if not _is_run(node):
        return None
    if parent.type in _BLOCKS:
        return Spot(node, ";CALL;", "")
    is_body = node in (parent.child_by_field_name("body"), parent.child_by_field_name("consequence"))
    return (
        Spot(node, "{CALL;", "}")
        if (is_body and parent.type != "labeled_statement") or parent.type == "else_clause"
        else None
    )


def _is_run(node: "Node") -> bool:
    if node.type == "export_statement":
        declared = node.child_by_field_name("declaration")
        return declared.type in _DECLARATIONS if declared else node.child_by_field_name("value") is not None
    is_statement = node.type.endswith("_statement") or node.type in _DECLARATIONS
    return is_statement and node.type not in _NEVER_RUN and not _is_directive(node)


def _is_directive(node: "Node") -> bool:
    return node.type == "expression_statement" and node.children[0].type == "string"


def _end_of(node: "Node") -> int:
    """A statement with no semicolon takes in the comment after it."""
    while kept := [each for each in node.children if each.type != "comment" and each.end_byte > each.start_byte]:
        node = kept[-1]
    return node.end_byte


def _is_in_text(token: "Node") -> bool:
    at = token.parent
    while at is not None and at.type not in _BLOCKS:
        if at.type.startswith(("jsx_", "template_")):
            return True
        at = at.parent
    return False


def _token_before(node: "Node") -> "Node | None":
    at: Node | None = node
    while at is not None:
        if (before := at.prev_sibling) is None:
            at = at.parent
            continue
        while before.child_count:
            before = before.children[-1]
        if before.type != "comment" and before.end_byte > before.start_byte:
            return before
        at = before
    return None


def _file(path: str, content: bytes) -> "Node":
    return parse_tree(grammar_of(path) or "javascript", with_line_feeds(path, content)).root_node
