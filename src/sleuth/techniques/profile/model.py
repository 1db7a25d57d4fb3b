"""What profiling is asked for, and what it reports."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from sleuth.locate.budget import Suspect
from sleuth.phrasing import duration
from sleuth.techniques.profile.samples import Profiler
from sleuth.techniques.report import TechniqueReport


class Measure(StrEnum):
    TIME = "time"
    MEMORY = "memory"

    def shown(self, amount: float) -> str:
        if self is Measure.TIME:
            return duration(amount)
        unit, scale = next((each for each in (("GB", 1e9), ("MB", 1e6)) if amount >= each[1] * 0.9995), ("kB", 1e3))
        return f"{amount / scale:.{int(amount / scale < 99.95 and scale > 1e3)}f} {unit}"


@dataclass(frozen=True, slots=True, kw_only=True)
class ProfileOptions:
    good: str | None = None
    top: int | None = None
    measure: Measure = Measure.TIME
    output: Path | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class HotSpot(Suspect):
    amount: float
    """Seconds or bytes: its own, with those of the libraries that it called."""
    amount_before: float | None = None
    calls: int | None = None
    calls_before: int | None = None
    changed: bool | None = None
    """Whether its code differs from the good version's."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile(TechniqueReport):
    measure: Measure
    suspects: tuple[HotSpot, ...] = ()
    total: float = 0
    """The seconds or bytes that were charged to the project."""
    total_before: float | None = None
    good: str | None = None
    """The full hash."""
    regressed: bool | None = None
    """None without a good version, or if the runs could not tell."""
    confirmed: bool = False
    """Taking the first suspect's file back to the good version undid the regression, in repeated runs."""
    profilers: tuple[Profiler, ...] = ()
    speedscope: str | None = None

    @property
    def is_answer(self) -> bool:
        return bool(self.suspects)
