"""The part of a change that is the check, sorted by how each piece is read."""

from collections import defaultdict
from enum import Enum, auto

from sleuth.codebase.kinds import language_of
from sleuth.repair.audit import records, settings
from sleuth.repair.audit.checks import PROSE, Checks
from sleuth.repair.audit.product import Product
from sleuth.repair.audit.succession import Succession
from sleuth.repair.audit.suite import Suite
from sleuth.repair.change import Change
from sleuth.techniques.bisect.pieces import Piece


class Part(Enum):
    CODE = auto()
    SETTINGS = auto()
    SNAPSHOTS = auto()
    DATA = auto()
    EXAMPLES = auto()
    PROGRAMS = auto()
    """The assertions of a program that is itself under test."""


class Edits:
    def __init__(self, change: Change, checks: Checks) -> None:
        self.change, self.checks, self.product = change, checks, Product(change, checks)
        self.old, self.new = Suite(change, checks, is_new=False), Suite(change, checks, is_new=True)
        self.pieces: dict[Part, list[Piece]] = defaultdict(list)
        for piece in change.pieces:
            if kind := self._kind(piece):
                self.pieces[kind].append(piece)
        files = dict.fromkeys(each.file for each in self.pieces[Part.CODE])
        self.moves = {each.old_path: each.path for each in files if each.old}
        self.edited = [each.path for each in files if each.new]
        self.succession = Succession(self.old, self.new, self.moves, self.edited)

    def _kind(self, piece: Piece) -> Part | None:
        path, checks = piece.file.old_path, self.checks
        if not checks.holds(piece):
            # A hunk that spans the code and its tests goes with the code, and still alters those tests.
            is_mixed = piece.is_lines and language_of(path) == "rust" and checks.region(path, is_new=False)
            return Part.CODE if is_mixed else None
        if settings.is_runners(path) or settings.is_shared(path):
            return Part.SETTINGS
        if records.is_snapshot(path):
            return Part.SNAPSHOTS
        if checks.is_whole(path):
            is_code = (language_of(path) or path in checks.scripts) and "__mocks__/" not in path
            return Part.CODE if is_code and "testdata/" not in path else Part.DATA
        if checks.alters_own_check(piece):
            return Part.PROGRAMS
        lines = (*piece.hunk.removed, *piece.hunk.added)
        is_comment = all(each.lstrip().startswith(("///", "//!")) for each in lines if each.strip())
        return Part.EXAMPLES if path.endswith((".py", *PROSE)) or is_comment else Part.CODE
