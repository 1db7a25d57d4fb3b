"""Starts a program, feeds it, waits for it and ends it."""

import contextlib
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from sleuth.process import family
from sleuth.process.capture import Echo, KeptOutput, Stream, pumps


class Stopped(Exception):
    """The caller's `stop` asked for the end. The program and what it started are gone."""


@dataclass(frozen=True, slots=True)
class Finished:
    """What a program left behind. `status` is None when the time limit ended it, and negative for a signal."""

    status: int | None
    stdout: bytes
    stderr: bytes
    output: bytes = b""
    """Both streams, line by line as they came. Kept only under a `limit`."""
    dropped: int = 0
    """How many bytes are missing from the middle of `output`."""
    seconds: float = 0


def run(
    command: Sequence[str],
    *,
    cwd: Path,
    timeout: float,
    env: Mapping[str, str] | None = None,
    stdin: bytes | Iterable[bytes] | None = b"",
    limit: int | None = None,
    echo: Echo | None = None,
    on_timeout: Callable[[list[family.Member]], None] | None = None,
    stop: Callable[[], bool] | None = None,
) -> Finished:
    """Run `command` without a shell, and leave none of its processes behind. Raises OSError if it cannot start.

    A `stdin` of None is this process's own. `limit` bounds what is kept of the output. `on_timeout` is called before
    the processes are ended, and what they print meanwhile is kept. `stop` is asked a few times a second, for the sake
    of threads, which get no Ctrl-C.
    """
    out, err, both = KeptOutput(limit), KeptOutput(limit), KeptOutput(limit) if limit else None
    source = None if stdin is None else subprocess.PIPE if stdin else subprocess.DEVNULL
    started = time.monotonic()
    child, pipe = None, subprocess.PIPE
    known: list[family.Member] = []
    try:
        with _signals_held():
            child = subprocess.Popen(
                command, cwd=cwd, env=env, stdin=source, stdout=pipe, stderr=pipe, start_new_session=True
            )
        assert child.stdout and child.stderr
        pumping = pumps([Stream(child.stdout, 1, out), Stream(child.stderr, 2, err)], both, echo)
        if stdin:
            _thread(_feed, child.stdin, [stdin] if isinstance(stdin, bytes) else stdin)
        # Popen's own timed wait polls, which would add up to 50 ms to every call.
        waiter = _thread(child.wait)
        _join(waiter, timeout, stop)
        seconds, status = time.monotonic() - started, child.returncode
        if status is None and on_timeout:
            known = family.members(child.pid)
            on_timeout(known)
    finally:
        if child:
            family.end(child, known)
    for each in pumping:
        each.drain()
    content, dropped = (both.content(), both.dropped) if both else (b"", 0)
    return Finished(status, out.content(), err.content(), content, dropped, seconds)


def in_shell(line: str) -> tuple[str, ...]:
    """The command for a shell line that the user wrote."""
    return ("cmd", "/d", "/c", line) if sys.platform == "win32" else ("/bin/sh", "-c", line)


def start_detached(command: Sequence[str], *, cwd: Path, env: Mapping[str, str], log: IO[bytes]) -> int:
    """Starts a program that is meant to outlive this one, as the leader of its own group, and gives its pid."""
    child = subprocess.Popen(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
    )
    _thread(child.wait)
    return child.pid


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """Ctrl-C inside Popen would leave a child that nobody knows of. A mask will not do: the child inherits it."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if is_main and hasattr(signal, name)]
    handlers = {number: handler for number in numbers if callable(handler := signal.getsignal(number))}
    came: list[int] = []
    try:
        for number in handlers:
            signal.signal(number, lambda number, frame: came.append(number))
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in came[:1]:
            handlers[number](number, None)


def _thread(work: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


def _join(thread: threading.Thread, seconds: float, stop: Callable[[], bool] | None) -> None:
    """In short waits, since Windows delivers Ctrl-C only between them."""
    deadline = time.monotonic() + seconds
    while thread.is_alive() and (left := deadline - time.monotonic()) > 0:
        if stop and stop():
            raise Stopped
        thread.join(min(left, 0.04 if stop else 0.25))


def _feed(pipe: IO[bytes], chunks: Iterable[bytes]) -> None:
    with contextlib.suppress(OSError), pipe:
        for chunk in chunks:
            pipe.write(chunk)
            pipe.flush()
