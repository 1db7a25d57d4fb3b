"""Inside one file: the helpers of its best matches, the rest of their class, and code that uses the same names."""

from collections.abc import Iterator

import numpy as np

from sleuth.codebase.index.arrays import Array, distinct, matches, totals
from sleuth.codebase.index.segment import Field
from sleuth.locate.focus import Focus
from sleuth.locate.search import Feature, Search


def features_around(search: Search, focus: Focus) -> Iterator[Feature]:
    index, local = search.index, focus.local
    names, holders = index.held_by(Field.USE, focus.units)
    pairs = index.file[holders].astype(np.int64) << 32 | names
    yield Feature("neighbours.helper", np.sqrt(_helpers(search, focus, pairs, holders)), is_prior=True)

    members = search.summed(index.owner, np.ones(len(index)))[index.owner]
    others = np.maximum(search.summed(index.owner, local)[index.owner] - local, 0)
    yield Feature("neighbours.class", np.sqrt(others / np.sqrt(members)), is_prior=True)

    beside = np.zeros(len(index), np.float32)
    same_file = index.file[1:] == index.file[:-1]
    beside[1:] += local[:-1] * same_file
    beside[:-1] += local[1:] * same_file
    yield Feature("neighbours.beside", np.sqrt(beside), is_prior=True)

    breadth = np.sqrt(search.summed(holders, np.ones(len(holders))) + 1)
    given = (local / breadth)[holders]
    group = np.searchsorted(distinct(pairs), pairs)
    received = (np.bincount(group, given)[group] - given) / np.bincount(group)[group]
    yield Feature(
        "neighbours.shared", 3 * np.sqrt(search.summed(holders, np.maximum(received, 0)) / breadth), is_prior=True
    )


def _helpers(search: Search, focus: Focus, pairs: Array, holders: Array) -> Array:
    index = search.index
    functions = focus.units[index.is_function[focus.units]]
    defined = index.file[functions].astype(np.int64) << 32 | index["unit.name"][functions]
    order = np.argsort(defined, kind="stable")
    reference, found = matches(pairs, defined[order])
    source, target = holders[reference], functions[order[found]]
    closeness = np.where(index.owner[source] == index.owner[target], 4, 1)
    share = closeness / totals(reference, closeness, len(pairs))[reference]
    crowd = (search.summed(source, share)[source] + 1) * search.summed(target, share)[target]
    return search.summed(target, share * focus.local[source] / np.sqrt(crowd))
