"""Runs `python FILE` for a probed file, which the interpreter would compile where no hook can reach it."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any, NoReturn

_importing: Any = sys.modules["_frozen_importlib_external"]


def run(path: str) -> NoReturn:
    """It ends as the interpreter would, and no frame of its own shows in a traceback."""
    main = vars(sys.modules["__main__"])
    main.update(__file__=path, __cached__=None, __loader__=_importing.SourceFileLoader("__main__", path))
    try:
        with open(path, "rb") as file:
            source = file.read()
        exec(compile(source, path, "exec", dont_inherit=True), main)
    except SystemExit:
        raise
    except BaseException as caught:
        error = caught
    else:
        raise SystemExit(0)
    error.__traceback__ = trace = error.__traceback__ and error.__traceback__.tb_next
    vars(sys).update(last_type=type(error), last_value=error, last_exc=error, last_traceback=trace)
    with suppress(Exception):
        sys.stdout.flush()
    sys.excepthook(type(error), error, trace)
    raise SystemExit(130 if isinstance(error, KeyboardInterrupt) else 1)
