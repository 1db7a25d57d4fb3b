"""What a probe asks, and what one run answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, kw_only=True)
class Probe:
    """It looks just before its line runs."""

    name: str
    path: str
    line: int
    when: str | None = None
    """An expression in the file's language. None always holds."""
    capture: tuple[str, ...] = ()
    """Expressions whose values are kept whenever `when` holds."""
    tags: tuple[str, ...] = ()
    """The hypotheses that it bears on."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Sample:
    """One time that a probe held. Its text is bounded and redacted."""

    stream: str
    seq: int
    values: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting:
    """What one probe saw in one run."""

    reached: int = 0
    held: int = 0
    samples: tuple[Sample, ...] = ()
    """The first few."""
    error: str | None = None
    """A redacted clause on why this probe is no evidence: it could not be placed, or its condition raised."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Harvest:
    """One run. Unless something was lost or a probe has an error, what did not hold did not happen."""

    sightings: Mapping[str, Sighting]
    """One for each probe, by its name."""
    losses: tuple[str, ...] = ()
    """Redacted clauses on events that may be missing: a gap in a stream, or a stream with no end marker."""
    notes: tuple[str, ...] = ()
