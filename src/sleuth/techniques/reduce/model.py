"""What a reduction reports."""

from dataclasses import dataclass
from enum import StrEnum

from sleuth.techniques.report import TechniqueReport


class Verdict(StrEnum):
    REDUCED = "reduced"
    MINIMAL = "minimal"
    """Nothing could be removed."""
    NOT_REPRODUCED = "not-reproduced"
    FILE_IGNORED = "file-ignored"
    EMPTY_FAILS = "empty-fails"
    """The command reads the file, but an empty one fails in the same way."""
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, slots=True, kw_only=True)
class ReduceReport(TechniqueReport):
    verdict: Verdict
    file: str
    output: str | None = None
    """None if nothing was saved."""
    bytes_before: int
    bytes_after: int
    symptom: str | None = None
    confirmed: bool = False
    """The saved input was run again at the end, and gave the failure."""
    excerpt: tuple[str, ...] = ()
    """The first lines of the result."""

    @property
    def is_answer(self) -> bool:
        return self.verdict in (Verdict.REDUCED, Verdict.MINIMAL)
