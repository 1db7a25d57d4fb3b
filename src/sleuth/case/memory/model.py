"""A failure that has come back. The fields of `Recurrence` are the JSON's fields."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from sleuth.failure.model import Failure

if TYPE_CHECKING:
    from sleuth.trials.recipe import Recipe


class Match(StrEnum):
    SAME = "same"
    SIMILAR = "similar"


class Remains(StrEnum):
    """What has become of a fix's lines."""

    IN_PLACE = "in-place"
    UNDONE = "undone"
    PARTLY_UNDONE = "partly-undone"
    REWRITTEN = "rewritten"
    """Neither they nor the lines that they replaced are there."""
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Likeness:
    match: Match
    reason: str
    """A clause."""
    needs_a_changed_fix: bool = False
    """It says too little while the fix still stands."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Present:
    """The failure at hand. Its text is redacted."""

    failures: tuple[Failure, ...] = ()
    prose: str = ""
    recipe: "Recipe | None" = None
    symptom: str | None = None
    """These two are set for a run that failed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Recurrence:
    case: str
    closed: str
    """When, as an ISO time."""
    match: Match
    reason: str
    failure: int | None
    """Its position in the diagnosis's failures."""
    cause: str | None
    fix: str | None
    verified: bool
    files: tuple[str, ...]
    regression_test: str | None
    fix_state: Remains
    changed_files: tuple[str, ...]
    """Those in which the fix is no longer as it was made."""
    command: str | None
    """Prints the case's analysis."""
