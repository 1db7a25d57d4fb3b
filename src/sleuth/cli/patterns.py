"""`sleuth patterns`."""

import click

from sleuth.cli import console, options


@click.command("patterns")
@click.argument("words", nargs=-1, metavar="[NAME|WORD|learn CASE]")
@options.repo
@click.option("--check", is_flag=True, help="Try every pattern on its samples, and exit 1 if one is broken.")
@options.as_json
def command(words: tuple[str, ...], repo: str | None, check: bool, as_json: bool) -> int:
    """List the error patterns that diagnose knows, those that mention WORD, or the one called NAME in full.

    A project adds its own in sleuth-patterns.toml at its root. Any of those that is broken is flagged.
    'learn CASE' prints one for that file, drafted from the case's failure, cause and fix.

    \b
    Examples:
      sleuth patterns certificate
      sleuth patterns connection-refused
      sleuth patterns --check
      sleuth patterns learn wrong-total >> sleuth-patterns.toml
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.json import render_json
    from sleuth.render.patterns import render_check, render_draft, render_patterns
    from sleuth.render.view import View
    from sleuth.workflows.patterns import list_patterns

    if words[:1] == ("learn",):
        if len(words) != 2 or check:
            raise click.UsageError("Give 'learn' the name of one case, and no --check.")
        from sleuth.workflows.patterns_learn import learn

        draft = learn(words[1], Repository.open(repo))
        console.show(render_json(draft) if as_json else render_draft(draft))
        return 0
    catalogue = list_patterns(Repository.open(repo), " ".join(words), check_all=check)
    if as_json:
        console.show(render_json(catalogue))
    else:
        console.show(render_check(catalogue) if check else render_patterns(catalogue, View(width=console.width())))
    return 1 if check and catalogue.problems else 0
