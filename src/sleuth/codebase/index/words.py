"""How text becomes search terms. Code and queries go through the same steps, and the index keeps only hashes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, count
from zlib import crc32

import numpy as np
from Stemmer import Stemmer

from sleuth.codebase.index.arrays import Array, offsets, ranges

LONGEST_TOKEN = 80
PHRASE_TOKENS = 3

_TOKEN_BYTES = bytes(byte if chr(byte).isalnum() or byte == ord("_") or byte > 127 else 32 for byte in range(256))
_PART = re.compile(rb"[A-Z]{2,}s(?![a-z])|[A-Z]?[a-z\x80-\xff]+|[A-Z]+(?![a-z])|\d+")
_FILLER = frozenset(
    b"a about also am an and are as at be because been being but by can cls could def did do does doesn don for from "
    b"had has have he her here his how i if in into is isn it its just ll may me might my of on or our re self she "
    b"should so some such than that the their them then there these they this those to too us ve very was we were "
    b"what when where which while who why will with would you your".split()
)
_STEMMER = Stemmer("english", 0)


def name_hash(name: str) -> int:
    """An identifier exactly as it is spelled."""
    return crc32(name.encode(errors="replace"))


def name_hashes(names: Iterable[str]) -> Array:
    return np.fromiter(map(name_hash, names), np.uint32)


def tokens_of(text: bytes) -> list[bytes]:
    return text.translate(_TOKEN_BYTES).split()


def terms_of(token: bytes) -> list[int]:
    """The stem of each word in an identifier, and of the whole: `parseURLs` and `parse_url` share their last term."""
    if len(token) > LONGEST_TOKEN:
        return []
    parts = [token] if token.islower() and token.isalpha() else [part.lower() for part in _PART.findall(token)]
    words = [part for part in parts if len(part) > 1 and part not in _FILLER and not part.isdigit()]
    if len(parts) > 1:
        words.append(b"".join(parts))
    return [crc32(_STEMMER.stemWord(word) if word.isascii() else word) for word in words]


class Tokens:
    """Every identifier, word and number of a UTF-8 text, in order. Each distinct one is analysed once."""

    def __init__(self, text: bytes) -> None:
        self._spaced = text.translate(_TOKEN_BYTES)
        numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
        self.ids: Array = np.fromiter(map(numbers.__getitem__, self._spaced.split()), np.int32)
        """For each token, its position in `vocabulary`."""
        self.vocabulary = list(numbers)

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """The byte at which each token starts, and the one after its end."""
        inside = np.frombuffer(b" " + self._spaced + b" ", np.uint8) != ord(" ")
        edges = np.flatnonzero(inside[1:] != inside[:-1])
        return edges[::2], edges[1::2]

    @cached_property
    def names(self) -> Array:
        """The `name_hash` of each token."""
        return np.fromiter(map(crc32, self.vocabulary), np.uint32)[self.ids]

    @cached_property
    def terms(self) -> tuple[Array, Array]:
        """Every term of every token, and the position of the token that it came from."""
        analysed = list(map(terms_of, self.vocabulary))
        sizes = np.fromiter(map(len, analysed), np.int64)
        flat = np.fromiter(chain.from_iterable(analysed), np.uint32)
        lengths = sizes[self.ids]
        return flat[ranges(offsets(sizes)[self.ids], lengths)], np.repeat(np.arange(len(lengths)), lengths)

    @cached_property
    def phrases(self) -> Array:
        """A hash of the `PHRASE_TOKENS` tokens that start at each position, whatever stands between them."""
        hashes = np.zeros(max(0, len(self.ids) - PHRASE_TOKENS + 1), np.uint32)
        for step in range(PHRASE_TOKENS):
            hashes = hashes * np.uint32(0x9E3779B1) + self.names[step : step + len(hashes)]
        return hashes
