"""Whether numbers lie further outside the passing run's than another passing run's would."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

_CHANCE = 0.001
_ENOUGH = 20
_MANY = 12


@dataclass(frozen=True, slots=True)
class Excess:
    index: int
    """Of the first such number."""
    count: int
    is_clear: bool
    weight: float


def is_drifting(numbers: Sequence[float]) -> bool:
    """A counter or a gauge: each number is near the one before, so one run's range says little about the next's."""
    if len(numbers) < 3 or min(numbers) == max(numbers):
        return False
    if all(before <= after for before, after in pairwise(numbers)):
        return True
    middle = median(numbers)
    crossings = sum((one > middle) != (other > middle) for one, other in pairwise(numbers))
    # Independent numbers cross their median half of the time, less where many are equal to it.
    above = sum(each > middle for each in numbers) / len(numbers)
    return len(numbers) >= _ENOUGH / 2 and crossings < above * (1 - above) * len(numbers)


def excess(
    usual: Sequence[float], numbers: Sequence[float], slots: int, *, drifts: bool, pause: float = 0, floor: float = 0
) -> Excess | None:
    """`slots` is how many series are looked at. A duration has a `pause`, the factor by which chance may make one
    longer, and a `floor`, up to which none matters."""
    ordered = sorted(usual)
    if not pause and (found := _too_low(ordered, numbers, drifts)):
        return found
    high = ordered[-1]
    if high <= 0 or (drifts and list(usual) == ordered):
        return None
    if drifts:
        return _between(numbers, max(high * 10, floor), math.inf, is_clear=False, weight=3)
    limit = max(_tail_limit(ordered, len(numbers) * slots), high * (pause or 3), 5 * floor)
    if found := _between(numbers, limit, math.inf, is_clear=True, weight=10):
        return found
    if found := _shifted(ordered, numbers, 3 if pause else 2, floor / 5):
        return found
    weight = math.log2(max(*numbers, high) / high) - bool(pause)
    return _between(numbers, max(high * (4 if pause else 2), floor), math.inf, is_clear=False, weight=weight)


def _between(numbers: Sequence[float], low: float, high: float, *, is_clear: bool, weight: float) -> Excess | None:
    found = [index for index, number in enumerate(numbers) if low < number < high]
    return Excess(found[0], len(found), is_clear, weight) if found else None


def _too_low(ordered: Sequence[float], numbers: Sequence[float], drifts: bool) -> Excess | None:
    low, quarter = ordered[0], ordered[len(ordered) // 4]
    if low < 0:
        return _between(numbers, -math.inf, low - 3 * (ordered[-1] - low), is_clear=not drifts, weight=5)
    # Numbers that come near zero may cross it by chance, though not by much.
    is_far = len(ordered) >= 5 and not drifts and low > (quarter - low) * (0.1 if len(ordered) >= 200 else 2)
    is_far &= low > 3 or not all(each.is_integer() for each in ordered[:20])
    is_floored = len(ordered) >= _ENOUGH and (is_far or ordered[2] == low or min(numbers) < -quarter)
    return _between(numbers, -math.inf, 0, is_clear=is_floored or is_far, weight=6) or (
        _between(numbers, -math.inf, low / 20, is_clear=is_far, weight=3) if low > 0 and not drifts else None
    )


def _tail_limit(ordered: Sequence[float], trials: int) -> float:
    """What hardly one of so many numbers would pass, if the largest tenth of these went on as a power law."""
    if len(ordered) < _ENOUGH:
        return ordered[-1] * 20
    tail = [each for each in ordered[-max(len(ordered) // 10, 10) :] if each > 0]
    spread = fmean(math.log(each / tail[0]) for each in tail)
    return tail[0] * math.exp(min(spread * math.log(max(trials * len(tail) / len(ordered), 1) / _CHANCE), 100))


def _shifted(ordered: Sequence[float], numbers: Sequence[float], factor: float, floor: float) -> Excess | None:
    """A pause or a rare large value makes a few outliers, but not many."""
    if len(ordered) < _MANY / 2:
        return None
    for share in (0, 0.01, 0.1):
        limit = max(ordered[-1 - int(len(ordered) * share)] * factor, floor)
        above = [index for index, number in enumerate(numbers) if number > limit]
        expected = (sum(each > limit for each in ordered) + 1) * len(numbers) / len(ordered)
        if limit > 0 and len(above) >= min(_MANY * expected, max(0.8 * len(numbers), _MANY / 2)):
            # The first that is soon followed by more, and so no stray one.
            reach = 8 * len(numbers) / len(above)
            first = next((one for one, later in zip(above, above[3:], strict=False) if later - one <= reach), above[0])
            return Excess(first, len(above), True, 8)
    return None
