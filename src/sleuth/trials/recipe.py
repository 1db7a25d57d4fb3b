"""A command, and what counts as its failure."""

import math
import re
from dataclasses import dataclass

from sleuth.errors import SleuthError

DEFAULT_TIMEOUT = 1800.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """The options that every command ending in `-- CMD` shares. It is plain data, so that it can be stored."""

    command: tuple[str, ...]
    fails_if: str | None = None
    passes_if: str | None = None
    expected: str | None = None
    """The text that standard output should be."""
    expected_file: str | None = None
    """Where that text came from, as the user named it."""
    slower_than: float | None = None
    setup: str | None = None
    reset: str | None = None
    timeout: float = DEFAULT_TIMEOUT

    def __post_init__(self) -> None:
        if not self.command or not self.command[0]:
            raise SleuthError("bad-argument", "There is no command to run.", "Put one after --, as in: -- pytest")
        for option, pattern in (("--fails-if", self.fails_if), ("--passes-if", self.passes_if)):
            try:
                re.compile(pattern or "")
            except (re.error, OverflowError, RecursionError) as error:
                remedy = "Give a Python regular expression, with \\ before signs that stand for themselves."
                raise SleuthError("bad-argument", f"{option} is not valid: {error}.", remedy) from None
        for option, seconds in (("--timeout", self.timeout), ("--slower-than", self.slower_than)):
            if seconds is not None and not (math.isfinite(seconds) and seconds > 0):
                raise SleuthError("bad-argument", f"{option} is {seconds}.", "Give a number of seconds above 0.")
        if self.slower_than and self.slower_than >= self.timeout:
            message = f"--slower-than is {self.slower_than:g} s, but a run ends after {self.timeout:g} s."
            raise SleuthError("bad-argument", message, "Give a longer --timeout.")

    @property
    def judges_the_whole_run(self) -> bool:
        """Whether the failure is defined by the output or the time of the whole command, and not by its tests."""
        return any(each is not None for each in (self.fails_if, self.passes_if, self.expected, self.slower_than))

    def words(self) -> tuple[str, ...]:
        """The end of a Sleuth command line that gives this recipe again, from its options to the command."""
        return (*self.options(), "--", *self.command)

    def options(self) -> tuple[str, ...]:
        options = {
            "--fails-if": self.fails_if,
            "--passes-if": self.passes_if,
            "--expected": self.expected_file,
            "--slower-than": self.slower_than and f"{self.slower_than:g}",
            "--setup": self.setup,
            "--reset": self.reset,
            "--timeout": None if self.timeout == DEFAULT_TIMEOUT else f"{self.timeout:g}",
        }
        return tuple(word for name, value in options.items() if value is not None for word in (name, str(value)))
