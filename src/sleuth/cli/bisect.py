"""`sleuth bisect`."""

from typing import Any

import click

from sleuth.cli import options, technique


@click.command("bisect", context_settings=technique.ENDS_IN_A_COMMAND)
@options.repo
@options.good
@click.option("--bad", metavar="REF", help="A commit at which it fails. Default: the working tree.")
@click.option("--deterministic", is_flag=True, help="It fails every time, so one run for each step is enough.")
@click.option("--confidence", type=float, metavar="P", help="How sure to be where chance plays a part. Default: 0.99.")
@click.option(
    "--repeat", type=click.IntRange(1, 10_000), metavar="N", help="Look for the failure in N runs. Default: up to 30."
)
@technique.jobs
@technique.time_budget
@options.case
@options.recipe
@options.output
def command(repo: str | None, **given: Any) -> int:
    """Run CMD on older versions to find where its failure began, then the smallest set of hunks that causes it.

    Uncommitted changes count as the last commit. Without --good it searches back for one. It all happens in a
    scratch tree, with your installed dependencies; your files and your repository stay as they are.

    \b
    Examples:
      sleuth bisect -- pytest tests/test_cart.py
      sleuth bisect --good v1.4.0 --setup make -- ./check.sh
      sleuth bisect --slower-than 2 -- python report.py
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.bisect import render_bisection
    from sleuth.techniques.bisect.investigation import BisectOptions
    from sleuth.workflows.bisect import bisect

    recipe, repository = options.recipe_from(given), Repository.open(repo)
    names = ("good", "bad", "deterministic", "confidence", "repeat")
    chosen = BisectOptions(**{name: given[name] for name in names if given[name] is not None})
    return technique.perform(given, lambda conditions: bisect(recipe, repository, chosen, conditions), render_bisection)
