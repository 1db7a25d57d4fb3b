"""The options that mean the same in every command."""

import click

repo = click.option(
    "--repo", metavar="DIR", help="The project. Default: the enclosing git repository, else the current folder."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for errors too.")
good = click.option("--good", metavar="REF", help="A commit, tag or branch at which it worked.")
top = click.option("--top", type=click.IntRange(min=1), metavar="N", help="List N suspects. Default: 5.")
budget = click.option(
    "--budget", type=click.IntRange(min=0), metavar="TOKENS", help="Quote at most this much code. Default: 10000."
)
full = click.option("--full", is_flag=True, help="Show everything that the one-screen report leaves out.")
explain = click.option("--explain", is_flag=True, help="Show each signal's part in each suspect's score.")
output_format = click.option(
    "--format", "output_format", type=click.Choice(["text", "markdown", "json"]), default="text", help="Default: text."
)
