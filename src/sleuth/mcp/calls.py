"""One call, made in a process of its own: the workflows use the current folder and signals.

The worker gets its request as a line on standard input, and answers in lines of JSON. The end of that input tells it to
stop, so it also cleans up after a server that was killed.
"""

import json
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import sleuth
from sleuth import process
from sleuth.errors import SleuthError
from sleuth.mcp.worker import CLEANING_SECONDS, Request

_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from sleuth.mcp.worker import main; main()"
_HOME = Path(sleuth.__file__).resolve().parent


def worker_command(roots: Sequence[Path]) -> list[str]:
    """It imports nothing of a served project, which PYTHONPATH or `python -m` may have put on this process's path."""

    def is_safe(folder: Path) -> bool:
        is_ours = folder == _HOME.parent or folder.name in ("site-packages", "dist-packages")
        is_pythons = folder.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
        return is_ours or is_pythons or not any(map(folder.is_relative_to, roots))

    folders = filter(is_safe, (Path(each).resolve() for each in sys.path if each))
    return [sys.executable, "-I", "-X", f"utf8={sys.flags.utf8_mode}", "-c", _PROGRAM, *map(str, folders)]


class Call:
    def __init__(self, command: Sequence[str], tell: Callable[[str], None]) -> None:
        self._command, self._tell = command, tell
        self._is_over = threading.Event()
        self._stopped_at: float | None = None
        self._pending = bytearray()
        self._last: dict[str, Any] = {}

    def cancel(self) -> None:
        """From any thread. `make` returns once the worker and all that it started are gone."""
        self._is_over.set()

    def make(self, request: Request, seconds: float) -> dict[str, Any]:
        """The result's fields. After `seconds` the work is interrupted, and gives what it knows."""
        try:
            if self._is_over.is_set():
                raise process.Stopped
            status = process.run(
                self._command,
                cwd=_HOME,
                timeout=seconds + 2 * CLEANING_SECONDS,
                stdin=self._input(request, seconds),
                limit=1 << 12,
                echo=self._heard,
                stop=self._is_stuck,
            ).status
        except process.Stopped:
            status = None
        except OSError as error:
            message = f"No process could be started for the call: {error.strerror}."
            raise SleuthError("internal-error", message, "Restart the server.") from None
        finally:
            is_stopped = self._stopped_at is not None or self._is_over.is_set()
            self._is_over.set()
        if "fields" in self._last:
            return dict(self._last["fields"])
        if "error" in self._last:
            raise SleuthError(*self._last["error"])
        if is_stopped:
            raise _out_of_time(request, seconds)
        message = f"The process that made the call ended with status {status}, and gave no answer."
        raise SleuthError("internal-error", message, "It may have run out of memory. Try again with less input.")

    def _input(self, request: Request, seconds: float) -> Iterator[bytes]:
        yield json.dumps(asdict(request)).encode() + b"\n"
        self._is_over.wait(seconds)
        self._stopped_at = time.monotonic()

    def _is_stuck(self) -> bool:
        return self._stopped_at is not None and time.monotonic() - self._stopped_at > 1.5 * CLEANING_SECONDS

    def _heard(self, stream: int, data: bytes) -> None:
        if stream == 2:
            sys.stderr.write(data.decode(errors="replace"))
            return
        self._pending += data
        if b"\n" in data:
            *lines, self._pending = self._pending.split(b"\n")
            # Python's own start-up may print, as through a .pth file.
            for message in (json.loads(each, parse_constant=str) for each in lines if each.startswith(b'{"')):
                if "progress" in message:
                    self._tell(message["progress"])
                else:
                    self._last = message


def _out_of_time(request: Request, seconds: float) -> SleuthError:
    if "time_budget" not in request.given:
        return SleuthError("out-of-time", f"It was stopped after {seconds:.0f} s.", "Give it less input.")
    message = f"It was stopped after {seconds:.0f} s, before it had an answer. Nothing is left running."
    remedy = "Give a larger `time_budget`, or a narrower command. If the command hangs, give a short `timeout`."
    return SleuthError("out-of-time", message, remedy)
