"""`sleuth flaky`."""

from typing import Any

import click

from sleuth.cli import options, technique


@click.command("flaky", context_settings=technique.ENDS_IN_A_COMMAND)
@options.repo
@click.option(
    "--repeat",
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="First run it N times as given. Default: until it fails, 30 to 150 times.",
)
@technique.jobs
@technique.time_budget
@options.case
@options.recipe
@options.output
def command(repo: str | None, repeat: int | None, **given: Any) -> int:
    """Run CMD many times, varying one thing at a time: the order of its tests, the hash seed, the random seed, the
    time zone, the locale, the load, and Go's -race, -cpu and -parallel.

    It names a cause only once fresh runs confirm it, and ends with a command that reproduces the failure.
    It exits with 1 if it saw no failure or found no cause.

    \b
    Examples:
      sleuth flaky -- pytest
      sleuth flaky --repeat 500 --jobs 4 -- go test ./queue
      sleuth flaky --reset 'rm -rf out' -- ./export.sh
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.flaky import render_flaky
    from sleuth.workflows.flaky import flaky

    recipe, repository = options.recipe_from(given), Repository.open(repo)
    return technique.perform(given, lambda conditions: flaky(recipe, repository, conditions, repeat), render_flaky)
