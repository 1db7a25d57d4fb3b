"""What `flaky` reports."""

from dataclasses import dataclass
from enum import StrEnum

from sleuth.techniques.report import TechniqueReport
from sleuth.trials.statistics import interval


class Cause(StrEnum):
    ORDER = "order"
    HASH_SEED = "hash-seed"
    RANDOM_SEED = "random-seed"
    TIMEZONE = "timezone"
    LOCALE = "locale"
    TIMING = "timing"
    DATA_RACE = "data-race"
    UNKNOWN = "unknown"
    DETERMINISTIC = "deterministic"
    NOT_OBSERVED = "not-observed"


class Dependence(StrEnum):
    """What the polluters do to the test."""

    FAILS_AFTER = "fails-after"
    PASSES_ONLY_AFTER = "passes-only-after"


@dataclass(frozen=True, slots=True, kw_only=True)
class Rate:
    """How often the failure showed under one condition."""

    condition: str
    runs: int
    """Without those in which nothing ran or something else failed."""
    failed: int
    low: float
    high: float
    """The ends of the 95% interval."""

    @classmethod
    def of(cls, condition: str, failed: int, runs: int) -> "Rate":
        low, high = interval(failed, runs)
        return cls(condition=condition, runs=runs, failed=failed, low=round(low, 4), high=round(high, 4))


@dataclass(frozen=True, slots=True, kw_only=True)
class Leak:
    """A difference in the state that the test finds."""

    kind: str
    name: str
    alone: str | None
    after: str | None
    """Its value after the polluters. None where it does not exist."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reproducer:
    command: str
    """A shell line, to be run from where Sleuth was."""
    words: tuple[str, ...]
    """The command itself, without the change of folder, the --reset and the service that the line may add."""
    rate: Rate
    """Of that very command."""


@dataclass(frozen=True, slots=True, kw_only=True)
class FlakyReport(TechniqueReport):
    cause: Cause
    confirmed: bool
    """Whether changing that one thing changed the outcome, in fresh runs and beyond chance."""
    polluters: tuple[str, ...] = ()
    dependence: Dependence | None = None
    test: str | None = None
    symptom: str | None = None
    rate: Rate
    """Of the command as given."""
    evidence: tuple[Rate, ...] = ()
    """The two arms of the experiment that confirmed the cause, the worse first."""
    tried: tuple[Rate, ...] = ()
    """What else was varied."""
    leaks: tuple[Leak, ...] = ()
    reproducer: Reproducer | None = None
    order_runs: int = 0
    """The runs that the search for the polluters took."""

    @property
    def is_answer(self) -> bool:
        return self.cause not in (Cause.UNKNOWN, Cause.NOT_OBSERVED)
