"""Which stored events answer a query."""

import json
import math
import re
import sqlite3
from collections.abc import Iterator
from functools import reduce
from operator import or_

from sleuth.telemetry.model import Query
from sleuth.telemetry.store.index import SEGMENT, Clause, bits_of, members_by_value, rows_of, storable, unpacked

# The join's order is fixed, so that it is one look-up for each segment and never a scan of the terms.
_POSTINGS = """SELECT t.segment, t.members FROM json_each(?) s CROSS JOIN terms t
    ON t.segment = s.value AND t.name = ? AND t.value IN ({})"""

Candidates = dict[int, int]
"""For each segment that holds any, in order, a bit for each event."""


def candidates(connection: sqlite3.Connection, clauses: list[Clause], ids: range, last_id: int) -> Candidates:
    """The events among `ids` that the index lets through."""
    if not ids:
        return {}
    first, last = ids[0] // SEGMENT, ids[-1] // SEGMENT
    found = _sealed(connection, clauses, first, last)
    if last == (last_id + 1) // SEGMENT:
        found[last] = _open(connection, clauses, last)
    for segment, mask in ((first, -(1 << ids[0] % SEGMENT)), (last, (2 << ids[-1] % SEGMENT) - 1)):
        if segment in found:
            found[segment] &= mask
    return {segment: bits for segment, bits in found.items() if bits}


def matches(
    connection: sqlite3.Connection, query: Query, found: Candidates, *, newest: bool
) -> Iterator[tuple[int, int]]:
    """Those of them that also have the text and the time, which are tested only as far as the caller reads."""
    pairs = reversed(found.items()) if newest else found.items()
    if query.since is None and query.until is None and not query.text:
        yield from pairs
        return
    for segment, bits in pairs:
        if narrowed := _narrowed(connection, query, segment, bits):
            yield segment, narrowed


def _sealed(connection: sqlite3.Connection, clauses: list[Clause], first: int, last: int) -> Candidates:
    members = "SELECT segment, members FROM segments WHERE segment BETWEEN ? AND ? ORDER BY segment"
    found = {segment: unpacked(bits) for segment, bits in connection.execute(members, (first, last))}
    for clause in clauses:
        allowed = dict.fromkeys(found, 0)
        for name in {name for name, _ in clause}:
            values = [value for each, value in clause if each == name]
            postings = _POSTINGS.format(", ".join("?" * len(values)))
            for segment, bits in connection.execute(postings, (json.dumps(list(found)), name, *values)).fetchall():
                allowed[segment] |= unpacked(bits)
        found = {segment: both for segment, bits in found.items() if (both := bits & allowed[segment])}
    return found


def _open(connection: sqlite3.Connection, clauses: list[Clause], number: int) -> int:
    names = {name for clause in clauses for name, _ in clause}
    rows = rows_of(connection, number, names, {})
    terms = {name: members_by_value(*rows.columns.get(name, ((), ()))) for name in names}
    bits = sum(rows.bits)
    for clause in clauses:
        bits &= reduce(or_, (terms[name].get(value, 0) for name, value in clause))
    return bits


def _narrowed(connection: sqlite3.Connection, query: Query, segment: int, bits: int) -> int:
    since = -math.inf if query.since is None else query.since
    until = math.inf if query.until is None else query.until
    times = connection.execute("SELECT earliest, latest FROM segments WHERE segment = ?", (segment,)).fetchone()
    earliest, latest = times or (-math.inf, math.inf)
    if latest < since or earliest > until:
        return 0
    if not query.text and since <= earliest and latest <= until:
        return bits
    start, text = segment * SEGMENT, storable(query.text or "")
    # SQLite knows the cases of ASCII letters alone, and LIKE stops at a NUL and refuses a very long pattern.
    if text.isascii() and "\0" not in text and len(text) < 1000:
        condition, sought = r"message LIKE ? ESCAPE '\'", "%" + re.sub(r"[%_\\]", r"\\\g<0>", text) + "%"
    else:
        condition, sought = "instr(folded(message), ?)", text.casefold()
    rows = connection.execute(
        f"SELECT id FROM events WHERE id >= ? AND id < ? AND time BETWEEN ? AND ? AND {condition}",
        (start, start + bits.bit_length(), since, until, sought),
    )
    return bits & bits_of(row[0] for row in rows)
