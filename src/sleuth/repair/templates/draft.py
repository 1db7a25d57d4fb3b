"""A proposal before it is checked and turned into bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from sleuth.phrasing import shortened
from sleuth.repair.proposal import Approach
from sleuth.repair.templates.nodes import Node
from sleuth.repair.templates.source import Splice

QUICK, ROBUST, BEST = Approach.QUICK, Approach.ROBUST, Approach.BEST_PRACTICE


class Odds(IntEnum):
    SURE = 0
    LIKELY = 1
    FAIR = 2
    LONG = 3


@dataclass(frozen=True, slots=True)
class Draft:
    kind: str
    approach: Approach
    odds: Odds
    splices: Sequence[Splice]
    """Empty if the code left no place for it."""
    title: str
    why: str
    risk: str
    silences: bool = False
    may_edit_tests: bool = False


def by_place(place: int, first: Odds = Odds.LIKELY) -> Odds:
    """The odds of a variant, by how many come before it."""
    return Odds(min(first + place, Odds.LONG))


def shown(code: Node | str) -> str:
    return shortened(code if isinstance(code, str) else code.text, 50)


def called(function: Node) -> str:
    return function.name or f"the {'test' if function.file.is_test else 'function'} on line {function.line}"
