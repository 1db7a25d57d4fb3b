"""Takes a snapshot of the project's environment, and reads a stored one."""

import contextlib
import os
import platform
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sleuth.codebase.git import git_text
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.techniques.environment import secrets
from sleuth.techniques.environment.model import VERSION, Snapshot
from sleuth.techniques.environment.toolchain import toolchain
from sleuth.trials.environment import site_in

_SECTIONS = ("runtimes", "packages", "system", "git", "variables", "seals")


def present_variables() -> dict[str, str]:
    """Without Sleuth's own, and without the one that Python adds to itself in the C locale."""
    found = {name: value for name, value in os.environ.items() if not name.startswith("_SLEUTH_")}
    if (
        sys.flags.utf8_mode
        and found.get("LC_CTYPE") in ("C.UTF-8", "UTF-8")
        and found.get("LANG", "C") in ("C", "POSIX")
    ):
        del found["LC_CTYPE"]
    found.pop(secrets.KEY_VARIABLE, None)
    return found


def take(repository: Repository, redactor: Redactor | None = None, *, sealed: bool = True) -> Snapshot:
    """Safe to store. Each secret's seal takes some 50 ms; without `sealed`, the secrets cannot be compared later."""
    variables, redactor = present_variables(), redactor or Redactor()
    shown = secrets.withheld(variables, redactor)

    def safe(facts: Mapping[str, str]) -> dict[str, str]:
        return {inert(name): redactor.redact(inert(value)) for name, value in facts.items()}

    with ThreadPoolExecutor(4) as pool:
        state = pool.submit(_git, repository.root)
        seals = pool.map(lambda name: secrets.seal(name, variables[name]) if sealed else "", sorted(shown))
        runtimes, packages = toolchain(repository, site_in(repository).cwd, variables)
        return Snapshot(
            taken=datetime.now(UTC).isoformat(timespec="seconds"),
            runtimes=runtimes,
            packages={inert(name): inert(version) for name, version in packages.items()},
            system=safe(_system(variables)),
            git=safe(state.result()),
            variables=dict(sorted((variables | shown).items())),
            seals=dict(zip(sorted(shown), seals, strict=True)),
        )


def restored(stored: Mapping[str, Any], shown: str) -> Snapshot:
    """Fields that it does not know are left aside, so that a version may gain some."""
    version = stored.get("version")
    if isinstance(version, int) and version > VERSION:
        message = f"'{shown}' is a snapshot of format {version}, and this Sleuth reads up to {VERSION}."
        raise SleuthError("newer-format", message, "Upgrade Sleuth, or take the snapshot again with this version.")
    sections = {name: stored.get(name, {}) for name in _SECTIONS}
    broken = [name for name, each in sections.items() if not _is_table(each)] + ["version"] * (version != VERSION)
    if broken:
        message = f"'{shown}' is a damaged snapshot: its field '{broken[0]}' is not as Sleuth writes it."
        raise SleuthError("bad-snapshot", message, "Take it again with: sleuth env --output FILE")
    return Snapshot(taken=str(stored.get("taken", "")), **sections)


def _is_table(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(each, str) for each in value.values())


def _system(variables: Mapping[str, str]) -> dict[str, str]:
    found = {
        "os": platform.system(),
        "release": platform.mac_ver()[0] or platform.release(),
        "architecture": platform.machine(),
        "processors": str(len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()),
        "locale": next(filter(None, map(variables.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "C"),
        # Not the zone at this moment, or a summer snapshot would differ from a winter one.
        "timezone": "/".join(dict.fromkeys(time.tzname)),
    }
    with contextlib.suppress(OSError, KeyError):
        found["distribution"] = platform.freedesktop_os_release()["PRETTY_NAME"]
    if sys.platform != "win32":
        import resource

        found["open files"] = str(resource.getrlimit(resource.RLIMIT_NOFILE)[0])
        found["user"] = "root" if os.geteuid() == 0 else "not root"
        with contextlib.suppress(OSError, ValueError):
            found["libc"] = os.confstr("CS_GNU_LIBC_VERSION") or "unknown"
    return found


def _git(root: Path) -> dict[str, str]:
    status = git_text(root, "status", "--porcelain=v2", "--branch", "--untracked-files=no", timeout=5)
    if status is None:
        return {}
    rows = status.split("\n")
    head = dict(row.removeprefix("# branch.").partition(" ")[::2] for row in rows if row.startswith("# branch."))
    changed = sum(not row.startswith("#") for row in rows if row)
    return {"commit": head.get("oid", ""), "branch": head.get("head", ""), "changed files": str(changed)}
