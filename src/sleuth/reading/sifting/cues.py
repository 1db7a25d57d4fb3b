"""Finds hundreds of literal cues in a block of bytes, in little more than one pass.

Searching for each cue in turn would take a pass for each. Instead, the three bytes at each position are hashed into a
table. A cue can be there only if all its own triples are in the table. The few that pass are then looked for by their
rarest bytes.
"""

from collections.abc import Container, Iterator, Sequence
from functools import cache, reduce

import numpy as np
from numpy.typing import NDArray

_TABLE_BITS = 18
# The eight zero bits at its end push the fourth byte of each word out of the product.
_MULTIPLIER = np.uint32(0x3779B100)
_SHORTEST = 3
_SAMPLE_STEP = 61
_RAREST_BYTES = 3


class CueFinder:
    def __init__(self, cues: Sequence[bytes]) -> None:
        self._short = [cue for cue in cues if len(cue) < _SHORTEST]
        self._cues = [cue for cue in cues if len(cue) >= _SHORTEST]
        triples = [np.concatenate(list(_hashes(cue))) for cue in self._cues]
        self._triples = np.concatenate(triples)
        self._starts = np.cumsum([0, *map(len, triples[:-1])])

    def find(self, block: bytes, ignored: Container[bytes] = ()) -> Iterator[tuple[bytes, list[int]]]:
        """Each cue that is in `block`, with all its positions."""
        data = np.frombuffer(block, np.uint8)
        frequency = np.bincount(data[::_SAMPLE_STEP], minlength=256).tolist()
        equal = cache(lambda byte: data == byte)
        for cue in (*self._candidates(block), *self._short):
            starts = len(block) - len(cue) + 1
            if cue in ignored or starts < 1 or not all(frequency[byte] or byte in block for byte in cue):
                continue
            offsets = sorted(range(len(cue)), key=lambda offset: frequency[cue[offset]])
            masks = (equal(cue[offset])[offset : offset + starts] for offset in offsets[:_RAREST_BYTES])
            positions = np.flatnonzero(reduce(np.bitwise_and, masks))
            for offset in offsets[_RAREST_BYTES:]:
                if positions.size:
                    positions = positions[data[positions + offset] == cue[offset]]
            if positions.size:
                yield cue, positions.tolist()

    def _candidates(self, block: bytes) -> list[bytes]:
        seen = np.zeros(1 << _TABLE_BITS, dtype=np.bool_)
        for hashes in _hashes(block):
            seen[hashes] = True
        possible = np.logical_and.reduceat(seen[self._triples], self._starts)
        return [self._cues[index] for index in np.flatnonzero(possible)]


def count_lines(data: bytes, start: int, end: int) -> int:
    """As `bytes.count` for a newline, which is several times slower."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8)[start:end] == ord("\n")))


def _hashes(data: bytes) -> Iterator[NDArray[np.intp]]:
    padded = data + b"\0"
    for offset in range(min(4, len(padded))):
        words = np.frombuffer(padded, "<u4", (len(padded) - offset) // 4, offset) * _MULTIPLIER
        words >>= np.uint32(32 - _TABLE_BITS)
        yield words.astype(np.intp)
