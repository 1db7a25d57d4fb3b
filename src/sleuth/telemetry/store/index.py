"""The index of every attribute, rare or common.

Ids are cut into segments of 1,024. When a segment is full, each name and value in it gets one row, with a bit for each
event that has it. So a value that all events share costs one row in a thousand, rows are only ever appended, and a
query over a million events combines a thousand small numbers. The last segment, which is still open, is read directly.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, repeat
from operator import attrgetter, is_not, itemgetter
from typing import Any, NamedTuple

from sleuth.telemetry.model import PROJECT, RUN, TAG, Event, Level, Query, Scalar

SEGMENT = 1024

Attributes = Mapping[str, Scalar]
Term = tuple[str, str | int | float]
Clause = frozenset[Term]
"""An event must have one of these."""

_FIELDS = ("kind", "level", "project", "run", "tag", "service", "trace_id")
# A control character sets a field apart from an attribute of the same name.
_FIELD = {name: f"\x01{name}" for name in _FIELDS}
_ALSO_A_FIELD = {PROJECT: "project", RUN: "run", TAG: "tag", "service": "service", "trace_id": "trace_id"}
_IN_SEGMENT = "FROM events WHERE id >= ? AND id < ? ORDER BY id"
_EVERYONE = (1 << SEGMENT) - 1
_AT_ONCE = 32
_ONE = "INSERT INTO terms VALUES (?1, ?2, ?, ?)"
_MANY = _ONE + ", (?1, ?2, ?, ?)" * (_AT_ONCE - 1)
_LONGEST_VALUE = 80
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,18})(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")


class Rows(NamedTuple):
    """A segment's events, a column at a time."""

    bits: Sequence[int]
    times: Sequence[float]
    columns: dict[str, tuple[Sequence[int], Sequence[Scalar]]]
    """For each name, the bits of the events that have it, and their values."""


def seal(connection: sqlite3.Connection, segment: int, known: Mapping[int, Event] | None = None) -> None:
    """Indexes a segment that has just become full. `known` spares reading back those events."""
    rows = rows_of(connection, segment, None, known or {})
    if not rows.bits:
        return
    summary = (segment, min(rows.times), max(rows.times), _packed_whole(sum(rows.bits)))
    connection.execute("INSERT INTO segments VALUES (?, ?, ?, ?)", summary)
    for name, (bits, values) in sorted(rows.columns.items()):
        pairs = list(chain.from_iterable(_terms(bits, values)))
        # Many to a statement, rows cost a third as much.
        whole = len(pairs) - len(pairs) % (2 * _AT_ONCE)
        connection.executemany(
            _MANY, ((segment, name, *pairs[at : at + 2 * _AT_ONCE]) for at in range(0, whole, 2 * _AT_ONCE))
        )
        connection.executemany(_ONE, ((segment, name, *pairs[at : at + 2]) for at in range(whole, len(pairs), 2)))


def _terms(bits: Sequence[int], values: Sequence[Any]) -> list[tuple[Any, int | bytes]]:
    if len(set(values)) == len(values) and _are_plain(values):
        # Ids make most of the rows, and in order SQLite need only append them.
        return sorted(zip(values, [bit.bit_length() - 1 for bit in bits], strict=True), key=itemgetter(0))
    return [(value, _packed(members)) for value, members in members_by_value(bits, values).items()]


def reseal(connection: sqlite3.Connection, segment: int) -> None:
    """After its events have changed. An open segment has no index to bring up to date."""
    if connection.execute("DELETE FROM segments WHERE segment = ?", (segment,)).rowcount:
        connection.execute("DELETE FROM terms WHERE segment = ?", (segment,))
        seal(connection, segment)


def rows_of(connection: sqlite3.Connection, segment: int, names: set[str] | None, known: Mapping[int, Event]) -> Rows:
    """With `names`, only the columns of those."""
    span = (segment * SEGMENT, (segment + 1) * SEGMENT)
    ids: Sequence[int] = range(*span)
    # Another writer may have added some of the events, or pruned some.
    is_known = (
        known.keys() >= set(ids) and connection.execute(f"SELECT count(*) {_IN_SEGMENT}", span).fetchone()[0] == SEGMENT
    )
    if is_known:
        times, attributes, *fields = zip(
            *map(attrgetter("time", "attributes", *_FIELDS), map(known.__getitem__, ids)), strict=True
        )
    elif rows := connection.execute(f"SELECT id, time, {', '.join(_FIELDS)} {_IN_SEGMENT}", span).fetchall():
        ids, times, *fields = zip(*rows, strict=True)
    else:
        return Rows((), (), {})
    bits = [1 << each % SEGMENT for each in ids]
    columns: dict[str, tuple[Sequence[int], Sequence[Scalar]]] = {}
    for name, values in zip(_FIELD.values(), fields, strict=True):
        present = list(map(is_not, values, repeat(None)))
        columns[name] = list(compress(bits, present)), list(compress(values, present))
    if names is not None and names <= columns.keys():
        return Rows(bits, times, columns)
    if not is_known:
        texts = connection.execute(f"SELECT attributes {_IN_SEGMENT}", span)
        attributes = json.loads(f"[{','.join(row[0] for row in texts)}]")
    return Rows(bits, times, _columns(bits, attributes, names) | columns)


def _columns(
    bits: Sequence[int], attributes: Sequence[Attributes], names: set[str] | None
) -> dict[str, tuple[Sequence[int], Sequence[Scalar]]]:
    """Events from one line of code have the same names, so their values are turned over in one step."""
    shapes: dict[tuple[str, ...], list[tuple[Any, ...]]] = {}
    for bit, each in zip(bits, attributes, strict=True):
        shapes.setdefault(tuple(each), []).append((bit, *each.values()))
    columns: dict[str, Any] = {}
    for shape, members in shapes.items():
        own, *values = zip(*members, strict=True)
        for name, column in zip(shape, values, strict=True):
            if names is None or name in names:
                all_bits, all_values = columns.setdefault(name, ([], []))
                all_bits += own
                all_values += column
    return columns


def members_by_value(bits: Sequence[int], values: Sequence[Scalar]) -> dict[Any, int]:
    if values and isinstance(values[0], str) and values.count(values[0]) == len(values):
        return {_indexed(values[0]): _EVERYONE if len(bits) == SEGMENT else sum(bits)}
    members: dict[Any, int] = {}
    for value, bit in zip(values if _are_plain(values) else map(_indexed, values), bits, strict=True):
        members[value] = members.get(value, 0) | bit
    return members


def _are_plain(values: Sequence[Any]) -> bool:
    """Whether they are of one type, and each is indexed as itself."""
    types = set(map(type, values))
    if types == {str}:
        return max(map(len, values)) <= _LONGEST_VALUE
    return types == {int} and min(values) > -(2**63) and max(values) < 2**63


def _indexed(value: Scalar) -> str | int | float:
    if value is None or isinstance(value, bool):
        return "null" if value is None else "true" if value else "false"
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
        name, typed = storable(name), storable(typed)
        clauses.append(frozenset({*_meanings(name, typed), (name, disguised(typed))}))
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
