"""How a runner is told to run one test, and what finding that out has in common."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.triage.shell import as_path


@dataclass(frozen=True, slots=True)
class Selection:
    words: tuple[str, ...]
    folder: str = ""
    verbose: tuple[str, ...] = ()
    measured: tuple[str, ...] = ()
    """The test with its neighbours, where `sleuth run` collects their coverage."""
    build: tuple[str, ...] = ()
    """A command that must come first, where the runner would otherwise test stale code."""


def file_of(failure: Failure, repository: Repository) -> str | None:
    """The file that the runner names, else the outermost test file in the trace."""
    if failure.test_file and repository.has(failure.test_file):
        return failure.test_file
    return next((path for path in paths_of(failure) if kind_of(path) is FileKind.TEST), None)


def paths_of(failure: Failure) -> list[str]:
    """Outermost first."""
    return [frame.path for error in reversed(failure.chain()) for frame in reversed(error.frames) if frame.path]


def folders_above(path: str) -> Iterator[str]:
    """Nearest first. The last is the root, which is empty."""
    while path:
        path = posixpath.dirname(path)
        yield path


def nearest(path: str, repository: Repository, *manifests: str) -> str | None:
    """The nearest folder above `path` that holds one of these files."""
    holding = (
        folder for folder in folders_above(path) if any(repository.has(posixpath.join(folder, m)) for m in manifests)
    )
    return next(holding, None)


def relative(path: str, folder: str) -> str:
    """The path as a word for a command that runs in `folder`."""
    return as_path(path.removeprefix(f"{folder}/"))


def literal(text: str) -> str:
    """A pattern for just this text, in every runner's dialect of regular expressions."""
    return re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", text)
