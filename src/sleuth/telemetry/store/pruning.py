"""Drops the oldest events, except those that a case cites."""

import math
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from sleuth.telemetry.store.index import SEGMENT, seal
from sleuth.telemetry.store.tally import tally

_DOOMED = """id >= :start AND id < :end AND received < :before AND id NOT IN (SELECT id FROM cited_events)
    AND (run IS NULL OR run NOT IN (SELECT run FROM cited_runs))"""
_OLDEST = "SELECT id, received FROM events WHERE id >= ? ORDER BY id LIMIT 1"

Transaction = Callable[[], AbstractContextManager[sqlite3.Connection]]


def steps(transaction: Transaction, before: float, most_bytes: int) -> Iterator[int]:
    """Prunes a segment at a time, so that no writer waits long, and yields how many events each lost."""
    start = 0
    while True:
        with transaction() as connection:
            oldest = connection.execute(_OLDEST, (start,)).fetchone()
            is_too_big = used_bytes(connection) > most_bytes
            if oldest is None or (oldest[1] >= before and not is_too_big):
                break
            segment = oldest[0] // SEGMENT
            dropped = _prune(connection, segment, math.inf if is_too_big else before)
        start = (segment + 1) * SEGMENT
        yield dropped
    with transaction() as connection:
        # No client retries for longer than a day.
        connection.execute("DELETE FROM deliveries WHERE received < max(?, strftime('%s') - 86400)", (before,))
        connection.execute("DELETE FROM refusals WHERE received < ?", (before,))
        connection.execute("DELETE FROM runs WHERE events <= 0")


def used_bytes(connection: sqlite3.Connection) -> int:
    pages, free, size = (
        int(connection.execute(f"PRAGMA {name}").fetchone()[0])
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size


def _prune(connection: sqlite3.Connection, segment: int, before: float) -> int:
    values = {"start": segment * SEGMENT, "end": (segment + 1) * SEGMENT, "before": before}
    tally(connection, _DOOMED, values, -1)
    dropped = connection.execute(f"DELETE FROM events WHERE {_DOOMED}", values).rowcount
    if dropped and connection.execute("SELECT 1 FROM segments WHERE segment = ?", (segment,)).fetchone():
        seal(connection, segment)
    return dropped
