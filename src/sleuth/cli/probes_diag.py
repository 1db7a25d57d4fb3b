"""`sleuth probes check`, `remove` and `helper`."""

from typing import Any

import click

from sleuth.cli import options, reporting


@click.command("check", short_help="Prove that your edits only add diag(…) probes.")
@click.option("--base", metavar="REF", help="The commit to compare the working tree with. Default: HEAD.")
@click.option("--none", "wants_none", is_flag=True, help="Fail if any probe but a neutral one is left, or staged.")
@options.repo
@options.output
def check(base: str | None, wants_none: bool, repo: str | None, **given: Any) -> int:
    """Prove by syntax tree that the working tree only adds diag(…) calls, their imports and the helper.

    It names each change that does more, and then exits 1.

    \b
    Examples:
      sleuth probes check
      sleuth probes check --base main
      sleuth probes check --none
    """
    if wants_none and base is not None:
        raise click.UsageError("--none looks at every file, so it takes no --base.")
    from sleuth.codebase.repository import Repository
    from sleuth.render.probes_diag import render_check, render_leftovers
    from sleuth.workflows.probes_diag import check_probes, find_leftovers

    repository = Repository.open(repo)
    if wants_none:
        left = find_leftovers(repository)
        reporting.show(given, left, lambda found, view: render_leftovers(found, view, repository.option()))
        return 0 if left.ok else 1
    result = check_probes(repository, base)
    reporting.show(given, result, render_check)
    return 0 if result.ok else 1


@click.command("remove", short_help="Take diag(…) probes out of the source.")
@options.repo
@options.output
def remove(repo: str | None, **given: Any) -> int:
    """Take out the diag(…) probes, and the imports and uncommitted helpers that only they used. This edits your files.

    A probe with the comment 'diag: keep REASON' stays, unless its tag is a hypothesis such as H1. Exits 1 if one
    cannot go without changing the code around it.

    \b
    Examples:
      sleuth probes remove
    """
    from sleuth.cli.streams import end_like_ctrl_c
    from sleuth.codebase.repository import Repository
    from sleuth.render.probes_diag import render_removal
    from sleuth.workflows.probes_diag import remove_probes

    end_like_ctrl_c()
    repository = Repository.open(repo)
    result = remove_probes(repository)
    reporting.show(given, result, lambda found, view: render_removal(found, view, repository.option()))
    return 0 if result.ok else 1


@click.command("helper", short_help="Print a diag function that sends probes to the sink.")
@click.argument("language", type=click.Choice(["python", "node", "browser", "go"]))
@click.option("--package", metavar="NAME", help="Go's package. Default: that of --repo or this folder, else main.")
@options.repo
@options.as_json
def helper(language: str, package: str | None, repo: str | None, as_json: bool) -> int:
    """Print a file that defines diag(tag, message, values). It needs no package, and does nothing without a sink.

    \b
    Examples:
      sleuth probes helper python > diag.py
      sleuth probes helper node > diag.cjs
      sleuth probes helper browser > diag.js
      sleuth probes helper go --package cart > diag.go
    """
    from pathlib import Path

    from sleuth.codebase.root import root_of
    from sleuth.render.json import render_json_fields
    from sleuth.workflows.probes_diag import helper_for

    source = helper_for(language, package, Path.cwd() if repo is None else root_of(repo))
    click.echo(render_json_fields(source=source) if as_json else source, nl=as_json)
    return 0
