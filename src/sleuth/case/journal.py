"""A case's one file: lines of JSON that are only ever appended, each holding the hash of the one before.

A line is `{"format": 1, "number", "time", "seconds", "kind", "entry", "previous", "hash"}`. The hash is the SHA-256 of
the rest, written with sorted keys, no spaces and only ASCII. A chain cannot show that its end was cut off, so the file
`NAME.head` beside it has the number and hash of the last line. Both show an edit, unless they are computed anew.
"""

import contextlib
import hashlib
import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from sleuth.case.entries import KINDS, Entry
from sleuth.case.soundness import flaw_in
from sleuth.codebase.home import home_of, homes_of
from sleuth.errors import SleuthError

FORMAT = 1

_FOLDER, _SUFFIX = "cases", ".jsonl"
_NAME = re.compile(r"\w[\w.-]{0,79}")
_COUNT = re.compile(r"[0-9]{1,18}")
_PATIENCE_SECONDS = 30
_NAMES = {kind: name for name, kind in KINDS.items()}


@dataclass(frozen=True, slots=True)
class Record:
    number: int
    time: float
    seconds: float
    """How long the work took that it records."""
    entry: Entry


def case_names(root: Path) -> list[str]:
    files = (file for home in homes_of(root) for file in (home / _FOLDER).glob(f"*{_SUFFIX}"))
    return sorted(
        {file.stem for file in files if _NAME.fullmatch(file.stem) and file.is_file() and file.stat().st_size}
    )


class Journal:
    def __init__(self, root: Path, name: str) -> None:
        if not _NAME.fullmatch(name):
            remedy = "Use up to 80 letters, digits, '-', '_' and '.', as in: wrong-total"
            raise SleuthError("bad-argument", f"{name[:80]!r} cannot be a case's name.", remedy)
        self.name, self._root = name, root
        places = [home / _FOLDER / f"{name}{_SUFFIX}" for home in homes_of(root)]
        self.path = next((each for each in places if each.is_file()), places[0])
        self._is_locked = False

    def read(self) -> list[Record]:
        """Empty if there is no such case. A line that a kill cut short was never acknowledged, and is passed over."""
        return self._read()[0]

    def beside(self, suffix: str) -> Path:
        return self.path.with_name(self.name + suffix)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """For an entry that depends on what was just read."""
        if self._is_locked:
            yield
            return
        if not self.path.is_file():
            self.path = home_of(self._root, _FOLDER) / self.path.name
        try:
            if any(self.beside(each).is_symlink() for each in (_SUFFIX, ".head", ".next", ".lock")):
                raise OSError(0, "a link stands in its place")
            with FileLock(self.beside(".lock"), timeout=_PATIENCE_SECONDS):
                self._is_locked = True
                yield
        except Timeout:
            raise SleuthError("case-busy", f"Another command holds the case '{self.name}'.", "Try again.") from None
        except OSError as error:
            message = f"The journal {self.path} cannot be written: {error.strerror}."
            raise SleuthError("not-writable", message, "Its earlier entries are safe. Mend that and repeat.") from None
        finally:
            self._is_locked = False

    def append(self, *entries: Entry, seconds: float = 0) -> None:
        with self.locked():
            records, previous, whole = self._read()
            lines: list[str] = []
            for number, entry in enumerate(entries, len(records) + 1):
                line = {
                    "format": FORMAT,
                    "number": number,
                    "time": round(time.time(), 3),
                    "seconds": 0 if lines else round(seconds, 3),
                    "kind": _NAMES[type(entry)],
                    "entry": msgspec.to_builtins(entry),
                    "previous": previous,
                }
                previous = _hash(line)
                lines.append(json.dumps({**line, "hash": previous}, separators=(",", ":")) + "\n")
            with self.path.open("ab") as file:
                file.truncate(len(whole))
                file.write(b"\n" * (whole[-1:] not in (b"", b"\n")) + "".join(lines).encode())
                file.flush()
                os.fsync(file.fileno())
            self.beside(".next").write_text(f"{len(records) + len(lines)} {previous}\n")
            self.beside(".next").replace(self.beside(".head"))

    def _read(self) -> tuple[list[Record], str | None, bytes]:
        """The records, the last hash, and the file without a torn end."""
        # The head is written after the lines, so reading it first needs no lock.
        head = self._bytes(self.beside(".head")).decode("utf-8-sig", "replace").split()
        content = self._bytes(self.path)
        body, newline, last = content.rpartition(b"\n")
        whole = content if _parsed(last) is not None else body + newline
        records: list[Record] = []
        hashes: list[str] = []
        for text in filter(bytes.strip, whole.split(b"\n")):
            line = self._checked(text, hashes)
            records.append(self._record(line, len(records) + 1))
            hashes.append(line["hash"])
        is_counted = len(head) == 2 and _COUNT.fullmatch(head[0])
        # A file of which no line can be read would otherwise pass for a torn first entry, and be written over.
        if content.strip() and is_counted and hashes[int(head[0]) - 1 :][:1] != head[1:]:
            raise self._edited(f"it should have {head[0]} entries, and its last ones are missing or other")
        return records, hashes[-1] if hashes else None, whole

    def _checked(self, text: bytes, hashes: Sequence[str]) -> dict[str, Any]:
        line, number = _parsed(text), len(hashes) + 1
        if line is None:
            raise self._edited(f"entry {number} is not JSON")
        if isinstance(line.get("format"), int) and line["format"] > FORMAT:
            raise self._newer()
        if line.get("hash") != _hash({name: value for name, value in line.items() if name != "hash"}):
            raise self._edited(f"entry {number} does not match its hash")
        if line.get("previous") != (hashes[-1] if hashes else None):
            raise self._edited(f"an entry before number {number} was removed, added or moved")
        return line

    def _record(self, line: dict[str, Any], number: int) -> Record:
        try:
            entry: Entry = msgspec.convert(line["entry"], KINDS[line["kind"]])
            record = Record(int(line["number"]), float(line["time"]), float(line["seconds"]), entry)
        except (LookupError, TypeError, ValueError, OverflowError, msgspec.ValidationError):
            raise self._newer() from None
        if flaw := flaw_in(entry, record.time, record.seconds):
            raise self._edited(f"the {flaw} of entry {number} is not as Sleuth writes it")
        return record

    def _bytes(self, file: Path) -> bytes:
        try:
            return file.read_bytes() if file.is_file() else b""
        except OSError as error:
            raise SleuthError("unreadable-input", f"{file} cannot be read: {error.strerror}.", "Check it.") from None

    def _edited(self, how: str) -> SleuthError:
        message = f"The journal of '{self.name}' was edited: {how}. So it no longer shows what was predicted when."
        return SleuthError("journal-edited", message, f"Restore {self.path}, or open a case under another name.")

    def _newer(self) -> SleuthError:
        return SleuthError("newer-format", f"The case '{self.name}' was written by a newer Sleuth.", "Upgrade Sleuth.")


def _parsed(text: bytes) -> dict[str, Any] | None:
    try:
        line = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return line if isinstance(line, dict) else None


def _hash(line: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(line, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
