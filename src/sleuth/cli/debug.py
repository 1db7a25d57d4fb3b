"""`sleuth debug`."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from sleuth.cli import console, options, reporting, technique

if TYPE_CHECKING:
    from sleuth.codebase.repository import Repository
    from sleuth.workflows.debug.model import DebugReport, DryRun


@click.command("debug", context_settings=technique.ENDS_IN_A_COMMAND)
@options.repo
@options.good
@click.option(
    "--report", metavar="FILE", help="The original symptom; - is standard input. Only that failure is followed."
)
@click.option("--env", metavar="FILE", help="The variables, or a snapshot, of a place where it behaves otherwise.")
@options.suite
@click.option("--repeat", type=click.IntRange(1, 10_000), metavar="N", help="Look for the failure in exactly N runs.")
@click.option("--dry-run", is_flag=True, help="Print the steps and their cost, and run nothing.")
@click.option("--fresh", is_flag=True, help="Repeat the steps and trials of an earlier run.")
@options.model
@click.option("--allow-model-conditions", is_flag=True, help="Run the conditions of the model's plan unseen.")
@technique.jobs
@technique.time_budget_of("15m")
@options.case
@options.recipe
@options.diagnosis
def command(repo: str | None, report: str | None, dry_run: bool, **given: Any) -> int:
    """Reproduce the failure of CMD, run the experiments that its evidence calls for, and search for a fix.

    It keeps a case and edits nothing. Run it again to resume. It exits with 0 if a cause is confirmed.

    \b
    Examples:
      sleuth debug -- pytest
      sleuth debug --good v1.4.0 --report issue.md -- npm test
      sleuth debug --slower-than 2 -- python report.py
    """
    try:
        return _debug(repo, report, dry_run, given)
    except KeyboardInterrupt:
        console.say("Any case is kept as far as it got. Run the same command again to go on.")
        raise


def _debug(repo: str | None, report: str | None, dry_run: bool, given: dict[str, Any]) -> int:
    from sleuth.codebase.repository import Repository
    from sleuth.render.case.analysis import render_analysis
    from sleuth.workflows.debug import command as workflow
    from sleuth.workflows.debug.model import DebugOptions
    from sleuth.workflows.inputs import symptom_in

    if dry_run and (output_format := options.format_from(given)) in ("sarif", "github"):
        raise click.UsageError(
            f"--dry-run finds nothing for --format {output_format} to report. Leave one of them out."
        )
    recipe, repository = options.recipe_from(given), Repository.open(repo)
    chosen = DebugOptions(
        diagnosis=options.options_from(given),
        write_up=render_analysis,
        symptom=None if report is None else symptom_in(report, console.stdin()),
        is_fresh=given["fresh"],
        allows_conditions=given["allow_model_conditions"],
        **{name: given[name] for name in ("case", "env", "suite", "repeat", "model_url", "model")},
    )
    with technique.conditions_from(given) as conditions:
        if dry_run:
            _show_dry_run(workflow.dry_run(recipe, repository, chosen, conditions), given)
            return 0
        found = workflow.debug(recipe, repository, chosen, conditions, tuple(sys.argv[1:]))
    console.say("")
    _show(found, repository, given)
    return found.exit_status


def _show_dry_run(foreseen: "DryRun", given: Mapping[str, Any]) -> None:
    from sleuth.render.debug import render_dry_run
    from sleuth.render.json import render_json

    match options.format_from(given):
        case "json":
            console.show(render_json(foreseen))
        case "html":
            from sleuth.render.html.debug import render_dry_run_html

            console.show(render_dry_run_html(foreseen))
        case _:
            console.show(render_dry_run(foreseen, options.view_from(given)))


def _show(found: "DebugReport", repository: "Repository", given: Mapping[str, Any]) -> None:
    from sleuth.render.case.analysis import render_analysis
    from sleuth.render.debug import render_debug
    from sleuth.workflows.case.exhibits import exhibits_of
    from sleuth.workflows.case.folder import Folder

    folders, view = [Folder(each.case, repository) for each in found.findings], options.view_from(given)
    match options.format_from(given):
        case "text":
            console.show(render_debug(found, view))
        case "markdown":
            console.show("\n\n".join(render_analysis(each.report()) for each in folders))
        case "html":
            from sleuth.render.html.debug import render_debug_html

            console.show(render_debug_html(found, [exhibits_of(each) for each in folders], view))
        case _:
            reporting.show_diagnosis(found, repository, given)
