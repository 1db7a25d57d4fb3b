"""The few items of a long list that bring an outcome about, in as few runs as will tell."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def culprits(items: Sequence[Item], holds: Callable[[list[Item]], bool]) -> list[Item]:
    """`holds` was seen to be true of `items` and of the result, and is taken to be false of the empty list.

    One culprit among n takes at most log2(n) + 2 questions, whose lists add up to n items. Each further one takes
    log2(n) + 2 more.
    """
    seen = suspects = list(items)
    while len(suspects) > 1:
        earlier, later = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        # The other half is taken on trust, and the last question pays for that.
        if holds(later):
            seen = suspects = later
        else:
            suspects = earlier
    return suspects if suspects == seen or holds(suspects) else _together(seen, holds)


def _together(items: list[Item], holds: Callable[[list[Item]], bool]) -> list[Item]:
    """The end of the shortest start that suffices is a culprit, even where some items undo what others did."""
    found: list[Item] = []
    while items:
        low, high = 0, len(items)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if holds([*items[:middle], *found]) else (middle, high)
        items, found = items[: high - 1], [items[high - 1], *found]
        if items and holds(found):
            break
    return found
