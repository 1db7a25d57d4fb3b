"""What triage works from."""

from dataclasses import dataclass
from functools import cached_property

from sleuth.failure.causes import Cause
from sleuth.failure.model import Failure
from sleuth.triage.handover import Handover
from sleuth.triage.language.phrases import Hit, find
from sleuth.triage.language.sentences import Sentence, of_error, of_prose
from sleuth.triage.model import AFTER_OTHER_TESTS, FailureClass, Signal
from sleuth.triage.passes import pass_of


@dataclass(frozen=True, kw_only=True)
class Intake:
    """All of it is redacted."""

    failures: tuple[Failure, ...]
    causes: tuple[Cause, ...]
    text: str
    prose: str
    """The lines of `text` that belong to no failure."""
    was_run: bool = False
    measured: tuple[Signal, ...] = ()
    """What running the command showed. It outweighs anything that is only said."""
    handover: Handover | None = None
    """The command that was run, if it showed a failure."""

    @cached_property
    def sentences(self) -> list[Sentence]:
        """A text of nothing but routine lines is still all that there is to go by."""
        return of_prose(self.prose) or ([] if self.failures else of_error(None, self.prose.strip()[:4_000], 12))

    @cached_property
    def remarks(self) -> list[Hit]:
        """What the prose says that points to a class."""
        return find("classes", self.sentences)

    @property
    def complains(self) -> bool:
        """Whether a person describes a fault, as in "the tests pass, but the total is wrong"."""
        written = [each for each in self.sentences if each.by_person and len(each.words) > 4 and each.text[0].isupper()]
        return any(not hit.denied and hit.rule.weight > 2 for hit in find("classes", written))

    @cached_property
    def unsteadiness(self) -> Signal | None:
        """Evidence, beyond anyone's word, that the lead failure does not happen every time."""
        found = [each for each in self.measured if each.class_ is FailureClass.TIMING_RACE]
        failure = self.lead_failure
        if failure and failure.passed_on_retry:
            quote, meaning = failure.test or "", "the test passed when it was tried again"
            found.append(Signal(class_=FailureClass.TIMING_RACE, quote=quote, meaning=meaning))
        if failure and (line := pass_of(failure, self.text)):
            found.append(Signal(class_=FailureClass.TIMING_RACE, quote=line, meaning="the same test also passes"))
        return next(iter(found), None)

    @property
    def passes_alone(self) -> bool:
        return any(each.meaning == AFTER_OTHER_TESTS for each in self.measured)

    @property
    def lead(self) -> int | None:
        """The position of the failure that the report is about: the first, past any that passed on a retry."""
        firm = (position for position, failure in enumerate(self.failures) if not failure.passed_on_retry)
        return next(firm, 0 if self.failures else None)

    @property
    def lead_failure(self) -> Failure | None:
        return None if self.lead is None else self.failures[self.lead]
