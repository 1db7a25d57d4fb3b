"""`sleuth env`."""

from typing import Any

import click

from sleuth.cli import options, technique
from sleuth.cli.operands import WithOperands


@click.command("env", cls=WithOperands, options_metavar="[A [B]] [OPTIONS] [-- CMD...]")
@options.repo
@click.option("--output", "-o", metavar="FILE", help="Save a snapshot of the present environment.")
@technique.time_budget
@options.case
@options.recipe
@options.output
def command(repo: str | None, output: str | None, operands: tuple[str, ...], **given: Any) -> int:
    """Show the project's environment, or rank how A differs from B. B is by default the present one.

    A and B are snapshots, .env files, or the output of env. With CMD, find the fewest variables that decide whether it
    fails; without A, the present variables are then held against a bare environment.

    \b
    Examples:
      sleuth env --output ci.json
      sleuth env ci.json
      sleuth env .env.staging .env.production -- pytest
    """
    if len(operands) > 2:
        raise click.UsageError("Give at most two files. A command goes after --.")
    if output is not None and (operands or given["command"] is not None):
        raise click.UsageError("--output saves the present environment, and takes no file or command.")
    judging = options.RECIPE_OPTIONS
    if given["command"] is None and (stray := next((name for name in judging if given[name] is not None), None)):
        raise click.UsageError(f"--{stray.replace('_', '-')} needs a command after --.")

    from sleuth.codebase.repository import Repository
    from sleuth.render.env import render_env
    from sleuth.workflows.env import env

    recipe = None if given["command"] is None else options.recipe_from(given)
    repository = Repository.open(repo)
    return technique.perform(
        given, lambda conditions: env(recipe, repository, conditions, operands, output), render_env
    )
