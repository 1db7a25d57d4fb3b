"""OpenTelemetry's logs and spans as events, whichever of its two encodings carried them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sleuth.telemetry.model import PROJECT, RUN, TAG, Event, Kind, Level, level_named
from sleuth.telemetry.sink.records import Delivery, level_numbered
from sleuth.telemetry.sink.refusal import Reason, Refusal
from sleuth.telemetry.sink.values import flat, identifier, moment, moment_or_now, text_of

_SPAN_KINDS = {2: "server", 3: "client", 4: "producer", 5: "consumer"}
_STATUS_ERROR = 2
_MOST_REPEATED = 256 * 2**20


class Log(NamedTuple):
    nanoseconds: int
    severity: int
    severity_text: str
    body: Any
    event_name: str
    attributes: dict[str, Any]
    trace_id: str
    span_id: str


class Moment(NamedTuple):
    """What OpenTelemetry calls a span's event."""

    nanoseconds: int
    name: str
    attributes: dict[str, Any]


class Span(NamedTuple):
    name: str
    kind: int
    start: int
    end: int
    status: int
    status_text: str
    attributes: dict[str, Any]
    trace_id: str
    span_id: str
    parent_id: str
    moments: Sequence[Moment]
    dropped_moments: int


class Source:
    """A resource and a scope, whose attributes each of their records gets."""

    def __init__(self, delivery: Delivery) -> None:
        self.delivery = delivery
        self._shared: dict[str, Any] = {}
        self._size = self._repeated = 0

    def enter(self, resource: dict[str, Any], scope: str, own: dict[str, Any]) -> None:
        self._shared = flat(resource | ({"otel.scope.name": scope} if scope else {}) | own)
        self._size = len(repr(self._shared))
        self._spend()

    def _spend(self) -> None:
        """A large resource over many small records expands as surely as compression does."""
        self._repeated += self._size
        if self._repeated > _MOST_REPEATED:
            message = f"With their resource's attributes the records pass {_MOST_REPEATED >> 20} MiB."
            raise Refusal(Reason.TOO_LARGE, f"{message} Send smaller batches.")

    def log(self, log: Log) -> Event:
        self._spend()
        values, body = self._shared | log.attributes, log.body
        if isinstance(body, dict):
            # As attributes its fields can be queried, and are redacted by their names.
            key = next((name for name in ("message", "msg", "event") if isinstance(body.get(name), str)), None)
            values = {name: each for name, each in body.items() if name != key} | values
            body = body[key] if key else log.event_name or f"{{{', '.join(body)}}}"
        if log.event_name:
            values.setdefault("event.name", log.event_name)
        return self.delivery.event(
            Kind.LOG,
            moment_or_now(log.nanoseconds / 1e9),
            level_numbered(log.severity) or level_named(log.severity_text) or _usual_level(values),
            text_of(body) or log.event_name,
            values,
            trace_id=identifier(log.trace_id),
            span_id=identifier(log.span_id),
        )

    def span(self, span: Span) -> Iterable[Event]:
        """The span, and a log or an error for each of its moments."""
        self._spend()
        values, has_failed = self._shared | span.attributes, span.status == _STATUS_ERROR
        if span.kind in _SPAN_KINDS:
            values.setdefault("span.kind", _SPAN_KINDS[span.kind])
        if has_failed:
            values.setdefault("span.status", span.status_text or "error")
        start, end = moment(span.start / 1e9), moment(span.end / 1e9)
        ids = identifier(span.trace_id), identifier(span.span_id)
        yield self.delivery.event(
            Kind.SPAN,
            moment_or_now(start),
            Level.ERROR if has_failed else Level.INFO,
            span.name,
            values,
            *ids,
            parent_id=identifier(span.parent_id),
            duration=max(span.end - span.start, 0) / 1e9 if start and end else None,
        )
        labels = {name: values[name] for name in (PROJECT, RUN, TAG) if name in values}
        for each in span.moments:
            self.delivery.count()
            self._spend()
            own = self._shared | labels | each.attributes
            name = "" if each.name == "exception" and _usual_level(own) is Level.ERROR else each.name
            yield self.delivery.event(
                Kind.LOG, moment_or_now(each.nanoseconds / 1e9), _usual_level(own), name, own, *ids
            )
        if span.dropped_moments:
            yield self.delivery.drop(moment_or_now(end), span.dropped_moments, "span_event", "span_limit", *ids)


def _usual_level(values: dict[str, Any]) -> Level:
    is_error = "exception.type" in values or "exception.message" in values or "exception.stacktrace" in values
    return Level.ERROR if is_error else Level.INFO
