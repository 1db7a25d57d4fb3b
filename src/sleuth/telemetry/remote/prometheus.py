"""A range query against Prometheus's HTTP API, which Thanos, Mimir and VictoriaMetrics also offer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sleuth.errors import SleuthError
from sleuth.telemetry.remote.transport import Conversation, Reply

MAX_POINTS = 11_000
"""Prometheus's own limit for one series."""
MAX_SAMPLES = 2_000_000

_ERRORS = {
    "bad_data": ("bad-query", "Correct the query."),
    "execution": ("bad-query", "Correct the query, or let it select less."),
    "timeout": ("server-timeout", "Ask for less, or give a longer --timeout, which the server's own limit caps."),
}
_RANGE_REMEDY = "Wrap the range in a function, as in rate(NAME[5m]), and give the period with --since."


@dataclass(frozen=True, slots=True)
class Grid:
    """The moments at which a query is evaluated."""

    start: float
    step: float
    points: int

    def time(self, index: int) -> float:
        return self.start + index * self.step


@dataclass(frozen=True, slots=True)
class Samples:
    labels: Mapping[str, str]
    values: tuple[float | None, ...]
    """One for each moment of the grid. None is no sample, NaN or an infinity."""
    undefined: int
    """How many were NaN or infinite."""


@dataclass(frozen=True, slots=True)
class Answer:
    series: tuple[Samples, ...]
    warnings: tuple[str, ...]
    infos: tuple[str, ...]
    histograms: int
    """Series of native histograms, which hold no plain numbers."""


def query_range(conversation: Conversation, query: str, grid: Grid) -> Answer:
    """All its text is redacted."""
    server = conversation.server
    numbers = {"start": grid.start, "end": grid.time(grid.points - 1), "step": grid.step, "timeout": server.timeout}
    parameters = {"query": query} | {name: f"{value:.3f}".removesuffix(".000") for name, value in numbers.items()}
    reply = conversation.ask("/api/v1/query_range", parameters)
    document = reply.document() or {}
    if document.get("status") == "error" and reply.status not in (401, 403, 429):
        raise _failure(conversation, reply, document)
    if document.get("status") != "success" or reply.status // 100 != 2:
        raise conversation.refusal(reply)
    try:
        if document["data"]["resultType"] != "matrix":
            raise conversation.misshapen()
        result = document["data"]["result"] or ()
        if len(result) * grid.points > MAX_SAMPLES:
            message = f"The query gives {len(result):,} series of {grid.points:,} points: over {MAX_SAMPLES:,} in all."
            raise SleuthError("reply-too-large", message, "Aggregate it, as with sum by (job) (...), or raise --step.")
        return Answer(
            series=tuple(_samples(conversation, each, grid) for each in result if each.get("values")),
            warnings=tuple(map(server.quoted, document.get("warnings") or ())),
            infos=tuple(map(server.quoted, document.get("infos") or ())),
            histograms=sum(bool(each.get("histograms")) for each in result),
        )
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise conversation.misshapen() from None


def _samples(conversation: Conversation, series: dict[str, Any], grid: Grid) -> Samples:
    values: list[float | None] = [None] * grid.points
    undefined = 0
    for moment, text in series["values"]:
        index, value = round((moment - grid.start) / grid.step), float(text)
        if not math.isfinite(value):
            undefined += 1
        elif 0 <= index < grid.points:
            values[index] = value
    server = conversation.server
    labels = {server.safe(name): server.safe_under(name, value) for name, value in series.get("metric", {}).items()}
    return Samples(labels, tuple(values), undefined)


def _failure(conversation: Conversation, reply: Reply, document: dict[str, Any]) -> SleuthError:
    server = conversation.server
    type_, said = server.quoted(document.get("errorType", reply.status)), server.quoted(document.get("error", ""))
    by_status = {400: "bad_data", 422: "execution"}.get(reply.status, type_)
    code, remedy = _ERRORS.get(by_status, ("server-error", "Try again later, or see the server's log."))
    remedy = _RANGE_REMEDY if '"range vector"' in said else remedy
    return SleuthError(code, f"{server.name} could not run the query ({type_}): {said}.", remedy)
