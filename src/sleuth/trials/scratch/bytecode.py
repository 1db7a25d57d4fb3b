"""Carries Python's bytecode from one version to the next, for the files that stay as they are."""

import contextlib
import os
import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from sleuth.trials.scratch.store import Entry
from sleuth.trials.workspace import remove

_CACHE = "__pycache__"


class Bytecode:
    """Python's own check is not enough: it takes a file of the same size, written in the same second, for the same."""

    def __init__(self, top: Path, aside: Path) -> None:
        self._top, self._aside = top, aside
        self._sources: dict[str, tuple[object, ...]] = {}

    @contextlib.contextmanager
    def carried(self, files: Mapping[str, Entry]) -> Iterator[None]:
        """Around the checkout of `files`. Left in place, a cache would keep a removed package importable."""
        before, self._sources = self._sources, {}
        remove(self._aside)
        self._aside.mkdir()
        held = {folder: self._aside / str(at) for at, folder in enumerate(set(map(posixpath.dirname, before)))}
        for folder, place in held.items():
            cache = self._top / folder / _CACHE
            with contextlib.suppress(OSError):
                if cache.resolve() == cache:
                    cache.rename(place)
        yield
        self._sources = {path: self._state(path, entry) for path, entry in files.items() if path.endswith(".py")}
        kept = {path for path, state in self._sources.items() if state and before.get(path) == state}
        for folder in set(map(posixpath.dirname, kept)):
            with contextlib.suppress(OSError):
                for file in held[folder].iterdir():
                    if posixpath.join(folder, f"{file.name.partition('.')[0]}.py") not in kept or _has_dots(file.name):
                        file.unlink()
                held[folder].rename(self._top / folder / _CACHE)

    def _state(self, path: str, entry: Entry) -> tuple[object, ...]:
        """Empty for a link, whose target may have changed."""
        with contextlib.suppress(OSError):
            if entry.mode.startswith("100"):
                found = os.lstat(self._top / path)
                return entry, found.st_ino, found.st_mtime_ns, found.st_ctime_ns
        return ()


def _has_dots(name: str) -> bool:
    """Whether the source's own name has more than one, as in `app.local.py`, so that it is not `app.py`."""
    return not name.partition(".")[2].startswith(("cpython-", "pypy"))
