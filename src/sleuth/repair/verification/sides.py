"""A change taken apart into its code and its checks, and the four versions that these make."""

import os
from functools import cached_property
from pathlib import Path

from sleuth.codebase.kinds import language_of
from sleuth.repair.audit import Audit
from sleuth.repair.change import Change
from sleuth.repair.verification.rig import Version
from sleuth.techniques.bisect.carrying import named_files
from sleuth.techniques.bisect.pieces import Piece


class Sides:
    """A new file that the command names is in all four, since without it the command could not be given at all."""

    def __init__(self, change: Change) -> None:
        self.change, self.audit = change, Audit(change)
        named = set(named_files(change.store, change.recipe, change.folder))
        self._carried = [each for each in change.pieces if each.file.old is None and each.file.path in named]
        others = [each for each in change.pieces if each not in self._carried]
        self._checks = [each for each in others if each.file.path == self._expected or self.audit.is_check(each)]
        self._code = [each for each in others if each not in self._checks]
        self.old = self._version([])
        self.new = self._version(others)
        self.old_checks = self._version(self._code)
        """The original tests, on the new code."""
        self.old_code = self._version(self._checks)
        """The new tests, on the original code."""

    @property
    def carried(self) -> list[str]:
        return [each.file.path for each in self._carried]

    @property
    def hunks_of_code(self) -> int:
        return len(self._code)

    @property
    def has_new_script(self) -> bool:
        return any(map(language_of, self.carried))

    def is_check(self, path: str) -> bool:
        """Of a project's path: whether the change brings or edits it as a check."""
        path = self.change.store.from_project(path)
        return any(each.file.path == path for each in (*self._carried, *self._checks))

    def is_carried(self, test: str) -> bool:
        here = (os.path.relpath(path, self.change.folder).replace(os.sep, "/") for path in self.carried)
        return test.startswith((*here, *map(self.change.store.in_project, self.carried)))

    def without_originals(self) -> None:
        """For a command whose every check is new."""
        self.old, self.old_checks = self.old_code, self.new

    @cached_property
    def _expected(self) -> str | None:
        """The --expected file, if the change edits it."""
        change, named = self.change, self.change.recipe.expected_file
        file = Path(named).resolve() if named else None
        if file is None or not file.is_relative_to(change.store.top):
            return None
        path = file.relative_to(change.store.top).as_posix()
        return path if path in change.old_files and change.old_files[path] != change.new_files.get(path) else None

    def _version(self, pieces: list[Piece]) -> Version:
        change, made = self.change, [*self._carried, *pieces]
        if len(made) in (0, len(change.pieces)):
            tree = change.store.tree_of(change.new if made else change.old)
        else:
            tree = change.difference.with_only(made)
        is_original = self._expected and not any(each.file.path == self._expected for each in pieces)
        return Version(tree, change.before(self._expected) if self._expected and is_original else None)
