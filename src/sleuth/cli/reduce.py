"""`sleuth reduce`."""

from typing import Any

import click

from sleuth.cli import options, technique
from sleuth.cli.operands import WithOperands


@click.command("reduce", cls=WithOperands, options_metavar="FILE [OPTIONS] -- CMD...")
@options.repo
@click.option(
    "--output", "-o", metavar="FILE", help="Where the result goes. Default: a new file, as data.reduced.json."
)
@technique.jobs
@technique.time_budget
@options.case
@options.recipe
@options.output
def command(repo: str | None, output: str | None, operands: tuple[str, ...], **given: Any) -> int:
    """Delete from a copy of FILE for as long as CMD fails in the same way. FILE itself is never changed.

    {} in CMD stands for the file. CMD may also name it, find it in the project, or read it from standard input.

    \b
    Examples:
      sleuth reduce orders.json -- python load.py {}
      sleuth reduce tests/test_cart.py -- pytest {}
      sleuth reduce big.c --fails-if 'internal compiler error' -- sh -c 'cc -c {} -o /dev/null'
    """
    if len(operands) != 1 or (given["command"] is None and given["case"] is None):
        raise click.UsageError("Give one file, then -- and the command, as in: reduce data.json -- python load.py {}")

    from sleuth.codebase.repository import Repository
    from sleuth.render.reduce import render_reduce
    from sleuth.workflows.reduce import reduce

    recipe, repository = options.recipe_from(given), Repository.open(repo)
    return technique.perform(
        given, lambda conditions: reduce(recipe, repository, conditions, operands[0], output), render_reduce
    )
