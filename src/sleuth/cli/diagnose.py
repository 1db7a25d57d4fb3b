"""`sleuth diagnose`."""

import os
import sys
from typing import Any

import click

from sleuth.cli import console, options, reporting
from sleuth.errors import SleuthError


@click.command("diagnose")
@click.argument("files", nargs=-1, metavar="[FILE...|-]")
@options.repo
@options.good
@options.diagnosis
@click.option(
    "--logs",
    multiple=True,
    metavar="PATH",
    help="A log file or folder: add how often it failed there, since when, and the commits before. May be repeated.",
)
@click.option("--example", is_flag=True, help="Diagnose the bundled example.")
def command(files: tuple[str, ...], repo: str | None, logs: tuple[str, ...], example: bool, **given: Any) -> None:
    """Read a trace, test output, a log or a bug report, and rank the code at fault.

    With no FILE it reads standard input. It runs none of the project's code, and changes none of its files.

    \b
    Examples:
      pytest 2>&1 | sleuth diagnose
      sleuth diagnose test.log --good v1.4.0
      sleuth diagnose ci.log.gz --repo ../shop --format markdown
      sleuth diagnose trace.txt --logs /var/log/shop
    """
    # Nothing here is large enough for threads, and starting them takes longer than the sums do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from sleuth.codebase.repository import Repository
    from sleuth.workflows.diagnose import diagnose_files
    from sleuth.workflows.inputs import EXAMPLE_FAILURE, EXAMPLE_REPOSITORY, Example

    if example and (files or repo):
        raise SleuthError("bad-argument", "--example brings its own failure and project.", "Give it no FILE or --repo.")
    repository = Example(EXAMPLE_REPOSITORY) if example else Repository.open(repo)
    names = [str(EXAMPLE_FAILURE)] if example else list(files or ["-"])
    if "-" in names and "-" in logs:
        remedy = "Name a file for one of them."
        raise SleuthError("bad-argument", "The failure and --logs cannot both come from standard input.", remedy)
    if "-" in names and sys.stdin and sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        click.echo(f"Paste the failure, then press {end} on an empty line.", err=True)
    with console.progress_line() as progress:
        diagnosis = diagnose_files(names, console.stdin(), repository, options.options_from(given), progress, logs=logs)
    reporting.show_diagnosis(diagnosis, repository, given)
