"""The daemons' states as text."""

from sleuth.phrasing import counted
from sleuth.render.screen import Block, lay_out, line
from sleuth.render.view import View
from sleuth.trials.daemon.control import Daemon, State
from sleuth.workflows.daemon import Daemons

_COLOURS = {State.RUNNING: "green", State.STOPPED: "dim", State.UNRESPONSIVE: "red"}


def render_daemons(result: Daemons, view: View) -> str:
    lines = [
        line((each.name, "bold"), "  ", (each.state, _COLOURS[each.state]), *(f" · {fact}" for fact in _facts(each)))
        for each in result.daemons
    ]
    return lay_out([[Block(lines)]], view)


def _facts(daemon: Daemon) -> list[str]:
    if daemon.state is State.RUNNING:
        return [
            f"version {daemon.version}",
            f"pid {daemon.pid}",
            counted(daemon.runs, "rerun"),
            f"idle {daemon.idle_seconds} s",
        ]
    return ["'sleuth daemon start' replaces it"] if daemon.state is State.UNRESPONSIVE else []
