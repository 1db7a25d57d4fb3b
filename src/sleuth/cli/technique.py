"""What the commands of the techniques share: their options, and the way from a workflow to an exit status."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from sleuth.cli import console, options, reporting
from sleuth.cli.durations import Duration

if TYPE_CHECKING:
    from sleuth.render.view import View
    from sleuth.techniques.report import TechniqueReport
    from sleuth.trials.lab import Conditions

Report = TypeVar("Report", bound="TechniqueReport")

ENDS_IN_A_COMMAND = {"allow_interspersed_args": False}
"""The `context_settings` under which the options of CMD are not taken for Sleuth's."""


def time_budget_of(default: str) -> options.Decorator:
    text = f"Then stop and report, as in 90, 15m or 2h. Default: {default}."
    return click.option(
        "--time-budget", type=Duration(any_number=False), metavar="DURATION", default=default, help=text
    )


time_budget = time_budget_of("30m")
jobs = click.option(
    "--jobs", "-j", type=click.IntRange(1, 256), default=1, metavar="N", help="Make N runs at once. Default: 1."
)


def perform(
    given: Mapping[str, Any], work: Callable[["Conditions"], Report], render: Callable[[Report, "View"], str]
) -> int:
    """`given` holds the values of `time_budget` and `options.output`, and of `jobs` if the command takes it."""
    from sleuth.workflows import optional_case

    context = click.get_current_context()
    command = context.params.get("command") or ()
    work = optional_case.technique(given.get("case"), context.params["repo"], str(context.info_name), command, work)
    with conditions_from(given) as conditions:
        report = work(conditions)
    return shown(given, report, render)


def shown(given: Mapping[str, Any], report: Report, render: Callable[[Report, "View"], str]) -> int:
    """Prints it, and gives its exit status."""
    reporting.show(given, report, render)
    return report.exit_status


@contextmanager
def conditions_from(given: Mapping[str, Any]) -> Iterator["Conditions"]:
    from sleuth.cli.streams import end_like_ctrl_c, standard_input
    from sleuth.trials.lab import DEFAULT_TIME_BUDGET, Conditions

    end_like_ctrl_c()
    with console.progress_line() as progress:
        yield Conditions(
            time_budget=DEFAULT_TIME_BUDGET if given.get("time_budget") is None else given["time_budget"],
            jobs=given.get("jobs", 1),
            stdin=standard_input(is_repeated=True),
            progress=progress,
            say=console.say,
        )
