"""The private folder of one repository's daemon: its socket, its token and its log."""

import hashlib
import os
import stat
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from sleuth.codebase.listing import list_files
from sleuth.errors import SleuthError

_LONGEST_BASE = 50
"""A socket's path may have about 100 bytes in all."""


@dataclass(frozen=True, slots=True)
class Home:
    folder: Path

    @classmethod
    def of(cls, root: Path) -> "Home":
        """Not in the cache folder, which may be inside the checkout, on a shared disk, or too deep for a socket."""
        bases = [Path(each).resolve() for each in (os.environ.get("XDG_RUNTIME_DIR"), tempfile.gettempdir()) if each]
        name = hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
        if sys.platform == "win32":
            return cls(bases[-1] / "sleuth-daemons" / name)
        fitting = (each for each in bases if len(os.fsencode(each)) <= _LONGEST_BASE and not each.is_relative_to(root))
        return cls(next(filter(Path.is_dir, fitting), Path("/tmp")) / f"sleuth-daemons-{os.getuid()}" / name)

    @property
    def record(self) -> Path:
        """The daemon writes its address, token and pid here once it listens."""
        return self.folder / "daemon.json"

    def is_occupied(self) -> bool:
        """A record that another user could have put there is never followed."""
        return _is_private(self.folder.parent) and self.record.is_file()

    def new_address(self) -> str:
        return rf"\\.\pipe\sleuth-{os.urandom(16).hex()}" if sys.platform == "win32" else str(self.folder / "socket")

    def create(self) -> None:
        """Raises FileExistsError if the folder is there already."""
        self.folder.parent.mkdir(mode=0o700, exist_ok=True)
        if not _is_private(self.folder.parent):
            raise SleuthError(
                "daemon-folder-shared",
                f"'{self.folder.parent}' is not a folder that only you can enter.",
                "Remove it, or set XDG_RUNTIME_DIR to a folder of your own.",
            )
        self.folder.mkdir(mode=0o700)


def watched_files(root: Path) -> list[str]:
    """Listed anew each time, since the daemon must learn of every new file."""
    return [str(root / path) for path in list_files(root)]


def _is_private(folder: Path) -> bool:
    try:
        status = folder.lstat()
    except OSError:
        return False
    if sys.platform == "win32":
        return True
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077
