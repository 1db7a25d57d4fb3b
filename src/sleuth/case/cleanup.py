"""The list that a case must meet before it is closed."""

import posixpath
import re
from dataclasses import dataclass

from sleuth.case.code import stale_files
from sleuth.case.entries import EXPLAINED, GONE, NO_PROBES, Check, Opened
from sleuth.case.ladder import ROOT_CAUSE, cause_of, rung_of
from sleuth.case.memory.past import past_of
from sleuth.case.state import Case
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.phrasing import counted, listed
from sleuth.probes.written import calls_in
from sleuth.triage.shell import mention
from sleuth.trials.lab import Lab
from sleuth.trials.model import Outcome
from sleuth.trials.recipe import Recipe
from sleuth.trials.statistics import runs_to_exclude
from sleuth.trials.subject import Subject

_CHECK = re.compile(r"(?:\w+\.)?(?:assert|expect)")


@dataclass(frozen=True, slots=True, kw_only=True)
class Closing:
    """What only the person who closes it can say."""

    regression_test: Recipe | None = None
    no_seam: str | None = None
    misfires: tuple[str, ...] = ()


def is_gone(case: Case, lab: Lab, recipe: Recipe) -> tuple[Check, Outcome]:
    """By the user's own command in their checkout, and not by its narrowest part."""
    reproduced, needed = case.reproduction, runs_to_exclude(case.tally.rate)
    assert reproduced is not None
    lab.say(f"Running the reproduction again: {counted(needed, 'run')}.")
    subject, bench = Subject(lab, recipe), lab.bench(recipe)
    subject.resume(reproduced.marks, reproduced.test, alone=False)
    bench.set_up(None)
    for _ in range(needed):
        attempt = subject.attempt(bench)
        # Plain `go test` does not name the tests that pass.
        if attempt.judgement.outcome is Outcome.NOTHING_RAN and reproduced.test and reproduced.fails_alone:
            subject.resume(reproduced.marks, reproduced.test, alone=True)
            attempt = subject.attempt(bench)
        if (outcome := attempt.judgement.outcome) is not Outcome.PASSED:
            how = "still fails" if outcome is Outcome.SAME_FAILURE else "does not pass"
            return Check(GONE, False, f"the reproduction {how}: {subject.describe(attempt)}"), outcome
    return Check(GONE, True, f"the reproduction passed in {counted(needed, 'run')}"), Outcome.PASSED


def weakened(case: Case, repository: Repository) -> str | None:
    """Where the old code cannot be run: a clause on why a pass may be due to an edit of the test."""
    opened, failure = case.last(Opened), past_of(case.entries).failure
    changed = stale_files(case, opened.code, repository) if opened and opened.code else []
    own = failure.test_file if failure else None
    if tests := [each for each in changed if each == own or kind_of(each) is FileKind.TEST]:
        return f"{listed(tests)} changed since the case was opened"
    return check_removed(case, repository)


def check_removed(case: Case, repository: Repository) -> str | None:
    """A script may be its own test. An assertion elsewhere is the program's, and may itself have been the fault."""
    failure, command = past_of(case.entries).failure, case.reproduction.command if case.reproduction else None
    scripts = [posixpath.normpath(posixpath.join(command.folder, each)) for each in command.words] if command else []
    frame = failure.origin_frame() if failure and not failure.test else None
    path, check = (frame.path or "", (frame.source or "").strip()) if frame else ("", "")
    if path in scripts and _CHECK.match(check) and check not in map(str.strip, repository.lines(path)):
        return f"the check that failed is no longer in {path}"
    return None


def is_explained(case: Case) -> Check:
    cause, rung = cause_of(case), rung_of(case)
    if cause.level < ROOT_CAUSE <= rung.level:
        return Check(EXPLAINED, True, "by the verified fix alone; no experiment confirmed one")
    return Check(EXPLAINED, cause.level >= ROOT_CAUSE, cause.basis)


def has_no_probes(repository: Repository) -> Check:
    calls = calls_in(repository)
    if left := [f"{each.path}:{each.line}" for each in calls if not each.is_neutral]:
        return Check(NO_PROBES, False, f"{listed(left)} left; `{mention(repository, 'probes remove')}` takes them out")
    kept = [f"{each.path}:{each.line} ({each.reason})" for each in calls]
    return Check(NO_PROBES, True, f"these neutral ones stay: {listed(kept, 20)}" if kept else "none is left")
