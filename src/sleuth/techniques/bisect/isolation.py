"""The smallest set of a change's pieces that causes the failure, confirmed by reverting them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.techniques.bisect.belief import Tally
from sleuth.techniques.bisect.ledger import Sighting
from sleuth.techniques.bisect.pieces import Difference, Piece
from sleuth.techniques.minimize import minimize
from sleuth.trials.model import Outcome

_ODDS, _FINAL_ODDS = 20, 200
_MOST_CAUSES = 5
_FEW = 3
_UNLIKELY = (FileKind.DOCS, FileKind.EXAMPLE)


@dataclass(frozen=True, slots=True)
class Judge:
    """Runs a tree as often as it takes to tell a good one from a bad one, going by the rates that were seen."""

    run: Callable[[str], Sighting]
    on_bad: Tally
    on_good: Tally

    @property
    def allows_for_chance(self) -> bool:
        return bool(self.on_bad.passed or self.on_good.failed)

    def outcome(self, tree: str, odds: float = _ODDS) -> Outcome:
        """Wald's sequential test."""
        if not self.allows_for_chance:
            return self.run(tree).outcome
        bad = self.on_bad.failed / (self.on_bad.runs + 1)
        good = min(max(self.on_good.failed / (self.on_good.runs + 1), 1e-9), bad / 2)
        evidence = 0.0
        while abs(evidence) < math.log(odds):
            seen = self.run(tree)
            if not seen.is_evidence:
                return seen.outcome
            evidence += math.log(bad / good if seen.outcome is Outcome.SAME_FAILURE else (1 - bad) / (1 - good))
        return Outcome.SAME_FAILURE if evidence > 0 else Outcome.PASSED


class Isolation:
    """The old version of `difference` must be known to pass, and the new to fail."""

    def __init__(self, difference: Difference, judge: Judge) -> None:
        self.difference = difference
        self._judge = judge
        self._outcomes: dict[str, Outcome] = {}
        self.pieces = list(difference.pieces)
        """The smallest set so far."""
        self.is_confirmed = False
        """Whether the new version passes without them."""
        self.is_minimal = False
        self.core: list[Piece] = []
        """Of many pieces, the fewest whose reverting is enough. They come first."""

    def run(self) -> None:
        everything = self.difference.pieces
        causes: list[Piece] = []
        outcome = Outcome.SAME_FAILURE
        # What still fails without one cause holds another.
        for _ in range(_MOST_CAUSES):
            if outcome is Outcome.SAME_FAILURE and (rest := [each for each in everything if each not in causes]):
                causes += self._sufficient(rest, causes)
                self.pieces = [each for each in everything if each in causes]
                outcome = self._reverted(causes, _FINAL_ODDS)
        if outcome is not Outcome.PASSED:
            # Other pieces depend on these, so they can only be reverted along with them.
            others = [each for each in everything if each not in causes]
            causes += minimize(others, lambda some: self._reverted([*causes, *some]) is Outcome.PASSED)
            self.pieces = [each for each in everything if each in causes]
            outcome = self._reverted(causes, _FINAL_ODDS)
        self.is_confirmed, self.is_minimal = outcome is Outcome.PASSED and bool(causes), True
        if self.is_confirmed and len(self.pieces) > _FEW:
            self.core = minimize(self.pieces, lambda some: self._reverted(some) is Outcome.PASSED)
            self.pieces = sorted(self.pieces, key=lambda each: each not in self.core)

    def _sufficient(self, pieces: list[Piece], found: list[Piece]) -> list[Piece]:
        def fails(some: list[Piece], odds: float = _ODDS) -> bool:
            holds = self._outcome(self.difference.with_only(some), odds) is Outcome.SAME_FAILURE
            self.pieces = [*found, *some] if holds else self.pieces
            return holds

        likely = [each for each in pieces if kind_of(each.file.path) not in _UNLIKELY]
        pieces = likely if 0 < len(likely) <= len(pieces) - 2 and fails(likely) else pieces
        # A file's pieces often need each other, so whole files go first.
        files = list(dict.fromkeys(each.file for each in pieces))
        kept = minimize(files, lambda some: fails([each for each in pieces if each.file in some]))
        pieces = minimize([each for each in pieces if each.file in kept], fails)
        # A piece may have stayed only because the runs without it passed by luck.
        return minimize(pieces, lambda some: fails(some, _FINAL_ODDS)) if self._judge.allows_for_chance else pieces

    def _reverted(self, pieces: list[Piece], odds: float = _ODDS) -> Outcome:
        if len(pieces) == len(self.difference.pieces):
            return Outcome.PASSED
        return self._outcome(self.difference.without(pieces), odds)

    def _outcome(self, tree: str, odds: float) -> Outcome:
        """The last word on a tree is always a fresh one."""
        if tree not in self._outcomes or odds == _FINAL_ODDS:
            self._outcomes[tree] = self._judge.outcome(tree, odds)
        return self._outcomes[tree]
