"""Whether a sentence says that something happens, that it does not, or only that it ought to."""

from collections.abc import Sequence
from enum import IntEnum


class Stance(IntEnum):
    """The lowest is the most telling."""

    STATED = 0
    UNWANTED = 1
    """As in "it should not crash", which is said only of what does."""
    DENIED = 2
    WISHED = 3
    """As in "it should raise an error", which says nothing of what it does."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_DENIALS = _set("no not never without nothing nor neither none zero")
_WISHES = _set("should must ought supposed meant expect expects expected expecting")
_RAISES = _set("raise raises raised raising throw throws threw thrown throwing")
_TRANSPARENT = _RAISES | _set(
    "a an any the be been is was are really even actually very particularly especially at all sign signs of "
    "evidence seem seems look like to or see get just more longer appear unhandled obvious visible known "
    "cause causes produce produces ever"
)
_BEFORE_A_WISH = _TRANSPARENT | _set("_ it this that also probably instead rather either have with fail give return")
_COPULAS = _set("is was are were be being been gets get got does do did ever error exception")
_HAPPENS = _RAISES | _set("triggered fired fires fire happen happens occur occurs problem issue cause culprit")
_REACH = 6


def stance(words: Sequence[str], first: int, last: int) -> Stance:
    """Of the phrase from word `first` to word `last`."""
    before, after = words[max(first - _REACH, 0) : first], words[last + 1 : last + 1 + _REACH]
    lead = _without_trailing(before, _TRANSPARENT)
    if lead and lead[-1] in _DENIALS:
        # "It should not be a timeout" is a guess at the cause, and no complaint.
        is_a_guess = tuple(before[len(lead) :][:2]) in (("be", "a"), ("be", "an"), ("be", "the"))
        return Stance.UNWANTED if _ends_in_a_wish(lead[:-1]) and not is_a_guess else Stance.DENIED
    if _RAISES.intersection(words[max(first - 3, 0) : first + 1]) and _is_passed_over(before, lead):
        return Stance.DENIED
    if _ends_in_a_wish(before):
        return Stance.WISHED
    return _by_what_follows(after)


def _is_passed_over(before: Sequence[str], lead: Sequence[str]) -> bool:
    """As in "instead of raising", "rather than throw" and "fails to raise"."""
    ending = tuple(before[max(len(lead) - 1, 0) :][:2])
    failed = len(ending) == 2 and ending[0] in ("fail", "fails", "failed", "failing") and ending[1] == "to"
    return failed or ending == ("instead", "of") or tuple(lead[-2:]) == ("rather", "than")


def _ends_in_a_wish(words: Sequence[str]) -> bool:
    """ "As expected, it crashes" and "not expected to crash" are none."""
    lead = _without_trailing(words, _BEFORE_A_WISH)
    return bool(lead) and lead[-1] in _WISHES and not {"as", "than", "not"}.intersection(lead[-2:-1])


def _by_what_follows(words: Sequence[str]) -> Stance:
    rest = [each for each in words if each not in _COPULAS and each != "the"]
    if rest[:1] in (["not"], ["never"]) and _HAPPENS.intersection(rest[1:2]):
        return Stance.DENIED
    is_wished = _WISHES.intersection(rest[:1]) and _RAISES.intersection([each for each in rest if each != "to"][1:2])
    return (
        Stance.WISHED if is_wished or tuple(words[:2]) in (("is", "expected"), ("was", "expected")) else Stance.STATED
    )


def _without_trailing(words: Sequence[str], dropped: frozenset[str]) -> Sequence[str]:
    end = len(words)
    while end and words[end - 1] in dropped:
        end -= 1
    return words[:end]
