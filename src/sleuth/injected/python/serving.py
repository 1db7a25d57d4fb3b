"""Collects what a service's process executes in each phase that Sleuth announces. See trials/service/coverage.py."""

from __future__ import annotations

import _thread
import atexit
import os
import sys
import time

from .recorder import Recorder

_END = "end"


def install() -> None:
    watch = Watch(os.environ["_SLEUTH_SERVING"])
    atexit.register(watch.enter, _END)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=watch.forked)


class Watch:
    """Its thread is unknown to `threading`, and its functions are taken before gevent can replace them."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._start_thread, self._new_lock, self._sleep = _thread.start_new_thread, _thread.allocate_lock, time.sleep
        self._phase = self._announced()
        self._recorder = Recorder({"path": os.path.join(self._own(), "plan"), "measure": "sweep", "runner": "service"})
        self._recorder.resume()
        self._begin()

    def forked(self) -> None:
        try:
            self._recorder.write_to(self._own())
            self._begin()
        except OSError:
            return

    def enter(self, phase: str) -> None:
        with self._lock:
            if self._phase not in (phase, _END):
                self._recorder.finish(self._phase)
                self._recorder.resume()
                self._phase = phase
                self._acknowledge()

    def _begin(self) -> None:
        self._lock = self._new_lock()
        self._acknowledge()
        self._start_thread(self._watch, ())

    def _watch(self) -> None:
        # With a profile function of its own, this thread is not taken for one of the program's.
        sys.setprofile(lambda frame, event, argument: None)
        while self._phase != _END:
            self._sleep(0.01)
            self.enter(self._announced())

    def _announced(self) -> str:
        try:
            with open(os.path.join(self._folder, "phase"), encoding="ascii") as file:
                return file.read()
        except OSError:
            return _END

    def _acknowledge(self) -> None:
        try:
            with open(os.path.join(self._own(), "phase"), "w", encoding="ascii") as file:
                file.write(self._phase)
        except OSError:
            return

    def _own(self) -> str:
        folder = os.path.join(self._folder, str(os.getpid()))
        if not os.path.isdir(folder):
            os.mkdir(folder)
        return folder
