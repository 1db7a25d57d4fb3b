"""Where in a line of commits a failure begins, given runs that may pass by luck or fail by accident.

Hypothesis i is that position i is the first bad one; 0 stands for that position and all before it. A bad commit
shows the failure at some rate, and a good one at a far lower rate, most probably none. Both rates are unknown, and
are weighed along with the hypotheses, so a failure that always shows costs only a few runs more than a plain search.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_BAD_RATES = {1: 6, 0.95: 1, 0.8: 1, 0.65: 1, 0.5: 1.5, 0.38: 1.5, 0.28: 1.5, 0.2: 1, 0.13: 0.4, 0.07: 0.1, 0.03: 0.02}
_GOOD_RATES = {0: 0.94, 0.01: 0.02, 0.04: 0.025, 0.12: 0.015}
"""Each rate has its weight before any run."""
_LEAST_RISE = 4
"""A rate that grew by less than this factor is taken not to have changed."""
_ANY = [
    (bad, good, one * other)
    for bad, one in _BAD_RATES.items()
    for good, other in _GOOD_RATES.items()
    if bad >= _LEAST_RISE * good
]
_DETERMINISTIC = [(1.0, 0.0, 1.0)]
_TINY = 1e-300
LONG_STRETCH = 16


@dataclass(frozen=True, slots=True)
class Tally:
    failed: int = 0
    passed: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.failed + other.failed, self.passed + other.passed)

    @property
    def runs(self) -> int:
        return self.failed + self.passed


@dataclass(frozen=True, slots=True)
class Stretch:
    """Hypotheses `first` to `last`, which no run can tell apart, since all but the last cannot be tested."""

    first: int
    last: int
    probability: float


class Belief:
    """`known` counts the runs outside the line, of bad commits and of good ones. They tell the rates."""

    def __init__(
        self,
        weights: Sequence[float],
        tallies: Mapping[int, Tally],
        skipped: Collection[int],
        known: tuple[Tally, Tally] = (Tally(), Tally()),
        *,
        deterministic: bool = False,
    ) -> None:
        self._size = len(weights)
        self._tested = sorted(tallies)
        self._skipped = np.zeros(self._size, dtype=bool)
        self._skipped[list(skipped)] = True
        bad, good, prior = np.array(_DETERMINISTIC if deterministic else _ANY).T
        # All the hypotheses between two tested positions explain the runs equally well.
        counts = np.array([(0, 0), *((tallies[at].failed, tallies[at].passed) for at in self._tested)], dtype=float)
        before = counts.cumsum(axis=0)
        after = before[-1] - before + (known[0].failed, known[0].passed)
        before = before + (known[1].failed, known[1].passed)  # noqa: RUF005 - this is numpy's addition
        scores = np.log(prior) + _log_likelihood(after, bad) + _log_likelihood(before, good)
        joint = np.exp(scores - scores.max())
        fit = joint.sum(axis=1) + _TINY
        segment = np.searchsorted(self._tested, np.arange(self._size))
        mass = np.asarray(weights, dtype=float) * fit[segment]
        self.probabilities: Floats = mass / mass.sum()
        self._if_bad, self._if_good = ((joint @ rates / fit)[segment] for rates in (bad, good))

    @property
    def rate(self) -> float:
        """How often a bad commit is expected to show the failure."""
        return float(self.probabilities @ self._if_bad)

    def likeliest(self) -> Stretch:
        stretch = np.concatenate(([0], np.cumsum(~self._skipped)[:-1]))
        masses = np.bincount(stretch, weights=self.probabilities)
        members = np.flatnonzero(stretch == masses.argmax())
        return Stretch(int(members[0]), int(members[-1]), min(float(masses.max()), 1.0))

    def holding(self, probability: float) -> Stretch:
        """The middle part of the hypotheses that holds the truth with this probability."""
        tail = (1 - probability) / 2
        first, last = np.minimum(np.searchsorted(self.probabilities.cumsum(), (tail, 1 - tail)), self._size - 1)
        return Stretch(int(first), int(last), float(self.probabilities[first : last + 1].sum()))

    def choose(self, count: int = 1) -> list[int]:
        """The positions whose runs would tell most. One may be named several times."""
        worth = self._information() * self._chance_of_a_result()
        if count == 1 or self.rate < 0.8:
            return [int(worth.argmax())] * count
        open_ = np.flatnonzero(~self._skipped)
        reached = self.probabilities.cumsum()[open_]
        spread = [int(open_[np.abs(reached - (each + 1) / (count + 1)).argmin()]) for each in range(count)]
        useful = [at for at in dict.fromkeys(spread) if worth[at] > worth.max() / 100]
        return useful if len(useful) == count else list(dict.fromkeys([int(worth.argmax()), *useful]))

    def _information(self) -> Floats:
        """For each position, the mutual information of a run's outcome and the hypothesis."""

        def expected(if_bad: Floats, if_good: Floats) -> Floats:
            good = (self.probabilities * if_good).cumsum()
            total: Floats = (self.probabilities * if_bad).cumsum() + good[-1] - good
            return total

        doubt = _entropy(expected(self._if_bad, self._if_good))
        return np.maximum(doubt - expected(_entropy(self._if_bad), _entropy(self._if_good)), 1e-12)

    def _chance_of_a_result(self) -> Floats:
        """Broken commits come in runs, so the neighbours of one are the worse bets."""
        chance = np.ones(self._size)
        marks = sorted({0, *self._tested, *np.flatnonzero(self._skipped).tolist(), self._size - 1})
        stretches = (list(each) for is_skipped, each in groupby(marks, lambda at: self._skipped[at]) if is_skipped)
        edges = {at for each in stretches if each[-1] - each[0] >= LONG_STRETCH for at in (each[0], each[-1])}
        for low, high in pairwise(marks):
            ends = [0.3 if self._skipped[each] else 1.0 for each in (low, high)]
            if min(ends) == 1 or high - low == 1:
                continue
            share = np.linspace(0, 1, high - low + 1)
            between = np.interp(share, (0, 0.25, 0.75, 1), (ends[0], max(ends), max(ends), ends[1]))
            if max(ends) == 1 and edges & {low, high} and (low in self._tested or high in self._tested):
                # The edge of a long stretch is found by halving, so here a skip tells as much as a result.
                between = np.interp(share, (0, 0.35, 0.5, 0.65, 1), (0.1, 0.1, 1, 0.1, 0.1))
            chance[low + 1 : high] = (between if max(ends) == 1 else 0.02 + 0.1 * np.sin(share * np.pi))[1:-1]
        return np.where(self._skipped, -1.0, chance)


def _log_likelihood(counts: Floats, rates: Floats) -> Floats:
    likelihood: Floats = counts @ np.log(np.maximum([rates, 1 - rates], _TINY))
    return likelihood


def _entropy(chance: Floats) -> Floats:
    chance = np.clip(chance, 1e-15, 1 - 1e-15)
    entropy: Floats = -chance * np.log2(chance) - (1 - chance) * np.log2(1 - chance)
    return entropy
