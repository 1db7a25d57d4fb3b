"""The counts for each run, kept in step with the events so that listing runs reads none of them."""

import sqlite3
from collections.abc import Mapping

QUANTITY = "quantity"
"""The attribute in which a report of drops says how many."""

_COUNTS = f"""count(*) * :sign, sum(level IN ('error', 'fatal')) * :sign,
    CAST(total(CASE kind WHEN 'drop' THEN coalesce(json_extract(attributes, '$.{QUANTITY}'), 1) END) AS INTEGER)
    * :sign"""


def tally(connection: sqlite3.Connection, condition: str, values: Mapping[str, float], sign: int) -> None:
    """Adds the events that meet `condition`, or with a `sign` of -1 takes them off."""
    connection.execute(
        f"""INSERT INTO runs SELECT run, min(time), max(time), {_COUNTS}, max(id)
        FROM events WHERE run IS NOT NULL AND {condition} GROUP BY run
        ON CONFLICT (run) DO UPDATE SET first = min(first, excluded.first), last = max(last, excluded.last),
            events = events + excluded.events, errors = errors + excluded.errors, drops = drops + excluded.drops,
            last_id = max(last_id, excluded.last_id)""",
        {**values, "sign": sign},
    )
