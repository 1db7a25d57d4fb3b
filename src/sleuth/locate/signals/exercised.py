"""The functions that a failed test calls, above all on the line where it failed, and those that they call in turn."""

import re
from collections.abc import Iterator

import numpy as np

from sleuth.codebase.index.arrays import Array, best
from sleuth.codebase.index.words import name_hashes
from sleuth.locate.reach import with_set_up
from sleuth.locate.search import Feature, Search
from sleuth.locate.stacks import FailedTest

_MAX_LINES = 200
_FOLLOWED = 60
_EARLIER = 0.8
"""Each line before the failing one counts for this much of the next."""
_LEAST = 0.25
_TOKEN = re.compile(r"""("[^"\n]{0,300}+"|'[^'\n]{0,300}+')|(\.|->|::)?\b([^\W\d]\w*+)([?!]?\s?[(<{])?""")


def features(search: Search) -> Iterator[Feature]:
    index = search.index
    direct = np.zeros(len(index), np.float32)
    for test in search.failed_tests:
        direct = np.maximum(direct, _called(search, test) * (0.5 if test.is_broken else 1))
    built = direct[index.owner] * search.graph.is_constructor
    called = np.maximum(direct * index.is_function, built * _LEAST)

    causes = {each.failure.fingerprint for each in search.failed_tests}
    test_named = "a failing test" if len(causes) > 1 else "the failing test"

    def explain(unit: int) -> str | None:
        return f"{test_named} calls it" if called[unit] >= 0.1 else None

    yield Feature("exercised.called", called * search.specificity, explain, always_said=True)
    edges = search.graph.references(np.flatnonzero(called))
    delegates = search.summed(edges.source, edges.share * index.is_function[edges.target]) > 0.5
    yield Feature("exercised.leaf", called * ~delegates, firm_from=0.6)
    callers: dict[int, int] = {}
    reached, indirect = called, np.zeros(len(index), np.float32)
    for step in range(3):
        source, target, share, _ = search.graph.references(best(reached, _FOLLOWED))
        passed = reached[source] * share
        for row in np.argsort(-passed, kind="stable")[: 5 * _FOLLOWED].tolist():
            if share[row] > 0.5:
                callers.setdefault(int(target[row]), int(source[row]))
        reached = search.spread(target, passed)
        indirect = np.maximum(indirect, reached * 0.7**step)

    def explain_further(unit: int) -> str | None:
        if explain(unit) or unit not in callers:
            return None
        return f"{test_named} reaches it through {search.label(callers[unit])}"

    yield Feature("exercised.reached", indirect * search.specificity * index.is_function, explain_further)
    # In a small project, there is seldom much between the function that a test checks and the fault.
    trust = 0 if search.stops else search.smallness
    yield Feature("exercised.trusted", np.maximum(called, indirect / 2) * trust, stated_weight=4)


def _called(search: Search, test: FailedTest) -> Array:
    index = search.index
    start, end = int(index["unit.start"][test.unit]), test.line or int(index["unit.end"][test.unit])
    lines = search.repository.lines(index.path(test.unit))[max(start - 1, end - _MAX_LINES) : end]
    worth: dict[str, float] = {}
    recency = 1.0
    for line in reversed(lines):
        for _, member, name, call in _TOKEN.findall(line[:500]):
            worth[name] = max(worth.get(name, 0), recency * (1 if call else 0.7 if member else 0.3))
        recency = max(recency * _EARLIER, _LEAST) if line.strip() else recency
    _, target, share, reference = search.graph.resolve(name_hashes(worth), np.full(len(worth), test.unit))
    called = search.spread(target, share * np.fromiter(worth.values(), np.float32)[reference])
    _, target, share, _ = search.graph.references(with_set_up(index, test.unit))
    return np.maximum(called, search.spread(target, share * _LEAST / 2))
