"""`sleuth fix`."""

from typing import Any

import click

from sleuth.cli import options, technique


@click.command("fix", context_settings=technique.ENDS_IN_A_COMMAND)
@options.repo
@click.option("--apply", type=click.IntRange(1), metavar="N", help="Write option N of the latest search, or of CMD's.")
@options.good
@options.suite
@options.model
@technique.jobs
@technique.time_budget_of("5m")
@options.case
@options.recipe
@options.output
def command(repo: str | None, apply: int | None, **given: Any) -> int:
    """Offer up to three fixes for the failure of CMD, as diffs. Each has passed the checks of `sleuth verify`.

    They come from reverting the hunk that brought it, from the usual fixes of its error, and from a search of small
    edits. It all happens in scratch trees. Only --apply edits your files.

    \b
    Examples:
      sleuth fix -- pytest tests/test_cart.py
      sleuth fix --suite pytest -- python report.py orders.csv
      sleuth fix --apply 1
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.fix import render_fixes
    from sleuth.workflows import optional_case
    from sleuth.workflows.fix.finding import FixOptions

    is_latest = apply is not None and not given["command"] and given["case"] is None
    recipe, repository = None if is_latest else options.recipe_from(given), Repository.open(repo)
    chosen = FixOptions(**{name: given[name] for name in ("good", "suite", "model_url", "model", "case")})
    with technique.conditions_from(given) as conditions:
        if apply is not None:
            report = optional_case.apply(apply, recipe, repository, chosen, conditions)
        elif recipe:
            report = optional_case.fix(recipe, repository, chosen, conditions)
    return technique.shown(given, report, render_fixes)
