"""What triage works from."""

from dataclasses import dataclass
from functools import cached_property

from sleuth.failure.causes import Cause
from sleuth.failure.model import Failure
from sleuth.triage.language.phrases import Hit, find
from sleuth.triage.language.sentences import Sentence, of_prose


@dataclass(frozen=True, kw_only=True)
class Intake:
    """All of it is redacted."""

    failures: tuple[Failure, ...]
    causes: tuple[Cause, ...]
    text: str
    prose: str
    """The lines of `text` that belong to no failure."""

    @cached_property
    def sentences(self) -> list[Sentence]:
        return of_prose(self.prose)

    @cached_property
    def remarks(self) -> list[Hit]:
        """What the prose says that points to a class."""
        return find("classes", self.sentences)

    @property
    def lead(self) -> int | None:
        """The position of the failure that the report is about: the first, past any that passed on a retry."""
        firm = (position for position, failure in enumerate(self.failures) if not failure.passed_on_retry)
        return next(firm, 0 if self.failures else None)
