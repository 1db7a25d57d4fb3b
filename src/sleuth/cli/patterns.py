"""`sleuth patterns`."""

import click

from sleuth.cli import console, options


@click.command("patterns", short_help="List the errors that diagnose knows, and check the project's own.")
@click.argument("words", nargs=-1, metavar="[NAME|WORD]")
@options.repo
@click.option("--check", is_flag=True, help="Try every pattern on its samples, and exit 1 if one is broken.")
@options.as_json
def command(words: tuple[str, ...], repo: str | None, check: bool, as_json: bool) -> int:
    """List the error patterns that diagnose knows, those that mention WORD, or the one called NAME in full.

    A project adds its own in sleuth-patterns.toml at its root. Any of those that is broken is flagged.

    \b
    Examples:
      sleuth patterns certificate
      sleuth patterns connection-refused
      sleuth patterns --check
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.json import render_json
    from sleuth.render.patterns import render_check, render_patterns
    from sleuth.render.view import View
    from sleuth.workflows.patterns import list_patterns

    catalogue = list_patterns(Repository.open(repo), " ".join(words), check_all=check)
    if as_json:
        console.show(render_json(catalogue))
    else:
        console.show(render_check(catalogue) if check else render_patterns(catalogue, View(width=console.width())))
    return 1 if check and catalogue.problems else 0
