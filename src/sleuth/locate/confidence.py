"""How far a suspect can be trusted. A high chance is not enough: it only says that nothing else fits better."""

import numpy as np

from sleuth.codebase.index.arrays import Array, among, distinct
from sleuth.codebase.index.segment import Field
from sleuth.locate.model import Confidence
from sleuth.locate.query import routine_terms
from sleuth.locate.scores import Scores
from sleuth.locate.search import Search
from sleuth.locate.table import Table

HIGH_FILE = 0.75
HIGH_WITHIN_FILE = 0.2
MEDIUM_FILE = 0.4
MEDIUM_UNIT = 0.15
FEW_FILES = 20
"""Among fewer, the file is easy to guess: HIGH needs firm evidence, and this chance for the very function."""
HIGH_UNIT = 0.6


class Judge:
    def __init__(self, search: Search, table: Table, scores: Scores) -> None:
        self._search, self._table, self._scores = search, table, scores
        self._chances = np.exp(scores.joint.astype(np.float64))
        self._causes = {stop.unit: stop.failure.fingerprint for stop in search.stops if stop.is_origin}
        self._telling = ~among(search.query.terms, np.array(list(routine_terms()), np.uint32))

    def chance(self, row: int) -> float:
        return float(self._chances[row])

    def confidence(self, row: int, *, first: bool) -> Confidence:
        chances = self._without_other_causes(row)
        unit = float(chances[row])
        file = float(chances[self._scores.file_of_row == self._scores.file_of_row[row]].sum())
        if not first and unit < MEDIUM_UNIT:
            return Confidence.LOW
        firm = self._is_firm(row)
        words, of_title = self._grip(row)
        if self._search.product_files.sum() < FEW_FILES or not first:
            high = firm and unit >= HIGH_UNIT
        else:
            high = file >= HIGH_FILE and unit >= HIGH_WITHIN_FILE * file and (firm or (words >= 5 and of_title >= 0.5))
        if high:
            return Confidence.HIGH
        tied = firm or self._is_on_the_way(row) or (words >= 3 and of_title >= 0.4)
        return Confidence.MEDIUM if tied and (file >= MEDIUM_FILE or unit >= MEDIUM_UNIT) else Confidence.LOW

    def _without_other_causes(self, row: int) -> Array:
        """Two crashes with different causes are two faults, not rivals."""
        cause = self._causes.get(int(self._table.units[row]))
        others = [unit for unit, each in self._causes.items() if cause is not None and each != cause]
        if not others:
            return self._chances
        chances: Array = self._chances * ~among(self._table.units, np.array(others))
        return chances / max(float(chances.sum()), 1e-300)

    def _is_firm(self, row: int) -> bool:
        pairs = zip(self._table.features, self._table.values[row], strict=True)
        return any(each.firm_from is not None and value >= each.firm_from for each, value in pairs)

    def _is_on_the_way(self, row: int) -> bool:
        return any(
            self._table.column(name)[row] >= 0.2 for name in ("frames.near", "exercised.called", "leads.strength")
        )

    def _grip(self, row: int) -> tuple[int, float]:
        """How many of the text's words its file holds, and what share of the title's."""
        search = self._search
        file = search.index.file[self._table.units[row]]
        hits = map(search.hits, (Field.TEXT, Field.PATH))
        held = distinct(np.concatenate([each.term[search.index.file[each.unit] == file] for each in hits]))
        title = self._telling & (search.query.title > 0)
        return int(self._telling[held].sum()), float(title[held].sum() / max(title.sum(), 1))
