"""Snapshots, differences, and what `sleuth env` reports."""

from dataclasses import dataclass, field
from enum import StrEnum

from sleuth.techniques.report import TechniqueReport

FORMAT, VERSION = "sleuth-environment", 1
WITHHELD = "[REDACTED]"


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    """Its fields are the stored format's. It holds no secret."""

    format: str = FORMAT
    version: int = VERSION
    taken: str = ""
    runtimes: dict[str, str] = field(default_factory=dict)
    packages: dict[str, str] = field(default_factory=dict)
    """Under names such as `python:requests`."""
    system: dict[str, str] = field(default_factory=dict)
    git: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    seals: dict[str, str] = field(default_factory=dict)
    """For each variable whose value is withheld, wholly or in part: what compares it with another. See `secrets`."""


class Kind(StrEnum):
    VARIABLE = "variable"
    RUNTIME = "runtime"
    PACKAGE = "package"
    SYSTEM = "system"
    GIT = "git"


class Relevance(StrEnum):
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"
    """It differs between any two machines or shells."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    kind: Kind
    name: str
    a: str | None
    b: str | None
    """None if that side lacks it."""
    relevance: Relevance
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Flip:
    name: str
    passing: str | None
    failing: str | None
    """None is unset."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Cause:
    """With all of these at their failing values, and everything else as where it passes, the command fails."""

    variables: tuple[Flip, ...]
    symptom: str
    confirmed: bool
    failing_command: str | None = None
    passing_command: str | None = None


class Verdict(StrEnum):
    FLIPPED = "flipped"
    BOTH_PASS = "both-pass"
    BOTH_FAIL = "both-fail"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, slots=True, kw_only=True)
class EnvReport(TechniqueReport):
    snapshot: Snapshot | None = None
    output: str | None = None
    a: str | None = None
    b: str | None = None
    differences: tuple[Difference, ...] = ()
    verdict: Verdict | None = None
    """None without a command."""
    causes: tuple[Cause, ...] = ()
    alike: bool = False
    """Both sides fail, and in the same way."""
    intermittent: bool = False
    """The outcome changed while the variables did not."""

    @property
    def is_answer(self) -> bool:
        return self.verdict in (None, Verdict.FLIPPED)
