"""One repository's folder in the user's cache. Whatever is in it may vanish or be damaged at any moment."""

import contextlib
import hashlib
import os
import shutil
import time
from pathlib import Path

from sleuth.codebase.home import cache_home
from sleuth.codebase.index.arrays import Arrays, is_intact, pack, unpack
from sleuth.codebase.saving import DRAFT_SUFFIX, replace_file

MAX_BYTES = 2 * 1024**3
MAX_REPOSITORIES = 100
"""Past either limit, the repositories that were used longest ago are dropped."""

_PREFIX = "index-"
_ABANDONED_SECONDS = 600


class Cache:
    def __init__(self, root: Path) -> None:
        self.folder = cache_home() / (_PREFIX + hashlib.sha256(os.fsencode(root)).hexdigest()[:16])
        self.refusal: OSError | None = None
        """Why something could not be written."""
        self._grown = False

    def load(self, name: str) -> Arrays | None:
        try:
            packed = (self.folder / name).read_bytes()
        except OSError:
            return None
        return unpack(packed) if is_intact(packed) else None

    def save(self, name: str, arrays: Arrays) -> None:
        self.write(name, pack(arrays))

    def write(self, name: str, content: bytes) -> bool:
        try:
            self._create()
            replace_file(self.folder / name, content, is_disposable=True)
        except OSError as error:
            self.refusal = error
            return False
        self._grown = True
        return True

    def remove(self, name: str) -> None:
        with contextlib.suppress(OSError):
            (self.folder / name).unlink()

    def entries(self) -> dict[str, os.stat_result]:
        return _entries(self.folder)

    def tidy(self) -> None:
        """Marks this repository as just used, and brings the whole cache back within its limits."""
        with contextlib.suppress(OSError):
            os.utime(self.folder)
        if not self._grown:
            return
        for name, status in self.entries().items():
            if name.endswith(DRAFT_SUFFIX) and status.st_mtime < time.time() - _ABANDONED_SECONDS:
                self.remove(name)
        folders = {name: status for name, status in _entries(self.folder.parent).items() if _is_ours(name)}
        total = 0
        for age, name in enumerate(sorted(folders, key=lambda name: -folders[name].st_mtime_ns)):
            total += sum(status.st_size for status in _entries(self.folder.with_name(name)).values())
            if name != self.folder.name and (total > MAX_BYTES or age >= MAX_REPOSITORIES):
                shutil.rmtree(self.folder.with_name(name), ignore_errors=True)

    def _create(self) -> None:
        if not self.folder.is_dir():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # CI systems often keep their caches inside the checkout.
            (self.folder / ".gitignore").write_text("*\n")


def _is_ours(name: str) -> bool:
    """The user may point the cache at a folder that holds other things."""
    digest = name.removeprefix(_PREFIX)
    return name.startswith(_PREFIX) and len(digest) == 16 and not digest.strip("0123456789abcdef")


def _entries(folder: Path) -> dict[str, os.stat_result]:
    entries = {}
    with contextlib.suppress(OSError), os.scandir(folder) as listing:
        for entry in listing:
            with contextlib.suppress(OSError):
                entries[entry.name] = entry.stat(follow_symlinks=False)
    return entries
