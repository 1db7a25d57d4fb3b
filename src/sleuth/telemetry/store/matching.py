"""Which stored events answer a query."""

import math
import re
import sqlite3
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

from sleuth.telemetry.model import Query
from sleuth.telemetry.store.index import SEGMENT, Clause, bits_of, members_by_value, rows_of, storable, unpacked

# The join's order is fixed, so that it is one look-up for each segment and never a scan of the terms.
_POSTINGS = """SELECT s.segment, t.members FROM segments s CROSS JOIN terms t
    ON t.segment = s.segment AND t.name = ? AND t.value = ? WHERE s.segment BETWEEN ? AND ?"""


class _Segment(NamedTuple):
    number: int
    earliest: float
    latest: float
    bits: int


def matches(
    connection: sqlite3.Connection, query: Query, clauses: list[Clause], last_id: int, *, newest: bool
) -> Iterator[tuple[int, int]]:
    """Each segment that holds any, with a bit for each. Text and times are tested only as far as it is read."""
    low = 0 if query.after_id is None else max(query.after_id + 1, 0)
    high = last_id if query.before_id is None else min(query.before_id - 1, last_id)
    if low > high:
        return
    unsealed = (last_id + 1) // SEGMENT
    segments = _sealed(connection, clauses, low // SEGMENT, high // SEGMENT)
    if high // SEGMENT == unsealed:
        segments.append(_open(connection, clauses, unsealed))
    for segment in reversed(segments) if newest else segments:
        start = segment.number * SEGMENT
        bits = segment.bits & -(1 << max(low - start, 0)) & (1 << min(high - start + 1, SEGMENT)) - 1
        if bits and (bits := _narrowed(connection, query, segment._replace(bits=bits))):
            yield segment.number, bits


def _sealed(connection: sqlite3.Connection, clauses: list[Clause], first: int, last: int) -> list[_Segment]:
    rows = connection.execute("SELECT * FROM segments WHERE segment BETWEEN ? AND ?", (first, last)).fetchall()
    found = {row[0]: unpacked(row[3]) for row in rows}
    for clause in clauses:
        if not found:
            break
        allowed: dict[int, int] = {}
        for term in clause:
            for number, members in connection.execute(_POSTINGS, (*term, min(found), max(found))):
                allowed[number] = allowed.get(number, 0) | unpacked(members)
        found = {number: both for number, bits in allowed.items() if (both := bits & found.get(number, 0))}
    return [_Segment(row[0], row[1], row[2], found[row[0]]) for row in rows if row[0] in found]


def _open(connection: sqlite3.Connection, clauses: list[Clause], number: int) -> _Segment:
    names = {name for clause in clauses for name, _ in clause}
    rows = rows_of(connection, number, names, {})
    terms = {name: members_by_value(*rows.columns.get(name, ((), ()))) for name in names}
    bits = sum(rows.bits)
    for clause in clauses:
        bits &= reduce(or_, (terms[name].get(value, 0) for name, value in clause))
    return _Segment(number, -math.inf, math.inf, bits)


def _narrowed(connection: sqlite3.Connection, query: Query, segment: _Segment) -> int:
    since = -math.inf if query.since is None else query.since
    until = math.inf if query.until is None else query.until
    if segment.latest < since or segment.earliest > until:
        return 0
    if not query.text and since <= segment.earliest and segment.latest <= until:
        return segment.bits
    start, text = segment.number * SEGMENT, storable(query.text or "")
    # SQLite knows the cases of ASCII letters alone, and LIKE stops at a NUL and refuses a very long pattern.
    if text.isascii() and "\0" not in text and len(text) < 1000:
        condition, sought = r"message LIKE ? ESCAPE '\'", "%" + re.sub(r"[%_\\]", r"\\\g<0>", text) + "%"
    else:
        condition, sought = "instr(folded(message), ?)", text.casefold()
    rows = connection.execute(
        f"SELECT id FROM events WHERE id >= ? AND id < ? AND time BETWEEN ? AND ? AND {condition}",
        (start, start + segment.bits.bit_length(), since, until, sought),
    )
    return segment.bits & bits_of(row[0] for row in rows)
