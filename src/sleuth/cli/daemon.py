"""`sleuth daemon`."""

import click

from sleuth.cli import options, reporting
from sleuth.cli.durations import Duration


@click.command("daemon")
@click.argument("action", type=click.Choice(["start", "stop", "status"]), default="status")
@click.argument("name", type=click.Choice(["vitest", "sink"]), required=False)
@options.repo
@click.option(
    "--idle", type=Duration("m"), metavar="MINUTES", help="With start: stop Vitest after this long unused. Default: 30."
)
@click.option("--port", type=int, metavar="N", help="With start sink. Default: 8969. With 0, any free one.")
@options.as_json
def command(
    action: str, name: str | None, repo: str | None, idle: float | None, port: int | None, as_json: bool
) -> None:
    """Start, stop or describe this project's daemons. Without a name, start means Vitest, and the others mean both.

    While Vitest is loaded, 'sleuth run' sends its reruns there. Only you can reach it, and it sees every edit.
    The sink is 'sleuth sink' in the background.

    \b
    Examples:
      sleuth daemon start
      sleuth daemon start sink
      sleuth daemon status --json
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.daemon import render_daemons
    from sleuth.workflows import daemon

    repository = Repository.open(repo)
    if action == "start":
        result = daemon.start_daemons(repository, idle, name, port)
    else:
        result = (daemon.stop_daemons if action == "stop" else daemon.daemon_status)(repository, name)
    reporting.show_short(as_json, result, render_daemons)
