"""Puts a folder back as it was, after an edit and whatever the edited code did. It follows no link."""

from __future__ import annotations

import os
import stat
from typing import Iterable, Iterator, Tuple

MOST_BYTES_KEPT = 16 * 1024**2

_CACHES = frozenset((".git", "__pycache__", ".pytest_cache", ".hypothesis", "node_modules"))
_State = Tuple[int, int, int]


class Keeper:
    """Paths are absolute. What is in a cache or under `spared` is left as it comes."""

    def __init__(self, top: str, spared: Iterable[str] = ()) -> None:
        self._top, self._spared = top, frozenset(spared)
        self._states = dict(self._walk(top))
        self._contents: dict[str, bytes] = {}
        self._edited: set[str] = set()
        room = MOST_BYTES_KEPT
        for size, path in sorted((state[1], path) for path, state in self._states.items() if self.holds(path)):
            room -= size
            if room >= 0 and os.access(path, os.R_OK):
                self._contents[path] = _read(path)

    def holds(self, path: str) -> bool:
        """Whether it is an ordinary file of the folder's own."""
        return path in self._states and stat.S_ISREG(self._states[path][0])

    def put(self, path: str, content: bytes) -> None:
        if path not in self._contents:
            self._contents[path] = _read(path)
        self._edited.add(path)
        self._write(path, content)

    def restore(self) -> bool:
        """False if something is lost that was not kept. Then the folder must be made afresh."""
        try:
            now = dict(self._walk(self._top))
            for path in reversed(list(now)):
                if path not in self._states or stat.S_IFMT(now[path][0]) != stat.S_IFMT(self._states[path][0]):
                    _remove(path)
                    del now[path]
            changed = [path for path, state in self._states.items() if now.get(path) != state or path in self._edited]
            self._edited.clear()
            return all(self._bring_back(path) for path in changed)
        except OSError:
            return False

    def _bring_back(self, path: str) -> bool:
        mode = self._states[path][0]
        if stat.S_ISDIR(mode):
            os.makedirs(path, exist_ok=True)
            os.chmod(path, stat.S_IMODE(mode))
        elif path in self._contents:
            self._write(path, self._contents[path])
            self._states[path] = _state(os.lstat(path))
        return stat.S_ISDIR(mode) or path in self._contents

    def _write(self, path: str, content: bytes) -> None:
        """In place, for those who have it open, unless it has become a hard link. Builds need its time to be now."""
        if os.path.lexists(path) and (os.lstat(path).st_nlink > 1 or not os.access(path, os.W_OK)):
            os.unlink(path)
        with open(path, "wb") as file:
            file.write(content)
        os.chmod(path, stat.S_IMODE(self._states[path][0]))
        # Python takes bytecode for fresh if the source has the same size and was written in the same second.
        folder, name = os.path.split(path)
        cache = os.path.join(folder, "__pycache__")
        for each in os.listdir(cache) if name.endswith(".py") and os.path.isdir(cache) else ():
            if each.startswith(name[:-2]):
                os.unlink(os.path.join(cache, each))

    def _walk(self, top: str) -> Iterator[tuple[str, _State]]:
        """Each folder comes before what it holds."""
        folders = [top]
        for folder in folders:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name not in _CACHES and entry.path not in self._spared:
                        yield entry.path, _state(entry.stat(follow_symlinks=False))
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)


def _state(found: os.stat_result) -> _State:
    return (found.st_mode, 0, 0) if stat.S_ISDIR(found.st_mode) else (found.st_mode, found.st_size, found.st_mtime_ns)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _remove(path: str) -> None:
    if stat.S_ISDIR(os.lstat(path).st_mode):
        for name in os.listdir(path):
            _remove(os.path.join(path, name))
        os.rmdir(path)
    else:
        os.unlink(path)
