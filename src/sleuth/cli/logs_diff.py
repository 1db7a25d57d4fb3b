"""`sleuth logs diff`."""

from typing import Any

import click

from sleuth.cli import console, options, reporting


@click.command("diff", short_help="Show what sets a failing run's log apart from a passing run's.")
@click.argument("good", metavar="GOOD")
@click.argument("bad", metavar="BAD")
@options.repo
@options.output
def command(good: str, bad: str, repo: str | None, **given: Any) -> None:
    """Show the messages, values and spans that set a failing run apart, the first divergence first.

    GOOD and BAD are each a log file, a folder of them, - for standard input, or a run of the sink's store, by id or
    as 'latest'.

    Ids, times, counters and the interleaving of threads are ignored. Each difference is linked to its code.

    \b
    Examples:
      sleuth logs diff passed.log failed.log
      sleuth logs diff yesterday/ today/ --repo ../shop
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.logs.diff import render_comparison
    from sleuth.workflows.logs.diff import compare

    repository = Repository.open(repo)
    with console.progress_line() as progress:
        comparison = compare(good, bad, console.stdin(), repository, progress)
    reporting.show(given, comparison, render_comparison)
