"""`sleuth probes`."""

from importlib import import_module
from typing import Any

import click

from sleuth.cli import options, technique
from sleuth.cli.operands import WithOperands

_HAND_WRITTEN = ("check", "remove", "helper")


class _Probes(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["watch", *_HAND_WRITTEN]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _HAND_WRITTEN:
            found: click.Command = getattr(import_module("sleuth.cli.probes_diag"), cmd_name)
            return found
        return watch if cmd_name == "watch" else None


@click.group("probes", cls=_Probes)
def command() -> None:
    """Look at values while a command runs.

    `watch` needs no edit, in Python and Node. The others are for hand-written diag() calls in any language.

    \b
    Examples:
      sleuth probes watch shop/rates.py:21 tier rate -- pytest
      sleuth probes check
    """


@click.command(
    "watch",
    cls=WithOperands,
    options_metavar="FILE:LINE EXPR... [FILE:LINE EXPR...]... [OPTIONS] -- CMD...",
    short_help="Show values at a line, or trace data through several.",
)
@options.repo
@click.option("--when", metavar="EXPR", help="Look only when this holds, at every stage.")
@click.option("--expect", metavar="EXPR", help="Find the first stage where this fails; `value` is its first EXPR.")
@technique.time_budget
@options.recipe
@options.output
def watch(repo: str | None, when: str | None, expect: str | None, operands: tuple[str, ...], **given: Any) -> int:
    """Run CMD, and show each EXPR as it is just before its line runs. No file is changed.

    Give several stages in the order in which the data passes them, to see where it goes wrong.

    \b
    Examples:
      sleuth probes watch shop/rates.py:21 tier rate -- pytest
      sleuth probes watch src/cart.ts:14 item.price --when 'item.price < 0' -- npx vitest run
      sleuth probes watch etl.py:9 rows etl.py:15 joined --expect 'len(value) == 3' -- python etl.py
    """
    if not operands or given["command"] is None:
        raise click.UsageError("Give a place, what to show, then the command, as in: watch app.py:12 total -- pytest")

    from sleuth.codebase.repository import Repository
    from sleuth.render.probes_watch import render_watch
    from sleuth.workflows.probes_watch import watch as watch_stages

    recipe, repository = options.recipe_from(given), Repository.open(repo)
    return technique.perform(
        given, lambda conditions: watch_stages(recipe, repository, conditions, operands, when, expect), render_watch
    )
