"""Which units refer to which, resolved by name: no types are known, so a reference is shared among its namesakes."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from sleuth.codebase.index.arrays import Array, among, distinct, matches, totals
from sleuth.codebase.index.segment import Field
from sleuth.codebase.index.view import Index
from sleuth.codebase.index.words import name_hashes

MAX_NAMESAKES = 200
"""A name with more definitions than this says nothing about any of them."""

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__construct", "constructor", "initialize", "init")
# How much likelier a reference is to mean a definition that is close to it.
_SAME_CLASS, _SAME_FILE, _IMPORTED = 4, 8, 4


class Edges(NamedTuple):
    source: Array
    target: Array
    share: Array
    """The chance that the reference means this one of its namesakes."""
    reference: Array
    """The position of the name that was asked about."""


class Graph:
    def __init__(self, index: Index, targets: Array) -> None:
        """References lead only to the functions and classes for which `targets` is true."""
        self._index = index
        defined = np.flatnonzero(targets & (index.is_function | index.is_class))
        self._definitions = defined[np.argsort(index["unit.name"][defined], kind="stable")]
        self._names = index["unit.name"][self._definitions]

    def defining(self, names: Array) -> tuple[Array, Array, Array]:
        """For each definition of one of `names`: the name's position, the unit, and how many bear that name."""
        namesakes = self._namesakes(names)
        usable = np.flatnonzero(namesakes <= MAX_NAMESAKES)
        asked, found = matches(names[usable], self._names)
        return usable[asked], self._definitions[found], namesakes[usable[asked]]

    def references(self, units: Array, field: Field = Field.USE) -> Edges:
        return self.resolve(*self._index.held_by(field, units))

    def resolve(self, names: Array, sources: Array) -> Edges:
        """Where each name leads, as seen from the unit that holds it."""
        index = self._index
        reference, target, _ = self.defining(names)
        source = sources[reference]
        here, there = index.file[source], index.file[target]
        imports, importers = index.held_by(Field.IMPORT, index.first_unit[distinct(here)])
        imported = among(_pairs(here, index["file.module"][there]), _pairs(index.file[importers], imports))
        closeness = np.where(here == there, _SAME_FILE, np.where(imported, _IMPORTED, 1))
        closeness *= np.where(index.owner[source] == index.owner[target], _SAME_CLASS, 1)
        family = index["file.family"]
        closeness *= (family[here] == family[there]) | (family[here] == 0)
        kept = (closeness > 0) & (source != target)
        share = closeness[kept] / totals(reference, closeness, len(names))[reference[kept]]
        return Edges(source[kept], target[kept], share, reference[kept])

    def referrers(self, units: Array) -> Edges:
        """The references to some units, from anywhere."""
        names = self._index["unit.name"][units]
        hits = self._index.find(Field.USE, names)
        return Edges(hits.unit, units[hits.term], 1 / np.maximum(self._namesakes(names), 1)[hits.term], hits.term)

    @cached_property
    def is_constructor(self) -> Array:
        index = self._index
        named: Array = among(index["unit.name"], name_hashes(_CONSTRUCTORS)) | (
            index["unit.name"] == index["unit.scope"]
        )
        named &= index.is_function & index.is_class[index.parent]
        return named

    def _namesakes(self, names: Array) -> Array:
        counts: Array = np.searchsorted(self._names, names, "right") - np.searchsorted(self._names, names)
        return counts


def _pairs(files: Array, hashes: Array) -> Array:
    pairs: Array = files.astype(np.int64) << 32 | hashes
    return pairs
