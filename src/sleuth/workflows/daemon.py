"""`daemon`: start, stop and describe what Sleuth keeps running for a repository."""

from dataclasses import dataclass

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.trials.daemon import control
from sleuth.trials.daemon.control import Daemon
from sleuth.trials.environment import site_in

IDLE_MINUTES = 30.0
_MOST_IDLE_MINUTES = 7 * 24 * 60


@dataclass(frozen=True, slots=True)
class Daemons:
    daemons: tuple[Daemon, ...]


def daemon_status(repository: Repository) -> Daemons:
    return Daemons((control.status(repository.root),))


def start_daemons(repository: Repository, idle_minutes: float = IDLE_MINUTES) -> Daemons:
    """One that is running already is left as it is."""
    if not 0 < idle_minutes <= _MOST_IDLE_MINUTES:
        remedy = f"Give a number of minutes above 0, and up to {_MOST_IDLE_MINUTES}."
        raise SleuthError("bad-argument", f"--idle is {idle_minutes:g}.", remedy)
    control.start(site_in(repository), idle_minutes * 60)
    return daemon_status(repository)


def stop_daemons(repository: Repository) -> Daemons:
    control.stop(repository.root)
    return daemon_status(repository)
