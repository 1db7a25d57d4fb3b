"""The one way to run a program."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Finished:
    """What a program left behind. `status` is None when the time limit ended it."""

    status: int | None
    stdout: bytes
    stderr: bytes


def run(
    command: Sequence[str],
    *,
    cwd: Path,
    timeout: float,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> Finished:
    """Run `command` without a shell, and leave none of its processes behind. Raises OSError if it cannot start."""
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as child:
        try:
            return Finished(*_outcome(child, stdin, timeout))
        finally:
            _kill_group(child)


def _outcome(child: "subprocess.Popen[bytes]", stdin: bytes, timeout: float) -> tuple[int | None, bytes, bytes]:
    try:
        stdout, stderr = child.communicate(stdin, timeout)
    except subprocess.TimeoutExpired as expired:
        return None, expired.stdout or b"", expired.stderr or b""
    return child.returncode, stdout, stderr


def _kill_group(child: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)
