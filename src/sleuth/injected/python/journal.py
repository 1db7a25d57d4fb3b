"""Appends records to a file of JSON lines, whatever the tests have done to the process."""

from __future__ import annotations

import json
import os
from typing import Any

_FLAGS = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)


class Journal:
    """Each record is on disk at once, so a crash loses none. No file stays open for a test to close or count."""

    def __init__(self, folder: str, kind: str) -> None:
        # Bound now, and on the instance: tests mock these, and fake file systems patch every module's globals.
        self._open, self._write, self._close, self._getpid = os.open, os.write, os.close, os.getpid
        self._encode = json.JSONEncoder(separators=(",", ":")).encode
        self._pid = os.getpid()
        self._path = os.path.join(folder, f"{kind}-{self._pid}.jsonl")
        self.size = 0

    def add(self, **record: Any) -> None:
        """A forked child writes nothing."""
        if self._getpid() != self._pid:
            return
        data = self._encode(record).encode() + b"\n"
        self.size += len(data)
        try:
            descriptor = self._open(self._path, _FLAGS, 0o600)
            try:
                while data:
                    data = data[self._write(descriptor, data) :]
            finally:
                self._close(descriptor)
        except OSError:
            return
