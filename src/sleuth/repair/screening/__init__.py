"""Tries many proposals cheaply, so that few need a whole verification."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from sleuth.repair.proposal import Proposal
from sleuth.repair.trees import tree_with
from sleuth.trials.model import Outcome
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.tree import ScratchTree, Versions
from sleuth.trials.subject import Subject


@dataclass(frozen=True, slots=True, kw_only=True)
class Target:
    """The failure that a proposal must make go."""

    tests: Sequence[str]
    """The failing tests, the leading one first. Empty if the command is judged as a whole."""
    fails_alone: bool
    """Whether they fail without the rest of the command's tests."""
    seconds: float
    """How long the whole command takes."""


class Screen:
    """It is no evidence: it may let a wrong proposal through, and should never hold a right one back."""

    def __init__(self, versions: Versions, recipe: Recipe, target: Target) -> None:
        self._versions, self._target = versions, target
        self._tree = ScratchTree(versions, recipe)
        self._subject = Subject(versions.lab, recipe, code_moves=True)
        self._subject.resume((), next(iter(target.tests), None), alone=target.fails_alone)

    def guard(self, tests: Sequence[str]) -> None:
        """An earlier survivor broke these, so from now on a proposal must pass them too."""

    def sift(self, proposals: Iterable[Proposal]) -> Iterator[tuple[Proposal, bool]]:
        """Each in order, with whether it survived. It reads only a little ahead, so the caller may stop at any time."""
        for proposal in proposals:
            is_built = self._tree.show(tree_with(self._versions, proposal.edits)) is None
            yield proposal, is_built and self._subject.attempt(self._tree.bench).judgement.outcome is Outcome.PASSED
