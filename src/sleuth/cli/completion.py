"""`sleuth completion`."""

import click

command = click.Command("completion")
