"""The results of finished steps, so that running `debug` again repeats none. It is disposable; the journal is not."""

import contextlib
import hashlib
import json
import os
import time
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

import msgspec

from sleuth import __version__
from sleuth.case.code import code_of, plan_files
from sleuth.case.state import Case
from sleuth.codebase.repository import Repository
from sleuth.techniques.environment.names import is_session
from sleuth.techniques.environment.toolchain import toolchain
from sleuth.trials.environment import site_in
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.folder import Folder

KEPT_HOURS = 24
"""Databases, services and the date are in no key, so nothing is trusted for long."""

_SUFFIX = ".steps"
_MAX_BYTES = 64 * 1024**2

Kept = TypeVar("Kept")


@dataclass(slots=True)
class _Pages:
    key: str
    since: float
    steps: dict[str, Any] = field(default_factory=dict)


class Notebook:
    """Under another key, it starts empty."""

    def __init__(self, folder: Folder, key: str, *, is_fresh: bool) -> None:
        self._folder = folder
        found = None if is_fresh else self._read()
        is_valid = found and found.key == key and 0 <= time.time() - found.since < KEPT_HOURS * 3600
        self._pages = found if found and is_valid else _Pages(key, time.time())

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
        file = self._folder.journal.beside(_SUFFIX)
        with contextlib.suppress(OSError), self._folder.journal.locked():
            file.unlink(missing_ok=True)
            file.write_bytes(msgspec.json.encode(self._pages))

    def clear(self) -> None:
        self._pages = _Pages(self._pages.key, time.time())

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
    stamps = []
    for file in (*named, *repository.root.glob(".env*")):
        with contextlib.suppress(OSError, ValueError):
            stamps += [(str(file), file.stat().st_size, file.stat().st_mtime_ns)] * file.is_file()
    code = code_of(repository, plan_files(case), ())
    variables = sorted(each for each in os.environ.items() if not is_session(each[0]))
    installed = toolchain(repository, cwd, os.environ)
    facts = [__version__, asdict(recipe), str(cwd), asdict(code), stamps, variables, installed, *more]
    return hashlib.sha256(json.dumps(facts, default=str, sort_keys=True).encode()).hexdigest()
