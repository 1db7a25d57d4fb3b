"""Which fix stands, of those that a journal records."""

from collections.abc import Iterator
from dataclasses import dataclass

from sleuth.case.entries import Applied, Diagnosed, Entry, Offer, Proposed, Tested, Verified
from sleuth.case.state import Case

VERIFIED = "verified"
OBJECTIONS = ("regression", "test-weakened", "expectation-changed")
"""The verdicts that speak against a change, whichever command gave them."""


@dataclass(frozen=True, slots=True)
class Standing:
    entry: Verified | Proposed
    offer: Offer | None = None
    """Set if the entry is a proposal."""

    @property
    def is_applied(self) -> bool:
        return isinstance(self.entry, Verified) or self.entry.applied is not None


def standing_fix(case: Case, cause: str | None) -> tuple[Standing | None, str | None]:
    """Or a clause on what took it back. `cause` is the basis of level 3, if the case has one."""
    made: Standing | None = None
    offered: Standing | None = None
    setback: str | None = None
    for entry in case.since_it_was_opened() if case.is_reproduced else ():
        if isinstance(entry, Verified) and entry.is_finished:
            is_of_that_change = made is not None and isinstance(made.entry, Verified) and made.entry.diff == entry.diff
            if entry.is_own or (entry.verdict in OBJECTIONS and not is_of_that_change):
                made, offered = Standing(entry) if entry.verdict == VERIFIED else None, None
                setback = f"the last verification gave {entry.verdict}"
        elif isinstance(entry, Proposed) and entry.is_this_failure and (entry.options or entry.applied is not None):
            made, offered = _of_a_proposal(entry, cause)
            setback = None
        elif made and _shows_the_failure(entry):
            made, setback = None, "the failure came back after its fix was verified"
    # Only the command that objected to a change can withdraw that: a narrower one would not see the harm.
    others = of_the_same_change(case, made.entry) if made and isinstance(made.entry, Verified) else ()
    if objection := next((each for each in others if each.verdict in OBJECTIONS), None):
        return None, f"{objection.suite or objection.command} gave {objection.verdict} for this change"
    return (made or offered, None) if made or offered else (None, setback)


def _of_a_proposal(entry: Proposed, cause: str | None) -> tuple[Standing | None, Standing | None]:
    """The option that was applied, and the one that may stand without that."""
    sound = [Standing(entry, each) for each in entry.options if not each.silences]
    if entry.applied is not None:
        return next((each for each in sound if each.offer and each.offer.number == entry.applied), None), None
    is_that_cause = cause is not None and entry.cause == cause
    return None, next((each for each in sound if is_that_cause and each.offer and each.offer.is_at_the_cause), None)


def of_the_same_change(case: Case, own: Verified) -> Iterator[Verified]:
    """The latest verification of this change by each command."""
    entries = (each for each in case.since_it_was_opened() if isinstance(each, Verified) and each.is_finished)
    yield from {(each.command, each.suite): each for each in entries if each.diff == own.diff}.values()


def _shows_the_failure(entry: Entry) -> bool:
    """In the user's checkout. A bisection may have seen it only in old commits."""
    match entry:
        case Diagnosed():
            return True
        case Tested():
            return any(each.failed for each in entry.runs)
        case Applied():
            return entry.technique == "flaky" and entry.is_this_failure
    return False
