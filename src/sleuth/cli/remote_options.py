"""The options of every command that asks one of the user's servers."""

import click

from sleuth.cli.durations import Duration
from sleuth.cli.options import Decorator

DEFAULT_SECONDS = 30.0


def access(server: str) -> Decorator:
    """Gives the command `headers` and `timeout`. `server` is the product's name, as in "Jaeger"."""
    header = click.option(
        "--header",
        "-H",
        "headers",
        multiple=True,
        metavar="'NAME: VALUE'",
        help=f"Send this to {server}. May be repeated. "
        f"SLEUTH_{server.upper()}_HEADERS, one a line, keeps it out of shell history.",
    )
    timeout = click.option(
        "--timeout",
        type=Duration(),
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help=f"The limit for the whole exchange with {server}. Default: {DEFAULT_SECONDS:g}.",
    )
    return lambda function: header(timeout(function))
