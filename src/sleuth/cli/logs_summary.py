"""`sleuth logs summary`."""

from typing import Any

import click

from sleuth.cli import console, options, reporting


@click.command("summary", short_help="Group the errors of log files, or of the store, by fingerprint.")
@click.argument("paths", nargs=-1, metavar="[PATH...|-]")
@click.option("--run", metavar="ID", help="Only this run of the sink's store; 'latest' is the newest one.")
@click.option("--since", metavar="TIME", help="From this time, or this age: 09:30, 15m, 2h, 3d.")
@click.option("--until", metavar="TIME", help="Up to this time, or this age.")
@options.repo
@options.output
def command(
    paths: tuple[str, ...], run: str | None, since: str | None, until: str | None, repo: str | None, **given: Any
) -> None:
    """Group errors by fingerprint: how often, since when, for how many users, and in which traces.

    A PATH is a log file or a folder of them: plain text, JSON lines or logfmt, compressed or not. With no PATH it
    reads the sink's store.

    \b
    Examples:
      sleuth logs summary /var/log/shop --since 2h
      docker compose logs -t | sleuth logs summary -
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.logs.summary import render_summary
    from sleuth.workflows.logs.summary import summarize

    repository = Repository.open(repo)
    with console.progress_line() as progress:
        summary = summarize(paths, console.stdin(), repository, run=run, since=since, until=until, progress=progress)
    reporting.show(given, summary, render_summary)
