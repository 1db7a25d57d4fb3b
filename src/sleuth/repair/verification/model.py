"""What `verify` reports. The fields are the JSON's fields."""

from dataclasses import dataclass
from enum import StrEnum

from sleuth.repair.audit.model import Caution, Effect
from sleuth.techniques.report import TechniqueReport


class Verdict(StrEnum):
    VERIFIED = "verified"
    STILL_FAILS = "still-fails"
    REGRESSION = "regression"
    EXPECTATION_CHANGED = "expectation-changed"
    TEST_WEAKENED = "test-weakened"
    NOT_REPRODUCED = "not-reproduced"
    NOTHING_RAN = "nothing-ran"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, slots=True, kw_only=True)
class Count:
    failed: int
    runs: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Failing:
    test: str | None
    """None is the command as a whole."""
    symptom: str


@dataclass(frozen=True, slots=True, kw_only=True)
class TestChange:
    test: str | None
    effect: Effect
    what: str
    path: str | None = None
    line: int | None = None
    before: str | None = None
    after: str | None = None
    original_fails: str | None = None
    """How the test as it was fails on the new code, if it does."""
    accepted: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Verification(TechniqueReport):
    verdict: Verdict
    base: str | None = None
    """The full hash."""
    files: tuple[str, ...] = ()
    """Those that the change touches."""
    diff: str = ""
    """The change, from the repository's root. A very long one is cut, and ends in a line that says so."""
    symptom: str | None = None
    """The failure without the change."""
    without: Count | None = None
    with_: Count | None = None
    confidence: float | None = None
    """One less the chance that these counts would come from a change that does nothing."""
    cured: tuple[str, ...] = ()
    """The tests that fail without the change and pass with it."""
    new_tests: tuple[str, ...] = ()
    """Those of them that the change brings, or makes able to fail."""
    still_failing: tuple[Failing, ...] = ()
    regressions: tuple[Failing, ...] = ()
    others_passed: int | None = None
    """How many other tests pass with the change. None if the command does not list its tests."""
    test_changes: tuple[TestChange, ...] = ()
    warnings: tuple[Caution, ...] = ()

    @property
    def is_answer(self) -> bool:
        return self.verdict is Verdict.VERIFIED
