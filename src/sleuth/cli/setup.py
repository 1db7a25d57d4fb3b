"""`sleuth setup`."""

import click

from sleuth.cli import options, reporting


@click.command("setup")
@click.argument("client", type=click.Choice(["claude", "cursor", "codex", "vscode"], case_sensitive=False))
@click.option("--write", is_flag=True, help="Merge it into the project's files, keeping what is there.")
@click.option("--allow-run", is_flag=True, help="Let the server offer the tools that run commands.")
@options.repo
@options.as_json
def command(client: str, write: bool, allow_run: bool, repo: str | None, as_json: bool) -> None:
    """Show the project's configuration for an agent: the MCP server, the skill and, for Claude Code, the hook.

    Only --write changes files. Other servers and hooks, comments, and your own edits to Sleuth's parts stay.

    \b
    Examples:
      sleuth setup claude
      sleuth setup claude --write
      sleuth setup vscode --write --allow-run
    """
    from sleuth.codebase.repository import Repository
    from sleuth.render.setup import render_setup
    from sleuth.workflows.setup.command import setup

    repository = Repository.open(repo)
    result = setup(client, repository.root, allow_run=allow_run, write=write, repo_option=repository.option())
    reporting.show_short(as_json, result, render_setup)
