"""`sleuth profile`."""

from typing import Any

import click

from sleuth.cli import options, technique


@click.command("profile", context_settings=technique.ENDS_IN_A_COMMAND)
@options.repo
@click.option("--good", metavar="REF", help="A commit, tag or branch at which it was fast. Reports what got slower.")
@click.option("--memory", is_flag=True, help="Measure memory in place of time. Python only.")
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="List N suspects. Default: 5.")
@click.option("--output", "-o", metavar="FILE", help="The speedscope file. Default: a new one in .sleuth/profiles/.")
@technique.time_budget
@options.case
@options.recipe
@options.output
def command(repo: str | None, good: str | None, memory: bool, output: str | None, **given: Any) -> int:
    """Profile CMD's Python and Node processes, and rank the project's functions.

    Time in libraries and in waiting counts for the function that caused it. With --good, both versions run many times.

    \b
    Examples:
      sleuth profile -- pytest tests/test_report.py
      sleuth profile --good v1.4.0 -- npm test
      sleuth profile --memory -- python import_orders.py
    """
    from pathlib import Path

    from sleuth.codebase.repository import Repository
    from sleuth.render.profile import render_profile
    from sleuth.techniques.profile.model import Measure, ProfileOptions
    from sleuth.workflows.profile import profile

    recipe, repository = options.recipe_from(given), Repository.open(repo)
    measure = Measure.MEMORY if memory else Measure.TIME
    chosen = ProfileOptions(
        good=good, top=given["top"], measure=measure, output=None if output is None else Path(output)
    )
    return technique.perform(given, lambda conditions: profile(recipe, repository, conditions, chosen), render_profile)
