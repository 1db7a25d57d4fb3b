"""`doctor`: what Sleuth needs for a project, what of it is missing, and the command that supplies it."""

import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sleuth.codebase.git import git
from sleuth.codebase.home import cache_home
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.techniques.profile.spy import find_py_spy
from sleuth.telemetry.store.reading import Reader
from sleuth.triage import shell
from sleuth.trials.daemon.control import Daemon, State, vitest_in
from sleuth.trials.environment import site_in
from sleuth.trials.toolchains import Health, Need, program, runners_of
from sleuth.workflows.daemon import SinkDaemon, daemon_status

_MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt", "Pipfile", "go.mod", "Cargo.toml", "Gemfile")
_MOST_MANIFESTS = 50
_SDK = re.compile(r"sentry|opentelemetry", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    name: str
    health: Health
    detail: str
    command: str | None
    """A shell line that supplies what is missing, from the current folder."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkup:
    ready: bool
    """Nothing that is needed is missing."""
    checks: tuple[Check, ...]
    daemons: tuple[Daemon, ...]


def doctor(repository: Repository) -> Checkup:
    daemons = daemon_status(repository).daemons
    needs = [_git(repository.root), *runners_of(repository), *_py_spy(repository), _cache(), *_store(repository.root)]
    needs += _daemons(daemons, {each.name for each in needs if each.health is Health.OK}, repository)
    checks = tuple(Check(name=each.name, health=each.health, detail=each.detail, command=_line(each)) for each in needs)
    return Checkup(ready=all(each.health is not Health.MISSING for each in checks), checks=checks, daemons=daemons)


def _git(root: Path) -> Need:
    found = program(
        "git", "without it, recent changes are no evidence; get it from git-scm.com", health=Health.OPTIONAL
    )
    if found.health is Health.OK and git(root, "rev-parse", "--verify", "HEAD") is None:
        return Need("git", Health.OPTIONAL, f"{found.detail}, but it finds no commit here, so history is no evidence")
    return found


def _py_spy(repository: Repository) -> Iterator[Need]:
    if any(path.endswith(".py") for path in repository.files):
        found = find_py_spy()
        lacking = "not found, so sleuth profile uses cProfile; Sleuth's extra 'profile' installs it"
        yield Need("py-spy", Health.OK if found else Health.OPTIONAL, found or lacking)


def _cache() -> Need:
    home = cache_home()
    try:
        tempfile.TemporaryFile(
            dir=next((each for each in (home, *home.parents) if os.path.lexists(each)), home)
        ).close()
    except OSError as error:
        advice = "so each command builds its index anew; set SLEUTH_CACHE_DIR to another folder"
        return Need("cache", Health.OPTIONAL, f"{home} cannot be written ({error.strerror}), {advice}")
    return Need("cache", Health.OK, str(home))


def _daemons(daemons: tuple[Daemon, ...], present: set[str], repository: Repository) -> Iterator[Need]:
    start, place = ("sleuth", "daemon", "start"), repository.option()
    for each in daemons:
        name = f"{each.name} daemon"
        if each.state is State.RUNNING:
            address = f", at {each.dsn}" if isinstance(each, SinkDaemon) else ""
            yield Need(name, Health.OK, f"running as pid {each.pid}{address}")
        elif isinstance(each, SinkDaemon):
            if each.events or each.pid or _uses_an_sdk(repository):
                detail = f"{each.state}, so only 'sleuth run --capture' collects logs"
                yield Need(name, Health.OPTIONAL, detail, (*start, each.name, *place))
        elif {"node", each.name} <= present and vitest_in(site_in(repository)):
            yield Need(name, Health.OPTIONAL, f"{each.state}, so reruns start cold", (*start, *place))


def _uses_an_sdk(repository: Repository) -> bool:
    paths = [path for name in _MANIFESTS for path in repository.named(name)]
    return any(_SDK.search(repository.text(path)) for path in paths[:_MOST_MANIFESTS])


def _store(root: Path) -> Iterator[Need]:
    try:
        if reader := Reader.open(root):
            with reader:
                reader.last_id()
    except SleuthError as error:
        yield Need("log store", Health.OPTIONAL, str(error))


def _line(need: Need) -> str | None:
    is_here = need.folder is None or need.folder == Path.cwd().resolve()
    parts = [shell.command(*words) for words in (*(() if is_here else (("cd", str(need.folder)),)), need.command)]
    return " && ".join(filter(None, parts)) if all(parts) else None
