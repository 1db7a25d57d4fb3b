"""Starts a meter in this process and in its forks, and saves its readings however the process ends.

It imports only built-in modules, so that the program's own `json` or `profile` is still the one that it gets.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import atexit
import os
import sys
import time

from .awaiting import Awaiting
from .meters import Calls, Memory, Meter

_LINEAGE = "_SLEUTH_PROFILE_LINEAGE"
_ATTACH_SECONDS = 10
_PR_SET_PTRACER = 0x59616D61


def install() -> None:
    folder, mode, root, sleuth, namespace = os.environ["_SLEUTH_PROFILE"].split("\n")
    # In a container or sandbox of its own, this process's number means another process to Sleuth.
    is_reachable = not namespace or os.path.realpath("/proc/self/ns/pid").endswith(namespace)
    measure = Measure(folder, mode, root, int(sleuth) if is_reachable else None)
    measure.start()
    atexit.register(measure.save)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=measure.start)


class Measure:
    def __init__(self, folder: str, mode: str, root: str, sleuth: int | None) -> None:
        self._folder, self._mode, self._root, self._sleuth = folder, mode, root, sleuth
        self._meter: Meter | None = None
        self._stem = ""
        self._awaiting = Awaiting()
        # Tests replace these with mocks and frozen clocks.
        self._open, self._replace, self._getpid, self._sleep = open, os.replace, os.getpid, time.sleep
        self._pid = 0
        self._is_saving = self._is_terminated = False
        self._outlive_signals()
        self._outlive_exit()
        if mode != "memory":
            self._awaiting.install()

    def start(self) -> None:
        if self._meter:
            self._meter.discard()
        self._meter, self._pid = None, self._getpid()
        self._awaiting.waits.clear()
        self._stem = os.path.join(self._folder, f"{self._pid if self._sleuth else 0}-{os.urandom(4).hex()}")
        try:
            lineage = os.environ[_LINEAGE] = f"{os.environ.get(_LINEAGE, '')}{self._pid}/"
            with self._open(f"{self._stem}.python", "w") as file:
                file.write(lineage)
            is_sampled = self._mode == "sample" and self._is_attached()
        except OSError:  # The run is over, or the process now belongs to another user.
            return
        if self._mode == "memory":
            self._meter = Memory(self._root)
        else:
            self._meter = Meter() if is_sampled else Calls(is_timed=self._mode != "count")
        self._meter.start()

    def save(self) -> None:
        meter, self._meter = self._meter, None
        if meter is None or self._pid != self._getpid():
            return
        self._is_saving = True
        try:
            readings = {**meter.stop(), "cwd": meter.cwd, "waits": list(self._awaiting.waits.items())}
            with self._open(f"{self._stem}.part", "w", encoding="ascii") as file:
                file.write(_json(readings))
            self._replace(f"{self._stem}.part", f"{self._stem}.json")
        except Exception:  # Sleuth counts the processes that left nothing.
            pass
        self._is_saving = False
        if self._is_terminated:
            self._terminate()

    def _terminate(self, number: int = 0, frame: object = None) -> None:
        """The signal may come while a worker that is leaving anyway saves its readings."""
        self._is_terminated = self._is_saving
        if not self._is_saving:
            self.save()
            _signal.signal(_signal.SIGTERM, _signal.SIG_DFL)
            os.kill(self._getpid(), _signal.SIGTERM)

    def _is_attached(self) -> bool:
        """Asks Sleuth to point py-spy here, and waits for the answer."""
        if self._sleuth is None:
            return False
        _let_attach(self._sleuth)
        self._open(f"{self._stem}.ask", "w").close()
        for _ in range(_ATTACH_SECONDS * 200):
            for answer in ("yes", "no"):
                if os.access(f"{self._stem}.{answer}", os.F_OK):
                    return answer == "yes"
            self._sleep(0.005)
        return False

    def _outlive_signals(self) -> None:
        """A pool ends its workers with SIGTERM. Before ending a run, Sleuth sends SIGURG, which is harmless."""
        for name, handler in (("SIGTERM", self._terminate), ("SIGURG", lambda number, frame: self.save())):
            if hasattr(_signal, name) and _signal.getsignal(getattr(_signal, name)) == _signal.SIG_DFL:
                _signal.signal(getattr(_signal, name), handler)

    def _outlive_exit(self) -> None:
        """Forked workers leave by `os._exit`, which runs no exit handlers."""
        leave = os._exit

        def _exit(status: int) -> None:
            self.save()
            leave(status)

        os._exit = _exit  # type: ignore[assignment]


def _let_attach(sleuth: int) -> None:
    """Under Yama, only an ancestor may read a process, unless the process names another. This names Sleuth."""
    if not os.path.exists("/proc/sys/kernel/yama/ptrace_scope"):
        return
    before = set(sys.modules)
    try:
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PTRACER, *map(ctypes.c_ulong, (sleuth, 0, 0, 0)))
    except Exception:  # Then py-spy is refused, and cProfile takes over.
        pass
    for name in set(sys.modules) - before:
        if "ctypes" not in name:
            del sys.modules[name]


def _json(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(key)}:{_json(each)}" for key, each in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(_json, value)) + "]"
    if isinstance(value, str):
        from _json import encode_basestring_ascii

        return encode_basestring_ascii(value)
    return repr(value + 0) if isinstance(value, (int, float)) else "null"
