"""Where the store is, and its tables.

Format 1 is the first. A later one raises `VERSION` and adds a step that converts the one before.
"""

import sqlite3
from pathlib import Path

from sleuth.errors import SleuthError

VERSION = 1
FOLDER, FILE = "telemetry", "events.db"
BUSY_SECONDS = 30.0
PRUNE_DAYS, MAX_MEGABYTES = 14.0, 2048.0

TABLES = (
    # `received` is by the sink's clock, which pruning trusts. `attributes` is a flat JSON object.
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY, received REAL NOT NULL, kind TEXT NOT NULL, time REAL NOT NULL, level TEXT NOT NULL,
        project TEXT, run TEXT, tag TEXT, service TEXT, trace_id TEXT, span_id TEXT, parent_id TEXT, duration REAL,
        message TEXT NOT NULL, attributes TEXT NOT NULL, stack TEXT)""",
    # The last id that was given out. It outlives its event, so that no id is used twice.
    "CREATE TABLE counter (last_id INTEGER NOT NULL)",
    "INSERT INTO counter VALUES (0)",
    # These two are the index, which `index.py` explains.
    "CREATE TABLE segments (segment INTEGER PRIMARY KEY, earliest REAL, latest REAL, members BLOB NOT NULL)",
    """CREATE TABLE terms (
        segment INTEGER, name TEXT, value, members NOT NULL, PRIMARY KEY (segment, name, value)) WITHOUT ROWID""",
    """CREATE TABLE runs (
        run TEXT PRIMARY KEY, first REAL, last REAL, events INTEGER, errors INTEGER, drops INTEGER, last_id INTEGER
    ) WITHOUT ROWID""",
    # Requests and items that were not stored. `run` is empty outside a run.
    """CREATE TABLE refusals (
        run TEXT, reason TEXT, count INTEGER, received REAL, PRIMARY KEY (run, reason)) WITHOUT ROWID""",
    # Digests of the items that carried an id, by which a retry is known.
    "CREATE TABLE deliveries (digest BLOB PRIMARY KEY, received REAL) WITHOUT ROWID",
    # What the last `sleuth sink` was told to keep. A capture's own sink keeps the same.
    "CREATE TABLE retention (days REAL NOT NULL, megabytes REAL NOT NULL)",
    f"INSERT INTO retention VALUES ({PRUNE_DAYS}, {MAX_MEGABYTES})",
    "CREATE TABLE cited_runs (run TEXT, case_name TEXT, PRIMARY KEY (run, case_name)) WITHOUT ROWID",
    "CREATE TABLE cited_events (id INTEGER, case_name TEXT, PRIMARY KEY (id, case_name)) WITHOUT ROWID",
)


def existing_folder(root: Path) -> Path | None:
    """The folder that `home_of` gave to a writer, found without creating anything."""
    own = root / ".sleuth" / FOLDER
    if _holds_store(own):
        return own
    from sleuth.codebase.home import homes_of

    spare = homes_of(root)[-1] / FOLDER
    return spare if _holds_store(spare) else None


def _holds_store(folder: Path) -> bool:
    try:
        return (folder / FILE).is_file() and not any(map(Path.is_symlink, (folder.parent, folder, folder / FILE)))
    except OSError:
        return False


def version_of(connection: sqlite3.Connection, path: Path) -> int:
    """0 for a file that has no tables yet."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        message = f"{path} is in format {version}, and this Sleuth reads up to {VERSION}."
        raise SleuthError("newer-format", message, "Upgrade Sleuth, or delete that folder to start anew.")
    return version


def explained(error: sqlite3.Error, path: Path) -> SleuthError:
    name = getattr(error, "sqlite_errorname", "")
    if name in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):
        message = f"{path} cannot grow: the disk is full, or a quota is used up."
        return SleuthError("no-space", message, "Free some space, or lower the sink's --max-megabytes.")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return SleuthError("store-busy", f"Another program keeps {path} locked.", "Close it, and try again.")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
        remedy = "Stop the sink, and delete that file to start anew."
        return SleuthError("store-damaged", f"{path} is damaged: {error}.", remedy)
    return SleuthError("store-unusable", f"{path} cannot be used: {error}.", "Check its folder's permissions.")
