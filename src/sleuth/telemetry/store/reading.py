"""Questions to the store. Each sees one moment of it, and none holds up a writer."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sleuth.telemetry.model import Event, Kind, Level, Query
from sleuth.telemetry.store import layout
from sleuth.telemetry.store.index import clauses_of, ids_of, storable
from sleuth.telemetry.store.matching import Candidates, candidates, matches

_RUNS = "SELECT run, first, last, events, errors, drops FROM runs"


@dataclass(frozen=True, slots=True)
class RunSummary:
    run: str
    first: float
    last: float
    """By the senders' clocks."""
    events: int
    errors: int
    """Events at the level `error` or `fatal`."""
    drops: int
    """How many items the clients said that they discarded."""


class Reader:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self.path = path
        self._asked: object = None
        self._found: Candidates = {}

    @classmethod
    def open(cls, root: Path) -> Self | None:
        """None if nothing was ever stored for this repository."""
        folder = layout.existing_folder(root)
        if folder is None:
            return None
        path = folder.absolute() / layout.FILE
        # To read beside a writer, SQLite needs to write a lock file. Where nobody can, nobody is writing.
        is_frozen = not os.access(folder, os.W_OK) and not Path(f"{path}-wal").exists()
        address = f"{path.as_uri()}?{'immutable=1' if is_frozen else 'mode=ro'}"
        try:
            connection = sqlite3.connect(address, uri=True, timeout=layout.BUSY_SECONDS, isolation_level=None)
        except sqlite3.Error as error:
            raise layout.explained(error, path) from error
        connection.create_function("folded", 1, str.casefold, deterministic=True)
        reader, version = cls(connection, path), 0
        try:
            with reader.snapshot():
                # A query reads most pages once, and using few buffers again is quicker than allocating more.
                connection.execute("PRAGMA cache_size = 64")
                version = layout.version_of(connection, path)
        finally:
            if not version:
                reader.close()
        return reader if version else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Within it, all answers are of the same moment: a total and its events agree while a sink is writing."""
        if self._connection.in_transaction:
            yield
            return
        try:
            self._connection.execute("BEGIN")
            yield
        except sqlite3.Error as error:
            raise layout.explained(error, self.path) from error
        finally:
            self._connection.rollback()

    def count(self, query: Query) -> int:
        with self.snapshot():
            return sum(bits.bit_count() for _, bits in self._matches(query, newest=False))

    def events(self, query: Query, limit: int | None = None, *, newest: bool = False) -> list[Event]:
        """In order of arrival: the first `limit`, or with `newest` the last."""
        ids: list[int] = []
        with self.snapshot():
            for segment, bits in self._matches(query, newest=newest):
                ids += ids_of(segment, bits)[:: -1 if newest else 1]
                if limit is not None and len(ids) >= limit:
                    break
            wanted = json.dumps(ids[:limit])
            rows = "SELECT * FROM events WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
            return [_event(row) for row in self._connection.execute(rows, (wanted,))]

    def event(self, id: int) -> Event | None:
        rows = self._rows("SELECT * FROM events WHERE id = ?", id) if 0 < id < 2**63 else []
        return _event(rows[0]) if rows else None

    def runs(self, limit: int | None = None) -> list[RunSummary]:
        """The run that was heard from last comes first."""
        most = -1 if limit is None else min(limit, 2**62)
        return [RunSummary(*row) for row in self._rows(f"{_RUNS} ORDER BY last_id DESC LIMIT ?", most)]

    def run(self, run: str) -> RunSummary | None:
        return next((RunSummary(*row) for row in self._rows(f"{_RUNS} WHERE run = ?", storable(run))), None)

    def refusals(self, run: str | None = None) -> dict[str, int]:
        """How many requests or items the sink did not store, by reason: for one run, or in all."""
        return dict(
            self._rows("SELECT reason, sum(count) FROM refusals WHERE run = coalesce(?, run) GROUP BY reason", run)
        )

    def last_id(self) -> int:
        return int(self._rows("SELECT last_id FROM counter")[0][0])

    def _matches(self, query: Query, *, newest: bool) -> Iterator[tuple[int, int]]:
        last_id = self.last_id()
        start = 1 if query.after_id is None else max(query.after_id + 1, 1)
        ids = range(start, last_id + 1 if query.before_id is None else min(query.before_id, last_id + 1))
        # A listing asks for its events and then for their total, and the index need be read only once.
        asked = (query, last_id, self._rows("PRAGMA data_version"))
        if asked != self._asked:
            found = candidates(self._connection, clauses_of(query, str), ids, last_id)
            if not found and self._may_be_disguised(query):
                found = candidates(self._connection, clauses_of(query, self._disguised), ids, last_id)
            self._asked, self._found = asked, found
        return matches(self._connection, query, self._found, newest=newest)

    def _may_be_disguised(self, query: Query) -> bool:
        """Asked only when the plain values find nothing, which spares most queries these imports."""
        if not query.where:
            return False
        from sleuth.telemetry.sensitive import is_personal

        return any("@" in typed or is_personal(name) for name, typed in query.where)

    def _disguised(self, value: str) -> str:
        from sleuth.telemetry.store.opaque import KEY_FILE, personal_id

        try:
            key = self.path.with_name(KEY_FILE).read_bytes()
        except OSError:
            key = b""
        return personal_id(key, value)

    def _rows(self, statement: str, *values: object) -> list[Any]:
        with self.snapshot():
            return self._connection.execute(statement, values).fetchall()


def _event(row: Any) -> Event:
    number, _, kind, time, level, project, run, tag, service, trace, span, parent, duration, text, values, stack = row
    return Event(
        id=number,
        kind=Kind(kind),
        time=time,
        level=Level(level),
        message=text,
        attributes=json.loads(values),
        project=project,
        run=run,
        tag=tag,
        service=service,
        trace_id=trace,
        span_id=span,
        parent_id=parent,
        duration=duration,
        stack=stack,
    )
