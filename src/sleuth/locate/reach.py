"""The functions that one test reaches through calls and imports, as far as names can tell."""

import re
from dataclasses import dataclass

import numpy as np

from sleuth.codebase.index.arrays import Array, among, distinct
from sleuth.codebase.index.graph import Graph
from sleuth.codebase.index.update import open_index
from sleuth.codebase.index.view import Index
from sleuth.codebase.index.words import name_hash, name_hashes
from sleuth.codebase.repository import Repository

MAX_DISTANCE = 4
MAX_REACHED = 500

_LEAST_SHARE = 0.24
_SET_UP = ("setUp", "setUpClass", "setup", "setup_method", "setup_class", "SetUp", "beforeEach(…)", "before(…)")


@dataclass(frozen=True, slots=True)
class Reached:
    path: str
    symbol: str
    start: int
    end: int
    distance: int
    """1 for what the test itself calls."""


def reached_from(repository: Repository, path: str, *, line: int | None) -> tuple[Reached, ...]:
    """Nearest first, with the test's helpers and fixtures. Where `line` finds no test, the file stands for it."""
    index = open_index(repository, also={path})
    file = index.file_number(path)
    if file is None:
        return ()
    test = index.unit_at(file, line) if line else None
    frontier = index.units_in([file]) if test is None else with_set_up(index, test)
    graph = Graph(index, np.ones(len(index), bool))
    seen = np.zeros(len(index), bool)
    reached: list[Reached] = []
    for distance in range(1, MAX_DISTANCE + 1):
        seen[frontier] = True
        frontier = _step(index, graph, frontier)
        frontier = frontier[~seen[frontier]]
        for unit in frontier[index.is_function[frontier]][: MAX_REACHED - len(reached)]:
            lines = int(index["unit.start"][unit]), int(index["unit.end"][unit])
            reached.append(Reached(index.path(unit), index.symbol(unit) or "", *lines, distance))
    return tuple(reached)


def find_test(index: Index, file: int, name: str | None) -> int | None:
    """The function called `name`, which may be a test's full name as its runner prints it."""
    units = index.units_in([file])
    words = re.findall(r"\w+", re.split(r"[\[(]", name or "")[0])
    for word in reversed(words):
        named = units[(index["unit.name"][units] == name_hash(word)) & index.is_function[units]]
        if len(named):
            return int(named[np.argmax(among(index["unit.scope"][named], name_hashes(words)))])
    return None


def with_set_up(index: Index, test: int) -> Array:
    """The test, the functions inside it, and those that prepare it."""
    units = index.units_in([int(index.file[test])])
    beside = index.parent[units] == index.parent[test]
    prepares = beside & among(index["unit.name"][units], name_hashes(_SET_UP))
    inside = (index["unit.start"][units] >= index["unit.start"][test]) & (
        index["unit.end"][units] <= index["unit.end"][test]
    )
    chosen: Array = units[prepares | inside]
    return chosen


def _step(index: Index, graph: Graph, units: Array) -> Array:
    edges = graph.references(units)
    # The product never calls its tests, whatever names they share.
    likely = (edges.share >= _LEAST_SHARE) & (index.is_test[edges.source] | ~index.is_test[edges.target])
    found = np.zeros(len(index), bool)
    found[edges.target[likely]] = True
    built = graph.is_constructor & found[index.parent]
    inner = index.is_function[index.parent] & found[index.parent]
    return distinct(np.flatnonzero(found | built | inner))
