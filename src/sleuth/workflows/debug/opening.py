"""The start of an inquiry: its case, and its reproduction, new or as an earlier `debug` left it."""

import os
import re
import time
from dataclasses import dataclass, fields, replace
from itertools import count, pairwise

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
from sleuth.trials.environment import site_in
from sleuth.trials.lab import Conditions
from sleuth.trials.model import Reproduction, Verdict
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case import opening
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.debug.inquiry import Inquiry
from sleuth.workflows.debug.model import DebugOptions, Result, Taken
from sleuth.workflows.debug.notebook import Notebook, key_of
from sleuth.workflows.debug.reproducing import never_finished, reproduce, without_a_verdict
from sleuth.workflows.diagnosis import Diagnosis, RunReport
from sleuth.workflows.fix.clues import Reproduced
from sleuth.workflows.run import INTERRUPTED

REPRODUCE = "reproduce"

_LEAVING_OUT = re.compile(r"--?(?:deselect|ignore|exclude|skip)[\w-]*+")
_LAUNCHING = re.compile(r".*=.*|\.+/?\.*|(?:python|py)[\d.]*|node|npx|npm|env|run|go|sh|bash|uv|poetry")


@dataclass(frozen=True, slots=True)
class _Kept:
    attempts: int
    """How many reproductions the journal held. A later one takes back what the steps found."""
    diagnosis: Diagnosis
    reproduction: Reproduction
    values: tuple[Value, ...]
    observed: Observed
    fails_if: str | None
    command: tuple[str, ...] | None
    """The one that the inquiry turned to, if it did."""
    suite: str | None
    is_provoked: bool
    notes: tuple[str, ...]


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
    return Notebook(folder, key, is_fresh=options.is_fresh)


def begin(recipe: Recipe, repository: Repository, options: DebugOptions, conditions: Conditions) -> Inquiry:
    """A case that was reproduced, and whose command now passes, is left as it is, for its fix to be verified."""
    folder = folder_for(recipe, repository, options.case)
    notebook, before = notebook_of(folder, recipe, options), Case(folder.name, folder.journal.read())
    kept = notebook.get(REPRODUCE, _Kept)
    if kept and not before.is_closed and kept.attempts == len(before.all(Attempted)):
        folder.read()
        return _taken(_resumed(kept, folder, recipe, notebook, options), None)
    began, symptom = time.monotonic(), folder.safe(options.symptom) if options.symptom else before.symptom
    asked, reproduced = reproduce(recipe, folder, symptom, options, conditions)
    # Only now, so that a command which cannot start leaves no case.
    _open(folder, options)
    case, found = folder.read(), reproduced.report.reproduction
    is_cut = reproduced.report.exit_status == INTERRUPTED
    if found.trials and not (case.is_reproduced and (found.verdict is Verdict.PASSED or (is_cut and not found.failed))):
        entries = _entries(folder, asked, reproduced, options)
        was, now = case.reproduction, entries[0]
        assert isinstance(now, Attempted)
        if was and was.is_faithful and options.case is None and set(was.marks).isdisjoint(now.marks):
            folder = Folder(folder_for(recipe, repository, None, is_new=True).name, repository, folder.redactor)
            notebook = notebook_of(folder, recipe, options)
            _open(folder, options)
        folder.journal.append(*entries, seconds=time.monotonic() - began)
    # What a pipe will bring next time cannot be known without a run.
    is_fed = bool(found.trials and conditions.stdin())
    notebook.clear(keeps_trials=not is_fed)
    inquiry = Inquiry(folder, asked, reproduced, notebook, options)
    if found.failed and not is_cut and not is_fed:
        notebook.put(REPRODUCE, _kept(inquiry, None))
    return _taken(inquiry, time.monotonic() - began)


def cut_short(recipe: Recipe, repository: Repository, options: DebugOptions) -> Inquiry:
    """In place of a `begin` that was interrupted. What an earlier `debug` kept stays."""
    folder = folder_for(recipe, repository, options.case)
    _open(folder, options)
    notebook = notebook_of(folder, recipe, options)
    return _taken(Inquiry(folder, recipe, never_finished(folder, options), notebook, options), 0)


def turn_to(inquiry: Inquiry, recipe: Recipe, conditions: Conditions) -> bool:
    """Makes another command the case's reproduction, if that one fails as the user's report says."""
    began, folder = time.monotonic(), inquiry.folder
    asked, reproduced = reproduce(recipe, folder, folder.read().symptom, inquiry.options, conditions)
    if reproduced.report.exit_status == INTERRUPTED:
        raise KeyboardInterrupt
    entries = _entries(folder, asked, reproduced, inquiry.options)
    if not (isinstance(entries[0], Attempted) and entries[0].is_faithful):
        return False
    folder.journal.append(*entries, seconds=time.monotonic() - began)
    inquiry.recipe, inquiry.reproduced = asked, reproduced
    inquiry.notebook.clear(keeps_trials=True)
    _taken(inquiry, time.monotonic() - began)
    return True


def keep_the_turn(inquiry: Inquiry) -> None:
    """So that the next `debug` starts from the command that this one turned to."""
    words = (*inquiry.recipe.command, inquiry.suite or "")
    if all(inquiry.folder.safe(each) == each for each in words):
        inquiry.notebook.put(REPRODUCE, _kept(inquiry, inquiry.recipe.command))


def _kept(inquiry: Inquiry, command: tuple[str, ...] | None) -> _Kept:
    report, folder = inquiry.reproduced.report, inquiry.folder
    return _Kept(
        attempts=len(folder.read().all(Attempted)),
        diagnosis=Diagnosis(**{each.name: getattr(report, each.name) for each in fields(Diagnosis)}),
        reproduction=report.reproduction,
        values=report.values,
        observed=inquiry.reproduced.observed,
        fails_if=None if (pattern := inquiry.recipe.fails_if) and folder.safe(pattern) != pattern else pattern,
        command=command,
        suite=inquiry.suite,
        is_provoked=inquiry.is_provoked,
        notes=tuple(map(folder.safe, inquiry.notes)),
    )


def _resumed(kept: _Kept, folder: Folder, recipe: Recipe, notebook: Notebook, options: DebugOptions) -> Inquiry:
    inherited = {each.name: getattr(kept.diagnosis, each.name) for each in fields(Diagnosis)}
    report = RunReport(**inherited, reproduction=kept.reproduction, values=kept.values, exit_status=1)
    recipe = replace(recipe, command=kept.command or recipe.command, fails_if=recipe.fails_if or kept.fails_if)
    inquiry = Inquiry(folder, recipe, Reproduced(report, kept.observed), notebook, options)
    inquiry.notes, inquiry.suite, inquiry.is_provoked = [*kept.notes], options.suite or kept.suite, kept.is_provoked
    return inquiry


def _slug(recipe: Recipe) -> str:
    pairs = pairwise(("", *recipe.command))
    given = (each for before, each in pairs if not (each.startswith("-") or _LEAVING_OUT.fullmatch(before)))
    words = [re.split(r"[/\\]|::", each.rstrip("/"))[-1] for each in given if Redactor().redact(each) == each]
    telling = next((each for each in reversed(words) if each and not _LAUNCHING.fullmatch(each)), "")
    return "-".join(re.findall(r"[a-z0-9]+", re.sub(r"\.\w{1,4}$", "", telling.lower())))[:30].strip("-") or "debug"


def _open(folder: Folder, options: DebugOptions) -> None:
    with folder.journal.locked():
        before = Case(folder.name, folder.journal.read())
        if (
            not before.records
            or before.is_closed
            or (options.symptom and folder.safe(options.symptom) != before.symptom)
        ):
            framing = opening.Framing(symptom=options.symptom, good=options.diagnosis.good)
            folder.journal.append(opening.opened(folder, framing, before))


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
        summary=f"{counts} ({found.verdict})." if counts else passes or without_a_verdict(found),
        level=inquiry.level,
        runs=len(found.trials),
        seconds=round(seconds or 0, 2),
        reused=seconds is None,
    )
    inquiry.taken.append(step)
    return inquiry
