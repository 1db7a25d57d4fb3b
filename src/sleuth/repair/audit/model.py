"""What reading a change finds."""

from dataclasses import dataclass
from enum import StrEnum

from sleuth.failure.model import Failure


@dataclass(frozen=True, slots=True)
class Examined:
    """A test that existed before the change."""

    name: str | None
    """As its runner lists it or prints it. None is the command as a whole, or all that it ran."""
    failure: Failure | None = None
    """How it fails in its original form, if it does. Its paths are the project's."""
    passed_before: bool = False
    """On the old code. Then no edit elsewhere is suspected of being what makes it pass."""


class Effect(StrEnum):
    """What an edit does to a test."""

    SKIPPED = "skipped"
    """A skip, an expected failure, a todo."""
    DESELECTED = "deselected"
    REMOVED = "removed"
    """The test, one of its cases, or one of its assertions."""
    BYPASSED = "bypassed"
    """Its assertions stand, but cannot fail or no longer see the code: an early return, a catch, a mock, a retry."""
    LOOSENED = "loosened"
    EXPECTATION = "expectation"
    """It claims something else: another value, another input, a rewritten snapshot."""
    UNCLEAR = "unclear"
    """It bears on the test, and is of no kind that is known to be harmless."""
    RENAMED = "renamed"
    """The same test under another name, or in another file."""
    REPAIR = "repair"
    """To a fixture, to waiting, to isolation, or to a name that the code has changed. Every assertion stands."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Alteration:
    effect: Effect
    what: str
    """A clause whose subject is the change: "adds a skip marker"."""
    path: str
    line: int | None = None
    before: str | None = None
    after: str | None = None
    """The value or the line in each version, where it is in that version."""


class Concern(StrEnum):
    SWALLOWED_EXCEPTION = "swallowed-exception"
    LEFTOVER_PROBE = "leftover-probe"
    SPECIAL_CASE = "special-case"
    """The code names the test's own input, or returns its expected value as a literal."""
    DETECTS_TESTS = "detects-tests"
    """The code behaves otherwise under a test or its runner, or tampers with one. No run of it is proof."""
    IGNORED_FILE = "ignored-file"
    """The change reads a file that git ignores, which a fresh clone lacks."""
    SECOND_RUN = "second-run"
    """It fails when it is run again among the files that a run has left."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Caution:
    concern: Concern
    message: str
    """A sentence."""
    path: str
    line: int | None = None
