"""The start of an inquiry: its case, and its reproduction, new or as an earlier `debug` left it."""

import os
import re
import time
from dataclasses import dataclass, fields, replace
from itertools import count

from sleuth.case import commands
from sleuth.case.entries import Entry
from sleuth.case.entries import Reproduced as Attempted
from sleuth.case.state import Case
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Observed, Value
from sleuth.failure.redaction import Redactor
from sleuth.phrasing import counted
from sleuth.reading.reader import read
from sleuth.repair import shelf
from sleuth.techniques.bisect.examiner import pattern_of
from sleuth.trials.environment import site_in
from sleuth.trials.lab import Conditions
from sleuth.trials.model import Reproduction, Verdict
from sleuth.trials.recipe import DEFAULT_TIMEOUT, Recipe
from sleuth.workflows.case import opening
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.debug.inquiry import Inquiry
from sleuth.workflows.debug.model import DebugOptions, Result, Taken
from sleuth.workflows.debug.notebook import Notebook, key_of
from sleuth.workflows.diagnosis import Diagnosis, RunReport
from sleuth.workflows.fix.clues import SUSPECTS, Reproduced
from sleuth.workflows.run import INTERRUPTED, RunOptions

REPRODUCE = "reproduce"
FIRST_RUNS_SHARE = 0.6
"""Of the time budget. A run that takes longer is taken for a hang, and asked for its stacks."""

_RERUNS, _RERUN_SECONDS = 4, 40
_LAUNCHING = re.compile(r"-.*|.*=.*|\.+/?\.*|(?:python|py)[\d.]*|node|npx|npm|env|run|go|sh|bash|uv|poetry")


@dataclass(frozen=True, slots=True)
class _Kept:
    diagnosis: Diagnosis
    reproduction: Reproduction
    values: tuple[Value, ...]
    observed: Observed
    fails_if: str | None


def folder_for(recipe: Recipe, repository: Repository, name: str | None, *, is_new: bool = False) -> Folder:
    """The same command finds its open case again. A closed one stays closed, so that it is remembered."""
    if name is not None:
        return Folder(name, repository)
    here = site_in(repository).cwd.relative_to(repository.root).as_posix()
    stem = f"{_slug(recipe)}-{shelf.key_of(recipe, here)[:4]}"
    last = None
    for number in count(1):
        folder = Folder(stem if number == 1 else f"{stem}-{number}", repository)
        if not (records := folder.journal.read()):
            return folder if is_new or last is None else last
        last = None if Case(folder.name, records).is_closed else folder
    raise AssertionError


def notebook_of(folder: Folder, recipe: Recipe, options: DebugOptions) -> Notebook:
    case, chosen = Case(folder.name, folder.journal.read()), options.diagnosis
    key = key_of(recipe, folder.repository, case, chosen, options.symptom, options.repeat)
    return Notebook(folder, key, is_fresh=options.is_fresh or not case.is_reproduced)


def begin(recipe: Recipe, repository: Repository, options: DebugOptions, conditions: Conditions) -> Inquiry:
    """A case that was reproduced, and whose command now passes, is left as it is, for its fix to be verified."""
    folder = folder_for(recipe, repository, options.case)
    notebook = notebook_of(folder, recipe, options)
    if kept := notebook.get(REPRODUCE, _Kept):
        folder.read(to_work_on=True)
        inherited = {each.name: getattr(kept.diagnosis, each.name) for each in fields(Diagnosis)}
        report = RunReport(**inherited, reproduction=kept.reproduction, values=kept.values, exit_status=1)
        recipe = replace(recipe, fails_if=kept.fails_if)
        return _taken(Inquiry(folder, recipe, Reproduced(report, kept.observed), notebook, options), None)
    began = time.monotonic()
    _open(folder, recipe, options)
    asked, reproduced = _reproduce(recipe, folder, options, conditions)
    case, found = folder.read(to_work_on=True), reproduced.report.reproduction
    if not (case.is_reproduced and found.verdict is Verdict.PASSED):
        entries = _entries(folder, asked, reproduced, options)
        was, now = case.reproduction, entries[0]
        assert isinstance(now, Attempted)
        if was and was.is_faithful and options.case is None and set(was.marks).isdisjoint(now.marks):
            folder = Folder(folder_for(recipe, repository, None, is_new=True).name, repository, folder.redactor)
            notebook = notebook_of(folder, recipe, options)
            _open(folder, recipe, options)
        folder.journal.append(*entries, seconds=time.monotonic() - began)
    inquiry = Inquiry(folder, asked, reproduced, notebook, options)
    if found.failed and reproduced.report.exit_status != INTERRUPTED:
        report = reproduced.report
        diagnosis = Diagnosis(**{each.name: getattr(report, each.name) for each in fields(Diagnosis)})
        notebook.put(REPRODUCE, _Kept(diagnosis, found, report.values, reproduced.observed, asked.fails_if))
    return _taken(inquiry, time.monotonic() - began)


def turn_to(inquiry: Inquiry, recipe: Recipe, conditions: Conditions) -> bool:
    """Makes another command the case's reproduction, if that one fails as the user's report says."""
    began, folder = time.monotonic(), inquiry.folder
    asked, reproduced = _reproduce(recipe, folder, inquiry.options, conditions)
    entries = _entries(folder, asked, reproduced, inquiry.options)
    if not (isinstance(entries[0], Attempted) and entries[0].is_faithful):
        return False
    folder.journal.append(*entries, seconds=time.monotonic() - began)
    inquiry.recipe, inquiry.reproduced = asked, reproduced
    _taken(inquiry, time.monotonic() - began)
    return True


def _slug(recipe: Recipe) -> str:
    words = [re.split(r"[/\\]|::", each.rstrip("/"))[-1] for each in recipe.command if Redactor().redact(each) == each]
    telling = next((each for each in reversed(words) if each and not _LAUNCHING.fullmatch(each)), "")
    return "-".join(re.findall(r"[a-z0-9]+", re.sub(r"\.\w{1,4}$", "", telling.lower())))[:30].strip("-") or "debug"


def _open(folder: Folder, recipe: Recipe, options: DebugOptions) -> None:
    """Before the first run, so that Ctrl-C leaves a case."""
    with folder.journal.locked():
        before = Case(folder.name, folder.journal.read())
        if (
            not before.records
            or before.is_closed
            or (options.symptom and folder.safe(options.symptom) != before.symptom)
        ):
            framing = opening.Framing(symptom=options.symptom, good=options.diagnosis.good)
            folder.journal.append(opening.opened(folder, framing, before))


def _reproduce(recipe: Recipe, folder: Folder, options: DebugOptions, told: Conditions) -> tuple[Recipe, Reproduced]:
    """With the recipe that it took: tests that cannot be loaded are followed by their error."""
    deadline, seen = time.monotonic() + told.time_budget, [Observed()]
    limit = max(round(told.time_budget * FIRST_RUNS_SHARE), 1)
    is_capped = recipe.timeout == DEFAULT_TIMEOUT and (recipe.slower_than or 0) < limit < recipe.timeout
    chosen = replace(options.diagnosis, top=max(options.diagnosis.top or 0, SUSPECTS))
    symptom = folder.read().symptom

    def run(asked: Recipe, repeat: int | None) -> RunReport:
        running = RunOptions(
            repeat=repeat,
            stdin=told.stdin,
            redactor=folder.redactor,
            observes=seen.append,
            stop_reruns=lambda: time.monotonic() > deadline,
        )
        capped = replace(asked, timeout=limit) if is_capped else asked
        return opening.reproduce(capped, folder.repository, chosen, running, symptom, told)

    report = run(recipe, options.repeat)
    found = report.reproduction
    is_unloadable = found.verdict is Verdict.NOTHING_RAN and found.trials[0].status and not recipe.judges_the_whole_run
    if is_unloadable and (pattern := next((pattern_of(e.message) for e in report.failures if e.origin), None)):
        again = run(replace(recipe, fails_if=pattern), options.repeat or 2)
        if again.reproduction.failed:
            return replace(recipe, fails_if=pattern), Reproduced(again, seen[-1])
    # `run` repeats only test runners. Whoever starts `debug` has asked for many runs.
    if found.verdict is Verdict.FAILED_ONCE and not options.repeat and report.exit_status != INTERRUPTED:
        more = min(int(_RERUN_SECONDS / max(found.trials[0].seconds, 0.001)), _RERUNS)
        if more > 1:
            told.say(f"Running it {more} more times, to see whether it always fails.")
            again = run(recipe, more)
            return recipe, Reproduced(_after_a_failure(again, report), seen[-1 if again.reproduction.failed else -2])
    return recipe, Reproduced(report, seen[-1])


def _after_a_failure(again: RunReport, first: RunReport) -> RunReport:
    later, told = again.reproduction, again if again.reproduction.failed else first
    verdict = later.verdict if later.verdict is Verdict.DETERMINISTIC else Verdict.INTERMITTENT
    trials = (*first.reproduction.trials, *later.trials)
    joined = replace(told.reproduction, verdict=verdict, runs=later.runs + 1, failed=later.failed + 1, trials=trials)
    return replace(told, reproduction=joined)


def _entries(folder: Folder, recipe: Recipe, reproduced: Reproduced, options: DebugOptions) -> list[Entry]:
    repository, report, symptom = folder.repository, reproduced.report, folder.read().symptom
    here = site_in(repository).cwd.relative_to(repository.root).as_posix()
    said = read([opening.input_of(symptom)], repository, folder.redactor) if symptom else None
    failure = opening.followed(report, recipe, said)
    entry = opening.reproduced_by(report, commands.stored(recipe, here, os.environ, folder.redactor), failure)
    # A lookalike says nothing of the user's failure.
    if said and not entry.is_faithful:
        return [entry]
    shown = replace(report, suspects=report.suspects[: options.diagnosis.top or 5])
    return [entry, opening.diagnosed(shown, failure, symptom, Quoter(repository, folder.redactor))]


def _taken(inquiry: Inquiry, seconds: float | None) -> Inquiry:
    found = inquiry.reproduced.report.reproduction
    counts = f"It failed in {found.failed} of {counted(found.runs, 'run')}" if found.failed else None
    passes = f"It passed in {counted(found.runs, 'run')}." if found.verdict is Verdict.PASSED else None
    step = Taken(
        name=REPRODUCE,
        reason="always",
        result=Result.NARROWED if found.failed else Result.NOTHING,
        summary=f"{counts} ({found.verdict})." if counts else passes or f"Nothing ran: {found.symptom}.",
        level=inquiry.level,
        runs=len(found.trials),
        seconds=round(seconds or 0, 2),
        reused=seconds is None,
    )
    inquiry.taken.append(step)
    return inquiry
