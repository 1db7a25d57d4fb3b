"""What a format is, and what it hands back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from importlib import import_module

from sleuth.failure.model import Failure


class Role(IntEnum):
    """Where two formats claim a line, the lower role keeps it: a trace inside a test's report is that test's."""

    REPORT = 0
    """A machine-readable report, such as JUnit XML. It gets its lines uncut, however long."""
    RUNNER = 1
    COMPILER = 2
    TRACE = 3
    MESSAGE = 4
    """An error line with no stack, which any of the above may have quoted."""


@dataclass(frozen=True, slots=True)
class Claim:
    """Lines `start` up to but not including `end`, counted from 0, and the failure that they report.

    With no failure, the claim only keeps later formats away: a summary that repeats a failure, or what a passing
    run happened to print. The claims of one format may overlap each other.
    """

    start: int
    end: int
    failure: Failure | None = None
    passed: bool = False
    """The lines are a test run that ended in success."""
    last_resort: bool = False
    """The failure says only that a child process failed, so it stands only where no failure comes before it."""


@dataclass(frozen=True, slots=True)
class Format:
    """One kind of output. Its module has `read(lines) -> Iterable[Claim]`, and is imported only when a cue appears.

    The lines are free of colour, prefixes and secrets, but may be indented as a whole, cut off at either end, and
    surrounded by anything. `read` never raises and takes linear time.
    """

    name: str
    module: str
    role: Role
    cues: tuple[str, ...]
    """Literal, case-sensitive ASCII or UTF-8 text without a newline. Every failure that the format reads has one of
    them in or next to it. They also pick the parts of a long log worth reading, so they should be few, long, and
    rare in healthy logs."""

    def read(self, lines: Sequence[str]) -> Iterable[Claim]:
        reader: Callable[[Sequence[str]], Iterable[Claim]] = import_module(self.module).read
        return reader(lines)
