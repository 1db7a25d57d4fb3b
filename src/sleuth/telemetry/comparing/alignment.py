"""Lines up two runs by the messages that each logs exactly once."""

from bisect import bisect_left
from collections.abc import Sequence

from sleuth.telemetry.comparing.runs import Runs, Seen, Template


class Alignment:
    def __init__(self, runs: Runs) -> None:
        once = [each for each in runs.templates if len(each.good) == len(each.bad) == 1]
        self.once = sorted(once, key=lambda each: each.good[0].position)
        self.in_order = longest_in_order(self.once)
        self._points = [
            (-1, -1),
            *((each.good[0].position, each.bad[0].position) for each in self.in_order),
            (len(runs.good), len(runs.bad)),
        ]

    def place(self, good: Seen) -> float:
        """Where a line of the passing run would stand in the failing one: just after whatever came in its stead."""
        index = bisect_left(self._points, (good.position, 0), lo=1)
        (good_start, bad_start), (_, bad_end) = self._points[index - 1 : index + 1]
        return min(bad_start + good.position - good_start, bad_end - 1) + 0.5

    def is_past_the_end(self, good: Seen) -> bool:
        """Whether the failing run stopped before it got this far."""
        (good_start, bad_start), (_, bad_end) = self._points[-2:]
        return good.position - good_start >= bad_end - bad_start


def longest_in_order(once: Sequence[Template]) -> list[Template]:
    """The most of `once`, which is in the passing run's order, that are in the failing run's order too."""
    ends: list[int] = []
    tails: list[int] = []
    previous: list[int] = []
    for index, template in enumerate(once):
        length = bisect_left(ends, template.bad[0].position)
        previous.append(tails[length - 1] if length else -1)
        ends[length : length + 1], tails[length : length + 1] = [template.bad[0].position], [index]
    kept, index = [], tails[-1] if tails else -1
    while index >= 0:
        kept.append(once[index])
        index = previous[index]
    return kept[::-1]
