"""For a command that only has to end without an error. Any edit that steers around the crash would pass it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sleuth.failure.model import Failure
from sleuth.repair.proposal import Approach, Proposal
from sleuth.trials.recipe import Recipe

_WARNING = "Nothing checks the result: the command only has to end without an error."
_EXPLAINED_BY = (
    (re.compile(r"IndexError|RangeError|RecursionError|of (?:undefined|null)"), ("boundary", "comparison", "return")),
    (re.compile(r"(?:Attribute|Type|Key|Name|Reference)Error"), ("swapped-arguments", "call", "result", "return")),
)
_RAISES = re.compile(r"\s*(?:raise|throw|assert|sys\.exit)\b")


def is_unchecked(recipe: Recipe, failure: Failure | None) -> bool:
    """Of a command without tests. One that ends by its own assertion or exit status does check something."""
    if failure is None or recipe.expected is not None or recipe.passes_if is not None:
        return False
    is_its_own = len(failure.frames) <= 2 and any(_RAISES.match(each.source or "") for each in failure.frames[:1])
    return "assert" not in failure.headline().lower() and not is_its_own


def explaining(proposals: Iterable[Proposal], failure: Failure) -> Iterator[Proposal]:
    """Only the slips that are known to cause this kind of error."""
    kinds = {kind for error, own in _EXPLAINED_BY if error.search(failure.headline()) for kind in own}
    return guessed(each for each in (proposals if kinds else ()) if each.kind in kinds and not each.silences)


def guessed(proposals: Iterable[Proposal]) -> Iterator[Proposal]:
    return (replace(each, approach=Approach.QUICK, risk=f"{_WARNING} {each.risk}") for each in proposals)
