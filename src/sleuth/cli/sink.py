"""`sleuth sink`."""

import os
from contextlib import suppress

import click

from sleuth.cli import console, options, reporting
from sleuth.cli.durations import Duration


@click.group("sink", invoke_without_command=True)
@click.option("--port", type=int, metavar="N", help="Listen on it. Default: 8969. With 0, any free one.")
@click.option(
    "--allow-origin",
    "origins",
    multiple=True,
    metavar="ORIGIN",
    help="Let this site's pages post too. May be repeated.",
)
@click.option("--prune-days", type=Duration("d"), metavar="DAYS", help="Drop what arrived longer ago. Default: 14.")
@click.option("--max-megabytes", type=float, metavar="N", help="Drop the oldest past this size. Default: 2048.")
@options.repo
@options.as_json
@click.pass_context
def command(
    context: click.Context,
    port: int | None,
    origins: tuple[str, ...],
    prune_days: float | None,
    max_megabytes: float | None,
    repo: str | None,
    as_json: bool,
) -> None:
    """Receive what Sentry and OpenTelemetry SDKs send, redact it, and store it for 'sleuth logs'.

    It runs in the foreground, and listens on 127.0.0.1 alone. Pruning spares what a case cites.

    \b
    Examples:
      sleuth sink --port 8969
      SENTRY_DSN=http://sleuth@127.0.0.1:8969/1 python app.py
      sleuth sink check
    """
    if context.invoked_subcommand:
        return
    from sleuth.codebase.repository import Repository
    from sleuth.render.sink import render_listening, render_served
    from sleuth.telemetry.sink.address import setup_from
    from sleuth.workflows.sink import serve

    setup = setup_from(os.environ, port, origins, prune_days, max_megabytes)
    served = serve(
        Repository.open(repo),
        setup,
        lambda sink: reporting.show_short(as_json, sink, render_listening),
        _remark,
    )
    _remark(render_served(served))


def _remark(text: str) -> None:
    # A full disk or a closed terminal must not cost a client its answer.
    with suppress(OSError):
        console.say(text)


@command.command("check", short_help="Prove that a DEBUG line makes the round trip.")
@click.argument("words", nargs=-1, metavar="[-- CMD...]")
@click.option("--port", type=int, metavar="N", help="Which sink, if the project has several.")
@click.option("--timeout", type=Duration(), default=120, metavar="SECONDS", help="The limit for CMD. Default: 120.")
@options.repo
@options.as_json
@click.pass_context
def check(
    context: click.Context, words: tuple[str, ...], port: int | None, timeout: float, repo: str | None, as_json: bool
) -> int:
    """Send a DEBUG line to this project's sink by each protocol, and look for it in the store. Exits 1 if one is lost.

    With CMD, it runs that as 'sleuth run --capture' would, and a DEBUG line must arrive from it too.

    \b
    Examples:
      sleuth sink check
      sleuth sink check -- python smoke.py
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.sink import render_sink_check
    from sleuth.workflows.sink import check_command, check_sink

    outer = context.parent.params if context.parent else {}
    repository = Repository.open(repo or outer.get("repo"))
    result = check_command(repository, words, timeout) if words else check_sink(repository, port or outer.get("port"))
    reporting.show_short(as_json or outer.get("as_json", False), result, render_sink_check)
    return 0 if result.ok else 1
