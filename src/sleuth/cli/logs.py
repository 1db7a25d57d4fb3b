"""`sleuth logs`: a query by default, and the other views of the store as subcommands."""

import os
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from sleuth.cli import console, options, remote_options, reporting
from sleuth.errors import SleuthError

if TYPE_CHECKING:
    from sleuth.render.view import View
    from sleuth.workflows.logs.search import Search

_OF_FILES = ("summary", "diff")
_FULL_LIMIT = 10_000
_ID = click.IntRange(0, 2**63 - 2)

_FILTERS = {
    "run": click.option("--run", metavar="ID", help="Of this run; 'latest' is the newest one."),
    "trace": click.option("--trace", metavar="ID", help="Of this trace. The first digits are enough."),
    "tag": click.option("--tag", metavar="TAG", help="With this diag.tag."),
    "where": click.option("--where", multiple=True, metavar="KEY=VALUE", help="With this attribute. May be repeated."),
    "text": click.option("--text", metavar="TEXT", help="With this in the message, in any case."),
    "level": click.option("--level", metavar="LEVEL", help="This or worse: trace, debug, info, warning, error, fatal."),
    "kind": click.option("--kind", type=click.Choice(["log", "error", "span", "drop"]), help="Of this kind."),
    "since": click.option("--since", metavar="TIME", help="From this time, or this age: 09:30, 15m, 2h, 3d."),
    "until": click.option("--until", metavar="TIME", help="Up to this time, or this age."),
    "project": click.option("--project", metavar="NAME", help="With this diag.project."),
}
_limit = click.option("--limit", type=_ID, metavar="N", help="Show at most N. Default: one screen.")
_lines = click.option(
    "--context", type=click.IntRange(0, 1000), default=3, metavar="N", help="Lines before and after. Default: 3."
)
_jaeger = click.option("--jaeger", metavar="URL", help="Fetch the --trace from this Jaeger, not from the store.")


def _filters(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_FILTERS.values()):
        function = option(function)
    return function


class _Group(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Options that stand before a view's name are the view's too."""
        rest = self.make_parser(ctx).parse_args(list(args))[1]
        return super().parse_args(ctx, [*rest[:1], *args[: len(args) - len(rest)], *rest[1:]])

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *_OF_FILES]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _OF_FILES:
            found: click.Command = import_module(f"sleuth.cli.logs_{cmd_name}").command
            return found
        if cmd_name not in self.commands and not cmd_name.startswith("-") and not ctx.resilient_parsing:
            remedy = "--text searches messages, 'sleuth logs summary FILE' reads a file, and 'show ID' opens an event."
            raise SleuthError("bad-argument", f"The views are {', '.join(self.list_commands(ctx))}.", remedy)
        return self.commands.get(cmd_name)


@click.group("logs", cls=_Group, invoke_without_command=True, subcommand_metavar="[VIEW [OPTIONS]]")
@_filters
@click.option("--before", type=_ID, metavar="ID", help="That arrived before this event.")
@click.option("--after", type=_ID, metavar="ID", help="That arrived after this event.")
@_limit
@click.option("--follow", "-f", is_flag=True, help="Keep printing what arrives. With --json, one object a line.")
@_jaeger
@remote_options.access("Jaeger")
@options.repo
@options.output
@click.pass_context
def command(ctx: click.Context, /, **given: Any) -> None:
    """Show the newest stored events that meet every filter. --trace alone shows a tree, and flags N+1 queries.

    \b
    Examples:
      sleuth logs --run latest --where order.id=7
      sleuth logs --trace 4bf92f35
      sleuth logs errors --since 15m
      sleuth logs --follow --level warning
    """
    if ctx.invoked_subcommand:
        return
    if given["follow"] and (given["jaeger"] is not None or given["before"] is not None):
        raise SleuthError("bad-argument", "--follow shows what reaches the store next.", "Drop --jaeger and --before.")
    search = _search(given)
    if given["follow"]:
        _follow(ctx, search, given)
    elif given["jaeger"] is not None or search.is_whole_trace:
        _show_trace(search, given)
    else:
        _show_listing(search, given)


def _show_listing(search: "Search", given: Mapping[str, Any]) -> None:
    from sleuth.workflows.logs.listing import Listing, list_events

    def render(listing: Listing, view: "View") -> str:
        from sleuth.render.logs.listing import render_listing  # A tenth of a query's time, and JSON needs none of it.

        return render_listing(listing, search, view, fit=_fits(given))

    reporting.show(given, list_events(search, _most(given, screen=20, json=100)), render)


def _show_trace(search: "Search", given: Mapping[str, Any]) -> None:
    from sleuth.render.logs.trace import render_trace
    from sleuth.workflows.logs.trace import jaeger_trace, stored_trace

    most = _most(given, screen=18, json=100)
    if given["jaeger"] is None:
        trace = stored_trace(search, most)
    else:
        trace = jaeger_trace(given["jaeger"], search.query, given["headers"], given["timeout"], most)
    reporting.show(given, trace.listing, lambda _, view: render_trace(trace, search, view, most, fit=_fits(given)))


def _follow(ctx: click.Context, search: "Search", given: Mapping[str, Any]) -> None:
    from sleuth.render.logs.listing import render_batch, render_json_line
    from sleuth.workflows.logs.listing import follow

    as_json, view = options.format_from(given) == "json", options.view_from(given)
    try:
        for number, batch in enumerate(follow(search, _most(given, screen=10, json=10))):
            if not number:
                console.say(" ".join([*batch.hints, "Following; Ctrl-C stops."]))
            if text := render_json_line(batch) if as_json else render_batch(batch, search, view):
                console.show(text)
    except KeyboardInterrupt:
        ctx.exit(130)  # The usual way to stop, so it is not reported as an error.


@command.command("runs", short_help="List the stored runs, the newest first.")
@_limit
@options.repo
@options.output
def _runs(**given: Any) -> None:
    """List the stored runs, the newest first, with their counts of events, errors and reported drops.

    \b
    Examples:
      sleuth logs runs --limit 5
    """
    from sleuth.render.logs.listing import render_runs
    from sleuth.workflows.logs.listing import list_runs

    search = _search(given)
    runs = list_runs(search, _most(given, screen=18, json=100))
    reporting.show(given, runs, lambda _, view: render_runs(runs, search, view))


@command.command("errors", short_help="Show each distinct error with the lines around it.")
@_filters
@_lines
@_limit
@options.repo
@options.output
def _errors(context: int, **given: Any) -> None:
    """Show each distinct error, the latest first, with the lines around it in its own trace or run.

    \b
    Examples:
      sleuth logs errors --since 15m
      sleuth logs errors --run latest --context 10
    """
    from sleuth.render.logs.errors import render_errors
    from sleuth.workflows.logs.errors import list_errors

    search = _search(given)
    found = list_errors(search, _most(given, screen=6, json=10, full=200), context)
    reporting.show(given, found, lambda _, view: render_errors(found, search, view, fit=_fits(given)))


@command.command("show", short_help="Show one event whole.")
@click.argument("event", type=_ID, metavar="ID")
@_lines
@options.repo
@options.output
def _show(event: int, context: int, **given: Any) -> None:
    """Show one event whole: its message, stack and every attribute, and the lines around it.

    \b
    Examples:
      sleuth logs show 412
    """
    from sleuth.render.logs.errors import render_event
    from sleuth.workflows.logs.errors import show_event

    search = _search(given)
    found = show_event(search, event, context)
    reporting.show(given, found, lambda _, view: render_event(found, search, view))


@command.command("timeline", short_help="Show concurrent operations on one axis.")
@_filters
@click.option("--by", metavar="KEY", help="The attribute that tells operations apart. Default: spans, else traces.")
@_limit
@options.repo
@options.output
def _timeline(by: str | None, **given: Any) -> None:
    """Show operations as bars on one axis, and how their logs interleave. A bar of # overlaps another.

    \b
    Examples:
      sleuth logs timeline --run latest --by order.id
    """
    from sleuth.render.logs.timeline import render_timeline
    from sleuth.workflows.logs.trace import timeline

    found = timeline(_search(given), by, _most(given, screen=8, json=20, full=200))
    reporting.show(given, found, lambda _, view: render_timeline(found, view, fit=_fits(given)))


@command.command("diagnose", short_help="Rank the code behind a stored error.")
@click.argument("event", type=_ID, required=False, metavar="[ID]")
@_filters
@_jaeger
@remote_options.access("Jaeger")
@options.repo
@options.good
@options.diagnosis
def _diagnose(event: int | None, **given: Any) -> None:
    """Give a stored error to 'sleuth diagnose': the one with this ID, or else the latest that meets the filters.

    \b
    Examples:
      sleuth logs diagnose
      sleuth logs diagnose 412 --good v1.4.0
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As in `diagnose`: starting threads takes longer than the sums.
    from sleuth.codebase.repository import Repository
    from sleuth.workflows.logs.diagnose import diagnose_event, jaeger_error, stored_error

    search = _search(given)
    if event is not None and any(given[name] not in (None, ()) for name in (*_FILTERS, "jaeger")):
        raise SleuthError("bad-argument", "An ID already names one event.", "Give it or filters, not both.")
    if given["jaeger"] is None:
        error = stored_error(search, event)
    else:
        error = jaeger_error(given["jaeger"], search.query, given["headers"], given["timeout"])
    repository = Repository(search.root)
    with console.progress_line() as progress:
        diagnosis = diagnose_event(error, repository, options.options_from(given), progress)
    reporting.show_diagnosis(diagnosis, repository, given)


def _search(given: Mapping[str, Any]) -> "Search":
    from sleuth.codebase.root import root_of
    from sleuth.workflows.logs.search import Search, query_from

    typed = {name: given[name] for name in (*_FILTERS, "before", "after") if name in given}
    return Search(root_of(given["repo"]), query_from(**typed))


def _most(given: Mapping[str, Any], *, screen: int, json: int, full: int = _FULL_LIMIT) -> int:
    if given["limit"] is not None:
        return int(given["limit"])
    return full if given["full"] else json if options.format_from(given) == "json" else screen


def _fits(given: Mapping[str, Any]) -> bool:
    return given["limit"] is None and not given["full"]
