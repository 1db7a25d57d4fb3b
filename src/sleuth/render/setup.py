"""What `setup` would write, or wrote."""

from sleuth.phrasing import counted
from sleuth.render.screen import Block, Fit, Line, labelled, lay_out, line
from sleuth.render.view import View
from sleuth.workflows.setup.clients import CLIENTS
from sleuth.workflows.setup.model import Action, Part, Setup, SetupFile

_PARTS = {Part.SERVER: "the MCP server", Part.HOOK: "the hook", Part.SKILL: "the skill"}
_PLANNED = {Action.CREATE: "would create", Action.UPDATE: "would update", Action.KEEP: "keeps"}
_DONE = {Action.CREATE: "created", Action.UPDATE: "updated", Action.KEEP: "kept"}


def render_setup(setup: Setup, view: View) -> str:
    is_due = any(each.action is not Action.KEEP for each in setup.files)
    state = "already set up" if not is_due else "set up" if setup.written else "nothing is written yet"
    title = Block([line((CLIENTS[setup.client].title, "bold"), f"  ·  {state}")])
    files = [Block(_file(each, written=setup.written)) for each in setup.files]
    fit = Fit.KEEP if is_due and not setup.written else Fit.WRAP
    end = Block([*(labelled("note", note) for note in setup.notes), labelled("next", setup.next, "cyan", fit)])
    return lay_out([[title], files, [end]], view)


def _file(file: SetupFile, *, written: bool) -> list[Line]:
    rows = file.content.splitlines()
    what = _PARTS[file.part] + f", {counted(len(rows), 'line')}" * (file.part is Part.SKILL)
    title = line(f"{(_DONE if written else _PLANNED)[file.action]} ", (file.path, "bold"), f"  {what}")
    if written or file.action is Action.KEEP or file.part is Part.SKILL:
        return [title]
    return [title, *(line(f"   {row}", fit=Fit.KEEP) for row in rows)]
