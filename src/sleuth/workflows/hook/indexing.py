"""A repository that cannot be indexed within the hook's time is indexed in the background, once at a time."""

import os
import signal
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from sleuth.codebase.home import cache_home
from sleuth.process.family import is_alive

MOST_SECONDS = 900


def is_being_indexed(root: Path) -> bool:
    try:
        mark = _mark(root)
        return time.time() - mark.stat().st_mtime < MOST_SECONDS and is_alive(int(mark.read_text()))
    except (OSError, ValueError):
        return False


def build_index(root: Path) -> None:
    """For a process of its own. Each batch is kept, so one that runs out of time leaves less to the next."""
    if is_being_indexed(root):
        return
    mark = _mark(root)
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.write_text(str(os.getpid()))
    try:
        with suppress(AttributeError):  # Windows has neither.
            signal.alarm(MOST_SECONDS)
            os.nice(10)
        from sleuth.codebase.repository import Repository
        from sleuth.locate.model import Evidence
        from sleuth.locate.ranker import rank

        # A ranking also fills the cache of the history.
        rank(Repository(root), Evidence(text="error", prose="error"), top=1, semantic=False)
    finally:
        mark.unlink(missing_ok=True)


def _mark(root: Path) -> Path:
    return cache_home() / f"indexing-{sha256(os.fsencode(root)).hexdigest()[:16]}"
