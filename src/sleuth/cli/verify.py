"""`sleuth verify`."""

from typing import Any

import click

from sleuth.cli import options, technique


@click.command("verify", context_settings=technique.ENDS_IN_A_COMMAND)
@options.repo
@click.option("--base", metavar="REF", help="The fix is the working tree's difference from it. Default: HEAD.")
@options.suite
@click.option(
    "--accept-test",
    "accepted",
    multiple=True,
    metavar="ID",
    help="That test was wrong; accept its change. May be repeated.",
)
@click.option(
    "--repeat", type=click.IntRange(1, 10_000), metavar="N", help="Look for the failure in N runs. Default: up to 20."
)
@technique.time_budget
@options.case
@options.recipe
@options.output
def command(repo: str | None, **given: Any) -> int:
    """Show that CMD fails without your change and passes with it, and that what passed before still does.

    The original tests are run on the new code, so a change that only fits, skips or loosens a test is not verified.
    It all happens in scratch trees. Only the verdict "verified" exits with 0.

    \b
    Examples:
      sleuth verify -- pytest tests/test_cart.py
      sleuth verify --base main --suite 'npm test' -- node repro.js
      sleuth verify --case wrong-total
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.verify import render_verification
    from sleuth.workflows.optional_case import verify
    from sleuth.workflows.verify import VerifyOptions

    recipe, repository = options.recipe_from(given), Repository.open(repo)
    chosen = VerifyOptions(**{name: given[name] for name in ("base", "suite", "accepted", "repeat")})
    with technique.conditions_from(given) as conditions:
        report = verify(given["case"], recipe, repository, chosen, conditions)
    return technique.shown(given, report, render_verification)
