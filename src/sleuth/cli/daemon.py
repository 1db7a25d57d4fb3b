"""`sleuth daemon`."""

import click

from sleuth.cli import console, options


@click.command("daemon", short_help="Keep Vitest loaded, so that reruns are quick.")
@click.argument("action", type=click.Choice(["start", "stop", "status"]), default="status")
@options.repo
@click.option("--idle", type=float, metavar="MINUTES", help="With start: stop after this long unused. Default: 30.")
@options.as_json
def command(action: str, repo: str | None, idle: float | None, as_json: bool) -> None:
    """Start, stop or describe this project's daemon, which keeps its own Vitest loaded.

    While it is up, 'sleuth run' sends its reruns there. Only you can reach it, and it sees every edit.

    \b
    Examples:
      sleuth daemon start
      sleuth daemon status --json
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.daemon import render_daemons
    from sleuth.render.json import render_json
    from sleuth.render.view import View
    from sleuth.workflows import daemon

    repository = Repository.open(repo)
    if action == "start":
        result = daemon.start_daemons(repository, daemon.IDLE_MINUTES if idle is None else idle)
    else:
        result = (daemon.stop_daemons if action == "stop" else daemon.daemon_status)(repository)
    view = View(colour=console.wants_colour(), width=console.width())
    console.show(render_json(result) if as_json else render_daemons(result, view))
