"""An experiment plan: what will be observed, and what each hypothesis predicts. These fields are stored."""

from dataclasses import dataclass, field
from enum import StrEnum

CONTROL = "control"
"""The name of the observation that `control = "FILE:LINE"` stands for."""


class Means(StrEnum):
    PROBE = "probe"
    QUERY = "query"
    CHANGE = "change"


@dataclass(frozen=True, slots=True, kw_only=True)
class Observation:
    path: str | None = None
    line: int | None = None
    when: str | None = None
    capture: tuple[str, ...] = ()
    tag: str | None = None
    text: str | None = None
    level: str | None = None
    where: dict[str, str] = field(default_factory=dict)
    variable: str | None = None
    value: str | None = None
    """None unsets the variable."""
    flag: tuple[str, ...] = ()
    passes: bool = True
    """The outcome of the changed run that makes the observation present."""
    anchor: int | None = None
    """Finds the line again once hand-written probes have moved it."""
    source: str | None = None
    digest: str | None = None
    """Where a secret was redacted from it: the file that has the whole, and what proves that to be unchanged."""

    @property
    def means(self) -> Means:
        if self.variable or self.flag:
            return Means.CHANGE
        return Means.QUERY if self.tag or self.text or self.level or self.where else Means.PROBE

    def meaning(self) -> str:
        """When it is present."""
        if self.means is Means.PROBE:
            return f"{self.when} at {self.path}:{self.line}" if self.when else f"{self.path}:{self.line} is reached"
        if self.means is Means.QUERY:
            parts = {"tag": self.tag, "text": self.text, "level": self.level, **self.where}
            return "an event with " + ", ".join(f"{name} {value}" for name, value in parts.items() if value is not None)
        setting = f"{self.variable} unset" if self.value is None else f"{self.variable}={self.value}"
        return f"it {'passes' if self.passes else 'still fails'} with {' '.join(self.flag) or setting}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Hypothesis:
    mechanism: str = ""
    present: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    confounds: tuple[str, ...] = ()
    parent: str | None = None
    """The hypothesis that this one makes more exact."""

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.present, *self.absent)

    def separating(self, other: "Hypothesis") -> tuple[str, ...]:
        """The observations that are present under this one and absent under the other."""
        return tuple(each for each in self.present if each in other.absent)


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    control: str | None = None
    """The name of an observation that must be present in every run."""
    observations: dict[str, Observation] = field(default_factory=dict)
    hypotheses: dict[str, Hypothesis] = field(default_factory=dict)
    """The likeliest first."""


@dataclass(frozen=True, slots=True)
class Refusal:
    row: str
    problem: str
    can_be_skipped: bool = False
    """The plan could still be run, though it would prove less."""
