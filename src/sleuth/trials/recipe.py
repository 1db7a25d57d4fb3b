"""A command, and what counts as its failure."""

import math
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from sleuth.errors import SleuthError

DEFAULT_TIMEOUT = 1800 - 1e-6
"""It also stands for no limit of the user's own, so it must differ from the 30 minutes that they may well give."""
PORT = "{port}"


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
    serve: str | None = None
    ready: str | None = None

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
        if self.serve is not None or self.ready is not None:
            self._check_service()

    def _check_service(self) -> None:
        if not (self.serve or "").strip():
            raise SleuthError("bad-argument", "There is no service to start.", "Give --serve its shell line.")
        example = f"as in: --ready http://127.0.0.1:{PORT}/"
        if self.ready is None and not self.takes_a_port:
            raise SleuthError(
                "bad-argument", "--serve needs --ready.", f"Give the address at which it answers, {example}"
            )
        try:
            parts = urlsplit(self.ready_at.replace(PORT, "1"))
            is_valid = parts.hostname and (parts.scheme in ("http", "https") or (parts.scheme == "tcp" and parts.port))
            is_valid = is_valid and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise SleuthError(
                "bad-argument", "--ready is not an address.", f"Give an http, https or tcp URL, {example}"
            )

    @property
    def ready_at(self) -> str:
        return f"tcp://localhost:{PORT}" if self.ready is None else self.ready

    @property
    def takes_a_port(self) -> bool:
        return self.serve is not None and any(PORT in each for each in (self.serve, self.ready or "", *self.command))

    @property
    def judges_the_whole_run(self) -> bool:
        """Whether the failure is defined by the output or the time of the whole command, and not by its tests."""
        return any(each is not None for each in (self.fails_if, self.passes_if, self.expected, self.slower_than))

    @property
    def check(self) -> tuple[object, ...]:
        """What it asks. How a trial is prepared and how long it may take are no part of that."""
        return self.command, self.fails_if, self.passes_if, self.expected, self.slower_than, self.serve

    def words(self) -> tuple[str, ...]:
        """The end of a Sleuth command line that gives this recipe again, from its options to the command."""
        return (*self.options(), "--", *self.command)

    def options(self) -> tuple[str, ...]:
        options = {
            "--fails-if": self.fails_if,
            "--passes-if": self.passes_if,
            "--expected": self.expected_file,
            "--slower-than": self.slower_than and f"{self.slower_than:g}",
            "--serve": self.serve,
            "--ready": self.ready,
            "--setup": self.setup,
            "--reset": self.reset,
            "--timeout": None if self.timeout == DEFAULT_TIMEOUT else f"{self.timeout:g}",
        }
        return tuple(word for name, value in options.items() if value is not None for word in (name, str(value)))
