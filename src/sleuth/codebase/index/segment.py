"""An immutable part of the index: some files, their units, and for each field the units that hold each term.

file.key, .kind, .units     its hash, its position in KINDS, and how many units it has
file.module, .family        the hash of the name that imports it; equal for languages that call each other, else 0
file.path_size              how many terms its path has
unit.start, .end, .header, .shape, .depth, .test     as in `Unit`
unit.name, .scope           the hashes of the last two parts of its qualified name
unit.size, .name_size       how many terms it and its name have
unit.calls, .branches       how many of each it holds
unit.hook                   the language calls it, not the program, as with `__eq__` or `operator<`
unit.name_bytes, names      the qualified names end to end: the only text that is kept in the clear
FIELD.term, .unit, .count   sorted by term, then by unit
"""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from sleuth.codebase.index.arrays import Array, Arrays, offsets, ranges, run_starts
from sleuth.codebase.kinds import FileKind

KINDS = tuple(FileKind)
"""`file.kind` is a position in this."""

Document = tuple[int, str, bytes]
"""A file's key, path and content."""


class Field(StrEnum):
    TEXT = "text"
    """The stemmed words of the whole unit."""
    CODE = "code"
    """Those outside its comments. Like `QUOTED` and `LITERAL`, it is kept for the product's source only."""
    NAME = "name"
    """Those of its own name."""
    PATH = "path"
    """Those of its file's path. Like `IMPORT`, it is held by the file's first unit."""
    USE = "use"
    """Identifiers in its code, exactly as spelled."""
    QUOTED = "quoted"
    """Tokens in its string literals, exactly as spelled."""
    BASE = "base"
    """The names after a class's own in its declaration."""
    IMPORT = "import"
    LITERAL = "literal"
    """Phrases in its string literals."""


def postings(field: Field, terms: Array, units: Array) -> Arrays:
    """A field's arrays, from one term and unit for each occurrence."""
    pairs = terms.astype(np.uint64) << np.uint64(32) | units.astype(np.uint64)
    pairs.sort()
    starts = run_starts(pairs)
    counts = np.minimum(np.diff(starts, append=len(pairs)), 255)
    return _columns(field, pairs[starts], counts)


def merge(segments: Sequence[Arrays], kept: Sequence[Array]) -> Arrays:
    """One segment with the files at the positions `kept` of each, which are in ascending order."""
    parts = [_only(segment, files) for segment, files in zip(segments, kept, strict=True)]
    firsts = offsets(np.array([len(part["unit.start"]) for part in parts]))
    merged = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    for field in Field:
        units = np.concatenate([part[f"{field}.unit"] + first for part, first in zip(parts, firsts, strict=True)])
        pairs = merged[f"{field}.term"].astype(np.uint64) << np.uint64(32) | units.astype(np.uint64)
        order = np.argsort(pairs, kind="stable")
        merged |= _columns(field, pairs[order], merged[f"{field}.count"][order])
    return merged


def units_of(segment: Arrays, files: Array) -> Array:
    """The positions of the units of some of its files."""
    return ranges(offsets(segment["file.units"])[files], segment["file.units"][files])


def _columns(field: Field, pairs: Array, counts: Array) -> Arrays:
    units = pairs.astype(np.uint32)
    return {
        f"{field}.term": (pairs >> np.uint64(32)).astype(np.uint32),
        f"{field}.unit": units.astype(np.min_scalar_type(units.max(initial=0))),
        f"{field}.count": counts.astype(np.uint8),
    }


def _only(segment: Arrays, files: Array) -> Arrays:
    units = units_of(segment, files)
    part = {name: column[files] for name, column in segment.items() if name.startswith("file.")}
    part |= {name: column[units] for name, column in segment.items() if name.startswith("unit.")}
    sizes = segment["unit.name_bytes"]
    part["names"] = segment["names"][ranges(offsets(sizes)[units], sizes[units])]
    renumbered = np.full(len(sizes), -1)
    renumbered[units] = np.arange(len(units))
    for field in Field:
        holders = renumbered[segment[f"{field}.unit"]]
        alive = holders >= 0
        part[f"{field}.unit"] = holders[alive]
        part |= {name: segment[name][alive] for name in (f"{field}.term", f"{field}.count")}
    return part
