"""A started program and all that it started in turn."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_GRACE_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class Member:
    pid: int
    name: str


def members(leader: int) -> list[Member]:
    """The leader's process group and its descendants in other groups, parents first. Empty on Windows."""
    table = _process_table()
    found = [pid for pid, (_, group, _) in sorted(table.items()) if group == leader]
    for pid in found:
        found += [other for other, (parent, _, _) in table.items() if parent == pid and other not in found]
    return [Member(pid, table[pid][2]) for pid in found]


def send(pid: int, number: int) -> None:
    """A negative `pid` is a group. One that is gone already is no error."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)


def is_alive(pid: int) -> bool:
    """On Windows, where asking would end it, any process is taken to be."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2][:1] not in (b"Z", b"X")
        return False
    return sys.platform == "win32" or pid in _process_table()


def end(child: "subprocess.Popen[bytes]", known: Sequence[Member] = ()) -> None:
    """Leaves none of the family. One that is still at work first gets a moment to clean up after itself.

    `known` were members a moment ago: one in a group of its own cannot be found again once its parent has died.
    """
    if sys.platform == "win32":
        if child.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True, check=False)
        return
    strays = []
    try:
        if child.poll() is None:
            strays = [each.pid for each in members(child.pid)]
            for pid in strays:
                send(pid, signal.SIGINT)
            deadline = time.monotonic() + _GRACE_SECONDS
            while child.poll() is None and time.monotonic() < deadline:
                time.sleep(0.01)
    finally:
        for pid in (-child.pid, *strays, *(each.pid for each in known)):
            send(pid, signal.SIGKILL)
        child.wait()


def _process_table() -> dict[int, tuple[int, int, str]]:
    """Each process's parent, group and name."""
    table = {}
    if sys.platform == "linux":
        for path in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError, ValueError):
                name, _, rest = path.read_text(errors="replace").partition("(")[2].rpartition(")")
                _, parent, group, *_ = rest.split()
                table[int(path.parent.name)] = int(parent), int(group), name
    elif sys.platform != "win32":
        listed = subprocess.run(["/bin/ps", "-axo", "pid=,ppid=,pgid=,ucomm="], capture_output=True, check=False)
        for pid, parent, group, *words in map(str.split, listed.stdout.decode(errors="replace").splitlines()):
            table[int(pid)] = int(parent), int(group), " ".join(words)
    return table
