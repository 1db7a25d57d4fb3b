"""Chooses the passing tests whose lines are worth another run."""

from collections import Counter
from collections.abc import Sequence

from sleuth.failure.execution import Executed
from sleuth.trials.runners.python.journals import Seen

MOST_TESTS = 100
LEAST_SECONDS, MOST_SECONDS = 0.25, 20.0
SHARE_OF_SUITE = 0.2


def nearest_passing(first: Seen, failing: Sequence[Executed]) -> list[str]:
    """Those that share the rarest functions with the failing tests, as many as a small part of the suite's time buys.

    A line is cleared best by a test that comes close to the failing one and passes.
    """
    suspect = {place for each in failing for place in _places(each)}
    shared = {
        test: suspect & _places(each)
        for test, each in first.executed.items()
        if test and not each.failed and not each.by_line
    }
    counts = Counter(place for places in shared.values() for place in places)
    nearness = {test: sum(1 / counts[place] for place in places) for test, places in shared.items() if places}
    left = min(MOST_SECONDS, max(LEAST_SECONDS, SHARE_OF_SUITE * sum(first.seconds.values())))
    chosen: list[str] = []
    for test in sorted(nearness, key=lambda test: (-nearness[test], test)):
        if first.seconds[test] <= left and len(chosen) < MOST_TESTS:
            left -= first.seconds[test]
            chosen.append(test)
    return chosen


def _places(executed: Executed) -> set[tuple[str, int]]:
    return {(path, line) for path, lines in executed.lines.items() for line in lines}
