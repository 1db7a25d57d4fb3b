"""The words that the text shares with the name of a function, of its class and of its file."""

from collections.abc import Iterator

import numpy as np

from sleuth.codebase.index.arrays import Array, among, run_starts, totals
from sleuth.codebase.index.segment import Field
from sleuth.locate.search import Feature, Search, quoted, rarity, relative_length, saturated, scaled

_FLOOR = 8


def features(search: Search) -> Iterator[Feature]:
    index, query = search.index, search.query
    hits = search.hits(Field.NAME)
    words = np.maximum(index["unit.name_size"], 1).astype(np.float32)

    def own(unit: int) -> str | None:
        found = search.words_in(Field.NAME, unit, 2)
        return f"its name matches {quoted(found)}" if found else None

    def owner(unit: int) -> str | None:
        found = search.words_in(Field.NAME, int(index.owner[unit]), 2)
        return f"its {'name' if index.is_class[unit] else 'class'} matches {quoted(found)}" if found else None

    def of_class(values: Array) -> Array:
        inherited: Array = (values * index.is_class)[index.owner]
        return inherited

    rare = search.rarity + search.rarity_in(hits, len(query.terms))
    strength = saturated(1, words[hits.unit] / 3, b=0.6) * rare[hits.term]
    title = search.summed(hits.unit, strength * query.title[hits.term])
    yield Feature("names.title_in_file", search.within_file(title * index.is_function, 3), own)
    yield Feature("names.covered", search.summed(hits.unit, 1 / words[hits.unit]) * index.is_function, own)
    yield Feature("names.class_title", scaled(of_class(title), search.product, _FLOOR), owner)

    strength = _apart(search) * search.rarity[hits.term] / np.sqrt(words[hits.unit])
    title, written = (
        search.within_file(search.summed(hits.unit, strength * each[hits.term]), 5)
        for each in (query.title, query.written)
    )
    yield Feature("names.apart", written * index.is_function, own)
    yield Feature("names.class_apart", of_class(title + written) / 2, owner)
    yield _path(search)


def _apart(search: Search) -> Array:
    """For each hit, how well its word tells the unit from the others of its file."""
    index, hits, in_path = search.index, search.hits(Field.NAME), search.hits(Field.PATH)
    files = index.file[hits.unit]
    pairs = hits.term.astype(np.int64) << 32 | files
    holders = np.diff(run_starts(pairs), append=len(pairs))
    apart: Array = np.log((index.unit_counts[files] + 1) / np.repeat(holders, holders))
    apart[among(pairs, in_path.term.astype(np.int64) << 32 | index.file[in_path.unit])] /= 2
    return apart


def _path(search: Search) -> Feature:
    index, product, hits = search.index, search.product_files, search.hits(Field.PATH)
    files = index.file[hits.unit]
    holders = totals(hits.term, product[files], len(search.query.terms))

    def explain(unit: int) -> str | None:
        # A trace spells out every path in it, which is no news.
        telling = (holders <= max(1, product.sum() / 2)) & (search.query.written > 0) & (not search.query.is_output)
        terms = hits.term[(files == index.file[unit]) & telling[hits.term]]
        found = search.telling(terms, 2)
        return f"its path matches {quoted(found)}" if found else None

    length = relative_length(index["file.path_size"], product)
    strength = (
        saturated(1, length[files], b=0.5) * (rarity(holders, int(product.sum())) * search.query.whole)[hits.term]
    )
    return Feature("names.path", scaled(totals(files, strength, len(index.paths)), product, 4), explain, of_files=True)
