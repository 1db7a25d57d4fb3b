"""The index of every attribute, rare or common.

Ids are cut into segments of 1,024. When a segment is full, each name and value in it gets one row, with a bit for each
event that has it. So a value that all events share costs one row in a thousand, rows are only ever appended, and a
query over a million events combines a thousand small numbers. The last segment, which is still open, is read directly.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from sleuth.telemetry.model import PROJECT, RUN, TAG, Level, Query, Scalar

SEGMENT = 1024

Term = tuple[str, str | int | float]
Clause = frozenset[Term]
"""An event must have one of these."""

_FIELDS = ("kind", "level", "project", "run", "tag", "service", "trace_id")
# A control character sets a field apart from an attribute of the same name.
_FIELD = {name: f"\x01{name}" for name in _FIELDS}
_ALSO_A_FIELD = {PROJECT: "project", RUN: "run", TAG: "tag", "service": "service", "trace_id": "trace_id"}
_ROWS = f"SELECT id, time, attributes, {', '.join(_FIELDS)} FROM events WHERE id >= ? AND id < ? ORDER BY id"
_LONGEST_VALUE = 80
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,18})(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")


def seal(connection: sqlite3.Connection, segment: int) -> None:
    """Indexes a segment that has just become full."""
    rows = rows_of(connection, segment)
    if not rows:
        return
    times = [row[1] for row in rows]
    summary = (segment, min(times), max(times), _packed_whole(bits_of(row[0] for row in rows)))
    connection.execute("INSERT INTO segments VALUES (?, ?, ?, ?)", summary)
    found = [(segment, name, value, _packed(bits)) for (name, value), bits in terms_in(rows).items()]
    connection.executemany("INSERT INTO terms VALUES (?, ?, ?, ?)", found)


def reseal(connection: sqlite3.Connection, segment: int) -> None:
    """After its events have changed. An open segment has no index to bring up to date."""
    if connection.execute("DELETE FROM segments WHERE segment = ?", (segment,)).rowcount:
        connection.execute("DELETE FROM terms WHERE segment = ?", (segment,))
        seal(connection, segment)


def rows_of(connection: sqlite3.Connection, segment: int) -> list[Any]:
    return connection.execute(_ROWS, (segment * SEGMENT, (segment + 1) * SEGMENT)).fetchall()


def terms_in(rows: Sequence[Any], names: set[str] | None = None) -> dict[Term, int]:
    """For each term, the events that have it. With `names`, only the terms of those."""
    bits = [1 << row[0] % SEGMENT for row in rows]
    columns = {name: [row[at] for row in rows] for at, name in enumerate(_FIELD.values(), 3)}
    terms: dict[Term, int] = {}
    for name in columns.keys() & (columns if names is None else names):
        _add(terms, name, ((value, bit) for value, bit in zip(columns[name], bits, strict=True) if value is not None))
    if names is not None and names <= columns.keys():
        return terms
    # Events from one line of code have the same names, so that their values can be taken a column at a time.
    shapes: dict[tuple[str, ...], list[tuple[Scalar, ...]]] = {}
    for attributes, bit in zip(json.loads(f"[{','.join(row[2] for row in rows)}]"), bits, strict=True):
        shapes.setdefault(tuple(attributes), []).append((bit, *attributes.values()))
    for shape, members in shapes.items():
        own_bits: Any
        own_bits, *values = zip(*members, strict=True)
        everyone = sum(own_bits)
        for name, column in zip(shape, values, strict=True):
            if names is None or name in names:
                is_constant = isinstance(column[0], str) and column.count(column[0]) == len(column)
                _add(terms, name, [(column[0], everyone)] if is_constant else zip(column, own_bits, strict=True))
    return terms


def _add(terms: dict[Term, int], name: str, values: Iterable[tuple[Scalar, int]]) -> None:
    for value, bits in values:
        term = (name, value if type(value) is str and len(value) <= _LONGEST_VALUE else _indexed(value))
        terms[term] = terms.get(term, 0) | bits


def _indexed(value: Scalar) -> str | int | float:
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63):
        return value if value == value else "NaN"
    text = str(value)
    if len(text) <= _LONGEST_VALUE:
        return text
    import hashlib

    return "\x01" + hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def clauses_of(query: Query, disguised: Callable[[str], str]) -> list[Clause]:
    """`disguised` gives the opaque id under which a typed value is stored if it is personal."""
    fields = {name: getattr(query, name) for name in ("kind", "project", "run", "tag", "trace_id")}
    clauses = [frozenset({_field(name, value)}) for name, value in fields.items() if value is not None]
    if query.level is not None:
        levels = list(Level)
        clauses.append(frozenset(_field("level", level) for level in levels[levels.index(query.level) :]))
    for name, typed in query.where:
        clauses.append(frozenset({*_meanings(storable(name), storable(typed)), (storable(name), disguised(typed))}))
    return clauses


def _field(name: str, value: str) -> Term:
    return _FIELD[name], _indexed(storable(value))


def _meanings(name: str, typed: str) -> Iterator[Term]:
    yield name, _indexed(typed)
    if number := _NUMBER.fullmatch(typed):
        yield name, _indexed(float(typed) if number[1] or number[2] else int(typed))
    if typed in ("True", "False", "None"):
        yield name, "null" if typed == "None" else typed.lower()
    if name in _ALSO_A_FIELD:
        yield _field(_ALSO_A_FIELD[name], typed)


def storable(text: str) -> str:
    """JSON and a command line can both carry half of a surrogate pair, which SQLite refuses."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def bits_of(ids: Iterable[int]) -> int:
    return sum(1 << each % SEGMENT for each in ids)


def ids_of(segment: int, bits: int) -> list[int]:
    return [segment * SEGMENT + at for at, digit in enumerate(reversed(f"{bits:b}")) if digit == "1"]


def unpacked(members: int | bytes) -> int:
    return 1 << members if isinstance(members, int) else int.from_bytes(members, "little")


def _packed(bits: int) -> int | bytes:
    """One event, as for most ids, is kept as its place in the segment."""
    return bits.bit_length() - 1 if bits.bit_count() == 1 else _packed_whole(bits)


def _packed_whole(bits: int) -> bytes:
    return bits.to_bytes((bits.bit_length() + 7) // 8, "little")
