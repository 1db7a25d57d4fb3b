"""What `go env -w` has saved."""

import sys
from collections.abc import Mapping
from pathlib import Path


def saved_flags(env: Mapping[str, str]) -> str:
    """The saved GOFLAGS. The go command ignores them as soon as a variable of that name is set."""
    try:
        rows = _file(env).read_text(encoding="utf-8", errors="replace").splitlines()
    except (OSError, KeyError):
        return ""
    return next((row.removeprefix("GOFLAGS=") for row in reversed(rows) if row.startswith("GOFLAGS=")), "")


def _file(env: Mapping[str, str]) -> Path:
    if env.get("GOENV"):
        return Path(env["GOENV"])
    if sys.platform == "win32":
        return Path(env["APPDATA"], "go", "env")
    if sys.platform == "darwin":
        return Path(env["HOME"], "Library", "Application Support", "go", "env")
    return Path(env.get("XDG_CONFIG_HOME") or Path(env["HOME"], ".config"), "go", "env")
