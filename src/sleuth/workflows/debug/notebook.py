"""The results of finished steps, and the trials of unfinished ones, so that running `debug` again repeats none.

It is disposable; the journal is not.
"""

import contextlib
import hashlib
import json
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

import msgspec

from sleuth import __version__
from sleuth.case.code import code_of, plan_files
from sleuth.case.state import Case
from sleuth.codebase.repository import Repository
from sleuth.codebase.saving import replace_file
from sleuth.failure.redaction import rewritten
from sleuth.techniques.environment.names import is_session
from sleuth.techniques.environment.toolchain import toolchain
from sleuth.trials.environment import site_in
from sleuth.trials.recipe import Recipe
from sleuth.trials.replay import Replay
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.debug.loose_files import stamps_of

KEPT_HOURS = 24
"""Databases, services and the date are in no key, so nothing is trusted for long."""

_SUFFIX, _TRIALS = ".steps", ".trials"
_MAX_BYTES = 64 * 1024**2

Kept = TypeVar("Kept")


@dataclass(slots=True)
class _Pages:
    key: str
    since: float
    steps: dict[str, Any] = field(default_factory=dict)
    left: str = ""
    """The files that no commit gives, as the last step left them. In the key, a run's own output would change it."""


class Notebook:
    """Under another key, it starts empty. Trials have a file of their own, which gains a line with each."""

    def __init__(self, folder: Folder, key: str, *, is_fresh: bool) -> None:
        self._folder = folder
        found = None if is_fresh else self._read()
        is_valid = found and found.key == key and 0 <= time.time() - found.since < KEPT_HOURS * 3600
        is_valid = is_valid and found and found.left == self._loose_files()
        self._pages = found if found and is_valid else _Pages(key, time.time())
        self._is_saved = bool(is_valid)

    def get(self, name: str, kind: type[Kept]) -> Kept | None:
        with contextlib.suppress(KeyError, msgspec.ValidationError):
            return msgspec.convert(self._pages.steps[name], kind)
        return None

    @staticmethod
    def page(name: str, variant: str) -> str:
        """For a step whose result also depends on options. They may hold a secret."""
        return f"{name} {hashlib.sha256(variant.encode(errors='replace')).hexdigest()[:12]}"

    def has(self, name: str) -> bool:
        return any(each.partition(" ")[0] == name for each in self._pages.steps)

    def put(self, name: str, result: object) -> None:
        self._pages.steps[name] = msgspec.json.decode(msgspec.json.encode(result))
        self._save()

    def replay(self, page: str) -> Replay:
        """Of that step's trials since it last finished."""
        if not self._is_saved:
            self._save()
        earlier: defaultdict[str, list[object]] = defaultdict(list)
        for trial, result in self._trials(page):
            if trial is None:
                earlier.clear()
            else:
                earlier[trial].append(result)
        return Replay(earlier, lambda trial, result: self._append(page, trial, result))

    def finish(self, page: str) -> None:
        """Whoever takes that step again wants new runs."""
        self._append(page, None, None)

    def clear(self, *, keeps_trials: bool) -> None:
        since = self._pages.since if keeps_trials else time.time()
        self._pages, self._is_saved = _Pages(self._pages.key, since), self._is_saved and keeps_trials
        self._save()

    def close(self) -> None:
        """Takes note of what the last runs wrote."""
        if self._is_saved and self._pages.left != self._loose_files():
            self._save()

    def _loose_files(self) -> str:
        return hashlib.sha256(ascii(sorted(stamps_of(self._folder.repository.root).items())).encode()).hexdigest()

    def _save(self) -> None:
        journal, self._pages.left = self._folder.journal, self._loose_files()
        with journal.locked(), contextlib.suppress(OSError):
            if not self._is_saved:
                journal.beside(_TRIALS).unlink(missing_ok=True)
            replace_file(journal.beside(_SUFFIX), msgspec.json.encode(self._pages), is_disposable=True)
            self._is_saved = True

    def _append(self, page: str, trial: str | None, result: object) -> None:
        """The line starts with its break, so that one which a kill cut short spoils no other."""
        row = (self._pages.since, page, trial, rewritten(result, self._folder.redactor.recall))
        file = self._folder.journal.beside(_TRIALS)
        with contextlib.suppress(OSError):
            if not file.is_symlink():
                with file.open("ab") as stream:
                    stream.write(b"\n" + msgspec.json.encode(row))

    def _trials(self, page: str) -> Iterator[tuple[str | None, object]]:
        file, lines = self._folder.journal.beside(_TRIALS), []
        with contextlib.suppress(OSError):
            lines = file.read_bytes().split(b"\n") if file.is_file() and file.stat().st_size <= _MAX_BYTES else []
        for line in lines:
            with contextlib.suppress(ValueError, msgspec.DecodeError):
                since, its_page, trial, result = msgspec.json.decode(line, type=tuple[float, str, str | None, Any])
                if (since, its_page) == (self._pages.since, page):
                    yield trial, result

    def _read(self) -> _Pages | None:
        file = self._folder.journal.beside(_SUFFIX)
        with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
            if file.stat().st_size <= _MAX_BYTES:
                return msgspec.json.decode(file.read_bytes(), type=_Pages)
        return None


def key_of(recipe: Recipe, repository: Repository, case: Case, *more: object) -> str:
    """Of the code, the command, its input files, the variables and the installed packages."""
    cwd = site_in(repository).cwd
    named = (cwd / word.rpartition("=")[2] for word in recipe.command)
    stamps: list[tuple[str, int, int]] = []
    program = cwd / (shutil.which(recipe.command[0]) or "")
    for file in (program, *named, *repository.root.glob(".env*")):
        with contextlib.suppress(OSError, ValueError):
            stamps += [(str(file), file.stat().st_size, file.stat().st_mtime_ns)] * file.is_file()
    with contextlib.suppress(OSError):
        stamps += [("-", size, 0)] if (size := os.fstat(0).st_size) else []
    code = code_of(repository, plan_files(case), ())
    variables = sorted(each for each in os.environ.items() if not is_session(each[0]))
    installed = toolchain(repository, cwd, os.environ)
    facts = [__version__, asdict(recipe), str(cwd), asdict(code), stamps, variables, installed, *more]
    return hashlib.sha256(json.dumps(facts, default=str, sort_keys=True).encode()).hexdigest()
