"""`sleuth sink`."""

import click


@click.command("sink", short_help="Receive logs, errors and traces from Sentry and OpenTelemetry SDKs.")
def command() -> None:
    """Receive logs, errors and traces."""
