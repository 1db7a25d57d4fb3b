"""What a bisection found. The fields are the JSON's fields."""

from dataclasses import dataclass
from enum import StrEnum

from sleuth.codebase.changes.patch import Event
from sleuth.techniques.report import TechniqueReport

_SMALL_STEP = 1.2


class Result(StrEnum):
    FOUND = "found"
    RANGE = "range"
    """The commits before the first that fails cannot be tested."""
    NO_GOOD_COMMIT = "no-good-commit"
    """It fails at --good too, or as far back as history goes."""
    OTHER_CODE = "other-code"
    """The failure does not depend on the code of the version under test."""
    NOT_REPRODUCED = "not-reproduced"
    UNFINISHED = "unfinished"


class Doubt(StrEnum):
    """Why a revert that makes it pass shows no cause."""

    CHECK = "check"
    """The commit changed only what is asked."""
    IGNORED_FILE = "ignored-file"
    """A file that is in no commit has a part in it."""
    GONE = "gone"
    """It stopped failing by itself, so whatever ran last looks good."""


@dataclass(frozen=True, slots=True)
class Place:
    path: str
    line: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """One hunk. Its lines count in the version that first fails."""

    path: str
    start: int
    end: int
    event: Event
    symbol: str | None
    removed: tuple[str, ...]
    added: tuple[str, ...]
    omitted_lines: int
    now: Place | None
    """Where it stands in the version that the search began from. None if it was changed since."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Commit:
    commit: str | None
    """The full hash. None for the uncommitted changes."""
    subject: str
    author: str
    date: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Culprit(Commit):
    hunks: tuple[Change, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Tested(Commit):
    failed: int
    passed: int
    skipped: str | None
    """Why it could not be tested."""
    seconds: float | None
    """The median time of its runs. None if they were cut short."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Bisection(TechniqueReport):
    result: Result
    culprit: Culprit | None = None
    candidates: tuple[str, ...] = ()
    """The commits that may be the culprit, oldest first."""
    symptom: str | None = None
    test: str | None = None
    confidence: float | None = None
    """The probability that the culprit is among the candidates. None where --deterministic held."""
    rate: float | None = None
    """The share of the runs of bad commits that showed the failure."""
    slower_than: float | None = None
    last_good: Tested | None = None
    first_bad: Tested | None = None
    hunks: tuple[Change, ...] = ()
    """Those that cause the failure, of all between `last_good` and `first_bad`."""
    all_hunks: int = 0
    confirmed: bool = False
    """`first_bad` passes with them reverted, and there is no `doubt`."""
    doubt: Doubt | None = None
    objection: str | None = None
    """The doubt in words. `next` then holds the question that settles it."""
    caveat: str | None = None
    """What the runs leave open about a cause that stands."""
    cures: bool | None = None
    """Whether the version that the search began from passes with them reverted. None if that was not tried."""
    carried: tuple[str, ...] = ()
    """Newer files that were laid over older commits."""
    tested: tuple[Tested, ...] = ()
    commit_runs: int = 0
    """How many of the runs it took to find the commit."""

    @property
    def only_tips_the_time(self) -> bool:
        before, after = (each.seconds if each else None for each in (self.last_good, self.first_bad))
        return bool(self.slower_than and before and after and after < _SMALL_STEP * before)

    @property
    def may_be_older(self) -> bool:
        """No commit passed, but --good or a shallow clone kept the search from the first."""
        return self.result is Result.NO_GOOD_COMMIT and bool(self.next and self.next.command)

    @property
    def in_the_way(self) -> tuple[Tested, ...]:
        """The skipped commits that may hide the culprit, newest first."""
        members = set(self.candidates)
        return tuple(each for each in self.tested if each.skipped and (each.commit in members or not self.last_good))

    @property
    def is_answer(self) -> bool:
        return self.culprit is not None
