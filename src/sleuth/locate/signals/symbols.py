"""Identifiers that the text spells out: where they are defined, what inherits them, and where they are used."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from sleuth.codebase.index.arrays import Array, totals
from sleuth.codebase.index.segment import Field
from sleuth.codebase.index.words import name_hashes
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
        return "named in the text" if spoken[unit] >= 0.3 and not search.query.is_output else None

    def owner(unit: int) -> str | None:
        if index.is_class[unit] or spoken[index.owner[unit]] < 0.3:
            return own(unit)
        return f"the text names its class, {search.label(index.owner[unit])}"

    yield Feature("symbols.named", named, own)
    for part in Part:
        alone = defined[part][1]
        firm = 0.7 if part is not Part.TRACE else None
        yield Feature(f"symbols.in_{part}", alone * index.is_function * search.specificity, own, firm_from=firm)
        yield Feature(f"symbols.class_in_{part}", (alone * index.is_class)[index.owner], owner)
    method = index.is_function & index.is_class[index.owner]
    yield Feature("symbols.with_class", spoken * spoken[index.owner] * method, own)
    yield Feature("symbols.qualified", _qualified(search), own, firm_from=1)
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
    for part in (Part.PROSE, Part.CODE):
        hits = index.find(Field.USE, name_hashes(names[part]))
        likeness = np.fromiter(names[part].values(), np.float32)
        worth = likeness * search.rarity_in(hits, len(likeness)) ** 2
        strength = worth[hits.term] * saturated(hits.times, search.length[hits.unit], b=0.5)
        values = scaled(search.summed(hits.unit, strength), search.product, 20)
        explain = _holder("uses", list(names[part]), hits.term, hits.unit, worth * (likeness > 0.5))
        yield Feature(f"symbols.uses_{part}", values, explain)
        if part is Part.PROSE:
            yield Feature("symbols.uses_in_file", search.within_file(values, 0.05), explain)
    spelled = names[Part.CODE] | names[Part.PROSE] | names[Part.TITLE]
    for name, field, verb, wanted in (
        ("uses_rare", Field.USE, "uses", names[Part.PROSE] | names[Part.TITLE]),
        ("quotes", Field.QUOTED, "holds the string", spelled),
    ):
        hits = index.find(field, name_hashes(wanted))
        likeness = np.fromiter(wanted.values(), np.float32)
        worth = likeness**2 / np.maximum(totals(hits.term, search.product[hits.unit], len(wanted)), 1)
        explain = _holder(verb, list(wanted), hits.term, hits.unit, worth * (likeness > 0.5))
        yield Feature(f"symbols.{name}", np.log1p(search.summed(hits.unit, worth[hits.term])), explain)


def _holder(verb: str, names: list[str], terms: Array, units: Array, worth: Array) -> Explain:
    def explain(unit: int) -> str | None:
        held = terms[(units == unit) & (worth[terms] > 0)]
        return f"{verb} {quoted([names[held[np.argmax(worth[held])]]])}" if len(held) else None

    return explain
