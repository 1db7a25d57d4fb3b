"""A mistake that one place in the code may hold, and its correction."""

from dataclasses import dataclass
from enum import Enum, auto

from tree_sitter import Node

from sleuth.repair.edits.expressions import ATOM, LOGICAL, LOOSEST, UNARY, Code, Operation, code, level, needed, sign_of
from sleuth.repair.edits.script import Script

LONGEST_QUOTE = 60


class Effect(Enum):
    """What a correction does to a result. A failure may point to one of them."""

    STEP = auto()
    SIGN = auto()
    SCALE = auto()
    TRUTH = auto()
    ORDER = auto()
    ABSENCE = auto()
    RESULT = auto()
    CASE = auto()
    SPACE = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Rewrite:
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Slip:
    kind: str
    prior: float
    """Against 1 for < in the place of <=."""
    rewrite: Rewrite
    title: str
    why: str
    risk: str
    effect: Effect = Effect.OTHER
    disables: bool = False
    """It takes code out of use, which may pass a test without being right."""
    is_fitted: bool = False
    """Its text comes from the failure."""


def over(node: Node, text: str) -> Rewrite:
    return Rewrite(node.start_byte, node.end_byte, text)


def instead(script: Script, node: Node, new: Code) -> Rewrite:
    text = new.at_least(needed(script, node))
    # In `not(x)` and `return-x`, nothing but the bracket or the sign keeps two words apart.
    if script.source[node.start_byte - 1 : node.start_byte].isalnum() and text[:1].isalnum():
        text = " " + text
    return over(node, text)


def exchanged(script: Script, first: Node, second: Node) -> Rewrite:
    one = code(script, first).at_least(needed(script, second))
    other = code(script, second).at_least(needed(script, first))
    return Rewrite(first.start_byte, second.end_byte, other + script.between(first.end_byte, second.start_byte) + one)


def quote(script: Script, what: Node | str, otherwise: str = "the expression") -> str:
    """Long code is named and not cut, since a secret that was cut would escape redaction."""
    text = " ".join(script.text(what).split()) if isinstance(what, Node) and len(script.lines(what)) > 1 else None
    text = text or (what if isinstance(what, str) else script.text(what))
    return f"`{text}`" if len(text) <= LONGEST_QUOTE and "\n" not in text and "`" not in text else otherwise


def resigned(script: Script, old: Operation, sign: str) -> Rewrite:
    """The same operands with another operator between them."""
    node = old.token.parent
    if node is None or (level(script, sign) == level(script, old.sign) and "??" not in (sign, old.sign)):
        return over(old.token, sign)
    own = level(script, sign)
    least_left, least_right = (ATOM, UNARY) if sign == "**" else (own, own + 1)
    if sign == "??" and sign_of(old.left) != sign:
        least_left = least_right = level(script, "&&") + 1
    left, right = code(script, old.left).at_least(least_left), code(script, old.right).at_least(least_right)
    if (sign, sign_of(old.left)) == ("||", "??"):
        left = f"({left})"
    before = script.between(old.left.end_byte, old.token.start_byte)
    after = script.between(old.token.end_byte, old.right.start_byte)
    is_mixed = sign == "??" and sign_of(node.parent) in LOGICAL
    return instead(script, node, Code(f"{left}{before}{sign}{after}{right}", LOOSEST if is_mixed else own))
