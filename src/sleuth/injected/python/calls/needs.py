"""What a program takes from its surroundings, as the interpreter's audit events tell it."""

from __future__ import annotations

import os
import sys
from typing import Any

_SYSTEM = ("/usr/", "/lib/", "/etc/ssl/", "/etc/mime", "/etc/localtime", "/etc/os-", "/dev/", "/proc/", "/sys/")
_CODE = (".py", ".pyc", ".so", ".pth")


class Needs:
    def __init__(self, root: str) -> None:
        self._root = root
        self._installed = (*_SYSTEM, *(os.path.join(each, "") for each in (sys.prefix, sys.base_prefix)))
        self._written: set[str] = set()
        self._listens = False

    def of(self, event: str, details: tuple[Any, ...]) -> tuple[str, str] | None:
        """A kind, which is `reads`, `writes` or `connects`, and what."""
        if event == "socket.bind":
            self._listens = True
        elif event == "socket.connect":
            address = details[1]
            is_own = self._listens and type(address) is tuple and address[0] in ("127.0.0.1", "::1", "localhost")
            what = ":".join(map(str, address[:2])) if type(address) is tuple else os.fsdecode(address)
            return None if is_own else ("connects", what)
        elif event in ("open", "sqlite3.connect") and type(details[0]) is not int and details[0] != ":memory:":
            return self._file(os.path.abspath(os.fsdecode(details[0])), details[2] if event == "open" else 0)
        return None

    def _file(self, path: str, flags: int) -> tuple[str, str] | None:
        if path.endswith(_CODE) or "__pycache__" in path or "-packages" in path or path in self._written:
            return None
        if path.startswith(self._installed) and not path.startswith(self._root):
            return None
        if flags & (os.O_WRONLY | os.O_CREAT):
            self._written.add(path)
            return "writes", path
        return ("reads", path) if os.path.isfile(path) else None
