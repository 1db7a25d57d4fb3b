"""What a case found, in the few sentences that outlast it."""

import posixpath
import re
from dataclasses import dataclass, replace

from sleuth.case.account import stated_cause
from sleuth.case.entries import Closed, Noted, Opened, Topic
from sleuth.case.fix_account import fix_of
from sleuth.case.fixes import Standing
from sleuth.case.ladder import rung_of
from sleuth.case.model import Fix
from sleuth.case.routing import prevention_of
from sleuth.case.state import Case
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.phrasing import listed, shortened

_MOST_LINES, _CODE_CHARS = 3, 150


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

    rung, closed = rung_of(case), case.last(Closed)
    cause, fix = stated_cause(case, rung), _cure(case, rung.fix) if rung.fix and rung.fix.is_applied else None
    return Lesson(
        cause=cause.text if cause else None,
        why=noted(Topic.WHY),
        remedy=noted(Topic.FIX) or (_in_words(fix) if fix else None),
        fix=fix,
        regression_test=fix.regression_test if fix else closed.regression_test if closed else None,
        prevention=noted(Topic.PREVENTION) or next(iter(prevention_of(case)), None),
    )


def _cure(case: Case, standing: Standing) -> Fix:
    """The fix without the scripts and inputs that only served to show the failure."""
    fix, opened, now = fix_of(case, standing), case.last(Opened), standing.entry.code.files
    then = opened.code.files if opened and opened.code else {}
    command = case.reproduction.command if case.reproduction else None
    named = {posixpath.normpath(posixpath.join(command.folder, each)) for each in command.words} if command else set()
    bystanders = {path for path, digest in then.items() if digest and now.get(path) == digest}
    bystanders |= {path for path in named if f"\n--- /dev/null\n+++ b/{path}\n" in fix.diff}
    files = tuple(each for each in fix.files if each not in bystanders)
    if all(kind_of(each) in (FileKind.TEST, FileKind.DOCS) for each in files):
        return fix
    headers = tuple(f"diff --git a/{path} b/{path}\n" for path in bystanders)
    parts = (each for each in re.split(r"(?m)^(?=diff --git )", fix.diff) if not each.startswith(headers))
    return replace(fix, files=files, diff="".join(parts))


def _in_words(fix: Fix) -> str:
    """A small change to one file is quoted."""
    if fix.title:
        return f"{fix.title}."
    files = [each for each in fix.files if kind_of(each) not in (FileKind.TEST, FileKind.DOCS)] or list(fix.files)
    part = fix.diff.partition(f"\n+++ b/{files[0]}\n")[2].partition("\ndiff --git ")[0] if len(files) == 1 else ""
    old, new = ([row[1:].strip() for row in part.split("\n") if row[:1] == sign and row[1:].strip()] for sign in "-+")
    if not 0 < max(len(old), len(new)) <= _MOST_LINES or "\n@@ " in part:
        return f"A change to {listed(files)}."
    before, after = (f"`{shortened(' '.join(each), _CODE_CHARS)}`" for each in (old, new))
    change = f"{before} became {after}" if old and new else f"{after} was added" if new else f"{before} was removed"
    return f"In {files[0]}, {change}."
