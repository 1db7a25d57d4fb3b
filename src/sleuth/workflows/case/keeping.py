"""`case note` and `case reclassify`."""

from dataclasses import replace

from sleuth.case.entries import Noted, Reclassified
from sleuth.case.model import CaseReport
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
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
