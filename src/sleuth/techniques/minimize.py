"""The smallest part of a list for which something still holds."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def minimize(items: Sequence[Item], holds: Callable[[list[Item]], bool]) -> list[Item]:
    """`holds` must be true of `items`, and is taken to be false of the empty list. No single item of the result can go.

    It drops ever smaller stretches, and only ever moves to a list for which `holds` was seen to be true. So the last
    such list is a valid answer if the search is cut short, and "cannot tell" may safely be answered with False.
    One culprit among n takes about 1.5 log2(n) questions.
    """
    kept = list(range(len(items)))
    refused: set[tuple[int, ...]] = {()}
    size = len(kept)
    while len(kept) > 1:
        size = min((size + 1) // 2, (len(kept) + 1) // 2)
        before, start = len(kept), 0
        while start < len(kept):
            rest = (*kept[:start], *kept[start + size :])
            if rest not in refused and holds([items[at] for at in rest]):
                kept = list(rest)
            else:
                refused.add(rest)
                start += size
        if size == 1 and len(kept) == before:
            break
    return [items[at] for at in kept]
