"""Identifiers that the text spells out: where they are defined, what inherits them, and where they are used."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from sleuth.codebase.index.arrays import Array, totals
from sleuth.codebase.index.segment import Field
from sleuth.codebase.index.view import Hits
from sleuth.codebase.index.words import name_hashes
from sleuth.locate.emptiness import is_empty
from sleuth.locate.query import MAX_NAMES, Part
from sleuth.locate.search import Explain, Feature, Search, quoted, saturated, scaled

_PART_WEIGHTS = {Part.TITLE: 1.0, Part.PROSE: 0.8, Part.CODE: 0.5, Part.TRACE: 0.3}
_MEMBER = re.compile(r"\b(\w++)(?:\.|::|#|->)(?=(\w++))")
_GENERATIONS = 3


def features(search: Search) -> Iterator[Feature]:
    index, names = search.index, search.query.names
    defined = {part: _definitions(search, names[part]) for part in Part}
    named = np.maximum.reduce([defined[part][1] * _PART_WEIGHTS[part] for part in Part])
    spoken = np.maximum.reduce([defined[part][0] * _PART_WEIGHTS[part] for part in Part])

    def own(unit: int) -> str | None:
        # "any" in a sentence names no function; `any()` does.
        least = 0.8 if is_empty(search.label(unit).rpartition(".")[2]) else 0.3
        return "named in the text" if spoken[unit] >= least and not search.query.is_output else None

    yield Feature("symbols.named", named, own, firm_from=None if search.query.is_output else 0.8)
    in_code, in_trace = defined[Part.CODE][1], defined[Part.TRACE][1]
    yield Feature("symbols.in_code", np.maximum(in_code, in_trace) * index.is_function * search.specificity, own)
    yield Feature("symbols.class_in_trace", (in_trace * index.is_class)[index.owner])
    method = index.is_function & index.is_class[index.owner]
    yield Feature("symbols.with_class", spoken * spoken[index.owner] * method, own)
    yield Feature("symbols.qualified", _qualified(search), own, firm_from=None if search.query.is_output else 1)
    yield _inherited(search, named)
    yield from _used(search)


def _definitions(search: Search, names: dict[str, float]) -> tuple[Array, Array]:
    """How surely each unit's name is in the text, and the same shared among its namesakes."""
    asked, units, namesakes = search.graph.defining(name_hashes(names))
    likeness = np.fromiter(names.values(), np.float32)[asked]
    return search.spread(units, likeness), search.spread(units, likeness / np.sqrt(namesakes))


def _qualified(search: Search) -> Array:
    index = search.index
    pairs = list(islice(dict.fromkeys(_MEMBER.findall(search.query.text)), 2 * MAX_NAMES))
    asked, units, _ = search.graph.defining(name_hashes(member for _, member in pairs))
    scopes = name_hashes(scope for scope, _ in pairs)[asked]
    return search.spread(
        units, (index["unit.scope"][units] == scopes) | (index["file.module"][index.file[units]] == scopes)
    )


def _inherited(search: Search, named: Array) -> Feature:
    index = search.index
    values = np.zeros(len(index), np.float32)
    heirs: dict[int, int] = {}
    generation = named * index.is_class
    for step in range(_GENERATIONS):
        source, target, share, _ = search.graph.references(np.flatnonzero(generation), Field.BASE)
        passed = generation[source] * np.sqrt(share) * index.is_class[target]
        for row in np.argsort(-passed, kind="stable"):
            if passed[row] * 0.7**step > 0.2:
                heirs.setdefault(int(target[row]), heirs.get(int(source[row]), int(source[row])))
        generation = search.spread(target, passed)
        values = np.maximum(values, generation * 0.7**step)

    def explain(unit: int) -> str | None:
        heir = heirs.get(int(index.owner[unit]))
        return None if heir is None else f"inherited by {search.label(heir)}, which the text names"

    return Feature("symbols.inherited", values[index.owner], explain)


def _used(search: Search) -> Iterator[Feature]:
    index, names = search.index, search.query.names
    written = names[Part.PROSE] | {
        name: max(sure, names[Part.PROSE].get(name, 0)) for name, sure in names[Part.TITLE].items()
    }
    hits = index.find(Field.USE, name_hashes(written))
    worth = np.fromiter(written.values(), np.float32) * search.rarity_in(hits, len(written)) ** 2
    strength = worth[hits.term] * saturated(hits.times, search.length[hits.unit], b=0.5)
    values = scaled(search.summed(hits.unit, strength), search.product, 20)
    explain = _holder("uses", written, hits, worth)
    yield Feature("symbols.uses", values, explain)
    yield Feature("symbols.uses_in_file", search.within_file(values, 0.05), explain)
    yield _rare(search, "symbols.uses_rare", "uses", written, hits)
    spelled = names[Part.CODE] | written
    yield _rare(search, "symbols.quotes", "holds the string", spelled, index.find(Field.QUOTED, name_hashes(spelled)))


def _rare(search: Search, name: str, verb: str, names: dict[str, float], hits: Hits) -> Feature:
    holders = np.maximum(totals(hits.term, search.product[hits.unit], len(names)), 1)
    worth = np.fromiter(names.values(), np.float32) ** 2 / holders
    return Feature(name, np.log1p(search.summed(hits.unit, worth[hits.term])), _holder(verb, names, hits, worth))


def _holder(verb: str, names: dict[str, float], hits: Hits, worth: Array) -> Explain:
    spellings = list(names)
    sure = np.fromiter((likeness > 0.5 and not is_empty(name) for name, likeness in names.items()), bool)

    def explain(unit: int) -> str | None:
        held = hits.term[hits.unit == unit]
        held = held[sure[held]]
        return f"{verb} {quoted([spellings[held[np.argmax(worth[held])]]])}" if len(held) else None

    return explain
