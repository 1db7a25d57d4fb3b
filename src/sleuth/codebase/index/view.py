"""The index as it is searched: the current version of each file, whichever segment holds it."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sleuth.codebase.index.arrays import Array, Arrays, distinct, joined, matches, offsets, ranges
from sleuth.codebase.index.segment import KINDS, Field, units_of
from sleuth.codebase.index.units import Shape
from sleuth.codebase.kinds import FileKind


class Hits(NamedTuple):
    """One row for each term and unit that holds it. A term's rows for one file are adjacent."""

    term: Array
    """Its position among the terms that were asked for."""
    unit: Array
    times: Array


def place(segments: Sequence[Arrays], keys: Array) -> tuple[Array, Array]:
    """For each key, the first segment that holds it and its position there. The segment is -1 if none does."""
    homes, slots = np.full(len(keys), -1), np.zeros(len(keys), np.int64)
    order = np.argsort(keys)
    ordered = keys[order]
    for number in reversed(range(len(segments))):
        held, wanted = matches(segments[number]["file.key"], ordered)
        homes[order[wanted]], slots[order[wanted]] = number, held
    return homes, slots


class Index:
    """Files are numbered in the order of their paths, and units file by file."""

    def __init__(
        self,
        segments: Sequence[Arrays],
        paths: list[str],
        keys: Array,
        release: Callable[[], None] = lambda: None,
        unsaved: OSError | None = None,
    ) -> None:
        """`release` is called whenever a search is done with a segment's memory."""
        self.paths = paths
        self.unsaved = unsaved
        """Why it could not be written to the cache."""
        self._release = release
        homes, slots = place(segments, keys)
        used = distinct(homes)
        self._segments = [segments[home] for home in used]
        self._homes = np.searchsorted(used, homes)
        held = [np.flatnonzero(homes == home) for home in used]
        self._moves = {"file": [(slots[files], files) for files in held]}
        self._columns: Arrays = {}
        self.unit_counts = self["file.units"]
        self.first_unit = offsets(self.unit_counts)
        self.file = np.repeat(np.arange(len(paths), dtype=np.int32), self.unit_counts)
        """The file of each unit."""
        self._moves["unit"], self._numbers = [], []
        for segment, files in zip(self._segments, held, strict=True):
            inside, outside = units_of(segment, slots[files]), self.units_in(files)
            self._moves["unit"].append((inside, outside))
            self._numbers.append(np.full(len(segment["unit.start"]), -1, np.int32))
            self._numbers[-1][inside] = outside

    def __getitem__(self, column: str) -> Array:
        """A value for each file or each unit. `segment.py` lists the columns."""
        if column not in self._columns:
            moves = self._moves[column.partition(".")[0]]
            dtype = self._segments[0][column].dtype if moves else np.int32
            gathered = self._columns[column] = np.empty(sum(len(inside) for inside, _ in moves), dtype)
            for segment, (inside, outside) in zip(self._segments, moves, strict=True):
                gathered[outside] = segment[column][inside]
        return self._columns[column]

    def __len__(self) -> int:
        return len(self.file)

    def find(self, field: Field, terms: Array) -> Hits:
        found: tuple[list[Array], ...] = ([], [], [])
        for segment, numbers in zip(self._segments, self._numbers, strict=True):
            asked, rows = matches(terms, segment[f"{field}.term"])
            units = numbers[segment[f"{field}.unit"][rows]]
            current = units >= 0
            for parts, column in zip(
                found, (asked.astype(np.int32), units, segment[f"{field}.count"][rows]), strict=True
            ):
                parts.append(column[current])
            self._release()
        return Hits(*(joined(parts, np.int32) for parts in found))

    def held_by(self, field: Field, units: Array) -> tuple[Array, Array]:
        """Each term that some units hold, and the unit that holds it."""
        wanted = np.zeros(len(self) + 1, bool)
        wanted[units] = True
        terms, holders = [], []
        for home in sorted(set(self._homes[self.file[units]].tolist())):
            segment, numbers = self._segments[home], self._numbers[home]
            rows = np.flatnonzero(wanted[numbers].take(segment[f"{field}.unit"]))
            terms.append(segment[f"{field}.term"][rows])
            holders.append(numbers[segment[f"{field}.unit"][rows]])
            self._release()
        return joined(terms, np.uint32), joined(holders)

    def symbol(self, unit: int) -> str | None:
        """Its name, qualified within its file. A window has none."""
        home = self._homes[self.file[unit]]
        segment, position = self._segments[home], int(np.argmax(self._numbers[home] == unit))
        start = int(segment["unit.name_bytes"][:position].sum())
        name = segment["names"][start : start + int(segment["unit.name_bytes"][position])]
        return name.tobytes().decode(errors="ignore") or None

    def path(self, unit: int) -> str:
        return self.paths[int(self.file[unit])]

    def file_number(self, path: str) -> int | None:
        number = bisect_left(self.paths, path)
        return number if self.paths[number : number + 1] == [path] else None

    def units_in(self, files: Array | list[int]) -> Array:
        return ranges(self.first_unit[files], self.unit_counts[files])

    def unit_at(self, file: int, line: int) -> int | None:
        """The innermost unit that holds `line`."""
        units = self.units_in([file])
        holders = units[(self["unit.start"][units] <= line) & (line <= self["unit.end"][units])]
        return int(holders[-1]) if len(holders) else None

    def files_of_kind(self, *kinds: FileKind) -> Array:
        chosen: Array = np.array([kind in kinds for kind in KINDS])[self["file.kind"]]
        return chosen

    @cached_property
    def is_test(self) -> Array:
        tests: Array = self.files_of_kind(FileKind.TEST)[self.file] | self["unit.test"].astype(bool)
        return tests

    @cached_property
    def is_product(self) -> Array:
        """The units of the product's own source, without its tests."""
        product: Array = self.files_of_kind(FileKind.SOURCE)[self.file] & ~self.is_test
        return product

    @cached_property
    def is_function(self) -> Array:
        functions: Array = self["unit.shape"] == Shape.FUNCTION
        return functions

    @cached_property
    def is_class(self) -> Array:
        classes: Array = self["unit.shape"] == Shape.CLASS
        return classes

    @cached_property
    def parent(self) -> Array:
        """The unit that encloses each, or else itself."""
        parents: Array = np.arange(len(self), dtype=np.int32) - self["unit.depth"]
        return parents

    @cached_property
    def owner(self) -> Array:
        """Each method's class. Any other unit owns itself."""
        return np.where(self.is_class[self.parent] & ~self.is_class, self.parent, np.arange(len(self), dtype=np.int32))
