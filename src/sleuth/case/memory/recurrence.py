"""A closed case as a recurrence of it is reported."""

from sleuth.case.account import moment
from sleuth.case.entries import GONE, Closed
from sleuth.case.journal import Journal
from sleuth.case.memory.lesson import lesson_of
from sleuth.case.memory.model import Likeness, Recurrence, Remains
from sleuth.case.remains import remains_of
from sleuth.case.state import Case
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.phrasing import shortened
from sleuth.triage.shell import command

_SENTENCE_CHARS, _MOST_FILES = 500, 20


def recurrence_of(
    name: str, how: Likeness, position: int | None, repository: Repository, quoter: Quoter
) -> Recurrence | None:
    """None for a case that was given up, since its failure never went. One that is open again counts as it closed."""

    def safe(text: str) -> str:
        return shortened(quoter.text(text[: 20 * _SENTENCE_CHARS]), _SENTENCE_CHARS)

    case = Case(name, Journal(repository.root, name).read()).as_it_was_closed()
    lesson, checks = lesson_of(case), case.all(Closed)[-1].checks
    if not (lesson.remedy or any(each.item == GONE and each.is_met for each in checks)):
        return None
    state, changed = remains_of(lesson.fix.diff, repository) if lesson.fix else (Remains.UNKNOWN, ())
    if how.needs_a_changed_fix and state in (Remains.IN_PLACE, Remains.UNKNOWN):
        return None
    cause = lesson.cause or (lesson.why and f"{lesson.why} (noted, not tested)")
    return Recurrence(
        case=name,
        closed=moment(case.records[-1].time),
        match=how.match,
        reason=safe(how.reason),
        failure=position,
        cause=safe(cause) if cause else None,
        fix=safe(lesson.remedy) if lesson.remedy else None,
        verified=lesson.fix is not None,
        files=tuple(map(safe, lesson.fix.files[:_MOST_FILES])) if lesson.fix else (),
        regression_test=safe(lesson.regression_test) if lesson.regression_test else None,
        fix_state=state,
        changed_files=() if state is Remains.UNKNOWN else tuple(map(safe, changed[:_MOST_FILES])),
        command=command("sleuth", "case", "report", *repository.option(), name),
    )
