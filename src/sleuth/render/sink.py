"""A sink's addresses, its totals and its check, as text."""

from sleuth.phrasing import counted
from sleuth.render.screen import Block, Fit, lay_out, line
from sleuth.render.view import View
from sleuth.workflows.sink import Listening, Served, SinkCheck


def render_listening(sink: Listening, view: View) -> str:
    lines = [
        line(("sink", "bold"), "  ", ("listening", "green"), f" · stores in {sink.store} · Ctrl-C stops it"),
        line(f"SENTRY_DSN={sink.dsn}", fit=Fit.KEEP),
        line(f"SENTRY_SPOTLIGHT={sink.url}/stream", fit=Fit.KEEP),
        line(f"OTEL_EXPORTER_OTLP_ENDPOINT={sink.url}", fit=Fit.KEEP),
    ]
    return lay_out([[Block(lines)]], view)


def render_served(served: Served) -> str:
    refusals = ", ".join(f"{count:,} {reason}" for reason, count in sorted(served.refusals.items()))
    return f"stopped · stored {counted(served.events, 'event')}" + (f" · refused {refusals}" if refusals else "")


def render_sink_check(check: SinkCheck, view: View) -> str:
    lines = [
        line(
            ("ok      ", "green") if each.ok else ("failed  ", "red"),
            (f"{each.protocol:<9}", "bold"),
            each.detail,
            hang=17,
        )
        for each in check.trips
    ]
    if check.next:
        lines.append(line(("next:", "cyan"), f" {check.next}", fit=Fit.KEEP))
    return lay_out([[Block(lines)]], view)
