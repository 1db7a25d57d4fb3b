"""`sleuth boundary`."""

from typing import Any

import click

from sleuth.cli import console, options, reporting


@click.command("boundary")
@click.argument("files", nargs=-1, required=True, metavar="A [B]")
@click.option(
    "--schema", metavar="FILE[#POINTER]", help="An OpenAPI, Swagger or JSON Schema file, or one schema inside it."
)
@click.option(
    "--entry",
    "entries",
    multiple=True,
    metavar="N|TEXT",
    help="Choose an exchange by its number, or by words of its method, address and status. Twice: for A, then B.",
)
@options.repo
@options.output
def command(files: tuple[str, ...], schema: str | None, entries: tuple[str, ...], **given: Any) -> int:
    """List how B differs from A, what matters most first. A is what was sent, or what works.

    Each is a HAR file, the output of curl -v, raw HTTP or a JSON body; - is standard input. Given one recording, it
    compares a request that failed with one like it that worked. Nothing is sent anywhere. The exit status is 1 if a
    difference matters or the schema is broken.

    \b
    Examples:
      sleuth boundary sent.json received.json
      sleuth boundary works.har fails.har --entry 'POST /orders'
      curl -sv localhost:8000/orders/7 2>&1 | sleuth boundary - --schema openapi.yaml
    """
    if len(files) > 2 or len(entries) > 2:
        raise click.UsageError("Give at most two files, and --entry at most twice.")

    from sleuth.codebase.repository import Repository
    from sleuth.render.boundary import render_boundary
    from sleuth.workflows.boundary import boundary

    Repository.open(given["repo"])
    report = boundary(files, console.stdin(), schema=schema, entries=entries)
    reporting.show(given, report, render_boundary)
    return 0 if report.agrees else 1
