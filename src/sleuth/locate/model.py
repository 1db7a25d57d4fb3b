"""What localization takes in, and what it gives back."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from sleuth.failure.model import Failure


@dataclass(frozen=True, slots=True)
class Lead:
    """Evidence from outside the text, such as a recent hunk or coverage. It lifts the code that it overlaps."""

    path: str
    start: int
    end: int
    strength: float
    """From 0 to 1, where 1 weighs about as much as the frame in which an error was raised."""
    reason: str
    """A clause for the suspect's reason, as in `changed in 3f2a1c9 "Drop upper()"`."""
    line: int | None = None
    """The line to look at first, where no frame names one."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """What is known about the failure. All of it is redacted."""

    text: str
    failures: tuple[Failure, ...] = ()
    leads: tuple[Lead, ...] = ()
    prose: str = ""
    """The lines of `text` that are no part of any failure's report."""


class Confidence(StrEnum):
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"


class Basis(IntEnum):
    """How a suspect was found. Among suspects of one confidence, the budget drops the highest number's code first."""

    FRAME = 1
    BESIDE_FRAME = 2
    """Found by search, in a file that a frame names."""
    SEARCH = 3
    TEST = 4


@dataclass(frozen=True, slots=True)
class Contribution:
    """One signal's part in a suspect's score."""

    signal: str
    value: float
    weight: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Stretch:
    """Consecutive lines, each of which this many tests were seen to run."""

    start: int
    end: int
    failing: int
    passing: int
    suspicion: float
    """The Ochiai score by which they were ranked, from 0 to 1."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    failing: int
    passing: int
    """These two count all the tests that were observed."""
    untraced: int
    """How many of them entered this code without their lines being recorded. `lines` does not count them."""
    lines: tuple[Stretch, ...]
    """Only those that a failing test ran."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    """One function or method, or a short span outside any, as the ranker placed it."""

    path: str
    symbol: str | None
    """Qualified within its file, as in `Cart.total`."""
    start: int
    end: int
    line: int
    """The line to look at first: a frame's, else the best match for the text."""
    header: int | None
    """For a method, the line that declares its class."""
    confidence: Confidence
    reason: str
    """In words, the evidence that put it here; clauses are joined by " · "."""
    basis: Basis
    contributions: tuple[Contribution, ...] = ()
    coverage: Coverage | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Ranking:
    candidates: tuple[Candidate, ...]
    """Best first."""
    matched: int
    """How many places had any evidence for them, listed or not."""
    terms: tuple[str, ...]
    """The most telling words that were searched for, best first."""
    large_codebase: str
    """Whether the large-codebase path was needed, and what ran: "not needed", or a short sentence."""
    notes: tuple[str, ...] = ()
