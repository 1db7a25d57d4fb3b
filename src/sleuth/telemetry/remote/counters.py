"""What sampling does to a series: counters that only grow and reset, and scrapes that repeat."""

from collections.abc import Sequence
from itertools import pairwise

Values = Sequence[float | None]

_FEWEST_RISES, _FEWEST_RUNS = 20, 8


def is_counter(values: Values, *, by_name: bool) -> bool:
    """Gauges are named `_count` too, so the values must agree. Without the name they must leave no doubt."""
    known = [each for each in values if each is not None]
    rises = sum(later > earlier for earlier, later in pairwise(known))
    falls = [(earlier, later) for earlier, later in pairwise(known) if later < earlier]
    if min(known, default=-1) < 0:
        return False
    only_resets = all(later < earlier / 2 for earlier, later in falls)
    if by_name:
        return len(falls) * 5 <= rises or (only_resets and len(falls) <= 2)
    return only_resets and rises >= max(_FEWEST_RISES, len(falls) * 20, len(known) // 5)


def rates(values: Values, step: float, over: int) -> tuple[tuple[float | None, ...], int]:
    """The growth a second over the last `over` steps, and the number of resets.

    The growth across a reset is left out: in a sum of counters, only a part has started again from zero.
    """
    growth = [None if one is None or other is None else other - one for one, other in pairwise(values)]
    known = [each for each in values if each is not None]
    resets = sum(later < earlier for earlier, later in pairwise(known))

    def rate(end: int) -> float | None:
        usable = [each for each in growth[max(end - over, 0) : end] if each is not None and each >= 0]
        return sum(usable) / (over * step) if len(usable) == over else None

    return tuple(map(rate, range(len(values)))), resets


def steps_per_scrape(values: Values, most: int) -> int:
    """With a step shorter than the scrape interval, each sample is given several times over."""
    moves = [index for index, (one, other) in enumerate(pairwise(values)) if one != other]
    runs = sorted(later - earlier for earlier, later in pairwise(moves))
    return max(min(runs[len(runs) // 4], most), 1) if len(runs) >= _FEWEST_RUNS else 1
