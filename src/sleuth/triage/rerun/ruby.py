"""RSpec and Minitest."""

import posixpath
import re

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Phase
from sleuth.triage.rerun.selection import Selection, file_of, folders_above, literal, nearest, relative

_EXAMPLE = re.compile(r"\s*+(?:its\(|(?:it|specify|example|scenario)\b\s*+(?P<described>[^\s{d])?)")


def rspec(failure: Failure, repository: Repository) -> Selection | None:
    if not (path := file_of(failure, repository)):
        return None
    folder, launcher = _project(path, repository)
    file = relative(path, folder)
    if not failure.test or failure.phase is Phase.COLLECTION:
        selection: tuple[str, ...] = (file,)
    elif line := _undescribed_example(failure, path, repository):
        selection = (f"{file}:{line}",)
    else:
        selection = (file, f"--example-matches=^{literal(failure.test)}$")
    return Selection((*launcher, "rspec", *selection), folder, ("--backtrace",))


def minitest(failure: Failure, repository: Repository) -> Selection | None:
    path = file_of(failure, repository)
    if not path or not failure.test:
        return None
    folder, launcher = _project(path, repository)
    file = relative(path, folder)
    helpers = "-Ispec" if file.startswith("spec/") else "-Itest"
    return Selection((*launcher, "ruby", "-Ilib", helpers, file, f"--name={failure.test}"), folder, ("--verbose",))


def evident(failure: Failure, repository: Repository) -> Selection | None:
    path = file_of(failure, repository)
    return rspec(failure, repository) if path and "RSpec.describe" in repository.text(path) else None


def _project(path: str, repository: Repository) -> tuple[str, tuple[str, ...]]:
    """Its folder, which is the one that holds the folder of tests, and what starts a program with its gems."""
    suites = (folder for folder in folders_above(path) if posixpath.basename(folder) in ("spec", "test"))
    gems = nearest(path, repository, "Gemfile")
    folders = [posixpath.dirname(folder) for folder in suites if len(folder) > len(gems or "")]
    return min(folders, key=len, default=gems or ""), () if gems is None else ("bundle", "exec")


def _undescribed_example(failure: Failure, path: str, repository: Repository) -> int | None:
    """The line of an example such as `it { ... }`. It gets its name only as it runs, so no name selects it."""
    line = next((frame.line for frame in reversed(failure.frames) if frame.path == path and frame.line), 0)
    lines = repository.lines(path)[:line]
    openers = ((number, _EXAMPLE.match(lines[number - 1])) for number in range(len(lines), 0, -1))
    return next((None if opener["described"] else number for number, opener in openers if opener), None)
