"""`case note`, `case reclassify` and `case close`."""

from collections.abc import Callable
from dataclasses import replace

from sleuth.case.cleanup import Closing, checks
from sleuth.case.entries import Closed, Gate, Noted, Reclassified, Topic
from sleuth.case.model import CaseReport
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.techniques.report import Step
from sleuth.trials.lab import Conditions, Lab
from sleuth.workflows.case.folder import Folder


def add_note(name: str, repository: Repository, note: Noted) -> CaseReport:
    folder = Folder(name, repository)
    folder.read()
    if not note.text.strip():
        raise SleuthError("bad-argument", "The note is empty.", "Give what was observed, in quotes.")
    source, next_test = (each and folder.safe(each) for each in (note.source, note.next_test))
    folder.journal.append(replace(note, text=folder.safe(note.text), source=source, next_test=next_test))
    return replace(folder.report(), redacted=folder.redactor.counts)


def reclassify(name: str, repository: Repository, failure_class: str, reason: str | None) -> CaseReport:
    folder = Folder(name, repository)
    folder.read(to_work_on=True)
    if not reason or not reason.strip():
        raise SleuthError("bad-argument", "Reclassifying needs a written reason.", "Give it with --reason TEXT.")
    folder.journal.append(Reclassified(failure_class=failure_class, reason=folder.safe(reason)))
    return folder.report()


def close_case(
    name: str,
    repository: Repository,
    closing: Closing,
    conditions: Conditions,
    write_up: Callable[[CaseReport], str],
    gates: tuple[str, ...] = (),
    reason: str | None = None,
) -> CaseReport:
    """The analysis that `write_up` gives is saved beside the journal."""
    folder = Folder(name, repository)
    case, skips = folder.read(to_work_on=True), folder.skips(gates, reason)
    with Lab.opened(repository, replace(conditions, stdin=bytes), folder.redactor) as lab:
        recipe = None
        if case.is_reproduced:
            recipe, cwd = folder.recipe(case)
            lab.site = replace(lab.site, cwd=cwd)
        found = []
        with lab.bounded():
            found = list(checks(case, lab, recipe, closing))
        if not found:
            raise SleuthError("interrupted", "The checks did not end, so the case stays open.", "Close it again.")
    known = {each.text for each in case.all(Noted) if each.topic is Topic.MISFIRE}
    misfires = [
        Noted(text=text, topic=Topic.MISFIRE) for text in map(folder.safe, closing.misfires) if text not in known
    ]
    unmet = tuple(f"{each.item}: {each.detail}" for each in found if not each.is_met)
    if unmet and Gate.CLEANUP not in skips:
        if misfires:
            folder.journal.append(*misfires)
        step = Step("Meet what is open, or close it all the same with --skip cleanup --reason TEXT.")
        return replace(folder.report(), cleanup=tuple(found), next=step, exit_status=1)
    skipped = (replace(skips[Gate.CLEANUP], problems=unmet),) if unmet else ()
    with folder.journal.locked():
        folder.journal.append(*misfires, Closed(checks=tuple(found), skips=skipped), seconds=lab.seconds)
        report, file = folder.report(), folder.journal.beside(".md")
        file.unlink(missing_ok=True)
        file.write_text(write_up(report) + "\n", encoding="utf-8")
    return replace(report, written=folder.shown_path(file))
