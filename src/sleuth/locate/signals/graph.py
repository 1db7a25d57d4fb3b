"""Calls and imports: what the best matches and the named functions lead to, and what leads to them."""

from collections.abc import Iterator

import numpy as np

from sleuth.codebase.index.arrays import Array, best, matches, totals
from sleuth.codebase.index.graph import Edges
from sleuth.codebase.index.segment import Field
from sleuth.locate.focus import Focus
from sleuth.locate.search import Explain, Feature, Search

_NAMED = 20


def features_around(search: Search, focus: Focus) -> Iterator[Feature]:
    index, seeds = search.index, focus.seeds
    callees, explain = _callees(search, seeds, "called by {}")
    yield Feature("graph.callee", np.sqrt(callees), explain)
    yield _callers(search, seeds)

    named = focus.features["symbols.named"].values * index.is_function * search.specificity
    chosen = best(named, _NAMED)
    callees, explain = _callees(search, search.spread(chosen, named[chosen]), "called by {}, which the text names")
    yield Feature("graph.named_callee", np.sqrt(callees), None if search.query.is_output else explain)
    yield Feature("graph.imported", np.sqrt(_imported(search, search.by_file(seeds))), of_files=True)
    yield Feature("graph.uses", np.log1p(search.uses) / 5, is_prior=True)


def _callees(search: Search, seeds: Array, clause: str) -> tuple[Array, Explain]:
    edges = search.graph.references(np.flatnonzero(seeds))
    passed = seeds[edges.source] * edges.share
    called = passed * search.index.is_function[edges.target] * search.index.is_function[edges.source]
    values = search.summed(edges.target, passed) * search.specificity
    return values, _neighbour(search, clause, edges, edges.target, edges.source, called)


def _callers(search: Search, seeds: Array) -> Feature:
    edges = search.graph.referrers(np.flatnonzero(seeds))
    counted = search.product[edges.source]
    callers = np.maximum(search.summed(edges.target, counted), 1)
    passed = seeds[edges.target] * np.sqrt(edges.share / callers[edges.target]) * counted
    called = passed * search.index.is_function[edges.target]
    explain = _neighbour(search, "calls {}", edges, edges.source, edges.target, called)
    return Feature("graph.caller", np.sqrt(search.summed(edges.source, passed)), explain)


def _neighbour(search: Search, clause: str, edges: Edges, near: Array, far: Array, passed: Array) -> Explain:
    framed = {stop.unit for stop in search.stops}

    def explain(unit: int) -> str | None:
        rows = np.flatnonzero((near == unit) & (edges.share > 0.6) & (passed > 0.05))
        if unit in framed or not len(rows):
            return None
        return clause.format(search.label(far[rows[np.argmax(passed[rows])]]))

    return explain


def _imported(search: Search, seeds: Array) -> Array:
    index = search.index
    names, holders = index.held_by(Field.IMPORT, index.first_unit[seeds > 0])
    order = np.argsort(index["file.module"], kind="stable")
    imports, found = matches(names, index["file.module"][order])
    passed = seeds[index.file[holders[imports]]] / totals(imports, None, len(names))[imports]
    return totals(order[found], passed, len(index.paths))
