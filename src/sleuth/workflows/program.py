"""How another program starts this installation of Sleuth."""

import os
import sys
import sysconfig
from pathlib import Path


def own_program() -> tuple[str, ...]:
    """By its full path, since a client that is started from the desktop has neither the shell's PATH nor its venv."""
    script = Path(sysconfig.get_path("scripts"), "sleuth.exe" if sys.platform == "win32" else "sleuth")
    # Without -P, Python would look for Sleuth in the project first.
    return (str(script),) if script.is_file() and os.access(script, os.X_OK) else (sys.executable, "-P", "-m", "sleuth")
