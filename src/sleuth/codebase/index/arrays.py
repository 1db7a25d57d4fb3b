"""Named arrays as checksummed bytes, and the few array operations that the index is built from."""

import json
import zlib
from mmap import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]

_ALIGNMENT = 8


def pack(arrays: Arrays) -> bytes:
    """A checksum, the length of a header, the header, then each one-dimensional array."""
    header = json.dumps([(name, array.dtype.str, len(array)) for name, array in arrays.items()]).encode()
    parts = [header, *(array.tobytes() for array in arrays.values())]
    padded = (piece for part in parts for piece in (part, bytes(-len(part) % _ALIGNMENT)))
    body = b"".join([len(header).to_bytes(4, "little"), *padded])
    return zlib.crc32(body).to_bytes(4, "little") + body


def is_intact(packed: bytes | mmap) -> bool:
    return len(packed) > 8 and zlib.crc32(memoryview(packed)[4:]) == int.from_bytes(packed[:4], "little")


def unpack(packed: bytes | mmap) -> Arrays:
    """Views of `packed`, which must be intact. Nothing is copied."""
    offset = 8 + int.from_bytes(packed[4:8], "little")
    arrays = {}
    for name, dtype, length in json.loads(packed[8:offset]):
        offset += -offset % _ALIGNMENT
        arrays[name] = np.frombuffer(packed, dtype, length, offset)
        offset += arrays[name].nbytes
    return arrays


def ranges(starts: Array, lengths: Array) -> Array:
    """`range(start, start + length)` for each pair, end to end."""
    lengths = lengths.astype(np.int64)
    positions: Array = np.repeat(starts - offsets(lengths), lengths)
    positions += np.arange(len(positions))
    return positions


def offsets(lengths: Array) -> Array:
    """Where each of some consecutive runs starts."""
    return np.cumsum(lengths, dtype=np.int64) - lengths.astype(np.int64)


def matches(wanted: Array, ordered: Array) -> tuple[Array, Array]:
    """Every pair of positions at which `wanted` and the sorted array `ordered` hold the same value."""
    starts = np.searchsorted(ordered, wanted, "left")
    lengths = np.searchsorted(ordered, wanted, "right") - starts
    return np.repeat(np.arange(len(wanted)), lengths), ranges(starts, lengths)


def run_starts(values: Array) -> Array:
    """The positions at which a value differs from the one before."""
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def distinct(values: Array) -> Array:
    """Sorted, without repeats. `np.unique` would import masked arrays, which takes longer than a whole search."""
    ordered = np.sort(values)
    kept: Array = ordered[run_starts(ordered)]
    return kept


def among(values: Array, wanted: Array) -> Array:
    """For each of `values`, whether `wanted` holds it."""
    if not len(wanted):
        return np.zeros(len(values), bool)
    ordered = np.sort(wanted)
    found: Array = ordered[np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)] == values
    return found


def largest(positions: Array, values: Array, length: int) -> Array:
    """At each position, the largest value given for it, or 0."""
    result = np.zeros(length, np.float32)
    np.maximum.at(result, positions, values.astype(np.float32))
    return result


def totals(positions: Array, values: Array | None, length: int) -> Array:
    """At each position, the sum of the values given for it. Without values, their number."""
    return np.bincount(positions, values, length).astype(np.float32)


def best(values: Array, limit: int) -> Array:
    """The positions of the largest positive values, largest first."""
    positive = np.flatnonzero(values > 0)
    if len(positive) > limit:
        positive = positive[values[positive] >= np.partition(values[positive], -limit)[-limit]]
    return positive[np.argsort(-values[positive], kind="stable")[:limit]]


def joined(parts: list[Array], dtype: type = np.int64) -> Array:
    return np.concatenate(parts) if parts else np.zeros(0, dtype)
