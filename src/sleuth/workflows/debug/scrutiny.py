"""A revert that makes it pass does not always show the cause. These are the ways in which it misleads."""

import posixpath
import re
from dataclasses import dataclass, fields, replace
from enum import StrEnum

from sleuth.case.findings import is_of_the_test, proves_a_cause
from sleuth.phrasing import counted, listed
from sleuth.repair.audit import settings
from sleuth.repair.audit.checks import Checks
from sleuth.repair.change import Change
from sleuth.techniques.bisect.carrying import is_test_code
from sleuth.techniques.bisect.model import Bisection
from sleuth.techniques.bisect.pieces import Piece
from sleuth.trials.lab import Conditions, Ending, Lab
from sleuth.trials.model import Outcome
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.store import Store
from sleuth.trials.statistics import runs_to_exclude
from sleuth.trials.subject import Subject
from sleuth.workflows.debug.inquiry import Inquiry
from sleuth.workflows.debug.loose_files import stamps_of

_RISK, _RAREST, _FEWEST_RUNS, _CONTROL_SHARE = 0.01, 0.02, 3, 0.5
_ASSERTION = re.compile(r"\s*+(?:(?:console\.|debug_)?assert(?:_eq|_ne)?\b|expect\(|#|//|$)")
_CALLED = re.compile(r"(?<![\w$])([A-Za-z_$][\w$]*+)\(")
_INSTALLED = re.compile(r"/(?:(?:site|dist)-packages|node_modules)/(?!_?pytest|pluggy|jest|@|expect|chai)([\w-]++)")
_OF_A_MODULE = re.compile(r"""(?:[Mm]odule(?: named)?|cannot import name '\w++' from) ['"]([\w-]++)""")


class Doubt(StrEnum):
    CHECK = "check"
    """The commit changed only what is asked."""
    IGNORED_FILE = "ignored-file"
    GONE = "gone"
    """It stopped failing by itself, so whatever ran last looks good."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Scrutinized(Bisection):
    """With a doubt, it is not `confirmed`."""

    doubt: Doubt | None = None
    objection: str | None = None
    question: str | None = None
    caveat: str | None = None
    """What the runs leave open about a cause that stands."""


def scrutinized(inquiry: Inquiry, recipe: Recipe, bisection: Bisection, conditions: Conditions) -> Scrutinized:
    found = Scrutinized(**{each.name: getattr(bisection, each.name) for each in fields(Bisection)})
    good, bad, repository = found.last_good, found.first_bad, inquiry.folder.repository
    if not (found.hunks and good and good.commit and bad and found.ending is Ending.FINISHED):
        return found
    told = replace(conditions, time_budget=conditions.time_budget * _CONTROL_SHARE, follows=lambda marks: None)
    with Lab.opened(repository, told, inquiry.folder.redactor) as lab:
        with lab.bounded():
            store = Store(repository.root, lab.folder / "store")
            here = lab.site.cwd.relative_to(store.top).as_posix()
            change = Change(store, good.commit, bad.commit or store.snapshot, recipe, here)
            if is_of_the_test(found) or _only_asks_more(change, found):
                found = _of_the_check(found)
            elif proves_a_cause(found):
                found = _controlled(inquiry, change, found, lab)
        ending = Ending.INTERRUPTED if lab.ending is Ending.INTERRUPTED else found.ending
        return replace(found, runs=found.runs + lab.runs, seconds=round(found.seconds + lab.seconds, 2), ending=ending)


def _doubted(found: Scrutinized, doubt: Doubt, objection: str, question: str) -> Scrutinized:
    return replace(found, confirmed=False, doubt=doubt, objection=objection, question=question, notes=())


def _of_the_check(found: Scrutinized) -> Scrutinized:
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


def _controlled(inquiry: Inquiry, change: Change, found: Scrutinized, lab: Lab) -> Scrutinized:
    before = stamps_of(lab.repository.root)
    if passes := _passes_now(inquiry, change.recipe, found, lab):
        objection = f"But then today's code passed too, in {counted(passes, 'run')}, so that shows nothing."
        question = "What ended it while the code stayed the same: a service, the time, or files that a run leaves?"
        return _doubted(found, Doubt.GONE, objection, question)
    # What a run writes is its output, and no input.
    untouched = dict(before.items() & stamps_of(lab.repository.root).items())
    if ignored := [lab.shown(each) for each in _newer_ignored_files(change, found, untouched, lab)]:
        objection = f"But that reads {listed(ignored)}, which git ignores, and which was changed after that commit."
        return _doubted(found, Doubt.IGNORED_FILE, objection, f"Is {ignored[0]} right? If so, that commit is at fault.")
    caveat = _older_callee(inquiry, change, found) or _dependency(inquiry)
    return replace(found, caveat=caveat and lab.shown(caveat))


def _passes_now(inquiry: Inquiry, recipe: Recipe, found: Bisection, lab: Lab) -> int:
    """0 as soon as it fails again."""
    known = inquiry.folder.read().reproduction
    assert known is not None
    rate = max(min(found.rate or 1, known.failed / known.runs), _RAREST)
    subject, bench, passes = Subject(lab, recipe), lab.bench(recipe), 0
    subject.resume(known.marks, known.test, alone=known.fails_alone and recipe is inquiry.recipe)
    lab.doing("Checking that today's code still fails")
    with lab.bounded():
        while passes < max(runs_to_exclude(rate, _RISK), _FEWEST_RUNS):
            if subject.attempt(bench).judgement.outcome is not Outcome.PASSED:
                return 0
            passes += 1
    return passes


def _newer_ignored_files(change: Change, found: Bisection, stamps: dict[str, tuple[int, int]], lab: Lab) -> list[str]:
    """Every commit was run with today's version of them."""
    if change.store.is_uncommitted(change.new):
        return []
    committed = int(change.store.text("log", "-1", "--format=%ct", change.new))
    added = "\n".join(line for each in found.hunks for line in each.added)
    words = {*re.findall(r"[\w.-]++", added), *[".env"] * ("dotenv" in added)}
    newer = (path for path, (_, written) in stamps.items() if written // 10**9 > committed)
    return sorted(path for path in newer if posixpath.basename(path) in words and not lab.repository.has(path))


def _older_callee(inquiry: Inquiry, change: Change, found: Bisection) -> str | None:
    added = {name for each in found.hunks for line in each.added for name in _CALLED.findall(line)}
    added -= {name for each in found.hunks for line in each.removed for name in _CALLED.findall(line)}
    changed, failure = {(each.path, each.symbol) for each in found.hunks}, inquiry.failure
    places = [(each.path, each.function) for each in (failure.all_frames() if failure else ())]
    for path, symbol in (*places, *((each.path, each.symbol) for each in inquiry.reproduced.report.suspects)):
        name = (symbol or "").rpartition(".")[2]
        if not path or name not in added or is_test_code(path):
            continue
        is_changed = any(at == path and (each or "").rpartition(".")[2] == name for at, each in changed)
        if not is_changed and name in _CALLED.findall(change.before(change.store.from_project(path)) or ""):
            return f"That newly calls the older {symbol} in {path}, so the fault itself may lie there."
    return None


def _dependency(inquiry: Inquiry) -> str | None:
    failure, repository = inquiry.failure, inquiry.folder.repository
    if failure is None:
        return None
    raised_in = failure.frames[0].file if failure.frames else None
    named = (*_INSTALLED.findall(raised_in or ""), *_OF_A_MODULE.findall(failure.message[:500]))
    names = [each for each in named if not any(each in re.split(r"[/.]", path) for path in repository.files)]
    return f"Every commit ran with today's {names[0]}, so a change of that may be the cause instead." if names else None
