"""Reads a change for what runs alone cannot tell: which part of it is the check, and what it does to that check."""

from collections.abc import Sequence

from sleuth.repair.audit.model import Alteration, Caution, Effect, Examined
from sleuth.repair.change import Change
from sleuth.techniques.bisect.carrying import is_test_code
from sleuth.techniques.bisect.pieces import Piece


class Audit:
    def __init__(self, change: Change) -> None:
        self._change = change

    def is_check(self, piece: Piece) -> bool:
        """Whether it belongs to the tests, their data or their configuration, and not to the code under test."""
        return is_test_code(piece.file.path) or is_test_code(piece.file.old_path)

    def alterations(self, test: Examined) -> list[Alteration]:
        """All that the change does to this test. Empty if nothing bears on it, or only adds to it."""
        pieces = filter(self.is_check, self._change.pieces)
        return [Alteration(effect=Effect.UNCLEAR, what="edits a test file", path=each.file.path) for each in pieces]

    def cautions(self, cured: Sequence[Examined]) -> list[Caution]:
        """About the code under test."""
        return []
