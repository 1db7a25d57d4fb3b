"""Drops the oldest events, except those that a case cites."""

import math
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from sleuth.telemetry.store.index import SEGMENT, reseal
from sleuth.telemetry.store.tally import tally

_DOOMED = """id >= :start AND id < :end AND received < :before AND id NOT IN (SELECT id FROM cited_events)
    AND (run IS NULL OR run NOT IN (SELECT run FROM cited_runs))"""
_OLDEST = "SELECT id, received, (SELECT last_id FROM counter) FROM events WHERE id >= ? ORDER BY id LIMIT 1"
_SIZES = "SELECT id, length(message) + length(attributes) + coalesce(length(stack), 0) FROM events WHERE id >= ?"
_ROW_BYTES = 100
_NEWEST = 100
"""So many stay whatever the size, or else a store that is full of cited events would show nothing new."""
_MOST_REFUSALS = 10_000

Transaction = Callable[[], AbstractContextManager[sqlite3.Connection]]


def steps(transaction: Transaction, before: float, most_bytes: float) -> Iterator[int]:
    """Prunes at most a segment at a time, so that no writer waits long, and yields how many events each step took."""
    start = 0
    while True:
        with transaction() as connection:
            oldest = connection.execute(_OLDEST, (start,)).fetchone()
            if oldest is None:
                break
            start, received, last_id = oldest
            end, excess = (start // SEGMENT + 1) * SEGMENT, _used_bytes(connection) - most_bytes
            if excess > 0 and start <= last_id - _NEWEST:
                end = _enough(connection, start, min(end, last_id - _NEWEST + 1), excess)
                dropped = _prune(connection, start, end, math.inf)
            elif received < before:
                dropped = _prune(connection, start, end, before)
            else:
                break
        start = end
        yield dropped
    with transaction() as connection:
        _tidy(connection, before)


def _used_bytes(connection: sqlite3.Connection) -> int:
    names = ("page_count", "freelist_count", "page_size")
    pages, free, size = (int(connection.execute(f"PRAGMA {name}").fetchone()[0]) for name in names)
    return (pages - free) * size


def _enough(connection: sqlite3.Connection, start: int, end: int, excess: float) -> int:
    """Where to stop so that about `excess` bytes go."""
    for number, size in connection.execute(f"{_SIZES} AND id < ? ORDER BY id", (start, end)).fetchall():
        excess -= size + _ROW_BYTES
        if excess <= 0:
            return int(number) + 1
    return end


def _prune(connection: sqlite3.Connection, start: int, end: int, before: float) -> int:
    values = {"start": start, "end": end, "before": before}
    tally(connection, _DOOMED, values, -1)
    dropped = connection.execute(f"DELETE FROM events WHERE {_DOOMED}", values).rowcount
    if dropped:
        reseal(connection, start // SEGMENT)
    return dropped


def _tidy(connection: sqlite3.Connection, before: float) -> None:
    # No client retries for longer than a day.
    connection.execute("DELETE FROM deliveries WHERE received < max(?, strftime('%s') - 86400)", (before,))
    connection.execute("DELETE FROM runs WHERE events <= 0")
    connection.execute(
        """DELETE FROM refusals WHERE run NOT IN (SELECT run FROM cited_runs) AND (received < ?
        OR received < (SELECT received FROM refusals ORDER BY received DESC LIMIT 1 OFFSET ?))""",
        (before, _MOST_REFUSALS),
    )
