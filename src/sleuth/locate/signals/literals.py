"""Messages: runs of words that the text shares with a string literal."""

import re
from collections.abc import Iterator

import numpy as np

from sleuth.codebase.index.arrays import among, distinct, totals
from sleuth.codebase.index.segment import Field
from sleuth.codebase.index.words import PHRASE_TOKENS, Tokens, terms_of
from sleuth.locate.emptiness import is_empty
from sleuth.locate.search import Feature, Search, quoted

_MAX_TOKENS = 4000
_SHOWN_TOKENS = 6


def features(search: Search) -> Iterator[Feature]:
    text = search.query.text.encode(errors="replace")
    tokens = Tokens(text)
    in_order = tokens.phrases[:_MAX_TOKENS]
    phrases = distinct(in_order)
    hits = search.index.find(Field.LITERAL, phrases)
    values = np.log1p(search.summed(hits.unit, 1 / totals(hits.term, None, len(phrases))[hits.term]))

    def explain(unit: int) -> str | None:
        shared = among(in_order, phrases[hits.term[hits.unit == unit]])
        edges = np.flatnonzero(np.diff(shared, prepend=False, append=False))
        first, end = max(zip(edges[::2], edges[1::2], strict=True), key=lambda run: run[1] - run[0])
        last = min(end + PHRASE_TOKENS - 1, first + _SHOWN_TOKENS) - 1
        message = text[tokens.bounds[0][first] : tokens.bounds[1][last]].decode(errors="replace")
        tells = any(terms_of(word.encode()) and not is_empty(word) for word in re.findall(r"\w+", message))
        return f"holds the text {quoted([' '.join(message.split())])}" if tells and values[unit] > 0.4 else None

    yield Feature("literals.shared", values, explain, firm_from=1)
