"""Adds the signals up, and says how far the result can be trusted."""

import math
from collections.abc import Iterable, Mapping
from enum import StrEnum

from sleuth.locate.executed.units import Findings, Unit
from sleuth.locate.model import Confidence, Contribution


class Signal(StrEnum):
    """In the order in which a reason names them."""

    FRAMES = "frames"
    SPECTRUM = "spectrum"
    CHANGES = "changes"
    VALUES = "values"
    TEXT = "text"
    CLOSENESS = "closeness"
    BREADTH = "spectrum.breadth"
    COMMON = "spectrum.common"
    APART = "spectrum.apart"


WEIGHTS = {
    Signal.FRAMES: 1.2,
    Signal.SPECTRUM: 2.0,
    Signal.CHANGES: 6.0,
    Signal.VALUES: 1.5,
    Signal.TEXT: 1.0,
    Signal.CLOSENESS: 1.8,
    Signal.BREADTH: 0.4,
    Signal.COMMON: 2.5,
    Signal.APART: 2.0,
}
"""A score is the logarithm of a unit's odds of being at fault. docs/coverage.md says how these were chosen."""
UNMEASURED = "not measured"
BEHIND_THE_BEST = 1.5
"""Where code that coverage cannot see starts, before its own frame or change counts."""
HIGH, MEDIUM = 0.8, 0.25

_OF_ITS_OWN = (Signal.FRAMES, Signal.CHANGES)


class Fusion:
    """`unmeasured` units took part in the failure, or may have, though coverage has no word of them."""

    def __init__(self, signals: Mapping[Signal, Findings], unmeasured: Iterable[Unit]) -> None:
        self.parts: dict[Unit, list[Contribution]] = {}
        for signal, findings in signals.items():
            for unit, finding in findings.items():
                if not unit.is_test:
                    self.parts.setdefault(unit, []).append(Contribution(signal, finding.value, WEIGHTS[signal]))
        level = max(map(self._shared_score, signals[Signal.SPECTRUM])) - BEHIND_THE_BEST
        for unit in unmeasured:
            self.parts[unit].append(Contribution(UNMEASURED, max(0, level - self._shared_score(unit)), 1))
        scores = {unit: sum(each.value * each.weight for each in parts) for unit, parts in self.parts.items()}
        self.order = sorted(scores, key=lambda unit: (-scores[unit], unit.path, unit.start))
        odds = {unit: math.exp(scores[unit] - scores[self.order[0]]) for unit in self.order}
        total = sum(odds.values())
        self.chances = {unit: each / total for unit, each in odds.items()}

    def confidence(self, unit: Unit, *, is_firm: bool) -> Confidence:
        """A high chance only says that nothing else fits better, so HIGH also takes evidence of the unit's own."""
        if self.chances[unit] >= HIGH and is_firm:
            return Confidence.HIGH
        return Confidence.MEDIUM if self.chances[unit] >= MEDIUM else Confidence.LOW

    def _shared_score(self, unit: Unit) -> float:
        return sum(each.value * each.weight for each in self.parts[unit] if each.signal not in _OF_ITS_OWN)
