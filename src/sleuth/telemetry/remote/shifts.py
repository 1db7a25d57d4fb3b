"""Finds where a series moved to another level.

At each point, and at several widths, the level just after it is held against the level just before. That contrast is
judged by how large the same contrast is in the rest of the series. So no model of the noise is needed: smoothing,
drift, a trend and a daily cycle all raise the bar by themselves.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sleuth.telemetry.remote.onsets import Array, abrupt_onset, onset

MOST_SHIFTS = 6

# A contrast must be this many times the usual one, and more where few independent ones tell what is usual.
_BAR, _DOUBT = 4.6, 0.5
# The same for the difference of the two levels, against the noise beside it.
_LOCAL_BAR, _FEW = 4.5, 2.0
# A series has a long memory if it moves this much further over a long time than over a short one.
_LONG_MEMORY = 1.6
_STEEP = 4.6
_LEAST_SHARE = 0.001
_REACH = 4
"""How many widths on each side of a change give its levels."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Shift:
    """Places are indexes into the series."""

    at: int
    """The first point that shows it."""
    earliest: int
    """The last point that is surely before it."""
    latest: int
    before: float
    after: float


@dataclass(frozen=True, slots=True)
class _Candidate:
    at: int
    width: int


def fewest_points(window: int) -> int:
    return 4 * _narrowest(window)


def shifts(values: Sequence[float | None], window: int = 1, series: int = 1) -> list[Shift]:
    """In order of time. Each value is an average over `window` steps; `series` is how many are being searched."""
    places = np.array([index for index, each in enumerate(values) if each is not None])
    known = np.array([each for each in values if each is not None], dtype=np.float64)
    if len(known) < fewest_points(window) or known.min() == known.max():
        return []
    unit = float(np.abs(known).max())
    search = _Search(known / unit, places, window)
    found = search.candidates(math.sqrt(_BAR**2 + 3 * math.log(series)))
    while found:
        weakest = min(found, key=lambda each: search.clearness(each, found))
        if search.clearness(weakest, found) >= _LOCAL_BAR:
            break
        found.remove(weakest)
    return sorted(filter(None, (search.described(each, found, unit) for each in found)), key=lambda each: each.at)


class _Search:
    """Works on the points that have a value; `places` says where each stands."""

    def __init__(self, values: Array, places: NDArray[np.int64], window: int) -> None:
        self._values, self._places, self._window = values, places, window

    def candidates(self, bar: float) -> list[_Candidate]:
        """Narrow widths come first: they place a change best, and tell close ones apart."""
        found: list[_Candidate] = []
        width = _narrowest(self._window)
        while width * 4 <= len(self._values):
            for peak in self._peaks(width, [each.at for each in found], bar):
                start, end = self._surroundings(_Candidate(peak, width), found, reach=2)
                at = start + abrupt_onset(self._values[start:end], peak - start, width, self._window)
                found.append(_Candidate(at, width))
            width *= 2
        return list({each.at: each for each in reversed(found)}.values())

    def clearness(self, candidate: _Candidate, found: Sequence[_Candidate]) -> float:
        """Its size against the noise beside it. Noise grows with a rate, so a quiet past says little of a loud hour."""
        before, after = self._sides(candidate, found)
        if min(len(before), len(after)) < 2:
            return 0
        size = abs(float(after.mean() - before.mean()))
        if size <= _LEAST_SHARE * abs(float(before.mean())) + 1e-12 or size < 3 * self._drift(candidate, found):
            return 0
        if self._is_wandering(candidate, found):
            return 0
        usual = self._usual_move([each.at for each in found]) ** 2 / 2
        variance = sum(self._uncertainty(side, usual) for side in (before, after))
        return size / math.sqrt(variance) if variance else math.inf

    def described(self, candidate: _Candidate, found: Sequence[_Candidate], unit: float) -> Shift | None:
        before, after = self._sides(candidate, found)
        start, end = self._surroundings(candidate, found, _REACH)
        values, variance = self._values[start:end], max(self._variance(before), self._variance(after))
        if not (began := onset(values, candidate.at - start, candidate.width, self._window, variance)):
            return None
        places = self._places[start:end]
        return Shift(
            at=int(places[began.best]),
            earliest=int(places[began.earliest - 1]),
            latest=int(places[began.latest]),
            before=float(values[: began.best].mean()) * unit,
            after=float(values[began.settled :].mean()) * unit,
        )

    def _peaks(self, width: int, known: Sequence[int], bar: float) -> list[int]:
        """The largest contrasts are judged together, since a fall back to normal would else hide the rise."""
        trim = max(self._window, 2, width // 8)
        contrasts = _contrasts(self._values, width, trim)
        positions = np.arange(len(contrasts)) + width
        reach = width - trim + self._window // 2 + 1
        is_free = np.ones(len(contrasts), dtype=bool)
        for at in known:
            is_free &= np.abs(positions - at - self._window // 2) > reach
        trend = float(np.median(contrasts[is_free])) if is_free.sum() > 3 * reach else 0
        sizes = np.abs(contrasts - trend)
        peaks: list[int] = []
        accepted = 0
        while len(peaks) + len(known) < MOST_SHIFTS and is_free.any():
            top = int(np.where(is_free, sizes, -1).argmax())
            middle = _middle_of_peak(sizes, top, reach)
            peaks.append(middle + width)
            is_free &= np.abs(positions - middle - width) > reach
            if is_free.sum() < self._window:
                break
            # Among small counts most contrasts are exactly zero, so noise without memory sets a floor.
            floor = self._usual_move([*known, *peaks]) * math.sqrt(self._window / width)
            usual = max(_root_mean_square(sizes[is_free]), floor)
            if sizes[top] > usual * bar * (1 + _DOUBT / (2 + is_free.sum() / width)) + 1e-12:
                accepted = len(peaks)
        return peaks[:accepted]

    def _uncertainty(self, side: Array, usual: float) -> float:
        """The variance of a side's mean. A few points that happen to be alike are no proof of quiet."""
        independent = max(len(side) / self._window, 1)
        variance = max(self._variance(side), usual * min(4 / independent, 1))
        return variance / independent * (1 + _FEW / independent)

    def _is_wandering(self, candidate: _Candidate, found: Sequence[_Candidate]) -> bool:
        """Wide contrasts are too few to tell how far a series with a long memory strays. Its changes must be steep."""
        lags = [self._window * each for each in (1, 2, 4, 8, 16, 32) if self._window * each * 8 <= len(self._values)]
        usual = [_root_mean_square(self._moves(found, lag)) for lag in lags]
        if len(lags) < 3 or max(usual) <= _LONG_MEMORY * usual[0]:
            return False
        near = (self._values[max(candidate.at - lag, 0) : candidate.at + lag + self._window] for lag in lags)
        steepest = (np.abs(each[lag:] - each[:-lag]).max(initial=0) for each, lag in zip(near, lags, strict=True))
        bars = (_STEEP * (1 + 4 * lag / len(self._values)) * each for lag, each in zip(lags, usual, strict=True))
        return all(move <= bar for move, bar in zip(steepest, bars, strict=True))

    def _moves(self, found: Sequence[_Candidate], lag: int) -> Array:
        """Over `lag` points, wherever no change lies between."""
        moves = self._values[lag:] - self._values[:-lag]
        is_free = np.ones(len(moves), dtype=bool)
        for each in found:
            is_free[max(each.at - lag - self._window, 0) : each.at + 2 * self._window] = False
        return moves[is_free]

    def _usual_move(self, changes: Sequence[int]) -> float:
        """From one window to the next, away from the changes."""
        lag = self._window
        moves = self._values[lag:] - self._values[:-lag]
        is_free = np.ones(len(moves), dtype=bool)
        for at in changes:
            is_free[max(at - 2 * lag - 1, 0) : at + lag + 1] = False
        # Trimming keeps lone spikes out of the contrasts, so they must not set the bar either.
        sizes = np.sort(np.abs(moves[is_free]))
        kept = sizes[: len(sizes) - 2 * lag]
        return _root_mean_square(kept if kept.any() else sizes)

    def _surroundings(self, candidate: _Candidate, found: Sequence[_Candidate], reach: int) -> tuple[int, int]:
        at, span = candidate.at, reach * candidate.width
        start = max([0, at - span, *(min(each.at + self._window - 1, at - 1) for each in found if each.at < at)])
        return start, min([len(self._values), at + span, *(each.at for each in found if each.at > at)])

    def _sides(self, candidate: _Candidate, found: Sequence[_Candidate]) -> tuple[Array, Array]:
        start, end = self._surroundings(candidate, found, _REACH)
        settled = min(candidate.at + self._window - 1, (candidate.at + end) // 2)
        return self._values[start : candidate.at], self._values[settled:end]

    def _variance(self, side: Array) -> float:
        """From differences, which a slope hardly touches."""
        lag = min(self._window, len(side) // 2)
        return _root_mean_square(side[lag:] - side[:-lag]) ** 2 / 2 if lag else 0

    def _drift(self, candidate: _Candidate, found: Sequence[_Candidate]) -> float:
        """How far the series moves anyway in the time of a gap at this place."""
        near = self._places[max(candidate.at - candidate.width, 0) : candidate.at + candidate.width]
        gap = int(np.diff(near).max()) - 1
        if gap < self._window + 2:
            return 0
        lag = min(gap, len(self._values) // 4)
        far, close = (_root_mean_square(self._moves(found, each)) for each in (lag, self._window))
        return math.sqrt(max(far**2 - close**2, 0)) * gap / lag


def _narrowest(window: int) -> int:
    """One burst stays in an average for a whole window, and must be less than half of what is compared."""
    return 2 * max(window, 2) + 1


def _contrasts(values: Array, width: int, trim: int) -> Array:
    """For each point from `width` on: the trimmed mean of the `width` points from it, less that of those before it."""
    windows = sliding_window_view(values, width)
    sampled = np.unique(np.append(np.arange(0, len(windows), max(width // 16, 1)), len(windows) - 1))
    means = np.sort(windows[sampled], axis=1)[:, trim:-trim].mean(axis=1)
    levels: Array = np.interp(np.arange(len(windows)), sampled, means)
    return levels[width:] - levels[:-width]


def _middle_of_peak(sizes: Array, top: int, reach: int) -> int:
    """Trimming makes a peak flat, so its highest point may be at its edge."""
    start = max(top - reach, 0)
    high = np.flatnonzero(sizes[start : top + reach + 1] >= sizes[top] * 0.6)
    return start + round(float(high.mean()))


def _root_mean_square(values: Array) -> float:
    return math.sqrt(float(values @ values) / len(values)) if len(values) else 0
