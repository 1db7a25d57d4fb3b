"""`sleuth run`."""

from typing import Any

import click

from sleuth.cli import console, options, reporting, technique


@click.command("run", context_settings=technique.ENDS_IN_A_COMMAND)
@options.repo
@options.good
@click.option(
    "--report", metavar="FILE", help="The original symptom; - is standard input. Says whether this run is that failure."
)
@click.option(
    "--repeat",
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="Run exactly N times. Default: a few for a known test runner that fails, else once.",
)
@click.option("--capture", is_flag=True, help="Keep what the command's Sentry and OpenTelemetry SDKs send.")
@options.case
@options.recipe
@options.diagnosis
def command(repo: str | None, report: str | None, repeat: int | None, capture: bool, **given: Any) -> int:
    """Run CMD. If it fails, find out whether it fails again, and rank the code that it executed.

    It exits as CMD's first run did, so it can wrap a CI step; 124 is the time limit, and 125 an error of its own.

    \b
    Examples:
      sleuth run -- pytest
      sleuth run --report issue.md --good v1.4.0 -- npm test
      sleuth run --expected totals.txt -- python report.py
    """
    from sleuth.cli.streams import Relay, end_like_ctrl_c, standard_input
    from sleuth.codebase.repository import Repository
    from sleuth.workflows.inputs import opened
    from sleuth.workflows.optional_case import runner
    from sleuth.workflows.run import RunOptions

    recipe, repository = options.recipe_from(given), Repository.open(repo)
    output_format = options.format_from(given)
    relay = Relay(for_a_program=output_format != "text", for_github=output_format == "github")
    end_like_ctrl_c()
    with opened([report] if report else [], console.stdin()) as inputs, console.progress_line() as progress:
        stdin = standard_input(is_repeated=(repeat or 1) > 1)
        running = RunOptions(repeat=repeat, report=next(iter(inputs), None), echo=relay, stdin=stdin, capture=capture)
        run = runner(given["case"], repository)
        try:
            result = run(recipe, repository, options.options_from(given), running, progress)
        finally:
            relay.close()
    if output_format != "text" or not result.passed or repeat or report or capture:
        gap = "\n" * (relay.has_shown and output_format == "text")
        reporting.show_diagnosis(result, repository, given, gap)
    return result.exit_status
