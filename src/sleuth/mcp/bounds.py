"""Keeps every path of a call within the repositories that the server was started for."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sleuth.codebase.home import NAME
from sleuth.errors import SleuthError
from sleuth.mcp.arguments import PATHS
from sleuth.telemetry.files.sources import find_sources, shown

_MAY_BE_FOLDERS = ("logs", "files")
_MOST_LINKS = 64


class Bounds:
    def __init__(self, roots: Sequence[Path]) -> None:
        self.roots = tuple(dict.fromkeys(map(_real, roots)))
        self.listed = ", ".join(shown(str(each)) for each in self.roots)

    def holds(self, path: Path) -> bool:
        """Once links and `..` are followed."""
        return any(map(_real(path).is_relative_to, self.roots))

    def root(self, repo: str | None) -> Path:
        """That very folder: a git repository around it may lie outside, so none is looked for."""
        if not repo and len(self.roots) > 1:
            raise SleuthError("bad-argument", "Several repositories are served.", f"Give `repo`: {self.listed}.")
        inside = [each for each in self._meanings(repo or ".") if self.holds(each)]
        if not inside or (len(set(inside)) > 1 and len(self.roots) > 1):
            message = f"The repository '{shown(repo or '.')}' is not {'just ' * bool(inside)}one that is served."
            raise SleuthError("outside-repo", message, self._remedy("Give `repo` as one of"))
        root = next((each for each in inside if os.path.isdir(each)), None)  # noqa: PTH112 - Path's raises
        if root is None:
            message = f"The repository '{shown(repo or '.')}' is not a folder."
            raise SleuthError("bad-repo", message, f"Give `repo` as one of: {self.listed}.")
        # A clone may bring links of its own, and cases and telemetry would be read through them.
        if link := next((each for each in _kept(root) if not self.holds(each)), None):
            message = f"{shown(link.relative_to(root).as_posix())} is a link that leads outside the repository."
            raise SleuthError("outside-repo", message, "Remove the link.")
        return root

    def check(self, root: Path, given: Mapping[str, Any]) -> None:
        """The answer is the same whether or not a file outside exists."""
        for argument, name in _paths(given):
            path = root / name
            self._check(argument, name, path)
            if argument == "output":
                _check_new(name, path)
            elif argument in _MAY_BE_FOLDERS and os.path.isdir(path):  # noqa: PTH112
                for source in find_sources([str(path)]):
                    self._check(argument, source.name, source.path or path)
            elif os.path.exists(path) and not (path.is_file() or path.is_dir()):  # noqa: PTH110
                raise SleuthError("unreadable-input", f"'{shown(name)}' is no regular file.", "Name a saved file.")

    def _meanings(self, repo: str) -> list[Path]:
        """A relative name starts at the only repository, or with the name of a repository's folder."""
        named = [each.parent for each in self.roots if (each.name,) == Path(repo).parts[:1]]
        starts = [*self.roots, *named] if len(self.roots) == 1 or os.path.isabs(repo) else named  # noqa: PTH117
        return [_real(each / repo) for each in starts]

    def _check(self, argument: str, name: str, path: Path) -> None:
        """Its folder counts too, since files beside it are read or written."""
        if not (self.holds(path) and (self.holds(path.parent) or _real(path) in self.roots)):
            message = f"`{argument}`: '{shown(name)}' leads outside the served repositories."
            raise SleuthError("outside-repo", message, self._remedy("Give its text, or a file within"))

    def _remedy(self, start: str) -> str:
        return f"{start}: {self.listed}. The user can serve another folder with --repo."


def _real(path: Path) -> Path:
    """At a circle of links `realpath` stops following them and only drops each `..`, so it is asked until it rests."""
    real = Path(os.path.realpath(path))
    for _ in range(_MOST_LINKS):
        if (again := Path(os.path.realpath(real))) == real:
            break
        real = again
    return real


def _kept(root: Path) -> Iterator[Path]:
    yield root / NAME
    for folder in (root / NAME / "cases", root / NAME / "telemetry"):
        yield folder
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            yield from (Path(each) for each in entries if each.is_symlink())


def _paths(given: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for argument in PATHS:
        value = given.get(argument, [])
        for name in value if isinstance(value, list) else [value]:
            if not name:
                raise SleuthError("bad-argument", f"`{argument}` holds an empty name.", "Name a file, or leave it out.")
            yield argument, name
            if argument == "schema" and "#" in name:
                yield argument, name.rpartition("#")[0]


def _check_new(name: str, path: Path) -> None:
    if os.path.lexists(path) or os.path.lexists(_real(path)) or ".git" in map(str.lower, _real(path).parts):
        message = f"`output`: '{shown(name)}' exists already, or lies in .git."
        raise SleuthError("bad-output", message, "Name a new file, since no tool writes over one.")
