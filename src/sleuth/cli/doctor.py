"""`sleuth doctor`."""

import click

from sleuth.cli import options, reporting


@click.command("doctor")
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
    from sleuth.workflows.doctor import doctor

    checkup = doctor(Repository.open(repo))
    reporting.show_short(as_json, checkup, render_checkup)
    return 0 if checkup.ready else 1
