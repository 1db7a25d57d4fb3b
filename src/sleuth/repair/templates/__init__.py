"""The usual fix of a known error, fitted to the code that raised it."""

from collections.abc import Iterator

from sleuth.repair.clues import Clues
from sleuth.repair.proposal import Proposal


def proposals(clues: Clues) -> Iterator[Proposal]:
    """The likeliest first. It runs nothing."""
    yield from ()
