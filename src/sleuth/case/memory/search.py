"""Compares the failure at hand with those of the closed cases."""

from collections.abc import Sequence
from pathlib import Path

from sleuth.case.memory.likeness import as_its_regression_test, likeness
from sleuth.case.memory.model import Likeness, Match, Present, Recurrence
from sleuth.case.memory.past import Past, skimmed
from sleuth.case.memory.quotations import Text, ended_alike, told_in
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.phrasing import counted, listed

MOST_RECURRENCES = 3

_MOST_FAILURES, _MOST_READ = 50, 20


class Comparer:
    def __init__(self, present: Present, repository: Repository, quoter: Quoter) -> None:
        self._present, self._repository = present, repository
        firsts: dict[str, tuple[int, Failure]] = {}
        for position, each in enumerate(present.failures):
            firsts.setdefault(each.fingerprint, (position, each))
        self._failures = list(firsts.values())[:_MOST_FAILURES]
        self._headlines = {at: Text(each.headline()) for at, each in self._failures if not each.frames}
        self._codes = {at: code_at(each, quoter) for at, each in self._failures}
        # Beside a trace, the words of a report or a log are about that trace.
        self._prose = None if any(each.frames for each in present.failures) else Text(present.prose)

    def compare(self, past: Past) -> tuple[Likeness, int | None] | None:
        """With the position of the failure that matches."""
        found = [(each, at) for at, failure in self._failures if (each := self._of_failure(past, at, failure))]
        if found:
            return min(found, key=lambda pair: (pair[0].match is not Match.SAME, pair[0].needs_a_changed_fix))
        present, prose = self._present, self._prose
        if present.recipe and present.symptom and (same := ended_alike(past, present.recipe, present.symptom)):
            return same, None
        if prose and (told := told_in(past, prose)):
            return told, None
        is_in_words = not past.failure or past.failure.headline() not in past.report
        if prose and is_in_words and not present.failures and prose.retells(past.report):
            return Likeness(Match.SIMILAR, "the report says what the case's did, in nearly the same words"), None
        return None

    def _of_failure(self, past: Past, at: int, failure: Failure) -> Likeness | None:
        if found := likeness(past, failure, self._codes[at], self._repository):
            return found
        if at in self._headlines and not failure.test:
            return told_in(past, self._headlines[at])
        if past.report and not (past.failure and past.failure.frames) and (how := Text(past.report).tells_of(failure)):
            return Likeness(Match.SIMILAR, f"the case has no trace, but its report has {how}")
        return as_its_regression_test(past, failure)


def code_at(failure: Failure, quoter: Quoter) -> str | None:
    """The line that raised it."""
    frame = failure.origin_frame()
    if frame is None or frame.source or not (frame.path and frame.line):
        return frame.source if frame else None
    return next(iter(quoter.lines(frame.path)[frame.line - 1 : frame.line]), None)


def search(
    present: Present, files: Sequence[Path], repository: Repository, quoter: Quoter
) -> tuple[tuple[Recurrence, ...], list[str]]:
    comparer, matches = Comparer(present, repository, quoter), []
    for file in files:
        if (closed := skimmed(file)) and (found := comparer.compare(closed[0])):
            matches.append((found[0].match is not Match.SAME, -closed[1], file.stem, *found))
    if not matches:
        return (), []
    from sleuth.case.memory.recurrence import recurrence_of

    recurrences: list[Recurrence] = []
    damaged: list[str] = []
    matches.sort(key=lambda each: each[:3])
    for *_, name, how, position in matches[:_MOST_READ]:
        try:
            recurrences += filter(None, [recurrence_of(name, how, position, repository, quoter)])
        except Exception:  # A clone may bring any journal, and none may stop a diagnosis.
            damaged.append(name)
    notes = [f"This may be the failure of the case {listed(damaged)}, whose journal cannot be read."] * bool(damaged)
    if (more := len(recurrences[MOST_RECURRENCES:]) + len(matches[_MOST_READ:])) > 0:
        notes.append(f"{counted(more, 'more closed case')} had this failure; `sleuth case list` lists all.")
    return tuple(recurrences[:MOST_RECURRENCES]), notes
