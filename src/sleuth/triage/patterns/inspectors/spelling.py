"""The one name that a misspelt name was probably meant to be."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sleuth.triage.model import Finding

MAX_NAME_CHARS = 80
ONE_SLIP_FROM = 4
TWO_SLIPS_FROM = 10
"""Shorter names lie a slip or two from too many unrelated ones."""

_SEPARATORS = re.compile(r"[\s_.:-]")
_DIGITS = re.compile(r"\d")

Places = dict[str, tuple[str, int]]
"""The file and line of each name."""


@dataclass(frozen=True, slots=True)
class Near:
    name: str
    difference: str
    """Completes "the name differs …"."""


def resembling(wanted: str, places: Places, holder: str = "", kind: str = "") -> Iterator[Finding]:
    """The finding that `holder`, by default its file, has a name nearly like `wanted`. `kind` says what it names."""
    if near := nearest(wanted, places):
        path, line = places[near.name]
        text = (
            f"{holder or path} has {f'the {kind} ' if kind else ''}'{near.name}'; the name differs {near.difference}."
        )
        yield Finding(text=text, path=path, line=line)


def nearest(wanted: str, names: Iterable[str]) -> Near | None:
    """None if `wanted` itself is among the names, if none is close, or if two are equally close."""
    names = set(names)
    if wanted in names or not 0 < len(wanted) <= MAX_NAME_CHARS:
        return None
    ranked = sorted((*difference, name) for name in names if (difference := _difference(wanted, name)))
    if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
        return None
    return Near(ranked[0][2], ranked[0][1])


def _difference(wanted: str, name: str) -> tuple[int, str] | None:
    if abs(len(wanted) - len(name)) > 6:
        return None
    if wanted.lower() == name.lower():
        return 0, "only in case"
    if wanted.strip() == name.strip():
        return 0, "only in spaces"
    if _SEPARATORS.sub("", wanted.lower()) == _SEPARATORS.sub("", name.lower()) != "":
        return 1, "only in how its words are joined"
    # Numbered names, such as user1 and user2, are different on purpose.
    if _DIGITS.sub("", wanted) == _DIGITS.sub("", name) or min(len(wanted), len(name)) < ONE_SLIP_FROM:
        return None
    if _within(wanted, name, 1):
        return 2, "by two swapped letters" if sorted(wanted) == sorted(name) else "by one letter"
    if len(wanted) >= TWO_SLIPS_FROM and _within(wanted, name, 2):
        return 3, "only slightly"
    return None


def _within(first: str, second: str, slips: int) -> bool:
    """Whether that many insertions, deletions, replacements or swaps of neighbours turn one into the other."""
    if first == second:
        return True
    if not slips or abs(len(first) - len(second)) > slips:
        return False
    same = next((index for index, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]), None)
    if same is None:
        return True
    first, second = first[same:], second[same:]
    rests = [(first[1:], second), (first, second[1:]), (first[1:], second[1:])]
    if first[:2] == second[1::-1]:
        rests.append((first[2:], second[2:]))
    return any(_within(*rest, slips - 1) for rest in rests)
