"""The daemons' states as text."""

from sleuth.phrasing import counted
from sleuth.render.screen import Block, lay_out, line
from sleuth.render.view import View
from sleuth.trials.daemon.control import Daemon, State
from sleuth.workflows.daemon import Daemons, SinkDaemon

_COLOURS = {State.RUNNING: "green", State.STOPPED: "dim", State.UNRESPONSIVE: "red"}


def render_daemons(result: Daemons, view: View) -> str:
    shown = [each for each in result.daemons if not _is_unused(each)] or result.daemons
    columns = max(len(each.name) for each in shown) + 2
    lines = [
        line(
            (each.name.ljust(columns), "bold"),
            (each.state, _COLOURS[each.state]),
            *(f" · {fact}" for fact in _facts(each)),
            hang=columns,
        )
        for each in shown
    ]
    return lay_out([[Block(lines)]], view)


def _is_unused(daemon: Daemon) -> bool:
    return isinstance(daemon, SinkDaemon) and daemon.state is State.STOPPED and not daemon.events


def _facts(daemon: Daemon) -> list[str]:
    if daemon.state is State.UNRESPONSIVE:
        return [f"'sleuth daemon start{' sink' * isinstance(daemon, SinkDaemon)}' replaces it"]
    if isinstance(daemon, SinkDaemon):
        running = [daemon.dsn, f"pid {daemon.pid}"] if daemon.dsn else []
        refused = [f"{count:,} refused as {reason}" for reason, count in daemon.refusals.items()]
        return [*running, f"{counted(daemon.events, 'event')} stored", *refused]
    if daemon.state is State.STOPPED:
        return []
    return [
        f"version {daemon.version}",
        f"pid {daemon.pid}",
        counted(daemon.runs, "rerun"),
        f"idle {daemon.idle_seconds} s",
    ]
