"""A revert that makes it pass does not always show the cause. These are the ways in which it misleads."""

import contextlib
import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.case.findings import is_of_the_test, proves_a_cause
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.phrasing import counted, listed
from sleuth.repair.audit import settings
from sleuth.repair.audit.checks import Checks
from sleuth.repair.change import Change
from sleuth.techniques.bisect.account import MAY_HAVE_EXPOSED
from sleuth.techniques.bisect.carrying import is_test_code
from sleuth.techniques.bisect.ignored import named_by
from sleuth.techniques.bisect.investigation import Investigation
from sleuth.techniques.bisect.model import Bisection, Doubt, Result
from sleuth.techniques.bisect.pieces import Piece
from sleuth.techniques.report import Step

Functions = Sequence[tuple[str | None, str | None]]
"""Each as its path and its name."""

_ASSERTION = re.compile(r"\s*+(?:(?:console\.|debug_)?assert(?:_eq|_ne)?\b|expect\(|#|//|$)")
_CALLED = re.compile(r"(?<![\w$])([A-Za-z_$][\w$]*+)\(")
_INSTALLED = re.compile(r"/(?:(?:site|dist)-packages|node_modules)/(?!_?pytest|pluggy|jest|@|expect|chai)([\w-]++)")
_OF_A_MODULE = re.compile(r"""(?:[Mm]odule(?: named)?|cannot import name '\w++' from) ['"]([\w-]++)""")
_MISSING = re.compile(r"(?i)no such file|cannot (?:find|open)|not found|ENOENT|does not exist")
_PATH = re.compile(r"[\w./@-]++")
_IMPORTED = re.compile(r"\s*+(?:from|import) (\w++)")
_SIGNS = (
    (
        re.compile(r"\.(?:today|utcnow)\(\)|\bdatetime\.now\(|\bnew Date\(\)|\bDate\.now\(\)|\btime\.Now\(\)"),
        "That reads the clock, so it may have passed on the day of that commit.",
    ),
    (
        re.compile(r"""['"]/(?:tmp|var|etc|opt|srv)/|\b(?:Path\.home|expanduser|gettempdir|os\.homedir)\("""),
        "That names a path outside the project, and every commit ran with what is there today.",
    ),
)
_CATCHES = re.compile(r"[\s}]*+(?:except|catch|rescue)\b")


def scrutinized(work: Investigation, found: Bisection, suspects: Functions) -> Bisection:
    if work.passes_at_the_end:
        return _gone(found, work.passes_at_the_end)
    good, bad, store = found.last_good, found.first_bad, work.store
    if needed := [store.in_project(each) for each in work.needs_ignored]:
        then = " If not, that commit is at fault." * bool(found.hunks)
        objection = (
            f"But {'the test' if found.test else 'it'} passes today without {listed(needed)}, which git ignores."
        )
        return _doubted(found, Doubt.IGNORED_FILE, objection, f"Is {needed[0]} stale or wrong?{then}")
    if not (found.hunks and good and good.commit and bad):
        return found
    if lacking := _lacking_file(work, found):
        objection = f"But that failure is the lack of {lacking}, which your checkout has and a scratch tree has not."
        return _doubted(found, Doubt.IGNORED_FILE, objection, f"Can --setup build {lacking}, or link it?")
    here = work.lab.site.cwd.relative_to(store.top).as_posix()
    change = Change(store, good.commit, bad.commit or store.snapshot, work.recipe, here)
    if is_of_the_test(found) or _only_asks_more(change, found):
        return _of_the_check(found)
    if not proves_a_cause(found):
        return found
    if ignored := sorted(_newer_ignored_files(work, change, found)):
        objection = f"But that reads {listed(ignored)}, which git ignores, and which was changed after that commit."
        return _doubted(found, Doubt.IGNORED_FILE, objection, f"Is {ignored[0]} right? If so, that commit is at fault.")
    failure = work.examiner.subject.failure
    frames = [(each.path, each.function) for each in (failure.all_frames() if failure else ())]
    caveat = _older_callee([*frames, *suspects], change, found) or _dependency(failure, work.lab.repository)
    return replace(found, caveat=caveat or _catches_less(found) or _newly_outside(found, work.lab.repository))


def _gone(found: Bisection, passes: int) -> Bisection:
    """No commit is named, since the search only found the moment at which it ended."""
    return Bisection(
        summary="There is no culprit: the failure ended by itself during the search.",
        result=Result.NOT_REPRODUCED,
        symptom=found.symptom,
        test=found.test,
        slower_than=found.slower_than,
        doubt=Doubt.GONE,
        objection=f"The version that had failed then passed too, in {counted(passes, 'run')}.",
        tested=found.tested,
        commit_runs=found.commit_runs,
        next=Step("What ended it while the code stayed the same: a service, the time, or files that a run leaves?"),
    )


def _doubted(found: Bisection, doubt: Doubt, objection: str, question: str) -> Bisection:
    step = Step(question, found.next.command if found.next else None)
    notes = tuple(each for each in found.notes if each != MAY_HAVE_EXPOSED)
    return replace(found, confirmed=False, doubt=doubt, objection=objection, next=step, notes=notes)


def _of_the_check(found: Bisection) -> Bisection:
    objection = "But that only changed what is checked, which may have exposed an older fault."
    place = f"{found.hunks[0].path}:{(now.line if (now := found.hunks[0].now) else found.hunks[0].start)}"
    return _doubted(found, Doubt.CHECK, objection, f"Is {place} right to ask for this? If it is, the fault is older.")


def _only_asks_more(change: Change, found: Bisection) -> bool:
    blamed, checks = {(each.path, each.start, each.end) for each in found.hunks}, Checks(change)
    pieces = [e for e in change.pieces if (change.store.in_project(e.hunk.path), e.hunk.start, e.hunk.end) in blamed]
    return bool(pieces) and all(_is_of_the_check(checks, each) for each in pieces)


def _is_of_the_check(checks: Checks, piece: Piece) -> bool:
    """How the tests are set up and started is no part of what they ask, and can well be the cause."""
    path, hunk = piece.file.path, piece.hunk
    if settings.is_runners(path) or settings.is_shared(path) or checks.is_setup(path) or checks.launches(path):
        return False
    only_asserts = any(map(str.strip, hunk.added)) and all(map(_ASSERTION.match, (*hunk.added, *hunk.removed)))
    only_asserts = only_asserts and any("assert" in each or "expect(" in each for each in hunk.added)
    return posixpath.basename(path) != "conftest.py" and (only_asserts or checks.holds(piece))


def _lacking_file(work: Investigation, found: Bisection) -> str | None:
    """Then the search followed a failure that only a scratch tree has."""
    top, leftovers, symptom = work.store.top, work.versions.leftovers, found.symptom or ""
    given = {*work.store.entries(work.store.snapshot), *leftovers.copied, *leftovers.linked, *leftovers.node_modules}
    for word in (each[0] for each in _PATH.finditer(symptom) if _MISSING.search(symptom)):
        path = posixpath.relpath(file := work.lab.site.cwd / word, top)
        is_shared = posixpath.isabs(word) and path.startswith("../")
        is_given = any(f"{path}/".startswith(f"{each}/") for each in given)
        with contextlib.suppress(OSError):
            if not (is_shared or is_given) and file.is_file():
                return word
            # git keeps no empty folder.
            if not (is_shared or is_given) and "/" in word and not any(file.parent.iterdir()):
                return posixpath.dirname(word)
    return None


def _newer_ignored_files(work: Investigation, change: Change, found: Bisection) -> Iterator[str]:
    """Every commit was run with today's version of them. What a run writes is its output, and no input."""
    store = work.store
    if store.is_uncommitted(change.new):
        return
    committed = int(store.text("log", "-1", "--format=%ct", change.new))
    added = [line for each in found.hunks for line in each.added]
    for path in named_by(added, store.top, set(work.versions.leftovers.copied) - work.outputs):
        with contextlib.suppress(OSError):
            if int((store.top / path).stat().st_mtime) > committed:
                yield store.in_project(path)


def _older_callee(functions: Functions, change: Change, found: Bisection) -> str | None:
    added = {name for each in found.hunks for line in each.added for name in _CALLED.findall(line)}
    added -= {name for each in found.hunks for line in each.removed for name in _CALLED.findall(line)}
    changed = {(each.path, each.symbol) for each in found.hunks}
    for path, symbol in functions:
        name = (symbol or "").rpartition(".")[2]
        if not path or name not in added or is_test_code(path):
            continue
        is_changed = any(at == path and (each or "").rpartition(".")[2] == name for at, each in changed)
        if not is_changed and name in _CALLED.findall(change.before(change.store.from_project(path)) or ""):
            return f"That newly calls the older {symbol} in {path}, so the fault itself may lie there."
    return None


def _catches_less(found: Bisection) -> str | None:
    is_only_that = all(any(map(_CATCHES.match, each.removed)) for each in found.hunks)
    return "That changes what is caught, so the error itself may be older." if is_only_that else None


def _dependency(failure: Failure | None, repository: Repository) -> str | None:
    if failure is None:
        return None
    raised_in = failure.frames[0].file if failure.frames else None
    named = (*_INSTALLED.findall(raised_in or ""), *_OF_A_MODULE.findall(failure.message[:500]))
    return _not_versioned(named, repository)


def _newly_outside(found: Bisection, repository: Repository) -> str | None:
    """The commit may have worked in its day, with the package, the files or the date as they then were."""
    added = [(each.path, line) for each in found.hunks for line in each.added]
    removed = [line for each in found.hunks for line in each.removed]
    if found.first_bad is None or found.first_bad.commit is None:
        return None
    for sign, caveat in _SIGNS:
        if any(sign.search(line) for _, line in added) and not any(map(sign.search, removed)):
            return caveat
    known = {*sys.stdlib_module_names, *(match[1] for each in removed if (match := _IMPORTED.match(each)))}
    imported = (match[1] for path, line in added if path.endswith(".py") and (match := _IMPORTED.match(line)))
    return _not_versioned([each for each in imported if each not in known], repository)


def _not_versioned(modules: Sequence[str], repository: Repository) -> str | None:
    names = [each for each in modules if not any(each in re.split(r"[/.]", path) for path in repository.files)]
    return f"Every commit ran with today's {names[0]}, so a change of that may be the cause instead." if names else None
