"""How typical a text's words are of each class. `lexicon.tsv` holds a weight for each word or pair, and each class.

People describe one symptom in endless ways, and no list of phrases covers them. The weights are fitted to labelled
symptoms by `benchmarks/fit_lexicon.py`.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sleuth.triage.language.phrases import Hit
from sleuth.triage.language.sentences import Sentence

FILE = Path(__file__).with_name("lexicon.tsv")
SCALE = 10
"""Weights are stored as whole tenths."""
ALWAYS = "*"
"""The row that every text gets."""

FEWEST_TERMS = 10
"""A text with fewer counts as having this many, so that two or three words cannot be conclusive."""

_MOST_WORDS = 250
_QUOTED_WORDS = 7
_TALLY = re.compile(
    r"(?:\d (?:deselected|skipped|x?passed|xfailed|warnings?)|(?:Ran \d+|no) tests?(?: ran)?) in \d|\[no tests? [ft]"
)
"""A runner's last line gives a time, and makes no complaint of it."""


@dataclass(frozen=True, slots=True)
class Leaning:
    logits: dict[str, float]
    _placed: Sequence[tuple[Sentence, int, dict[str, float]]]

    def quote(self, label: str) -> str:
        """The few consecutive words that speak most for `label`."""
        gains: dict[Sentence, list[float]] = {}
        for sentence, position, weights in self._placed:
            gains.setdefault(sentence, [0.0] * len(sentence.words))[position] += weights[label]
        spans = (
            (sum(gain[first : first + _QUOTED_WORDS]), sentence, first)
            for sentence, gain in gains.items()
            for first in range(max(len(gain) - _QUOTED_WORDS, 0) + 1)
        )
        _, sentence, first = max(spans, key=lambda span: span[0])
        return sentence.quote(first, min(first + _QUOTED_WORDS, len(sentence.words)) - 1)


def terms(sentences: Sequence[Sentence]) -> Iterator[tuple[str, Sentence, int]]:
    """Each stemmed word and pair of neighbours near the text's start, with where it stands."""
    from Stemmer import Stemmer

    stemmer, room = Stemmer("english"), _MOST_WORDS
    for sentence in sentences:
        stems = ["0" if word[0].isdigit() and len(word) != 3 else word for word in stemmer.stemWords(sentence.words)]
        for position, stem in enumerate(stems[:room]):
            yield stem, sentence, position
            if position:
                yield f"{stems[position - 1]} {stem}", sentence, position
        room = max(room - len(stems), 0)


def leaning(sentences: Sequence[Sentence], denied: Sequence[Hit] = ()) -> Leaning | None:
    """None if no word of the text is known. The words of a `denied` phrase do not speak for its class."""
    sentences = [each for each in sentences if not _TALLY.search(each.text)]
    found = {term: (sentence, position) for term, sentence, position in reversed(list(terms(sentences)))}
    placed = [(*place, weights) for term, place in found.items() if (weights := _weights(term))]
    if not placed:
        return None
    # The pair that ends on the next word holds the phrase's last.
    muted = {(id(hit.sentence), at, hit.rule.label) for hit in denied for at in (*hit.words, hit.words.stop)}
    for sentence, position, weights in placed if muted else ():
        weights.update({label: min(weights[label], 0) for label in weights if (id(sentence), position, label) in muted})
    length = math.sqrt(max(len(placed), FEWEST_TERMS))
    logits = {label: bias + sum(each[2][label] for each in placed) / length for label, bias in _weights(ALWAYS).items()}
    return Leaning(logits, placed)


def _weights(term: str) -> dict[str, float]:
    labels, rows = _table()
    row = rows[min(bisect_left(rows, f"{term}\t"), len(rows) - 1)].split("\t")
    return {label: int(each) / SCALE for label, each in zip(labels, row[1:], strict=True)} if row[0] == term else {}


@cache
def _table() -> tuple[list[str], list[str]]:
    """The classes, and the rows in sorted order. Few rows are ever needed, so none is parsed here."""
    header, *rows = FILE.read_text(encoding="utf-8").splitlines()
    return header.split("\t")[1:], rows
