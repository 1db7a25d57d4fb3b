"""What is known of a failure when fixes for it are proposed."""

from dataclasses import dataclass

from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Executed, Value
from sleuth.failure.model import Failure
from sleuth.locate.budget import Suspect
from sleuth.triage.model import Advice
from sleuth.triage.regression.model import TestFailure


@dataclass(frozen=True, slots=True, kw_only=True)
class Clues:
    """Its text is redacted. Files that are read through `repository` are not."""

    repository: Repository
    symptom: str
    failures: tuple[Failure, ...] = ()
    """Those to be cured, the leading one first. Empty where only the output or the time is wrong."""
    suspects: tuple[Suspect, ...] = ()
    """Best first."""
    executed: tuple[Executed, ...] = ()
    """Empty where coverage is not collected."""
    values: tuple[Value, ...] = ()
    advice: tuple[Advice, ...] = ()
    """The known errors that matched."""
    test_failure: TestFailure | None = None
    changed: tuple[tuple[str, int, int], ...] = ()
    """The path and the first and last line of each hunk that is known to have brought the failure."""
