"""Joins the parts, and hands them the interpreter's audit events."""

from __future__ import annotations

import atexit
import builtins
import json
import os
import sys
from typing import Any, Callable

from . import script
from .family import Family
from .loading import Loader
from .looking import Looker
from .placing import HOOK


def attach() -> None:
    with open(os.environ["_SLEUTH_PROBES"], encoding="utf-8") as file:
        plan = json.load(file)
    looker = Looker(plan)
    loader, family = Loader(plan, looker), Family(plan, looker)

    def about_to_run(code: Any) -> None:
        had_stream = looker.stream
        loader.about_to_run(code)
        if looker.stream is not had_stream:
            family.loaded()

    handlers: dict[str, Callable[..., None]] = {
        "exec": about_to_run,
        "os.kill": lambda pid, number: family.killing(pid),
        "os.exec": lambda path, arguments, env: family.replacing(arguments, env),
        "os.system": family.shell,
        "os.posix_spawn": lambda path, arguments, env: family.starting_directly(arguments, env),
        "subprocess.Popen": lambda program, arguments, folder, env: family.starting(arguments, env),
    }

    def listen(event: str, arguments: tuple[Any, ...]) -> None:
        if event in handlers:
            try:
                handlers[event](*arguments)
            except Exception:  # An error here would be raised in the program.
                return
        elif event == "cpython.run_file" and loader.file_at(arguments[0]):
            script.run(arguments[0])

    if sys.argv and loader.file_at(sys.argv[0]):
        vars(listen)["__cantrace__"] = True  # The script runs inside it, and may be measured.
    vars(builtins)[HOOK] = looker
    sys.addaudithook(listen)
    loader.install()
    family.install()
    atexit.register(family.end)
    atexit.register(loader.keep_hook_for_finalizers)
