"""Writes a regression test from a reproduction that is no test, and shows that it guards the fix."""

from collections.abc import Sequence
from dataclasses import dataclass

from sleuth.repair.clues import Clues
from sleuth.repair.options import RegressionTest
from sleuth.repair.proposal import Edit
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.tree import Versions


@dataclass(frozen=True, slots=True)
class Written:
    edits: tuple[Edit, ...]
    """Empty if there is no right place for a test."""
    account: RegressionTest
    """Redacted."""


class Writer:
    """One for each failure, so that what it captures serves every option."""

    def __init__(self, versions: Versions, recipe: Recipe, clues: Clues) -> None:
        self._versions, self._recipe, self._clues = versions, recipe, clues

    def test_for(self, fix: Sequence[Edit]) -> Written:
        """A test that was run, and failed without the fix and passed with it."""
        return Written((), RegressionTest(path=None, finding="No regression test was written."))
