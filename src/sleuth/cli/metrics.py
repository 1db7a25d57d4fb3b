"""`sleuth metrics`."""

from typing import Any

import click

from sleuth.cli import console, options, remote_options, reporting


@click.command("metrics")
@click.argument("query", metavar="PROMQL")
@click.option(
    "--prometheus",
    metavar="URL",
    envvar="SLEUTH_PROMETHEUS_URL",
    help="The server. There is no default but SLEUTH_PROMETHEUS_URL.",
)
@click.option(
    "--since", metavar="TIME", help="From this time, or this age: 09:30, 2h. Default: six hours before --until."
)
@click.option("--until", metavar="TIME", help="Up to this time, or this age. Default: now.")
@click.option("--step", metavar="DURATION", help="The time between points, such as 30s. Default: for about 360 points.")
@remote_options.access("Prometheus")
@options.repo
@options.output
def command(query: str, prometheus: str | None, repo: str | None, **given: Any) -> int:
    """Show each series of a PromQL query, find when its level changed, and name the commits just before that.

    A raw counter is turned into its rate. The exit status is 1 if the query finds no series.

    \b
    Examples:
      sleuth metrics 'sum by (route) (rate(http_errors_total[5m]))' --prometheus http://localhost:9090
      sleuth metrics queue_depth --since 2d
    """
    if not prometheus:
        raise click.UsageError("Name the server with --prometheus URL or SLEUTH_PROMETHEUS_URL.")

    from sleuth.codebase.repository import Repository
    from sleuth.render.metrics import render_metrics
    from sleuth.workflows.metrics import metrics

    chosen = {name: given[name] for name in ("since", "until", "step", "headers", "timeout")}
    repository = Repository.open(repo)
    with console.progress_line() as progress:
        report = metrics(query, prometheus, repository, progress=progress, **chosen)
    reporting.show(given, report, lambda found, view: render_metrics(found, view, repository.option()))
    return 0 if report.series else 1
