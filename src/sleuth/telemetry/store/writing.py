"""Adds to the store. When a call returns, what it wrote survives the death of the process."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

import msgspec
from filelock import FileLock

from sleuth.codebase.home import home_of
from sleuth.errors import SleuthError
from sleuth.telemetry.model import Event
from sleuth.telemetry.store import layout, pruning
from sleuth.telemetry.store.index import SEGMENT, reseal, seal, storable
from sleuth.telemetry.store.opaque import KEY_FILE
from sleuth.telemetry.store.tally import tally

_KEY_BYTES = 32
_encode = msgspec.json.Encoder(enc_hook=dict).encode
_FIELDS = "kind time level project run tag service trace_id span_id parent_id duration message stack".split()


class Writer:
    """Several may be open at once, in any processes."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self.path = path
        self._unsealed: dict[int, Event] = {}
        """The events that this writer has added to the open segment."""

    @classmethod
    def open(cls, root: Path) -> Self:
        folder = folder_for(root)
        path = folder / layout.FILE
        try:
            connection = sqlite3.connect(
                path, timeout=layout.BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise layout.explained(error, path) from error
        writer = cls(connection, path)
        try:
            # SQLite does not wait for a rival while it switches a new file to its write-ahead log.
            with FileLock(folder / "setup.lock"):
                writer._prepare()
        except BaseException:
            writer.close()
            raise
        return writer

    def _prepare(self) -> None:
        try:
            is_new = not layout.version_of(self._connection, self.path)
            for setting in ("auto_vacuum = INCREMENTAL", "journal_mode = WAL") if is_new else ():
                self._connection.execute(f"PRAGMA {setting}")
            for setting in ("synchronous = NORMAL", "wal_autocheckpoint = 4000", "journal_size_limit = 33554432"):
                self._connection.execute(f"PRAGMA {setting}")
        except sqlite3.Error as error:
            raise layout.explained(error, self.path) from error
        if is_new:
            with self.transaction() as connection:
                for statement in (*layout.TABLES, f"PRAGMA user_version = {layout.VERSION}"):
                    connection.execute(statement)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All that is written within it is stored, or none."""
        if self._connection.in_transaction:
            yield self._connection
            return
        try:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection
            self._connection.commit()
        except BaseException as error:
            # The ids are free again, and another writer may take them.
            self._unsealed.clear()
            self._connection.rollback()
            if isinstance(error, sqlite3.Error):
                raise layout.explained(error, self.path) from error
            raise

    def add(self, events: Iterable[Event]) -> range:
        """`events` are redacted already. Each gets the next id, whatever its own is, and those are returned."""
        batch = list(events)
        with self.transaction() as connection:
            first = connection.execute("SELECT last_id FROM counter").fetchone()[0] + 1
            ids = range(first, first + len(batch))
            if not batch:
                return ids
            columns = _columns(batch) | {
                "id": ids,
                "received": [time.time()] * len(ids),
                "attributes": _json(batch),
            }
            insert = f"INSERT INTO events ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
            try:
                connection.executemany(insert, zip(*columns.values(), strict=True))
                self._unsealed.update(zip(ids, batch, strict=True))
            except UnicodeEncodeError:
                connection.execute("DELETE FROM events WHERE id >= ?", (first,))
                mended = ([storable(v) if isinstance(v, str) else v for v in column] for column in columns.values())
                connection.executemany(insert, zip(*mended, strict=True))
            connection.execute("UPDATE counter SET last_id = ?", (ids[-1],))
            tally(connection, "id >= :first", {"first": first}, 1)
            for segment in range(first // SEGMENT, ids.stop // SEGMENT):
                seal(connection, segment, self._unsealed)
            if len(self._unsealed) > ids.stop % SEGMENT:
                start = ids.stop - ids.stop % SEGMENT
                self._unsealed = {number: each for number, each in self._unsealed.items() if number >= start}
        return ids

    def assign(self, ids: range, run: str) -> None:
        """Gives a run to those of the events that have none."""
        condition, values = "id >= :start AND id < :stop", {"start": ids.start, "stop": ids.stop}
        self._unsealed.clear()
        with self.transaction() as connection:
            tally(connection, condition, values, -1)
            connection.execute(f"UPDATE events SET run = :run WHERE run IS NULL AND {condition}", values | {"run": run})
            tally(connection, condition, values, 1)
            for segment in range(ids.start // SEGMENT, (ids.stop - 1) // SEGMENT + 1):
                reseal(connection, segment)

    def is_first_delivery(self, digest: bytes) -> bool:
        """Also notes it. Call it in the transaction that adds the item's events."""
        with self.transaction() as connection:
            noted = connection.execute("INSERT OR IGNORE INTO deliveries VALUES (?, ?)", (digest, time.time()))
            return bool(noted.rowcount)

    def refuse(self, run: str | None, reasons: Mapping[str, int]) -> None:
        with self.transaction() as connection:
            connection.executemany(
                """INSERT INTO refusals VALUES (?, ?, ?, ?) ON CONFLICT (run, reason)
                DO UPDATE SET count = count + excluded.count, received = excluded.received""",
                [(run or "", reason, count, time.time()) for reason, count in reasons.items()],
            )

    def cite(self, case: str, runs: Iterable[str] = (), event_ids: Iterable[int] = ()) -> None:
        """Pruning spares these from now on, besides what the case cited before."""
        with self.transaction() as connection:
            for table, cited in (("cited_runs", runs), ("cited_events", event_ids)):
                connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", [(each, case) for each in cited])

    def release(self, case: str) -> None:
        """Ends the case's citations."""
        with self.transaction() as connection:
            for table in ("cited_runs", "cited_events"):
                connection.execute(f"DELETE FROM {table} WHERE case_name = ?", (case,))

    def retention(self) -> tuple[float, float]:
        """The days and megabytes that the last sink was told to keep."""
        with self.transaction() as connection:
            days, megabytes = connection.execute("SELECT days, megabytes FROM retention").fetchone()
        return days, megabytes

    def retain(self, days: float, megabytes: float) -> None:
        with self.transaction() as connection:
            connection.execute("UPDATE retention SET days = ?, megabytes = ?", (days, megabytes))

    def pruning(self, before: float, most_bytes: float) -> Iterator[int]:
        """Drops what arrived before that time, then the oldest until the rest fits. Yields a count for each step."""
        for dropped in pruning.steps(self.transaction, before, most_bytes):
            if dropped:
                try:
                    # This runs only as far as it is stepped, and a script is stepped to its end.
                    self._connection.executescript("PRAGMA incremental_vacuum")
                except sqlite3.Error as error:
                    raise layout.explained(error, self.path) from error
            yield dropped

    def key(self) -> bytes:
        """What opaque ids are made with. It has a file of its own, so that the database can be passed on without it."""
        path = self.path.with_name(KEY_FILE)
        with FileLock(path.with_name("setup.lock")):
            if not path.is_file() or path.stat().st_size != _KEY_BYTES:
                path.touch(0o600)
                path.write_bytes(os.urandom(_KEY_BYTES))
            return path.read_bytes()


def folder_for(root: Path) -> Path:
    """The store's folder, which exists and is the user's alone."""
    folder = home_of(root, layout.FOLDER)
    # A clone may bring links of its own, and writing through one would change files elsewhere.
    if link := next((each for each in folder.iterdir() if each.is_symlink()), None):
        raise SleuthError("store-unusable", f"{link} is a link, and Sleuth writes through none.", "Delete it.")
    if folder.stat().st_uid == os.getuid():
        folder.chmod(0o700)
    return folder


def _columns(events: list[Event]) -> dict[str, Sequence[Any]]:
    """Python's SQLite takes a slow path for each None and each enumeration, so empty columns are left out."""
    columns: dict[str, Sequence[Any]] = dict(
        zip(_FIELDS, zip(*map(attrgetter(*_FIELDS), events), strict=True), strict=True)
    )
    columns |= {name: list(map(str, columns[name])) for name in ("kind", "level")}
    return {name: values for name, values in columns.items() if values.count(None) < len(values)}


def _json(events: list[Event]) -> list[str]:
    try:
        return [_encode(each.attributes).decode() for each in events]
    except UnicodeEncodeError:
        return [json.dumps(dict(each.attributes), ensure_ascii=False) for each in events]
