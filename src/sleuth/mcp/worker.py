"""The process that makes one call. `calls.py` is the other end."""

import _thread
import contextlib
import errno
import gc
import json
import os
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sleuth.errors import SleuthError

CLEANING_SECONDS = 10
"""How long work that is told to stop may take to end its programs and remove its scratch trees."""

_PROGRESS_SECONDS = 0.25


@dataclass(frozen=True, slots=True)
class Request:
    """It has been checked against the tool's schema and the server's bounds."""

    tool: str
    mode: str
    root: str
    given: dict[str, Any]


def main() -> None:
    gc.set_threshold(200_000)
    # No command may read the server's line or write to it.
    requests, answers, nothing = os.dup(0), os.dup(1), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    lock = threading.Lock()

    def send(**message: object) -> None:
        view = memoryview(f"\n{json.dumps(message, ensure_ascii=False)}\n".encode(errors="replace"))
        with lock, contextlib.suppress(OSError):
            while view:
                view = view[os.write(answers, view) :]

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        with os.fdopen(requests, "rb", closefd=False) as stream:
            line = stream.readline()
        if line.endswith(b"\n"):
            threading.Thread(target=_interrupt_at_the_end, args=(requests,), daemon=True).start()
            send(**outcome(Request(**json.loads(line)), lambda text: send(progress=text)))
    signal.signal(signal.SIGINT, lambda number, frame: None)
    gc.freeze()


def outcome(request: Request, tell: Callable[[str], None]) -> dict[str, Any]:
    """`fields` or `error`. It changes the current folder."""
    from sleuth.mcp.work import perform

    due = 0.0

    def progress(activity: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _PROGRESS_SECONDS
            tell(f"{activity}: {done:,}" + (f" of {total:,}" if total else ""))

    try:
        return {"fields": perform(request, progress, tell)}
    except SleuthError as error:
        return {"error": error.args}
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return {"error": ("no-space", f"Writing failed: {error.strerror}.", "Free some space.")}
        if os.environ.get("SLEUTH_DEBUG"):
            raise
        remedy = "Start the server with SLEUTH_DEBUG=1, and report the trace in its log."
        return {"error": ("internal-error", f"Sleuth itself failed, with {type(error).__name__}.", remedy)}


def _interrupt_at_the_end(requests: int) -> None:
    """As Ctrl-C would, and again if that was not enough."""
    with contextlib.suppress(OSError):
        os.read(requests, 1)
    while True:
        _thread.interrupt_main()
        time.sleep(CLEANING_SECONDS)
