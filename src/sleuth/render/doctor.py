"""The checks as text, each with its command under it."""

from sleuth.render.screen import Block, Fit, lay_out, line
from sleuth.render.view import View
from sleuth.trials.toolchains import Health
from sleuth.workflows.doctor import Checkup

_COLOURS = {Health.OK: "green", Health.OPTIONAL: "yellow", Health.MISSING: "red"}
_HEALTH_COLUMNS = 10


def render_checkup(checkup: Checkup, view: View) -> str:
    columns = max(len(each.name) for each in checkup.checks) + 2
    indent = _HEALTH_COLUMNS + columns
    lines = []
    for each in checkup.checks:
        health = (each.health.ljust(_HEALTH_COLUMNS), _COLOURS[each.health])
        lines.append(line(health, (each.name.ljust(columns), "bold"), each.detail, hang=indent))
        if each.command:
            lines.append(line(" " * indent, ("run:", "cyan"), f" {each.command}", fit=Fit.KEEP))
    return lay_out([[Block(lines)]], view)
