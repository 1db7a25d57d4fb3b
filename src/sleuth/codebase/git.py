"""The one way to call git."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from sleuth import process
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor

# A repository's configuration can name programs and servers. Reading it must start and contact none of them.
_SETTINGS = (
    "core.fsmonitor=false",
    "core.quotePath=false",
    "color.ui=false",
    "log.showSignature=false",
    "protocol.allow=never",
)
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
# Hooks export these, and they would point every call at the hook's own repository.
INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_PATIENT_SECONDS = 900


def git(
    where: Path, *args: str, stdin: bytes = b"", settings: Mapping[str, str] | None = None, timeout: float = 60
) -> bytes | None:
    """Git's standard output, or None if git is missing, refuses or runs out of time."""
    finished = _run(where, args, stdin, settings, timeout)
    return finished.stdout if finished and finished.status == 0 else None


def git_text(where: Path, *args: str, timeout: float = 60) -> str | None:
    """The same as text, without the final newline."""
    output = git(where, *args, timeout=timeout)
    return None if output is None else output.decode(errors="replace").removesuffix("\n")


def git_or_fail(where: Path, *args: str, stdin: bytes = b"", settings: Mapping[str, str] | None = None) -> bytes:
    """For work that cannot go on without the answer. The error quotes git."""
    finished = _run(where, args, stdin, settings, _PATIENT_SECONDS)
    if finished and finished.status == 0:
        return finished.stdout
    lines = finished.stderr.decode(errors="replace").strip().split("\n") if finished else ["it is not installed"]
    said = next((each for each in lines if each.startswith(("fatal:", "error:"))), lines[-1]) or "it gave no reason"
    remedy = "Check the repository with git fsck. In a partial clone, fetch the missing objects first."
    raise SleuthError("git-failed", f"Git failed: {Redactor().redact(inert(said))[:300].rstrip('.')}.", remedy)


def _run(
    where: Path, args: Sequence[str], stdin: bytes, settings: Mapping[str, str] | None, timeout: float
) -> process.Finished | None:
    environment = {name: value for name, value in os.environ.items() if name not in INHERITED} | _ENVIRONMENT
    # Unlike `-c`, the environment can carry a key that holds "=". The user's own entries there stay.
    known = environment.get("GIT_CONFIG_COUNT", "")
    for number, (key, value) in enumerate((settings or {}).items(), int(known) if known.isdecimal() else 0):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        environment["GIT_CONFIG_COUNT"] = str(number + 1)
    command = ["git", "--no-pager", *(word for setting in _SETTINGS for word in ("-c", setting)), *args]
    try:
        return process.run(command, cwd=where, env=environment, stdin=stdin, timeout=timeout)
    except OSError:
        return None
