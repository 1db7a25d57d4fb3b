"""Tests as a bridge: from those that failed, or else those most like the text, to the code that they exercise."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sleuth.codebase.index.arrays import Array, best, totals
from sleuth.codebase.index.segment import Field
from sleuth.codebase.kinds import module_name
from sleuth.locate.search import Feature, Search, saturated, scaled

_SIMILAR_TESTS = 20
_TEST_AFFIX = re.compile(r"^tests?_?|[_.-]?(?:tests?|spec)$")


def features(search: Search) -> Iterator[Feature]:
    index = search.index
    weights = np.zeros(len(index), np.float32)
    weights[[each.unit for each in search.failed_tests]] = 1
    failed = bool(weights.any())
    if not failed:
        weights = _similar(search)
    weights /= max(float(weights.sum()), 1e-9)
    files = totals(index.file, weights, len(index.paths))
    twins, tests = _twins(search, files)

    def explain(unit: int) -> str | None:
        file = int(index.file[unit])
        name = index.paths[tests[file]].rpartition("/")[2]
        if failed:
            return f"{name} tests its file"
        return f"{name}, which tests its file, is much like the text" if twins[file] > 0.3 else None

    yield Feature("tests.twin", np.sqrt(twins), explain, of_files=True)
    yield Feature("tests.together", np.sqrt(search.changes.along_with(files)), of_files=True)


def _similar(search: Search) -> Array:
    index, query, tests = search.index, search.query, search.index.is_test
    hits, names, paths = map(search.hits, (Field.TEXT, Field.NAME, Field.PATH))
    strength = saturated(hits.times, search.length[hits.unit]) * search.rarity[hits.term]
    whole, title = (search.summed(hits.unit, strength * each[hits.term]) for each in (query.whole, query.title))
    worth = search.rarity * query.title
    named = search.summed(names.unit, worth[names.term])
    filed = search.by_file(search.summed(paths.unit, worth[paths.term]))[index.file]
    likeness = scaled(whole, tests, 8) + scaled(title, tests, 8)
    likeness += (scaled(named, tests, 8) + scaled(filed, tests, 8)) / 2
    chosen = best(likeness * tests, _SIMILAR_TESTS)
    return search.spread(chosen, np.exp(3 * likeness[chosen]))


def _twins(search: Search, weights: Array) -> tuple[Array, dict[int, int]]:
    """The files that the tests' files are named after, as `cart.js` for `cart.spec.js`, and the test of each."""
    paths = search.index.paths
    by_name = defaultdict(list)
    for file in np.flatnonzero(search.product_files).tolist():
        by_name[module_name(paths[file]).lower().strip("_")].append(file)
    values, tests = np.zeros(len(paths), np.float32), {}
    for test in best(weights, 10).tolist():
        folders = paths[test].lower().split("/")[:-1]
        name = _TEST_AFFIX.sub("", module_name(paths[test]).lower()) or "".join(folders[-1:])
        nearness = {file: len(set(paths[file].lower().split("/")).intersection(folders)) for file in by_name[name]}
        most = max(nearness.values(), default=0)
        twins = [file for file, shared in nearness.items() if shared == most and file not in tests]
        for file in twins:
            values[file], tests[file] = weights[test] / len(twins), test
    return values, tests
