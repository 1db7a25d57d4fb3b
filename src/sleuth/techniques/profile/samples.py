"""What every profiler's readings are turned into: stacks, each with an amount."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Profiler(StrEnum):
    PY_SPY = "py-spy"
    CPROFILE = "cProfile"
    SAMPLER = "sampler"
    TRACEMALLOC = "tracemalloc"
    V8 = "v8"


class SampledFrame(NamedTuple):
    name: str
    file: str
    """Absolute. Empty for a builtin."""
    line: int
    """A line of the function, by which it is known."""
    at: int = 0
    """The line that was running, where the profiler tells."""


Stack = tuple[SampledFrame, ...]
"""Outermost first."""


@dataclass(slots=True)
class Thread:
    name: str
    stacks: dict[Stack, float] = field(default_factory=dict)
    """Seconds, or bytes."""
    is_background: bool = False
    """The program ended without waiting for it."""
    lineage: str = ""
    """Names its process. That of a descendant starts with it."""

    def add(self, stack: Stack, amount: float) -> None:
        if amount > 0:
            self.stacks[stack] = self.stacks.get(stack, 0) + amount


@dataclass(slots=True)
class Samples:
    """One run, with all its processes."""

    threads: list[Thread] = field(default_factory=list)
    """Time, or the memory that was held near the peak."""
    at_end: list[Thread] = field(default_factory=list)
    """The memory that was held at the end."""
    highest: int = 0
    """The true peak of the largest process."""
    calls: Counter[SampledFrame] = field(default_factory=Counter)
    calls_from: Counter[tuple[SampledFrame, SampledFrame]] = field(default_factory=Counter)
    """By caller, then callee."""
    traced: set[str] = field(default_factory=set)
    """Every file that cProfile saw, since its stacks leave out the light ones."""
    profilers: set[Profiler] = field(default_factory=set)
    processes: int = 0
    lost: int = 0
    """How many of the processes left no readings."""
