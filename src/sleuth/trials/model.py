"""What trials conclude."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    SAME_FAILURE = "same-failure"
    ANOTHER_FAILURE = "another-failure"
    PASSED = "passed"
    NOTHING_RAN = "nothing-ran"


class Verdict(StrEnum):
    DETERMINISTIC = "deterministic"
    INTERMITTENT = "intermittent"
    ORDER_DEPENDENT = "order-dependent"
    FAILED_ONCE = "failed-once"
    PASSED = "passed"
    NOTHING_RAN = "nothing-ran"


class Extent(StrEnum):
    WHOLE = "whole"
    TOGETHER = "together"
    """The failing tests, without the others."""
    ALONE = "alone"


class Match(StrEnum):
    SAME = "same"
    LOOKALIKE = "lookalike"
    """The run fails, but with another error or in another place."""
    UNKNOWN = "unknown"
    """The report quotes nothing that could be compared."""
    NOT_REPRODUCED = "not-reproduced"


@dataclass(frozen=True, slots=True)
class Fidelity:
    match: Match
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    extent: Extent
    outcome: Outcome
    status: int | None
    """None if the time limit ended it, and negative for a signal."""
    seconds: float
    id: str | None = None
    """Under --capture, the run by which the sink knows its events."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reproduction:
    verdict: Verdict
    runs: int
    """Without reruns in which nothing ran."""
    failed: int
    """How many of them showed this failure."""
    test: str | None
    """The test that the verdict is about."""
    runner: str | None
    symptom: str
    """How the run that is diagnosed ended."""
    fingerprint: str | None
    meaning: str
    """What the runs do and do not rule out."""
    trials: tuple[Run, ...]
    report: Fidelity | None
