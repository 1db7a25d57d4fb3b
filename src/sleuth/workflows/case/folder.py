"""One case, found by its name."""

import os
import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path

from sleuth.case import commands
from sleuth.case.account import account_of, moment
from sleuth.case.entries import Diagnosed, Gate, Skip
from sleuth.case.journal import Journal, case_names
from sleuth.case.ladder import rung_of
from sleuth.case.model import CaseList, CaseReport, Listed
from sleuth.case.state import Case
from sleuth.case.verdicts import Ruling
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.triage.shell import mention
from sleuth.trials.recipe import Recipe
from sleuth.workflows.inputs import expected_output

MAX_TEXT_CHARS = 100_000


class Folder:
    def __init__(self, name: str, repository: Repository, redactor: Redactor | None = None) -> None:
        self.name, self.repository = name, repository
        self.journal = Journal(repository.root, name)
        self.redactor = redactor or Redactor()

    def read(self, *, to_work_on: bool = False) -> Case:
        case = Case(self.name, self.journal.read())
        if not case.records:
            near = get_close_matches(self.name, case_names(self.repository.root), 1)
            remedy = f"Did you mean '{near[0]}'?" if near else f"Open it with: {self._opening()} -- CMD"
            raise SleuthError("no-such-case", f"This repository has no case '{self.name}'.", remedy)
        if to_work_on and case.is_closed:
            raise SleuthError("case-closed", f"'{self.name}' is closed.", f"Reopen it with: {self._opening()}")
        # So that a secret which is pasted into a note is known for one.
        for name in case.reproduction.command.secrets if case.reproduction else ():
            self.redactor.remember(os.environ.get(name, ""))
        return case

    def report(self, rulings: Mapping[str, Ruling] | None = None) -> CaseReport:
        return account_of(self.read(), self.repository, self.shown_path(self.journal.path), rulings)

    def write_analysis(self, write_up: Callable[[CaseReport], str]) -> str:
        """Beside the journal. Gives the file as the user would type it."""
        with self.journal.locked():
            file = self.journal.beside(".md")
            file.unlink(missing_ok=True)
            file.write_text(write_up(self.report()) + "\n", encoding="utf-8")
        return self.shown_path(file)

    def recipe(self, case: Case) -> tuple[Recipe, Path]:
        """The case's command with its secrets, and the folder that it runs in."""
        if case.reproduction is None:
            remedy = f"Give it one with: {self._opening()} -- CMD"
            raise SleuthError("no-reproduction", f"The case '{self.name}' has no command.", remedy)
        command, root = case.reproduction.command, self.repository.root
        file = commands.file_to_read(command, root)
        if not (root / command.folder).is_dir():
            message = f"The case's command runs in '{command.folder}', which is gone."
            raise SleuthError("missing-folder", message, "Restore it, or open a new case.")
        recipe = commands.replayed(command, os.environ, self.redactor, expected_output(str(file)) if file else None)
        return recipe, (root / command.folder).resolve()

    def safe(self, text: str) -> str:
        """The user's words as they may be stored."""
        if len(text) > MAX_TEXT_CHARS:
            remedy = "Give the part that matters; `sleuth diagnose` reads a whole log."
            raise SleuthError("input-too-large", f"The text is over {MAX_TEXT_CHARS:,} characters.", remedy)
        return self.redactor.redact(inert(re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode())))

    def skips(self, gates: tuple[str, ...], reason: str | None) -> dict[Gate, Skip]:
        if gates and not (reason or "").strip():
            raise SleuthError("bad-argument", "Skipping a gate needs a written reason.", "Give it with --reason TEXT.")
        return {Gate(each): Skip(Gate(each), self.safe(reason or "")) for each in gates}

    def shown_path(self, path: Path) -> str:
        """As the user would type it from here."""
        here, path = Path.cwd().resolve(), path.resolve()
        return inert(path.relative_to(here).as_posix() if path.is_relative_to(here) else str(path))

    def _opening(self) -> str:
        return mention(self.repository, "case open", self.name)


def list_cases(repository: Repository) -> CaseList:
    """The latest first."""
    found = [_listed(Folder(name, repository)) for name in case_names(repository.root)]
    return CaseList(tuple(sorted(found, key=lambda each: each.updated or "", reverse=True)))


def _listed(folder: Folder) -> Listed:
    try:
        case = folder.read()
    except SleuthError as error:
        return Listed(name=folder.name, level=None, closed=False, headline=error.message, updated=None)
    diagnosed = case.last(Diagnosed)
    return Listed(
        name=case.name,
        level=rung_of(case).level,
        closed=case.is_closed,
        headline=diagnosed.headline if diagnosed else "",
        updated=moment(case.records[-1].time),
    )
