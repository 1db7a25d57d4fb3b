"""Whether one series of measurements lies above another by more than noise."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from statistics import fmean, median, variance
from typing import TypeVar

RISK = 0.01
"""Of calling any noise a regression, over all functions and all looks at the data."""
LOOKS = (5, 8, 12)
"""The numbers of rounds after which the data are judged."""
LEAST_ROUNDS = 3
LEAST_RATIO = 1.2
_LEAST_SPREAD = 0.02

Key = TypeVar("Key")


class Shift(Enum):
    UP = auto()
    UNSURE = auto()
    """Large enough to matter, but the runs scatter too much."""
    NONE = auto()


@dataclass(frozen=True, slots=True)
class Pair:
    before: Sequence[float]
    after: Sequence[float]

    @property
    def growth(self) -> float:
        return median(self.after) - median(self.before)


def shifts(pairs: Mapping[Key, Pair], least: float) -> dict[Key, Shift]:
    """`least` is the smallest growth that matters. The risk is shared among all that are large enough to show it."""
    tested = sum(max(*each.before, *each.after) >= least for each in pairs.values())
    return {key: _shift(each, least, RISK / len(LOOKS) / max(tested, 1)) for key, each in pairs.items()}


def p_value(pair: Pair, offset: float) -> float:
    """Student's one-sided test on logarithms, since load stretches times by factors. `offset` keeps zeros finite."""
    before, after = ([math.log(each + offset) for each in side] for side in (pair.before, pair.after))
    freedom = len(before) + len(after) - 2
    pooled = sum(variance(side) * (len(side) - 1) for side in (before, after)) / freedom
    error = math.sqrt(max(pooled, _LEAST_SPREAD**2) * (1 / len(before) + 1 / len(after)))
    return upper_tail((fmean(after) - fmean(before)) / error, freedom)


def upper_tail(t: float, freedom: int) -> float:
    """Of Student's distribution, by the finite series for whole degrees of freedom."""
    angle = math.atan(t / math.sqrt(freedom))
    is_odd = freedom % 2
    term, series = math.cos(angle) if is_odd else 1.0, 0.0
    for step in range(1 + is_odd, freedom, 2):
        series += term
        term *= math.cos(angle) ** 2 * step / (step + 1)
    inside = 2 / math.pi * (angle + math.sin(angle) * series) if is_odd else math.sin(angle) * series
    return (1 - inside) / 2


def _shift(pair: Pair, least: float, risk: float) -> Shift:
    if pair.growth < least or median(pair.after) < median(pair.before) * LEAST_RATIO:
        return Shift.NONE
    # Load only ever adds time, so the best runs must differ too.
    is_best_slower = min(pair.after) - min(pair.before) >= least / 2
    return Shift.UP if is_best_slower and p_value(pair, least) < risk else Shift.UNSURE
