"""The way in. It leaves no module behind, so the program imports its own `json` or `types`."""

import sys

_SHARED = ("_sleuth", "_collections", "threading")


def install() -> None:
    before = set(sys.modules)
    try:
        from .watching import attach

        attach()
    finally:
        for name in set(sys.modules) - before:
            if name.partition(".")[0] not in _SHARED:
                del sys.modules[name]
