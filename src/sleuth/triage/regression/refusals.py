"""When "a change broke this test" is the wrong question."""

import re

from sleuth.failure.model import Failure, Kind
from sleuth.triage.intake import Intake
from sleuth.triage.passes import PASSED_MARK
from sleuth.triage.regression.model import Refusal

_DEATH = re.compile(
    r"SIG(?:SEGV|ABRT|BUS|ILL)|[Ss]egmentation fault|OutOfMemoryError|heap out of memory|Unhandled exception"
    r"|Fatal Python error|\w{4,20}Sanitizer|^(?:panic|fatal error)(?!: test timed out)(?::|$)|crashed while running",
    re.MULTILINE,
)


def refusal(test: Failure | None, intake: Intake) -> tuple[Refusal, str] | None:
    """The refusal that applies, if one does, and the words of the input that call for it."""
    said = [hit for hit in intake.remarks if not hit.denied and hit.by_person]
    deaths = (each.headline() for each in intake.failures if _DEATH.search(each.headline()) and _is_about(each, test))
    lines = intake.prose.split("\n")
    unread = (line.strip() for line in lines if _DEATH.search(line) and not PASSED_MARK.search(line))
    told = (hit.quote for hit in said if "crash" in hit.rule.tags and not test)
    if quote := next(deaths, None) or next(unread, None) or next(told, None):
        return Refusal.CRASH, f'"{quote[:200]}"'
    if shown := intake.unsteadiness:
        return Refusal.INTERMITTENT, shown.meaning
    if quote := next((hit.quote for hit in said if "intermittent" in hit.rule.tags), None):
        return Refusal.INTERMITTENT, f'"{quote}"'
    return None if test else (Refusal.INSUFFICIENT_SIGNAL, "")


def _is_about(failure: Failure, test: Failure | None) -> bool:
    """A test that merely expects the words of a crash has not crashed."""
    return failure.expected is None and (failure is test or test is None or failure.kind is Kind.CRASH)
