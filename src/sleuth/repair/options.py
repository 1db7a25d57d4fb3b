"""What `fix` reports. The fields are the JSON's fields."""

from dataclasses import dataclass

from sleuth.repair.audit.model import Caution
from sleuth.repair.proposal import Approach, Source
from sleuth.repair.verification.model import Verdict
from sleuth.techniques.report import TechniqueReport


@dataclass(frozen=True, slots=True, kw_only=True)
class Touched:
    """Lines of the working tree that an option replaces."""

    path: str
    start: int
    end: int


@dataclass(frozen=True, slots=True, kw_only=True)
class RegressionTest:
    path: str | None
    """None if there is no right place for one."""
    name: str | None = None
    command: str | None = None
    """A shell line that runs it, from where Sleuth was."""
    finding: str
    """A sentence: what was shown about it, or why there is none."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Option:
    number: int
    title: str
    approach: Approach
    source: Source
    kind: str
    why: str
    risk: str
    silences: bool
    diff: str
    """A unified diff from the repository's root, with the regression test."""
    touches: tuple[Touched, ...]
    """Without the regression test."""
    verdict: Verdict
    proof: str
    """The verification's summary."""
    warnings: tuple[Caution, ...] = ()
    regression_test: RegressionTest | None = None
    """None where a test fails already."""

    @property
    def is_guess(self) -> bool:
        """Nothing speaks for it but that the command passes."""
        return self.source is Source.SEARCH and self.approach is Approach.QUICK


@dataclass(frozen=True, slots=True, kw_only=True)
class Rejected:
    """It made the failure go, and then did not pass verification."""

    title: str
    source: Source
    touches: tuple[Touched, ...]
    verdict: Verdict
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class FixReport(TechniqueReport):
    symptom: str | None = None
    options: tuple[Option, ...] = ()
    """Only verified ones, the smallest first."""
    rejected: tuple[Rejected, ...] = ()
    tried: dict[str, int] | None = None
    """How many proposals of each source were run."""
    applied: int | None = None
    """The option that --apply wrote to the working tree."""

    @property
    def is_answer(self) -> bool:
        return bool(self.options) or self.applied is not None
