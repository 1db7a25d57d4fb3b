"""`sleuth doctor`."""

import click

from sleuth.cli import console, options


@click.command("doctor", short_help="Check git, the project's test runners, the cache and the daemons.")
@options.repo
@options.as_json
def command(repo: str | None, as_json: bool) -> int:
    """Check what Sleuth needs for this project, and print how to get or start what is missing.

    It runs none of the project's tests and changes nothing. It exits 1 if a runner that the project uses is missing.

    \b
    Examples:
      sleuth doctor
      sleuth doctor --repo ../shop --json
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.doctor import render_checkup
    from sleuth.render.json import render_json
    from sleuth.render.view import View
    from sleuth.workflows.doctor import doctor

    checkup = doctor(Repository.open(repo))
    view = View(colour=console.wants_colour(), width=console.width())
    console.show(render_json(checkup) if as_json else render_checkup(checkup, view))
    return 0 if checkup.ready else 1
