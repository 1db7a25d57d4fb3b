"""How two documents differ: fields that are missing, renamed or moved, and lists item by item."""

import json
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from sleuth.techniques.boundary.credentials import compare_secrets
from sleuth.techniques.boundary.model import Kind, Relevance
from sleuth.techniques.boundary.values import compare_values, is_same, type_of
from sleuth.techniques.boundary.veil import snake
from sleuth.techniques.boundary.verdict import ABSENT, Findings, Place, Ruling

Fields = dict[str, Any]

_KEYS = ("id", "uuid", "sku", "key", "code", "name")
_MOST_RENAMES_TRIED = 2500


def compare_trees(place: Place, one: Any, other: Any, findings: Findings) -> None:
    if isinstance(one, dict) and isinstance(other, dict):
        _objects(place, one, other, findings)
    elif isinstance(one, list) and isinstance(other, list):
        _lists(place, one, other, findings)
    elif is_same(one, other) or _wrapped(place, one, other, findings):
        return
    elif place.secret and isinstance(one, str) and isinstance(other, str):
        findings.add(place, compare_secrets(one, other, is_issued=place.part.startswith("response")), one, other)
    else:
        findings.add(place, compare_values(place.name, one, other), one, other)


def _objects(place: Place, one: Fields, other: Fields, findings: Findings) -> None:
    def down(*names: str) -> Place:
        return place.down(names[0], secret=any(map(findings.veil.is_secret, names)))

    missing = {name: value for name, value in one.items() if name not in other}
    added = {name: value for name, value in other.items() if name not in one}
    for name in (each for each in one if each in other):
        compare_trees(down(name), one[name], other[name], findings)
    for old, new, reason, relevance in _renames(missing, added):
        findings.add_words(down(old), Ruling(Kind.RENAMED, reason, relevance), old, new)
        compare_trees(down(new, old), missing.pop(old), added.pop(new), findings)
    for wrapper, names in _moves(missing, added):
        verdict = Ruling(Kind.RENAMED, f"B has {'it' if len(names) == 1 else 'them'} one level down", Relevance.HIGH)
        findings.add_words(down(wrapper), verdict, _some(names), _some([f"{wrapper}.{each}" for each in names]))
        _objects(down(wrapper), {name: missing.pop(name) for name in names}, added.pop(wrapper), findings)
    for wrapper, names in _moves(added, missing):
        verdict = Ruling(Kind.RENAMED, f"B has {'it' if len(names) == 1 else 'them'} one level up", Relevance.HIGH)
        findings.add_words(down(wrapper), verdict, _some([f"{wrapper}.{each}" for each in names]), _some(names))
        _objects(down(wrapper), missing.pop(wrapper), {name: added.pop(name) for name in names}, findings)
    for name, value in missing.items():
        # Many serializers leave a null out.
        relevance = Relevance.MEDIUM if value is None else Relevance.HIGH
        findings.add(down(name), Ruling(Kind.MISSING, "", relevance), value, ABSENT)
    for name, value in added.items():
        findings.add(down(name), Ruling(Kind.ADDED, "", Relevance.MEDIUM), ABSENT, value)


def _renames(missing: Fields, added: Fields) -> list[tuple[str, str, str, Relevance]]:
    spellings = {_letters(name): name for name in added}
    scored = [(2.0, old, spellings[_letters(old)]) for old in missing if _letters(old) in spellings]
    if len(missing) * len(added) <= _MOST_RENAMES_TRIED:
        scored += [(_likeness(old, missing[old], new, added[new]), old, new) for old in missing for new in added]
    found, taken = list[tuple[str, str, str, Relevance]](), set[str]()
    for score, old, new in sorted(scored, key=lambda each: -each[0]):
        if score >= 0.8 and not {old, new} & taken:
            taken |= {old, new}
            same = "the same value" if _canonical(missing[old]) == _canonical(added[new]) else "a like name"
            found.append((old, new, "renamed" if score == 2 else f"renamed, it seems: {same}", Relevance.HIGH))
    return found


def _likeness(old: str, value: Any, new: str, other: Any) -> float:
    """An equal value is evidence only if it is not one that many fields have."""
    spelling = SequenceMatcher(None, _letters(old)[:60], _letters(new)[:60]).ratio()
    is_equal = _canonical(value) == _canonical(other)
    if is_equal and value not in (None, "", [], {}, 0, 1):
        return 0.9 + spelling / 2
    if isinstance(value, dict) and isinstance(other, dict) and len(value) > 1 and value.keys() == other.keys():
        return 0.9
    words, others = set(snake(old).split("_")), set(snake(new).split("_"))
    is_alike = type_of(value) == type_of(other) or (
        not isinstance(value, dict | list) and not isinstance(other, dict | list)
    )
    return max(spelling + 0.2 * is_equal, 0.85 * (words < others or others < words)) if is_alike else 0


def _moves(flat: Fields, nested: Fields) -> Iterator[tuple[str, list[str]]]:
    """Each object among `nested` that holds fields of `flat`. The caller takes them out before the next is sought."""
    for wrapper, inner in list(nested.items()):
        if isinstance(inner, dict) and (names := [name for name in inner if name in flat]):
            yield wrapper, names


def _wrapped(place: Place, one: Any, other: Any, findings: Findings) -> bool:
    """A list on one side, and on the other an object that holds it, as when paging is added."""
    outer = other if isinstance(one, list) else one if isinstance(other, list) else None
    names = [name for name, each in outer.items() if isinstance(each, list)] if isinstance(outer, dict) else []
    if outer is None or len(names) != 1:
        return False
    reason = f"{type_of(one)} against {type_of(other)}; {'B' if outer is other else 'A'} has the list under {names[0]}"
    findings.add(place, Ruling(Kind.TYPE, reason, Relevance.HIGH), one, other)
    inner = place.down(names[0], secret=findings.veil.is_secret(names[0]))
    _lists(inner, *((one, outer[names[0]]) if outer is other else (outer[names[0]], other)), findings)
    return True


def _lists(place: Place, one: list[Any], other: list[Any], findings: Findings) -> None:
    if len(one) != len(other):
        relevance = Relevance.MEDIUM if one and other else Relevance.HIGH
        findings.add(place, Ruling(Kind.LENGTH, "", relevance), one, other)
    pairs = _by_key(one, other) or _by_content(one, other)
    if len(one) == len(other) and any(at != to for at, to in pairs):
        findings.add(place, Ruling(Kind.ORDER, "the items are in another order", Relevance.MEDIUM), one, other)
    for at, to in pairs:
        compare_trees(place.down(to), one[at], other[to], findings)


def _by_key(one: list[Any], other: list[Any]) -> list[tuple[int, int]]:
    if not all(isinstance(each, dict) for each in (*one, *other)):
        return []
    for key in _KEYS:
        a, b = ({str(each[key]): at for at, each in enumerate(side) if key in each} for side in (one, other))
        if (len(a), len(b)) == (len(one), len(other)) and len(a.keys() & b.keys()) * 2 > min(len(a), len(b)):
            return _completed([(at, b[name]) for name, at in a.items() if name in b], len(one), len(other))
    return []


def _by_content(one: list[Any], other: list[Any]) -> list[tuple[int, int]]:
    """One item more must not make every later one differ."""
    a, b = list(map(_canonical, one)), list(map(_canonical, other))
    if len(a) == len(b) and Counter(a) != Counter(b):
        return [(at, at) for at in range(len(a))]
    places: dict[str, list[int]] = {}
    for to in reversed(range(len(b))):
        places.setdefault(b[to], []).append(to)
    return _completed([(at, places[each].pop()) for at, each in enumerate(a) if places.get(each)], len(a), len(b))


def _completed(pairs: list[tuple[int, int]], first: int, second: int) -> list[tuple[int, int]]:
    """What found no partner is paired in order."""
    left = sorted(set(range(first)) - {at for at, _ in pairs})
    right = sorted(set(range(second)) - {to for _, to in pairs})
    return [*pairs, *zip(left, right, strict=False)]


def _canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=float)


def _letters(name: str) -> str:
    return snake(name).replace("_", "") or name


def _some(names: list[str]) -> str:
    return ", ".join(names[:2]) + ", …" * (len(names) > 2)
