"""`verify --case` and `fix --case`: what was proved about a fix goes into the journal."""

import contextlib
from dataclasses import replace
from pathlib import Path

from sleuth.case.code import code_of, differs_from_its_commit, plan_files
from sleuth.case.entries import Opened, Verified
from sleuth.case.guidance import closing_line, folder_of, kept_in, probe_removal, verification
from sleuth.case.proofs import proposed, verified
from sleuth.case.state import Case
from sleuth.codebase.git import git, git_text
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import rewritten
from sleuth.phrasing import listed
from sleuth.repair.options import FixReport
from sleuth.repair.verification.model import Verdict, Verification
from sleuth.repair.verification.premise import MOST_TRIES
from sleuth.techniques.report import Step
from sleuth.triage.rerun import whole_suite
from sleuth.triage.shell import command
from sleuth.trials.environment import site_in
from sleuth.trials.lab import Conditions, Ending
from sleuth.trials.recipe import Recipe
from sleuth.trials.statistics import runs_to_exclude
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.verify import VerifyOptions, verify


def verify_in(
    name: str, repository: Repository, recipe: Recipe | None, options: VerifyOptions, conditions: Conditions
) -> Verification:
    """The case's own reproduction is always verified. Another `recipe` is verified after it, and raises no level."""
    folder = Folder(name, repository, options.redactor)
    case, here = folder.read(to_work_on=True), site_in(repository).cwd
    if not case.is_reproduced:
        given, cwd = (recipe, here) if recipe else folder.recipe(case)
        found = proved(folder, given, cwd, options, conditions, is_own=False)
        return _told(folder, found, "The case has no reproduction, so no verification can raise its level.")
    own, cwd = folder.recipe(case)
    if recipe is None or (cwd == here and is_same_check(recipe, own)):
        return _told(folder, proved(folder, recipe or own, cwd, options, conditions, is_own=True))
    conditions.say("That is not the case's own reproduction, which is verified first.")
    own = replace(own, setup=own.setup or recipe.setup, reset=own.reset or recipe.reset)
    first = proved(folder, own, cwd, options, conditions, is_own=True)
    if first.verdict is not Verdict.VERIFIED or first.ending is not Ending.FINISHED:
        return _told(folder, first, "This is the verdict on the case's own reproduction. Your command was not run.")
    rest = replace(conditions, time_budget=max(conditions.time_budget - first.seconds, 1))
    second = proved(folder, recipe, here, replace(options, base=first.base, suite=None), rest, is_own=False)
    second = replace(second, runs=first.runs + second.runs, seconds=round(first.seconds + second.seconds, 2))
    return _told(folder, second, f"The case's own reproduction is verified: {first.summary}")


def proved(
    folder: Folder, recipe: Recipe, cwd: Path, options: VerifyOptions, conditions: Conditions, *, is_own: bool
) -> Verification:
    """One verification, which is recorded."""
    case, repository = folder.read(to_work_on=True), folder.repository
    reproduced = case.reproduction if is_own else None
    options = replace(options, redactor=folder.redactor)
    if reproduced:
        options = replace(options, marks=reproduced.marks)
        conditions = replace(conditions, stdin=bytes)
        # The usual search would often miss a failure that the case knows to be rare.
        if options.repeat is None and (needed := runs_to_exclude(case.tally.rate)) > MOST_TRIES:
            options = replace(options, repeat=needed)
    code, opened_at = code_of(repository, plan_files(case), ()), _opened_at(case, repository)
    is_committed = options.base is None and opened_at is not None and opened_at != code.commit
    with contextlib.chdir(cwd) if cwd != site_in(repository).cwd else contextlib.nullcontext():
        found = verify(recipe, repository, replace(options, base=opened_at) if is_committed else options, conditions)
        # The failure itself may have been committed only after the case was opened.
        if is_committed and _is_absent(found) and differs_from_its_commit(code, repository):
            found = verify(recipe, repository, options, conditions)
        elif is_committed:
            note = f"The change is the difference from {str(opened_at)[:9]}, the commit that the case was opened at."
            found = replace(found, notes=(note, *found.notes))
    if reproduced and _is_absent(found) and (files := _uncommitted_then(case)):
        note = f"The case was opened with uncommitted changes in {listed(files)}. The base lacks them."
        found = replace(found, notes=(*found.notes, folder.safe(note)))
    found = rewritten(found, folder.redactor.recall)
    entry = verified(
        found, folder.safe(" ".join(recipe.command)), _suite(folder, options), code, is_own=reproduced is not None
    )
    with folder.journal.locked():
        # The runs say nothing of a reproduction that the case was given meanwhile.
        is_current = len(folder.read().all(Opened)) == len(case.all(Opened))
        folder.journal.append(entry if is_current else replace(entry, is_own=False), seconds=found.seconds)
    return found


def record_options(
    name: str, repository: Repository, report: FixReport, is_this_failure: bool, recipe: Recipe | None = None
) -> FixReport:
    """The report with a note on the case. `recipe` is the one that was used, if it may not be the case's own."""
    folder = Folder(name, repository)
    case = folder.read(to_work_on=True)
    is_own = (
        case.is_reproduced and is_this_failure and (recipe is None or is_same_check(recipe, folder.recipe(case)[0]))
    )
    report = rewritten(report, folder.redactor.recall)
    entry = proposed(report, case, repository, is_this_failure=is_own)
    folder.journal.append(entry, seconds=report.seconds)
    found = folder.report()
    note = f"Recorded in the case {name}, which is at level {found.level}."
    if report.is_answer and not is_own:
        note += " This was not its own reproduction, so it changes no level."
    elif report.is_answer and found.fix is None:
        note += " An edit that passes the tests does not show where the cause is."
    return replace(report, notes=(note, *report.notes))


def is_same_check(one: Recipe, other: Recipe) -> bool:
    return one.check == other.check


def _suite(folder: Folder, options: VerifyOptions) -> str | None:
    return None if options.suite is None else folder.safe(options.suite)


def _is_absent(found: Verification) -> bool:
    return found.verdict in (Verdict.NOT_REPRODUCED, Verdict.NOTHING_RAN) and found.ending is Ending.FINISHED


def _opened_at(case: Case, repository: Repository) -> str | None:
    """None if the repository no longer has that commit."""
    opened = case.last(Opened) or Opened()
    commit = opened.code.commit if opened.code else next(iter(opened.recent_commits), "").partition(" ")[0]
    if not (commit and commit.isalnum()) or git(repository.root, "cat-file", "-e", commit) is None:
        return None
    return git_text(repository.root, "rev-parse", "-q", "--verify", f"{commit}^{{commit}}")


def _uncommitted_then(case: Case) -> list[str]:
    opened = case.last(Opened) or Opened()
    return [path for path, digest in opened.code.files.items() if digest] if opened.code else []


def _trying_its_tests(folder: Folder, found: Verification) -> Step | None:
    """The change may bring a regression test that the case's command does not run."""
    case, repository = folder.read(), folder.repository
    tests = [each for each in found.files if kind_of(each) is FileKind.TEST and repository.has(each)]
    if not tests or any(each.suite for each in case.all(Verified)[-1:]):
        return None
    action = f"The change edits {listed(tests, 2)}. A test there that fails without the fix is the regression test."
    suite, line = whole_suite(repository, folder_of(case)), verification(case, repository)
    base = ("--base", found.base[:12]) if found.base and found.base != _opened_at(case, repository) else ()
    if suite and line and (words := command(*base, "--suite", suite)):
        return Step(f"{action} Show that one does.", f"{line} {words}")
    return Step(f"{action} Close the case with its command: `{closing_line(case, repository)}`.")


def _told(folder: Folder, found: Verification, *notes: str) -> Verification:
    report = folder.report()
    note = f"Recorded in the case {folder.name}, which is at level {report.level}."
    if found.verdict is Verdict.VERIFIED and report.fix is None and report.reproduced:
        note = f"{note[:-1]}: {report.basis}."
    step = report.next if found.verdict is Verdict.VERIFIED else found.next
    if found.verdict is Verdict.VERIFIED and report.fix and not (report.fix.regression_test or report.fix.no_seam):
        step = _trying_its_tests(folder, found) or step
    if found.verdict is Verdict.NOTHING_RAN:
        step = probe_removal(folder.repository) or step
    if step is found.next:
        step = kept_in(folder.name, step)
    return replace(found, notes=(note, *notes, *found.notes), next=step)
