"""`sleuth mcp`."""

import click


@click.command("mcp")
@click.option(
    "--repo",
    "repos",
    multiple=True,
    metavar="DIR",
    help="A project for the tools. May be repeated. Default: the enclosing repository, else the current folder.",
)
@click.option(
    "--allow-run", is_flag=True, help="Also offer the tools that run commands, which can do all that you can."
)
def command(repos: tuple[str, ...], allow_run: bool) -> None:
    """Serve the Model Context Protocol. An agent's client starts this; `sleuth setup` writes its configuration.

    Without --allow-run, the tools read failures, logs and cases, and run none of the project's code.

    \b
    Examples:
      sleuth mcp
      sleuth mcp --allow-run
      sleuth mcp --repo ../shop --repo ../billing
    """
    import sys

    from sleuth.codebase.root import root_of

    roots = [root_of(each) for each in repos or [None]]
    if sys.stdin and sys.stdin.isatty():
        click.echo("Waiting for an MCP client on standard input; Ctrl-C stops.", err=True)
    from sleuth.mcp.server import serve

    serve(roots, allows_run=allow_run)
