"""What was observed inside a run: the code that each test executed, and the values at the failing frames."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Executed:
    """What one test ran; for a lone script, the whole run. Paths are the repository's."""

    test: str | None
    failed: bool
    lines: Mapping[str, frozenset[int]]
    by_line: bool = True
    """False where only entries were recorded: each number then stands for the whole function that holds it."""
    last: tuple[tuple[str, int], ...] = ()
    """The places that it was in last before it failed, latest first, where that is known."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Value:
    """A variable in a frame of a failure. Its text is bounded."""

    test: str | None
    path: str
    line: int
    function: str
    name: str
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Observed:
    executed: tuple[Executed, ...] = ()
    values: tuple[Value, ...] = ()
    """Innermost frame first; within a frame, those that its line uses first. Not yet redacted."""
    notes: tuple[str, ...] = ()
    """Sentences on what could not be collected, and why."""
