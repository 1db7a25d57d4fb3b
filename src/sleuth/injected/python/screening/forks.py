"""Makes a fork, holds it to its limits, and clears up what it shared with this process."""

from __future__ import annotations

import contextlib
import json
import os
import resource
import select
import signal
import stat
import sys
import time
from typing import Any, Iterator

MOST_FILE_BYTES = 256 * 1024**2

_LOOK_SECONDS = 0.05


class Forks:
    def __init__(self) -> None:
        self._files = [(each, os.lseek(each, 0, os.SEEK_CUR), found) for each, found in _open(stat.S_IFREG)]
        self._pid = self._pipe = 0

    @staticmethod
    def are_faithful() -> bool:
        """A fork has none of the other threads, and all forks would talk over one connection."""
        return len(sys._current_frames()) == 1 and not any(each > 2 for each, _ in _open(stat.S_IFSOCK))

    def start(self, cpu_seconds: float) -> int | None:
        """In the fork, the pipe for its report. None in this process, which must then `wait`."""
        self._pipe, theirs = os.pipe()
        self._pid = os.fork()
        with contextlib.suppress(OSError):
            os.setpgid(self._pid, 0)
        os.close(theirs if self._pid else self._pipe)
        if self._pid:
            return None
        # The limit on time is for a fork that has lost this process.
        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: MOST_FILE_BYTES, resource.RLIMIT_CPU: cpu_seconds + 1}
        for kind, most in limits.items():
            with contextlib.suppress(OSError, ValueError):
                resource.setrlimit(kind, (int(most), resource.getrlimit(kind)[1]))
        return theirs

    def wait(self, tight: float, ample: float, most_bytes: float) -> dict[str, Any]:
        """The fork's report, with the `wall` seconds and the `bytes` that it took. Without one, only those."""
        started = time.monotonic()
        try:
            report = self._listen(started + tight, started + ample, most_bytes)
        finally:
            for pid in (-self._pid, self._pid):
                with contextlib.suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
            os.close(self._pipe)
        peak = os.wait4(self._pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        for descriptor, position, found in self._files:
            os.lseek(descriptor, position, os.SEEK_SET)
            if not found.st_nlink:  # The runner captures output there.
                with contextlib.suppress(OSError):
                    os.ftruncate(descriptor, found.st_size)
        return {**report, "wall": time.monotonic() - started, "bytes": peak}

    def _listen(self, deadline: float, later: float, most_bytes: float) -> dict[str, Any]:
        heard = b""
        while time.monotonic() < deadline:
            if not select.select([self._pipe], [], [], _LOOK_SECONDS)[0]:
                if self._resident_bytes() > most_bytes:
                    break
                continue
            data = os.read(self._pipe, 1 << 16)
            if not data:
                break
            *lines, heard = (heard + data).split(b"\n")
            for record in map(json.loads, lines):
                if "relaxed" not in record:
                    return dict(record)
                deadline = later
        return {}

    def _resident_bytes(self) -> int:
        """Only Linux tells. A limit on address space would be inherited, and break the programs that tests start."""
        with contextlib.suppress(OSError), open(f"/proc/{self._pid}/statm", "rb") as file:
            return int(file.read().split()[1]) * resource.getpagesize()
        return 0


def _open(kind: int) -> Iterator[tuple[int, os.stat_result]]:
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            found = os.fstat(descriptor)
            if stat.S_IFMT(found.st_mode) == kind:
                yield descriptor, found
