"""Reads a change for what runs alone cannot tell: which part of it is the check, and what it does to that check."""

import re
from collections.abc import Sequence
from functools import cached_property

from sleuth.repair.audit.cautions import cautions
from sleuth.repair.audit.checks import Checks
from sleuth.repair.audit.edits import Edits
from sleuth.repair.audit.examination import Examination
from sleuth.repair.audit.model import Alteration, Caution, Examined
from sleuth.repair.change import Change
from sleuth.techniques.bisect.pieces import Piece

_MOST_CURED = 20


class Audit:
    def __init__(self, change: Change) -> None:
        self._change, self._checks = change, Checks(change)

    def is_check(self, piece: Piece) -> bool:
        """Whether it belongs to the tests, their data or their configuration, and not to the code under test."""
        return self._checks.holds(piece)

    def alterations(self, test: Examined) -> list[Alteration]:
        """All that the change does to this test. Empty if nothing bears on it, or only adds to it."""
        return Examination(self._edits, test).alterations()

    def cautions(self, cured: Sequence[Examined]) -> list[Caution]:
        """About the code under test."""
        pieces = [each for each in self._change.pieces if not self.is_check(each)]
        steps = [step for each in cured[:_MOST_CURED] for step in Examination(self._edits, each).steps()]
        types = (each.failure.error_type or "" for each in cured if each.failure)
        return list(cautions(self._change, pieces, steps, {re.split(r"[.:]", each)[-1] for each in types}))

    @cached_property
    def _edits(self) -> Edits:
        return Edits(self._change, self._checks)
