"""Points py-spy at each Python process that asks for it.

py-spy could start the command itself, but it would hide the exit status, and find children late or not at all.
"""

import contextlib
import shutil
import sys
import sysconfig
import threading
from pathlib import Path

from sleuth import process

RATE = 250
_MOST_AT_ONCE = 16
_WRITING_SECONDS = 3.0
_FOREVER = 10**7


def find_py_spy() -> str | None:
    """Beside Sleuth, where its extra puts it, or on the PATH."""
    beside = (sysconfig.get_path("scripts"), str(Path(sys.executable).parent))
    return next(filter(None, (shutil.which("py-spy", path=folder) for folder in (*beside, None))), None)


class Spies:
    """Those of one run."""

    def __init__(self, program: str, folder: Path) -> None:
        self.refusal: str | None = None
        """What py-spy said when it could not attach."""
        self._program, self._folder = program, folder
        self._threads: dict[str, threading.Thread] = {}
        self._latest: dict[str, str] = {}
        self._is_over = False

    def answer(self) -> None:
        for request in self._folder.glob("*.ask"):
            if request.stem in self._threads:
                continue
            self._latest[request.stem.partition("-")[0]] = request.stem
            has_room = sum(each.is_alive() for each in self._threads.values()) < _MOST_AT_ONCE
            thread = threading.Thread(target=self._watch, args=(request, has_room), daemon=True)
            self._threads[request.stem] = thread
            thread.start()

    def stop(self) -> None:
        self._is_over = True

    def finish(self) -> None:
        """Each writes when its process has ended. One that has not noticed is interrupted, and writes then."""
        for patience in (0.5, _WRITING_SECONDS):
            for thread in self._threads.values():
                thread.join(patience)
                self._is_over = self._is_over or thread.is_alive()

    def _watch(self, request: Path, has_room: bool) -> None:
        pid, attached = request.stem.partition("-")[0], request.with_suffix(".yes")

        def heard(stream: int, data: bytes) -> None:
            if b"Sampling process" in data:
                attached.touch()

        def is_over() -> bool:
            # After an exec, the same number belongs to a new interpreter.
            return self._is_over or self._latest[pid] != request.stem

        options = ["--idle", "--threads", "--full-filenames", "--nonblocking", "--format=raw", f"--rate={RATE}"]
        command = [self._program, "record", *options, f"--output={request.with_suffix('.spy')}", f"--pid={pid}"]
        with contextlib.suppress(OSError, process.Stopped):
            if has_room:
                done = process.run(command, cwd=self._folder, timeout=_FOREVER, limit=1 << 14, echo=heard, stop=is_over)
                if not attached.exists():
                    self.refusal = done.output.decode(errors="replace").strip().partition("\n")[0][:120]
        with contextlib.suppress(OSError):
            if not attached.exists():
                request.with_suffix(".no").touch()
