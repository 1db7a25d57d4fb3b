"""What the screen is asked, and how far it has got with a proposal."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sleuth.repair.proposal import Proposal

MOST_TESTS = 20
"""Of the failing tests, and again of the guards. Verification runs the rest."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Target:
    """The failure that a proposal must make go."""

    tests: Sequence[str]
    """The failing tests, the leading one first. Empty if the command is judged as a whole."""
    fails_alone: bool
    """Whether they fail without the rest of the command's tests."""
    seconds: float
    """How long the whole command takes."""


class Way(StrEnum):
    """The quickest first. What one cannot judge goes on to the next."""

    SWAPPED = "loaded"
    """In a fork made after the tests were collected, with the function's code replaced."""
    IMPORTED = "unloaded"
    """In a fork made before the project was imported."""
    PLAIN = "plain"


@dataclass(slots=True)
class Candidate:
    proposal: Proposal
    way: Way = Way.SWAPPED
    survived: bool | None = None

    def hand_on(self) -> None:
        self.way = Way.IMPORTED if self.way is Way.SWAPPED else Way.PLAIN
