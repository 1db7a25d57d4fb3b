"""A private temporary folder that is removed afterwards, or by the next command if this one is killed."""

import contextlib
import os
import shutil
import signal
import stat
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from sleuth.process.family import send
from sleuth.trials.runners.contract import Site

MARK = "_SLEUTH_WORKSPACE"
"""A variable that names the workspace. By it, the processes that outlived a killed command are found."""

_PREFIX = "sleuth-work-"
_LOCK, _CLAIMED = "lock", "claimed"


@contextlib.contextmanager
def workspace() -> Iterator[Path]:
    _clear_abandoned()
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    try:
        # The system releases a lock when its holder dies, however that happens.
        with FileLock(folder / _LOCK):
            (folder / _CLAIMED).touch()
            yield folder
    finally:
        remove(folder)


def marked(site: Site, folder: Path) -> Site:
    return replace(site, env={**site.env, MARK: str(folder)})


def remove(path: Path) -> None:
    """Links are removed, never followed. Read-only folders, as Go leaves them, go too."""
    if path.is_symlink() or not path.is_dir():
        with contextlib.suppress(OSError):
            path.unlink()
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        for folder, folders, files in os.walk(path):
            # Elsewhere a file's own mode does not protect it, and it may be a hard link to one of the user's.
            for entry in (Path(folder, name) for name in (".", *folders, *(files if sys.platform == "win32" else ()))):
                with contextlib.suppress(OSError):
                    if not entry.is_symlink():
                        entry.chmod(stat.S_IRWXU)
        shutil.rmtree(path, ignore_errors=True)


def _clear_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).resolve().glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError, Timeout):
            is_ours = not folder.is_symlink() and (sys.platform == "win32" or folder.stat().st_uid == os.getuid())
            if is_ours and (folder / _CLAIMED).exists():
                with FileLock(folder / _LOCK, timeout=0):
                    _end_processes_of(folder)
                remove(folder)


def _end_processes_of(folder: Path) -> None:
    """Only Linux tells a process's variables."""
    if sys.platform == "linux":
        entry = os.fsencode(f"{MARK}={folder}")
        for variables in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if entry in variables.read_bytes().split(b"\0") and int(variables.parent.name) != os.getpid():
                    send(int(variables.parent.name), signal.SIGKILL)
