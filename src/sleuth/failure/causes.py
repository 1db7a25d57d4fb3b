"""Failures that share a fingerprint, taken together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sleuth.failure.model import Failure


@dataclass(frozen=True, slots=True)
class Cause:
    fingerprint: str
    count: int
    """All its occurrences, those past the limit on listed failures too."""
    failures: tuple[int, ...]
    """Their positions in the list of failures, from 0."""


def group(failures: Sequence[Failure], unlisted: Mapping[str, int]) -> tuple[Cause, ...]:
    """In order of first appearance."""
    positions: dict[str, list[int]] = {}
    for position, failure in enumerate(failures):
        positions.setdefault(failure.fingerprint, []).append(position)
    return tuple(Cause(key, len(found) + unlisted.get(key, 0), tuple(found)) for key, found in positions.items())
