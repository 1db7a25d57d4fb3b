"""The options that mean the same in every command, and what they become."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import click

from sleuth.cli import console
from sleuth.cli.durations import Duration

if TYPE_CHECKING:
    from sleuth.render.view import View
    from sleuth.trials.recipe import Recipe
    from sleuth.workflows.diagnoser import Options

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


repo = click.option(
    "--repo", metavar="DIR", help="The project. Default: the enclosing git repository, else the current folder."
)
good = click.option("--good", metavar="REF", help="A commit, tag or branch at which it worked.")
severity = click.option(
    "--severity", metavar="SEV1..SEV4", help="The impact. Default: what the text states, else SEV3."
)
case = click.option("--case", metavar="NAME", help="Record the result in this case. CMD is then by default the case's.")
suite = click.option("--suite", metavar="LINE", help="A wider test command, in which nothing may break.")
model = _together(
    click.option("--model-url", metavar="URL", help="Also ask the model at this OpenAI-compatible address."),
    click.option("--model", metavar="NAME", help="That server's model. Default: its first."),
)

_full = click.option("--full", is_flag=True, help="Show everything that the one-screen report leaves out.")


def _format(*names: str, **more: Any) -> Decorator:
    text = "The form of the output. Default: text."
    return click.option("--format", "output_format", type=click.Choice(names), default="text", help=text, **more)


def _json(**more: Any) -> Decorator:
    return click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for errors too.", **more)


def _note_format(context: click.Context, parameter: click.Parameter, value: str) -> None:
    context.meta["sleuth.format"] = value


def _or_by_format(context: click.Context, parameter: click.Parameter, value: bool) -> bool:
    return value or context.meta.get("sleuth.format") == "json"


as_json = _together(
    _format("text", "json", is_eager=True, expose_value=False, callback=_note_format), _json(callback=_or_by_format)
)
"""For a command with one short report: it gets `as_json`, which either flag sets."""
output = _together(_format("text", "json"), _json(), _full)
document = _together(_format("text", "markdown", "html", "json"), _json(), _full)

diagnosis = _together(
    severity,
    click.option("--top", type=click.IntRange(min=1), metavar="N", help="List N suspects. Default: 5."),
    click.option(
        "--budget", type=click.IntRange(min=0), metavar="TOKENS", help="Quote at most this much code. Default: 10000."
    ),
    click.option("--semantic/--no-semantic", default=None, help="Rerank with an embedding model (an extra), or never."),
    _format("text", "markdown", "html", "json", "sarif", "github"),
    _json(),
    _full,
    click.option("--explain", is_flag=True, help="Show each signal's part in each suspect's score."),
)
"""For a command that prints through `reporting.show_diagnosis`."""

RECIPE_OPTIONS = ("fails_if", "passes_if", "expected", "slower_than", "serve", "ready", "setup", "reset", "timeout")
recipe = _together(
    click.option("--fails-if", metavar="REGEX", help="Output that matches is the failure, whatever the exit status."),
    click.option("--passes-if", metavar="REGEX", help="Output that matches is a pass, whatever the exit status."),
    click.option("--expected", metavar="FILE", help="Other standard output than this file's is the failure."),
    click.option("--slower-than", type=Duration(), metavar="SECONDS", help="A slower run is the failure."),
    click.option(
        "--serve", metavar="LINE", help="A shell line that starts a service for each trial; {port} is a free port."
    ),
    click.option("--ready", metavar="URL", help="The address that answers once that service is up."),
    click.option("--setup", metavar="LINE", help="A shell line that builds each tree, run before its trials."),
    click.option("--reset", metavar="LINE", help="A shell line that restores shared state, run before each trial."),
    click.option(
        "--timeout",
        type=Duration(),
        metavar="SECONDS",
        help="The limit for each trial. Default: 1800; an experiment shortens that once it knows the usual time.",
    ),
    click.argument("command", nargs=-1, type=click.UNPROCESSED, metavar="-- CMD..."),
)


def options_from(given: Mapping[str, Any]) -> "Options":
    from sleuth.workflows.diagnoser import Options

    return Options(**{name: given[name] for name in ("good", "severity", "top", "budget", "semantic")})


def format_from(given: Mapping[str, Any]) -> str:
    return "json" if given["as_json"] else str(given["output_format"])


def view_from(given: Mapping[str, Any]) -> "View":
    from sleuth.render.view import View

    explain = given.get("explain", False)
    return View(
        colour=console.wants_colour(),
        width=console.width(),
        full=given["full"],
        explain=explain,
        every_suspect=given.get("top") is not None or explain,
    )


def recipe_from(given: Mapping[str, Any]) -> "Recipe":
    from sleuth.workflows.optional_case import recipe_of

    chosen = {name: given[name] for name in ("command", *RECIPE_OPTIONS) if given[name] is not None}
    return recipe_of(given.get("case"), click.get_current_context().params["repo"], chosen)
