"""Whether comparing two environments can tell more than the input does."""

import re
from collections.abc import Sequence

from sleuth.triage.classify import unset_variable_read
from sleuth.triage.intake import Intake
from sleuth.triage.language.phrases import slot_words
from sleuth.triage.model import Advice, FailureClass

_VARIABLE = r"[A-Z][A-Z0-9]{0,40}+(?>_[A-Z0-9]{1,40}+){1,8}+"
_SAID_UNSET = re.compile(
    rf"\b({_VARIABLE})\W{{1,3}}(?:env(?:ironment)? var(?:iable)? )?(?:is |was )?(?:not set|unset|missing|not defined)"
    rf"|\b(?:[Mm]issing|unset) (?:\w{{1,12}} ){{0,3}}[`'\"$]?({_VARIABLE})\b"
)
_IN_A_CAUSE = re.compile(r"\b([A-Za-z_]\w{1,80}) is not set for this process")
_KEY = re.compile(r"""['"]([A-Za-z_]\w{1,80})['"]""")
_NO_PLACE = frozenset({"env", "envs", "environment", "environments"})
_SEARCHED_CHARS = 2_000


def unset_variable(intake: Intake, advice: Sequence[Advice]) -> str | None:
    """The environment variable that the error, or else the report, says is missing."""
    failure = intake.lead_failure
    found = [_IN_A_CAUSE.search(each.cause) for each in advice]
    if failure and (line := unset_variable_read(failure)):
        found += [_KEY.search(failure.message), _KEY.search(line)]
    found.append(_SAID_UNSET.search((failure.message if failure else intake.prose)[:_SEARCHED_CHARS]))
    return next((each[each.lastindex or 0] for each in found if each), None)


def is_worth_comparing(intake: Intake, advice: Sequence[Advice], *, depends_on_the_place: bool) -> bool:
    """It takes a second place, and a difference that is still unknown. One place that is named implies another."""
    if unset_variable(intake, advice):
        return False
    if depends_on_the_place:
        return True
    if any(each.class_ is FailureClass.CONFIGURATION for each in advice):
        return False
    places = slot_words("@place") - _NO_PLACE
    return any(each.by_person and not places.isdisjoint(each.words) for each in intake.sentences)
