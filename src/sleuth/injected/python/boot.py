"""Decides whether this is the process to watch, and hides the traces of having been loaded."""

from __future__ import annotations

import atexit
import json
import os
import sys

from .recorder import Recorder

PLAN, WORKER = "_SLEUTH_PLAN", "_SLEUTH_WORKER"
PLUGIN = f"{__package__}.pytest_hooks"

attached: list[Recorder] = []
"""Where the pytest plugin finds its recorder."""


def attach(startup: str, modules_before: set[str]) -> None:
    """A launcher such as `poetry run` is left alone, and passes the variables on."""
    try:
        with open(os.environ[PLAN], encoding="utf-8") as file:
            plan = json.load(file)
        if not _is_meant(plan["arguments"]):
            return
        withdraw("PYTHONPATH", startup, os.pathsep)
        is_worker = bool(os.environ.pop(WORKER, None))
        kind = Recorder
        if plan.get("screen") and not is_worker:
            from .screening.screener import Screener

            kind = Screener
        recorder = kind({**plan, "path": os.environ.pop(PLAN), "startup": startup, "is_worker": is_worker})
    finally:
        _forget(set(sys.modules) - modules_before)
    if plan["runner"] == "pytest":
        attached.append(recorder)
        offer("PYTEST_PLUGINS", PLUGIN, ",")
    elif plan["runner"] == "unittest":
        _attach_to_unittest(recorder)
    else:
        recorder.resume()
        atexit.register(_after_script, recorder)


def offer(variable: str, entry: str, separator: str) -> None:
    os.environ[variable] = separator.join(filter(None, (entry, os.environ.get(variable))))


def withdraw(variable: str, entry: str, separator: str) -> None:
    """Undoes `offer`, so that what the tests start does not inherit it."""
    rest = separator.join(each for each in os.environ.get(variable, "").split(separator) if each != entry)
    if rest:
        os.environ[variable] = rest
    else:
        os.environ.pop(variable, None)


def _attach_to_unittest(recorder: Recorder) -> None:
    """The program must get the very `unittest` that is listened to, so that import is not forgotten."""
    __import__("unittest")
    modules_before = set(sys.modules)
    from .unittest_hooks import install

    _forget(set(sys.modules) - modules_before)
    install(recorder)
    recorder.reach("unloaded")


def _is_meant(arguments: list[str] | None) -> bool:
    if sys.argv[0] in ("-c", "-", ""):
        return WORKER in os.environ
    port = os.environ.get("_SLEUTH_PORT", "{port}")
    return arguments is None or sys.argv[1:] == [each.replace("{port}", port) for each in arguments]


def _forget(modules: set[str]) -> None:
    """The program imports its own `json` or `typing`, and mocks in those do not reach ours.

    There can be only one `threading`, since the interpreter itself consults it.
    """
    for name in modules - {"threading", "atexit"}:
        if name.partition(".")[0] != __package__:
            del sys.modules[name]


def _after_script(recorder: Recorder) -> None:
    """Python keeps an uncaught error in `sys.last_value`, so no hook is needed, and none shows in the traceback."""
    recorder.pause()
    recorder.note_failure(None, getattr(sys, "last_value", None))
    recorder.finish(None)
    recorder.close()
