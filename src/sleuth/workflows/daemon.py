"""`daemon`: start, stop and describe what Sleuth keeps running for a repository."""

import os
from contextlib import suppress
from dataclasses import dataclass, field

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.telemetry.model import Query
from sleuth.telemetry.sink import standing
from sleuth.telemetry.sink.address import setup_from
from sleuth.telemetry.store.reading import Reader
from sleuth.trials.daemon import control
from sleuth.trials.daemon.control import Daemon, State
from sleuth.trials.environment import site_in

VITEST, SINK = "vitest", "sink"
IDLE_MINUTES = 30.0
_MOST_IDLE_MINUTES = 7 * 24 * 60


@dataclass(frozen=True, slots=True, kw_only=True)
class SinkDaemon(Daemon):
    name: str = SINK
    dsn: str | None = None
    url: str | None = None
    events: int = 0
    """How many the store holds."""
    refusals: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Daemons:
    daemons: tuple[Daemon, ...]


def daemon_status(repository: Repository, name: str | None = None) -> Daemons:
    """Of the one that is named, or of all, Vitest's first."""
    vitest = () if name == SINK else (control.status(repository.root),)
    return Daemons((*vitest, *(() if name == VITEST else _sinks(repository))))


def start_daemons(
    repository: Repository, idle_minutes: float | None = None, name: str | None = None, port: int | None = None
) -> Daemons:
    """Vitest, unless the sink is named. One that is running already is left as it is."""
    if name == SINK:
        if idle_minutes is not None:
            raise SleuthError("bad-argument", "--idle is for Vitest: a sink runs until it is stopped.", "Leave it out.")
        standing.start(repository.root, setup_from(os.environ, port).port, os.environ)
    elif port is not None:
        raise SleuthError("bad-argument", "--port is for the sink.", "Run 'sleuth daemon start sink' with it.")
    else:
        _start_vitest(repository, IDLE_MINUTES if idle_minutes is None else idle_minutes)
    return daemon_status(repository, name)


def stop_daemons(repository: Repository, name: str | None = None) -> Daemons:
    if name != SINK:
        control.stop(repository.root)
    if name != VITEST:
        standing.stop(repository.root)
    return daemon_status(repository, name)


def _start_vitest(repository: Repository, idle_minutes: float) -> None:
    if not 0 < idle_minutes <= _MOST_IDLE_MINUTES:
        remedy = f"Give a number of minutes above 0, and up to {_MOST_IDLE_MINUTES}."
        raise SleuthError("bad-argument", f"--idle is {idle_minutes:g}.", remedy)
    try:
        control.start(site_in(repository), idle_minutes * 60)
    except SleuthError as error:
        if error.code not in ("no-vitest", "no-node"):
            raise
        remedy = f"{error.remedy} For the log sink, run 'sleuth daemon start sink'."
        raise SleuthError(error.code, error.message, remedy) from None


def _sinks(repository: Repository) -> list[SinkDaemon]:
    events, refusals = 0, {}
    # A store that cannot be read is for `doctor` to report, and must not keep a daemon from being stopped.
    with suppress(SleuthError):
        if reader := Reader.open(repository.root):
            with reader:
                events, refusals = reader.count(Query()), reader.refusals()
    found = [
        SinkDaemon(
            state=State.RUNNING if each.answers() else State.UNRESPONSIVE,
            pid=each.pid,
            version=each.version,
            dsn=each.address.dsn,
            url=each.address.url,
            events=events,
            refusals=refusals,
        )
        for each in standing.standing_sinks(repository.root)
    ]
    return found or [SinkDaemon(state=State.STOPPED, events=events, refusals=refusals)]
