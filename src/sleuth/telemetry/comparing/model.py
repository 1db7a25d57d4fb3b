"""The differences between two runs. The fields of `Comparison` and its parts are the JSON's fields."""

from dataclasses import dataclass
from enum import StrEnum

from sleuth.failure.model import Location
from sleuth.telemetry.comparing.runs import Seen, Template
from sleuth.telemetry.model import Level


class Change(StrEnum):
    NEW = "new"
    MISSING = "missing"
    MORE = "more"
    FEWER = "fewer"
    REORDERED = "reordered"
    VALUE = "value"
    DURATION = "duration"


@dataclass(slots=True, kw_only=True)
class Finding:
    """A difference before it is ranked and linked."""

    change: Change
    template: Template
    detail: str
    is_clear: bool
    """Chance does not explain it, going by how much else differs."""
    weight: float
    """Ranks those that are not clear: about the number of halvings of its chance."""
    good: Seen | None = None
    bad: Seen | None = None
    position: float | None = None
    """In the failing run, where that is not the position of `bad`."""
    field: str | None = None


@dataclass(frozen=True, slots=True)
class Quote:
    source: str
    line: int
    """In the file; for a run of the store, the event's id."""
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    kind: Change
    clear: bool
    """False where two passing runs might differ as much."""
    template: str
    level: Level
    span: bool
    detail: str
    field: str | None
    good_count: int
    bad_count: int
    good: Quote | None
    bad: Quote | None
    code: Location | None
    """The line that logs it, where only one fits."""
    candidates: tuple[Location, ...]
    """Lines that may log it, where none is certain."""
    origin: Location | None
    """Where its error was raised, if it has a trace."""


@dataclass(frozen=True, slots=True)
class Side:
    name: str
    entries: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    good: Side
    bad: Side
    templates: int
    total: int
    """How many differences there are, listed or not."""
    clear: int
    differences: tuple[Difference, ...]
    """The clear ones in the order of the failing run, then the others, the least likely by chance first."""
    redacted: dict[str, int]
    notes: tuple[str, ...]
