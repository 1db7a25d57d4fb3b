"""Starts, asks and stops a repository's daemon."""

import contextlib
import json
import os
import shutil
import signal
import socket
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from sleuth import process
from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor
from sleuth.process import family
from sleuth.trials.daemon.home import Home, watched_files
from sleuth.trials.runners.contract import Site
from sleuth.trials.runners.javascript.packages import installed
from sleuth.trials.runners.javascript.plans import INJECTED, saved

START_SECONDS = 60
_ANSWER_SECONDS = 3


class State(StrEnum):
    RUNNING = "running"
    STOPPED = "stopped"
    UNRESPONSIVE = "unresponsive"


@dataclass(frozen=True, slots=True, kw_only=True)
class Daemon:
    name: str = "vitest"
    state: State
    pid: int | None = None
    version: str | None = None
    runs: int = 0
    loads: int = 0
    """How often it has loaded Vitest, the first time included."""
    idle_seconds: int | None = None


def status(root: Path) -> Daemon:
    record = _record(Home.of(root))
    try:
        said = json.loads(_ask(record, "status")) if record else None
    except TimeoutError:
        return Daemon(state=State.UNRESPONSIVE, pid=record["pid"] if record else None)
    except (OSError, ValueError):
        said = None
    if said is None:
        return Daemon(state=State.STOPPED)
    facts = {name: said[name] for name in ("pid", "version", "runs", "loads")}
    return Daemon(state=State.RUNNING, idle_seconds=said["idle"], **facts)


def stop(root: Path) -> None:
    """Also clears away what a killed daemon left."""
    home, found = Home.of(root), status(root)
    # A pid is trusted only while its socket still takes connections: that of a dead daemon may be another's by now.
    if found.state is State.UNRESPONSIVE and found.pid and sys.platform != "win32":
        for member in family.members(found.pid):
            family.send(member.pid, signal.SIGKILL)
    elif found.state is State.RUNNING and (record := _record(home)):
        with contextlib.suppress(OSError):
            _ask(record, "stop")
    if home.is_occupied():
        shutil.rmtree(home.folder, ignore_errors=True)


def start(site: Site, idle_seconds: float) -> None:
    """Returns once Vitest has loaded the project's configuration. No test is run."""
    root = site.repository.root
    if status(root).state is State.RUNNING:
        return
    node, launch = _node(site.env), _launch(site)
    stop(root)
    home = Home.of(root)
    if _claim(home):
        settings = home.folder / "settings.json"
        places = {"root": root, "folder": home.folder, "record": home.record, "output": home.folder / "output"}
        given = {"address": home.new_address(), "idle": idle_seconds, "launch": launch, "files": watched_files(root)}
        settings.write_text(json.dumps({**places, **given}, default=str))
        with (home.folder / "log").open("wb") as log:
            command = [node, str(INJECTED / "daemon" / "server.cjs"), str(settings)]
            _await(home, process.start_detached(command, cwd=home.folder.parent, env=site.env, log=log))


def _claim(home: Home) -> bool:
    """False if another start got there first, and succeeded."""
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            home.create()
        except FileExistsError:
            if home.is_occupied():
                return False
            if time.monotonic() > deadline or _age(home.folder) > START_SECONDS:
                shutil.rmtree(home.folder, ignore_errors=True)
            time.sleep(0.05)
        except OSError as error:
            message = f"The daemon's folder '{home.folder}' cannot be made: {error.strerror}."
            raise SleuthError("daemon-failed", message, "Set XDG_RUNTIME_DIR to a folder of your own.") from None
        else:
            return True


def _age(folder: Path) -> float:
    try:
        return time.time() - folder.stat().st_mtime
    except OSError:
        return 0


def _await(home: Home, pid: int) -> None:
    log, deadline = home.folder / "log", time.monotonic() + START_SECONDS
    try:
        while not home.record.exists():
            said = _complaint(log)
            if said and said.startswith("cannot listen: "):
                remedy = "A sandbox, such as a coding agent's, can forbid that. Reruns work without the daemon."
                raise SleuthError("daemon-failed", f"The daemon {said}.", remedy)
            if said:
                raise SleuthError(
                    "daemon-failed", f"Vitest did not load: {said}", "See whether 'npx vitest run' starts."
                )
            if time.monotonic() > deadline:
                message = f"Vitest did not load its configuration within {START_SECONDS} s."
                raise SleuthError("daemon-failed", message, "See whether 'npx vitest run' starts.")
            time.sleep(0.02)
    except BaseException:
        family.send(pid, signal.SIGTERM)
        shutil.rmtree(home.folder, ignore_errors=True)
        raise


def _complaint(log: Path) -> str | None:
    """The daemon prints only if it gives up. The first line that names an error says most."""
    lines = [line.strip() for line in inert(log.read_text(errors="replace")).split("\n") if line.strip()]
    line = next((each for each in lines if "error" in each.lower()), next(iter(lines), None))
    return line and Redactor().redact(line)[:300]


def _node(env: Mapping[str, str]) -> str:
    if found := shutil.which("node", path=env.get("PATH")):
        return found
    raise SleuthError(
        "no-node", "The daemon needs Node.js, and 'node' is not on the PATH.", "Install Node.js 20 or later."
    )


def vitest_in(site: Site) -> tuple[Path, Path] | None:
    """The package where the user stands, or else one that has Vitest, and that Vitest's folder."""
    packages = [(site.repository.root / path).parent for path in site.repository.named("package.json")]
    own = [each for each in (site.cwd, *site.cwd.parents) if each in packages][:1]
    found = ((folder, installed(folder, "vitest")) for folder in (*own, site.cwd, *packages))
    return next(((folder, vitest) for folder, vitest in found if vitest), None)


def _launch(site: Site) -> dict[str, Any]:
    """A guess at the first rerun: plain `vitest run`."""
    if found := vitest_in(site):
        return {"execArgv": [], "main": os.path.realpath(found[1] / "vitest.mjs"), "args": ["run"], "cwd": found[0]}
    remedy = "Install the project's dependencies first; 'sleuth doctor' shows how."
    raise SleuthError("no-vitest", f"Vitest is not installed in '{site.repository.root}'.", remedy)


def _record(home: Home) -> dict[str, Any] | None:
    return saved(home.record) if home.is_occupied() else None


def _ask(record: Mapping[str, Any], question: str) -> bytes:
    """Returns when the daemon has answered, or has closed the connection by exiting."""
    request = json.dumps({"token": record.get("token"), "ask": question}).encode() + b"\n"
    address = str(record.get("address"))
    if sys.platform == "win32":
        with Path(address).open("r+b", buffering=0) as pipe:
            pipe.write(request)
            return pipe.readline()
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_ANSWER_SECONDS)
        connection.connect(address)
        connection.sendall(request)
        with connection.makefile("rb") as answer:
            return answer.readline()
