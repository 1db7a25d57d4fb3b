"""Asks git what changed while Python is busy with something else."""

import contextlib
import threading
from collections.abc import Iterator

from sleuth.codebase.changes.differences import Differences
from sleuth.codebase.changes.window import GitTimeline
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError


class ReadAhead:
    """In a large checkout, listing the changes takes git as long as the ranker's libraries take to load."""

    def __init__(self, repository: Repository, timeline: GitTimeline) -> None:
        self.timeline = timeline
        self._repository = repository
        self._windows: list[Differences] = []
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def __iter__(self) -> Iterator[Differences]:
        """The differences of each of the timeline's windows."""
        self._thread.join()
        return iter(self._windows)

    def _read(self) -> None:
        self._windows = [Differences(self._repository, window) for window in self.timeline.windows()]
        # Whoever asks for the changes meets the same error again, and reports it.
        with contextlib.suppress(SleuthError):
            for narrowest in self._windows[:1]:
                _ = narrowest.changed
