"""BM25: the words that the text shares with a function, its class and its file."""

import re
from collections.abc import Iterator

import numpy as np

from sleuth.codebase.index.arrays import Array, run_starts, totals
from sleuth.codebase.index.segment import Field
from sleuth.codebase.index.view import Hits
from sleuth.codebase.index.words import terms_of
from sleuth.locate.query import Part, routine_terms
from sleuth.locate.search import Feature, Search, quoted, rarity, relative_length, saturated, scaled

_FLOOR = 8
_MAX_CHARS = 2500
_WORD = re.compile(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])")


def features(search: Search) -> Iterator[Feature]:
    index, query, product = search.index, search.query, search.product

    def explain(unit: int) -> str | None:
        words = search.words_in(Field.TEXT, unit)
        return f"shares {quoted(words)} with the text" if words else None

    def measure(hits: Hits, strength: Array, weights: Array) -> Array:
        return scaled(search.summed(hits.unit, strength * weights[hits.term]), product, _FLOOR)

    hits = _outside_tests(search, search.hits(Field.TEXT))
    strength = saturated(hits.times, search.length[hits.unit]) * search.rarity[hits.term]
    title = measure(hits, strength, query.title)
    code = search.hits(Field.CODE)
    code_strength = saturated(code.times, search.length[code.unit], b=0.6) * search.rarity[code.term]
    in_code = measure(code, code_strength, query.whole)
    yield Feature("words.code", in_code, explain)

    # A word that fills the file says nothing about which of its functions is meant.
    starts = _runs(hits, index.file)
    holders = np.diff(starts, append=len(hits.unit))
    strength *= np.repeat(np.log((index.unit_counts[index.file[hits.unit[starts]]] + 1) / holders), holders)
    apart = measure(hits, strength, query.whole)
    yield Feature("words.apart", search.within_file(apart, 0.05), explain)
    yield Feature("words.apart_title", search.within_file(measure(hits, strength, query.title), 0.05), explain)

    # A function answers for those nested in it.
    own = (title + in_code + apart) / 3
    nested = np.flatnonzero(index.is_function[index.parent])
    yield Feature("words.inner", np.maximum(search.spread(index.parent[nested], own[nested]) - own, 0))
    yield Feature("words.class", _in_classes(search, hits))
    yield from _in_files(search, hits)
    yield from _shortened(search)


def _outside_tests(search: Search, hits: Hits) -> Hits:
    kept = np.flatnonzero(~search.index.is_test[hits.unit] | search.product[hits.unit])
    return Hits(*(column[kept] for column in hits))


def _runs(hits: Hits, groups: Array) -> Array:
    return run_starts(hits.term.astype(np.int64) << 32 | groups[hits.unit])


def _grouped(hits: Hits, groups: Array) -> Hits:
    starts = _runs(hits, groups)
    times = np.add.reduceat(hits.times.astype(np.float32), starts) if len(starts) else hits.times
    return Hits(hits.term[starts], groups[hits.unit[starts]], times)


def _in_classes(search: Search, hits: Hits) -> Array:
    owner = search.index.owner
    term, group, times = _grouped(hits, owner)
    sizes = search.summed(owner, search.index["unit.size"])
    length = relative_length(sizes, search.product & (sizes > 0))
    strength = saturated(times, length[group], k=1.5, b=0.6) * (search.rarity * search.query.title)[term]
    values: Array = scaled(search.summed(group, strength), search.product, _FLOOR)[owner]
    return values


def _in_files(search: Search, hits: Hits) -> Iterator[Feature]:
    index, product, files = search.index, search.product_files, len(search.index.paths)

    def explain(unit: int) -> str | None:
        if search.words_in(Field.TEXT, unit):
            return None
        words = search.words_in(Field.TEXT, index.units_in([int(index.file[unit])]))
        return f"its file shares {quoted(words)} with the text" if words else None

    term, file, times = _grouped(hits, index.file)
    length = relative_length(totals(index.file, index["unit.size"], files), product)
    rare = rarity(totals(term, product[file], len(search.query.terms)), int(product.sum()))
    strength = saturated(times, length[file], k=3, b=0.8) * rare[term]
    for name, weights in (("file_written", search.query.written), ("file_whole", search.query.whole)):
        values = scaled(totals(file, strength * weights[term], files), product, _FLOOR)
        yield Feature(f"words.{name}", values, explain, of_files=True)


def _shortened(search: Search) -> Iterator[Feature]:
    """Code shortens words, and prose runs them together: `attr` for attribute, `tex` in usetex."""
    index, parts, routine = search.index, search.query.parts, routine_terms()
    words = {word.lower() for word in _WORD.findall(f"{parts[Part.TITLE]} {parts[Part.PROSE]}"[:_MAX_CHARS])}
    telling = (word for word in words if not routine.issuperset(terms_of(word.encode())))
    guesses = {piece for word in telling for piece in _pieces(word[:30])}
    terms = {term for guess in guesses for term in terms_of(guess.encode())}
    pieces = np.array(sorted(terms.difference(routine, search.query.terms.tolist())), np.uint32)
    hits = index.find(Field.TEXT, pieces)
    rare = search.rarity_in(hits, len(pieces))
    strength = saturated(hits.times, search.length[hits.unit]) * rare[hits.term]
    yield Feature("words.pieces", scaled(search.summed(hits.unit, strength), search.product, 40), is_prior=True)
    hits = index.find(Field.NAME, pieces)
    yield Feature("words.pieces_in_name", search.summed(hits.unit, rare[hits.term]) / 10, is_prior=True)


def _pieces(word: str) -> list[str]:
    return [word[:end] for end in range(3, min(7, len(word) - 1))] + [word[start:] for start in range(3, len(word) - 3)]
