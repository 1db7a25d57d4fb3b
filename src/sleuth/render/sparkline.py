"""A series of numbers as one row of bars."""

import math
from collections.abc import Sequence

_BARS = "▁▂▃▄▅▆▇█"


def sparkline(values: Sequence[float | None]) -> str:
    """One character for each value; a space where there is none.

    The scale starts at zero unless a value is negative, so that a steady series looks steady. The lowest bar is kept
    for the bottom of the scale: one error among thousands still shows.
    """
    known = [each for each in values if each is not None and math.isfinite(each)]
    low, high = min([0, *known]), max([0, *known])

    def bar(value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return " "
        # Halved, so that the span of the largest numbers does not overflow.
        share = (value / 2 - low / 2) / (high / 2 - low / 2 or 1)
        return _BARS[max(round(share * (len(_BARS) - 1)), value > low)]

    return "".join(map(bar, values))


def histogram(counts: Sequence[int]) -> str:
    """A sparkline with a dot where nothing happened."""
    return sparkline([count or None for count in counts]).replace(" ", "·")
