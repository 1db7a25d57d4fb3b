"""When a change began: the best fit of two levels with a transition between them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_ROLLOUTS = (3, 5, 8, 12, 16, 24, 32)
"""The lengths, in points, of the gradual changes that are tried."""
_PLAUSIBLE = 10.0
"""Twice the log of the likelihood ratio within which another fit is as good an answer."""
_BETTER_THAN_A_LINE = 0.2


@dataclass(frozen=True, slots=True)
class Onset:
    """Indexes of the first point that shows the change, and of the first at the new level."""

    best: int
    earliest: int
    latest: int
    settled: int


def abrupt_onset(values: Array, near: int, reach: int, window: int) -> int:
    centred = _centred(values)
    return int(np.min([_misfits(centred, near, reach, each) for each in _abrupt(window)], axis=0).argmin())


def onset(values: Array, near: int, reach: int, window: int, variance: float) -> Onset | None:
    """Within `reach` of `near`. None if one straight line fits about as well.

    A gradual change, as from a rolling deployment, or a slope under it must fit clearly better to be chosen.
    """
    centred, slack = _centred(values), _PLAUSIBLE * window * variance + 1e-12
    slope: Array = np.arange(len(values), dtype=np.float64) - (len(values) - 1) / 2
    slope /= np.linalg.norm(slope)
    level = centred - (centred @ slope) * slope
    abrupt = _abrupt(window)
    gradual = [_transition(window, each) for each in _ROLLOUTS if each + window < len(values) * 0.7]
    sloped = abrupt if len(values) > 4 * window else []
    misfits = np.array(
        [_misfits(centred, near, reach, each) for each in abrupt]
        + [_misfits(centred, near, reach + len(each) // 2, each) + slack * 0.8 for each in gradual]
        + [_misfits(level, near, reach, each, slope) + slack * 0.8 for each in sloped]
    )
    if level @ level - misfits.min() < slack * _BETTER_THAN_A_LINE:
        return None
    shape, best = divmod(int(misfits.argmin()), len(values))
    plausible = np.flatnonzero(misfits.min(axis=0) <= misfits.min() + slack)
    settled = best + len([*abrupt, *gradual, *sloped][shape]) - 1
    return Onset(best, int(plausible[0]), int(plausible[-1]), min(settled, len(values) - 1))


def _abrupt(window: int) -> list[Array]:
    """An average takes its whole window to follow a step; a maximum does not."""
    return [_transition(each, 1) for each in sorted({1, window})]


def _transition(window: int, rollout: int) -> Array:
    """The share of the change that each point shows, up to the first that shows all of it."""
    return np.convolve(np.full(window, 1 / window), np.full(rollout, 1 / rollout)).cumsum()


def _centred(values: Array) -> Array:
    """One spike beside the change would draw the fit to itself, so the extremes are clipped."""
    ordered = np.sort(values)
    clipped = values.clip(ordered[1], ordered[-2]) if len(values) > 8 else values
    return clipped - float(clipped.mean())


def _misfits(centred: Array, near: int, reach: int, transition: Array, slope: Array | None = None) -> Array:
    """The squared error of a change that begins at each point; infinite out of reach.

    `slope` is a unit vector that has been taken out of `centred`, and is then taken out of the change's shape too.
    """
    count = len(centred)
    shape = np.concatenate([transition, np.ones(count)])[:count]
    onsets = np.arange(max(near - reach, 1), min(near + reach, count))

    def products(vector: Array) -> Array:
        return np.correlate(np.concatenate([vector[onsets[0] :], np.zeros(onsets[-1])]), shape, "valid")

    sums, squares = shape.cumsum()[count - 1 - onsets], (shape**2).cumsum()[count - 1 - onsets]
    lengths = squares - sums**2 / count - (0 if slope is None else products(slope) ** 2)
    misfits = np.full(count, np.inf)
    misfits[onsets] = centred @ centred - products(centred) ** 2 / lengths
    return misfits
