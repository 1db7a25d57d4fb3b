"""What every signal works from, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from sleuth.codebase.history import Changes, History
from sleuth.codebase.index.arrays import Array, distinct, largest, totals
from sleuth.codebase.index.graph import Graph
from sleuth.codebase.index.segment import Field
from sleuth.codebase.index.view import Hits, Index
from sleuth.codebase.kinds import FileKind
from sleuth.codebase.repository import Repository
from sleuth.locate.emptiness import is_empty
from sleuth.locate.model import Evidence
from sleuth.locate.query import Query
from sleuth.locate.stacks import trace

Explain = Callable[[int], str | None]
"""Gives a clause of the reason for a unit, if there is anything worth saying."""

_UNSEEN_DOCUMENTS = 30
_SMALL_PROJECT_UNITS = 150
_CEILING = 1.5


@dataclass(frozen=True, slots=True)
class Feature:
    """One measure of every unit, or of every file. A file also gets the highest value among its units."""

    name: str
    """The signal's name, a dot, and its own."""
    values: Array
    """Mostly between 0 and 1."""
    explain: Explain | None = None
    of_files: bool = False
    is_prior: bool = False
    """It only orders units that other evidence has brought up. Its weight alone may be negative."""
    firm_from: float | None = None
    """From this value on it ties the code to the failure by itself, as shared words never do."""
    stated_weight: float | None = None
    """For evidence that bug reports do not hold, so that no weight can be fitted."""
    lines: Mapping[int, int] | None = None
    """For some units, the line that it points at."""
    always_said: bool = False
    """Its clause opens the reason, however little it weighs."""


class Search:
    def __init__(self, repository: Repository, index: Index, history: History, evidence: Evidence) -> None:
        self.repository, self.index, self.history, self.evidence = repository, index, history, evidence
        self.query = Query(evidence)
        self.stops, self.failed_tests = trace(index, evidence.failures)
        self.product = index.is_product
        """The units that statistics are drawn from: the product's source or, if there is none, its examples."""
        if not self.product.any():
            self.product = index.files_of_kind(FileKind.EXAMPLE)[index.file]
        self.product_files = self.by_file(self.product) > 0
        self.graph = Graph(index, self.product)
        self._hits: dict[Field, Hits] = {}

    def hits(self, field: Field) -> Hits:
        """Where the query's terms are."""
        if field not in self._hits:
            self._hits[field] = self.index.find(field, self.query.terms)
        return self._hits[field]

    @cached_property
    def rarity(self) -> Array:
        """Of each of the query's terms, among the product's units."""
        return self.rarity_in(self.hits(Field.TEXT), len(self.query.terms))

    def rarity_in(self, hits: Hits, terms: int) -> Array:
        return rarity(totals(hits.term, self.product[hits.unit], terms), int(self.product.sum()))

    @property
    def smallness(self) -> float:
        """Near 1 for a handful of functions, and near 0 for a project like those that the weights are fitted on."""
        return 1 / (1 + int(self.product.sum()) / _SMALL_PROJECT_UNITS)

    @cached_property
    def changes(self) -> Changes:
        return self.history.changes(self.index.paths, self.product_files)

    @cached_property
    def length(self) -> Array:
        """Of each unit, as a multiple of the usual."""
        return relative_length(self.index["unit.size"], self.product)

    @cached_property
    def uses(self) -> Array:
        """For each of the product's definitions, how many units use its name, tests included."""
        defined = np.flatnonzero(self.product & (self.index.is_function | self.index.is_class))
        names = distinct(self.index["unit.name"][defined])
        counts = totals(self.index.find(Field.USE, names).term, None, len(names))
        return self.spread(defined, counts[np.searchsorted(names, self.index["unit.name"][defined])])

    @cached_property
    def specificity(self) -> Array:
        """Near 1 for a definition that little else uses, and near 0 for one that everything does."""
        units = len(self.index) + 1000
        specific: Array = np.log(units / (self.uses + 1)) / np.float32(np.log(units))
        return specific

    def spread(self, units: Array, values: Array) -> Array:
        """A value for every unit: the largest of those given for it, or 0."""
        return largest(units, values, len(self.index))

    def summed(self, units: Array, values: Array) -> Array:
        return totals(units, values, len(self.index))

    def by_file(self, values: Array) -> Array:
        """For each file, the highest value among its units."""
        return np.maximum.reduceat(values, self.index.first_unit) if len(values) else values

    def within_file(self, values: Array, floor: float) -> Array:
        """Each unit's value as a share of the best in its file."""
        shares: Array = values / (self.by_file(values * self.product)[self.index.file] + np.float32(floor))
        return np.minimum(shares, _CEILING)

    def label(self, unit: int) -> str:
        return self.index.symbol(unit) or self.index.path(unit)

    def words_in(self, field: Field, units: Array | int, limit: int = 3) -> list[str]:
        """The most telling words of the text that one unit, or some consecutive ones, hold."""
        hits = self.hits(field)
        first, last = np.min(units), np.max(units)
        terms = distinct(hits.term[(hits.unit >= first) & (hits.unit <= last)])
        return self.telling(terms, limit)

    def telling(self, terms: Array, limit: int) -> list[str]:
        worth = ((self.query.whole + self.query.title) * self.rarity)[terms]
        ordered = terms[np.argsort(-worth, kind="stable")]
        spelled = (each for each in map(self.query.spelling, ordered.tolist()) if not is_empty(each))
        words = list(dict.fromkeys(islice(spelled, 3 * limit)))
        lowered = [word.lower() for word in words]
        return [word for word in words if sum(word.lower() in other for other in set(lowered)) == 1][:limit]


def rarity(holders: Array, documents: int) -> Array:
    """BM25's inverse document frequency. A tiny repository is padded, or none of its words could be rare."""
    rare: Array = np.log1p((documents + _UNSEEN_DOCUMENTS - holders + 0.5) / (holders + 0.5))
    return rare.astype(np.float32)


def saturated(times: Array | float, length: Array, *, k: float = 1.2, b: float = 0.75) -> Array:
    """BM25's term frequency."""
    result: Array = times * np.float32(k + 1) / (times + k * (1 - b + b * length))
    return result


def relative_length(sizes: Array, among: Array) -> Array:
    usual = float(sizes[among].mean()) if among.any() else 0
    return sizes.astype(np.float32) / max(usual, 1)


def scaled(values: Array, among: Array, floor: float) -> Array:
    """As a share of the best value `among` some, or of `floor`: the best of weak matches is still weak."""
    return np.minimum(values / max(float(values[among].max(initial=0)), floor), _CEILING)


def quoted(words: Iterable[str]) -> str:
    return ", ".join(f"'{word[:40]}'" for word in words)
