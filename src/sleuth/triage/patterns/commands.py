"""The few commands that a built-in pattern may offer as its first check. None changes or contacts anything."""

import re
import sys
from collections.abc import Callable, Mapping

from sleuth.codebase.repository import Repository
from sleuth.codebase.root import is_checkout
from sleuth.triage.patterns.ports import THIS_MACHINE
from sleuth.triage.shell import as_path, command, git_line

Captures = Mapping[str, str]

_LAST_NAME = re.compile(r"(?<!\w)[^\W\d]\w{2,80}+$")
_PROGRAM = re.compile(r"\w[\w.+-]{0,80}+")


def first_check(name: str, captures: Captures, repository: Repository) -> str | None:
    """None where the command would not help, or would not run on this system."""
    if name in _NEED_GIT and not is_checkout(repository.root):
        return None
    if name in _NEED_POSIX and sys.platform == "win32":
        return None
    words = COMMANDS[name](captures)
    if name in _NEED_GIT:
        return git_line(repository, *words) if words else None
    return command(*words) if words else None


def _search(captures: Captures) -> tuple[str, ...]:
    name = _LAST_NAME.search(captures.get("name", "").partition("(")[0])
    return ("grep", "-n", "-w", "-F", "-e", name[0]) if name else ()


def _listener(captures: Captures) -> tuple[str, ...]:
    port = captures.get("port", "")
    if not (port.isascii() and port.isdecimal() and 0 < int(port) < 2**16):
        return ()
    if captures.get("host", "localhost").rpartition("/")[2] not in THIS_MACHINE:
        return ()
    if sys.platform == "linux":
        return ("ss", "-ltnp", f"sport = :{int(port)}")
    return ("lsof", "-nP", f"-iTCP:{int(port)}", "-sTCP:LISTEN")


def _permissions(captures: Captures) -> tuple[str, ...]:
    return ("ls", "-ld", as_path(captures["path"])) if "path" in captures else ()


def _which(captures: Captures) -> tuple[str, ...]:
    program = captures.get("program", "")
    return ("command", "-V", program) if _PROGRAM.fullmatch(program) else ()


def _python(_: Captures) -> tuple[str, ...]:
    program = "python" if sys.platform == "win32" else "python3"
    return (program, "-c", "import sys; print(sys.executable, sys.version)")


COMMANDS: dict[str, Callable[[Captures], tuple[str, ...]]] = {
    "search": _search,
    "status": lambda _: ("--no-optional-locks", "status", "--short", "--branch"),
    "listener": _listener,
    "permissions": _permissions,
    "which": _which,
    "disk": lambda _: ("df", "-h"),
    "file-limit": lambda _: ("ulimit", "-n"),
    "python": _python,
    "node": lambda _: ("node", "--version"),
}
_NEED_GIT = ("search", "status")
"""Their words are git's arguments."""
_NEED_POSIX = ("listener", "permissions", "which", "disk", "file-limit")
