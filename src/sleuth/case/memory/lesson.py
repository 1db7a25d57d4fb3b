"""What a case found, in the few sentences that outlast it."""

from dataclasses import dataclass

from sleuth.case.account import stated_cause
from sleuth.case.entries import Closed, Diagnosed, Noted, Topic
from sleuth.case.fix_account import fix_of
from sleuth.case.ladder import rung_of
from sleuth.case.model import Fix
from sleuth.case.state import Case
from sleuth.phrasing import listed


@dataclass(frozen=True, slots=True, kw_only=True)
class Lesson:
    cause: str | None
    """Only a confirmed one."""
    why: str | None
    """What a person noted."""
    remedy: str | None
    fix: Fix | None
    regression_test: str | None
    prevention: str | None


def lesson_of(case: Case) -> Lesson:
    def noted(topic: Topic) -> str | None:
        return next((each.text for each in reversed(case.all(Noted)) if each.topic is topic), None)

    rung, closed, diagnosed = rung_of(case), case.last(Closed), case.last(Diagnosed)
    cause, fix = stated_cause(case, rung), fix_of(case, rung.fix) if rung.fix and rung.fix.is_applied else None
    made = None if fix is None else f"{fix.title}." if fix.title else f"A change to {listed(fix.files)}."
    return Lesson(
        cause=cause.text if cause else None,
        why=noted(Topic.WHY),
        remedy=noted(Topic.FIX) or made,
        fix=fix,
        regression_test=fix.regression_test if fix else closed.regression_test if closed else None,
        prevention=noted(Topic.PREVENTION) or next(iter(diagnosed.prevention if diagnosed else ()), None),
    )
