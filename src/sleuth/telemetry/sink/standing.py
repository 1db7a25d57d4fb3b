"""The sinks that stand for a repository: `sleuth sink`, in the foreground or as a daemon.

Each keeps a record in the store's folder, and holds a lock beside it. The system frees the lock however the process
ends, so a record that a kill left behind, or that a clone brought, is never taken for a sink.
"""

import json
import os
import signal
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from sleuth import process
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.process import family
from sleuth.telemetry.sink.address import Address
from sleuth.telemetry.sink.client import post
from sleuth.telemetry.store.layout import existing_folder
from sleuth.telemetry.store.writing import folder_for

_START_SECONDS = 60
_ANSWER_SECONDS = 5
_STOP_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Standing:
    pid: int
    address: Address
    version: str

    def answers(self) -> bool:
        return post(self.address, "/diag", b"", {}, _ANSWER_SECONDS) == 200


class Registration:
    """This process's record, for as long as it is entered."""

    def __init__(self, root: Path, address: Address, version: str) -> None:
        self._root, self._address, self._version = root, address, version

    def __enter__(self) -> Self:
        self._record = folder_for(self._root) / f"sink-{self._address.port}.json"
        self._lock = FileLock(self._record.with_suffix(".lock"))
        with _guard(self._record.parent):
            self._lock.acquire(timeout=_ANSWER_SECONDS)
            self._record.write_text(
                json.dumps({"pid": os.getpid(), "port": self._address.port, "version": self._version})
            )
        return self

    def renew(self) -> None:
        """In case the folder was deleted."""
        if not self._record.exists():
            self._lock.release()
            self.__enter__()

    def __exit__(self, *_: object) -> None:
        self._record.unlink(missing_ok=True)
        self._lock.release()
        with suppress(OSError):
            self._record.with_suffix(".lock").unlink()


def _guard(folder: Path) -> FileLock:
    """Testing a lock takes it for a moment, which a second tester must not mistake for a sink."""
    return FileLock(folder / "sinks.lock")


def standing_sinks(root: Path) -> list[Standing]:
    folder = existing_folder(root)
    if folder is None or not any(folder.glob("sink-*.json")) or any(map(Path.is_symlink, folder.iterdir())):
        return []
    found = []
    with suppress(OSError), _guard(folder):
        for record in sorted(folder.glob("sink-*.json")):
            with suppress(OSError, ValueError, KeyError):
                if _is_held(record.with_suffix(".lock")):
                    facts = json.loads(record.read_text())
                    found.append(Standing(facts["pid"], Address(facts["port"]), facts["version"]))
    return found


def _is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True


def answering_sink(root: Path) -> Standing | None:
    return next((each for each in standing_sinks(root) if each.answers()), None)


def start(root: Path, port: int, env: Mapping[str, str]) -> None:
    """Returns once it listens. One that answers already is left as it is, and one that does not is replaced."""
    folder = folder_for(root)
    with FileLock(folder / "start.lock"):
        if answering_sink(root):
            return
        stop(root)
        # -P keeps the current folder, which is the user's, off the path of imports.
        command = [sys.executable, "-P", "-m", "sleuth", "sink", "--json", f"--port={port}", f"--repo={root}"]
        with (folder / "sink.log").open("wb") as log:
            pid = process.start_detached(command, cwd=root, env=env, log=log)
        try:
            _await(root, pid, folder / "sink.log")
        except BaseException:
            if family.is_alive(pid):
                family.send(pid, signal.SIGTERM)
            raise


def _await(root: Path, pid: int, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not standing_sinks(root):
        if not family.is_alive(pid):
            raise _complaint(log.read_text(errors="replace"))
        if time.monotonic() > deadline:
            message = f"The sink did not start within {_START_SECONDS} s."
            raise SleuthError("daemon-failed", message, "Run 'sleuth sink' to see why.")
        time.sleep(0.02)


def _complaint(output: str) -> SleuthError:
    with suppress(ValueError, KeyError):
        error = json.JSONDecoder().raw_decode(output)[0]["error"]
        message, _, remedy = inert(error["message"]).partition(". ")
        return SleuthError(error["code"], f"{message}.", remedy)
    return SleuthError("daemon-failed", "The sink ended as it started.", "Run 'sleuth sink' to see why.")


def stop(root: Path) -> None:
    """By a signal, since nothing that can be sent over HTTP stops a sink."""
    for number in (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
        for each in standing_sinks(root):
            family.send(each.pid, number)
        deadline = time.monotonic() + _STOP_SECONDS
        while standing_sinks(root) and time.monotonic() < deadline:
            time.sleep(0.02)
