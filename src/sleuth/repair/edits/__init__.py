"""A bounded search of small edits on the lines that are most suspect."""

from collections.abc import Iterator

from sleuth.repair.clues import Clues
from sleuth.repair.proposal import Proposal


def proposals(clues: Clues) -> Iterator[Proposal]:
    """The likeliest first. It runs nothing."""
    from sleuth.repair.edits.search import search

    return search(clues)
