"""`--case`: the techniques and `run` record what they found."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sleuth.case import bisections
from sleuth.case.entries import Applied, Entry
from sleuth.case.findings import applied
from sleuth.case.guidance import folder_of, kept_in
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.redaction import rewritten
from sleuth.progress import Progress
from sleuth.techniques.bisect.model import Bisection
from sleuth.techniques.report import Report
from sleuth.triage.handover import in_folder
from sleuth.trials.environment import site_in
from sleuth.trials.lab import Conditions
from sleuth.trials.oracle import marks_of
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.case.opening import diagnosed
from sleuth.workflows.diagnoser import Options
from sleuth.workflows.diagnosis import RunReport
from sleuth.workflows.run import RunOptions, Runs, run


def recipe_here(name: str, repository: Repository, changes: Mapping[str, Any]) -> Recipe:
    """The case's command, with the options that were given this time."""
    folder = Folder(name, repository)
    case = folder.read(to_work_on=True)
    recipe, cwd = folder.recipe(case)
    if cwd != site_in(repository).cwd:
        move = in_folder(repository.way_to(folder_of(case)))
        remedy = "Go there, or give a command after --." + f" To go there: {move}" * bool(move)
        raise SleuthError("bad-argument", f"The case's command runs in {cwd}.", remedy)
    return replace(recipe, **changes)


def recorded(
    name: str, repository: Repository, technique: str, command: Sequence[str], work: Callable[[Conditions], Report]
) -> Callable[[Conditions], Report]:
    """`work`, made to record its result. That counts for the level only if it followed the case's own failure."""
    folder = Folder(name, repository)
    case = folder.read(to_work_on=True)
    reproduced = case.reproduction if case.is_reproduced else None

    def recording(conditions: Conditions) -> Report:
        followed: list[tuple[str, ...]] = []
        report = rewritten(work(replace(conditions, follows=followed.append)), folder.redactor.recall)
        if followed or not reproduced:
            is_it = bool(reproduced and set(followed[-1]) & set(reproduced.marks))
        else:
            # A profile has no failure to compare, and so bears only on a case of slowness with the same command.
            is_it = technique == "profile" and case.failure_class == "performance"
            is_it = is_it and tuple(command) in ((), reproduced.command.words)
        entry = applied(technique, report, is_this_failure=is_it)
        if is_it and isinstance(report, Bisection):
            entry = replace(entry, bisected=bisections.kept(report, repository))
        folder.journal.append(entry, seconds=report.seconds)
        step = kept_in(name, report.next) if is_it else report.next
        return replace(report, notes=(_told(folder, is_it or not followed), *report.notes), next=step)

    return recording


def run_in(name: str, repository: Repository) -> Runs:
    folder = Folder(name, repository)
    case = folder.read(to_work_on=True)

    def recording(
        recipe: Recipe, _: Repository, options: Options, running: RunOptions, progress: Progress
    ) -> RunReport:
        began = time.monotonic()
        report = run(recipe, repository, options, replace(running, redactor=folder.redactor), progress)
        found, marks = report.reproduction, set(case.reproduction.marks if case.reproduction else ())
        failure = next((each for each in report.failures if marks.intersection(marks_of([each]))), None)
        is_it = case.is_reproduced and found.failed > 0 and (failure is not None or found.fingerprint in marks)
        summary = f"{found.verdict}, failed in {found.failed} of {found.runs}: {found.symptom}."
        entry = Applied(technique="run", summary=summary, runs=found.runs, is_this_failure=is_it or not found.failed)
        quoter = Quoter(repository, folder.redactor)
        entries: list[Entry] = [entry, *([diagnosed(report, failure, case.symptom, quoter)] if is_it else [])]
        folder.journal.append(*entries, seconds=time.monotonic() - began)
        return replace(report, notes=(_told(folder, is_it or not found.failed), *report.notes))

    return recording


def _told(folder: Folder, is_this_failure: bool) -> str:
    if not is_this_failure:
        return f"Recorded in the case {folder.name}. It is not that case's failure, so it changes no level."
    return f"Recorded in the case {folder.name}, which is at level {folder.report().level}."
