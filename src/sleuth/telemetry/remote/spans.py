"""Jaeger's two ways to write a trace, as events."""

import base64
import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sleuth.telemetry.model import PROJECT, RUN, TAG, Event, Kind, Level, Scalar, level_named
from sleuth.telemetry.remote.server import Server

Fields = dict[str, Any]

_LAST_MOMENT = 253_402_300_799
_CREDENTIAL = re.compile(r"(?i)\.header\..*(?:authorization|cookie|api.?key|token|secret)")


@dataclass(frozen=True, slots=True, kw_only=True)
class Span:
    """As it came, with its secrets."""

    id: str
    parent: str | None
    name: str
    service: str
    start: float
    duration: float
    tags: Fields
    logs: Sequence[tuple[float, Fields]]
    warnings: Sequence[str] = ()


def of_interface(document: Fields) -> Iterator[Span]:
    for trace in document["data"] or ():
        for span in trace["spans"] or ():
            process = span.get("process") or trace["processes"][span["processID"]]
            # A reference into another trace is a link, and no parent.
            above = [each for each in span.get("references") or () if each["traceID"] == span["traceID"]]
            above.sort(key=lambda each: each["refType"] != "CHILD_OF")
            yield Span(
                id=span["spanID"],
                parent=above[0]["spanID"] if above else None,
                name=span["operationName"],
                service=process["serviceName"],
                start=span["startTime"] / 1e6,
                duration=span["duration"] / 1e6,
                tags=_pairs(process.get("tags")) | _pairs(span.get("tags")),
                logs=[(each["timestamp"] / 1e6, _pairs(each["fields"])) for each in span.get("logs") or ()],
                warnings=span.get("warnings") or (),
            )


def of_otlp(result: Fields) -> Iterator[Span]:
    for group in result.get("resourceSpans") or ():
        resource = _pairs(group.get("resource", {}).get("attributes"))
        service = resource.pop("service.name", "")
        scopes = group.get("scopeSpans") or group.get("instrumentationLibrarySpans") or ()
        for span in (span for scope in scopes for span in scope.get("spans") or ()):
            start, end = int(span["startTimeUnixNano"]), int(span["endTimeUnixNano"])
            failed = span.get("status", {}).get("code") in (2, "STATUS_CODE_ERROR")
            yield Span(
                id=_hexadecimal(span["spanId"]),
                parent=_hexadecimal(span.get("parentSpanId", "")) or None,
                name=span.get("name", ""),
                service=service,
                start=start / 1e9,
                duration=(end - start) / 1e9,
                tags=resource | _pairs(span.get("attributes")) | ({"error": True} if failed else {}),
                logs=[
                    (int(each["timeUnixNano"]) / 1e9, {"event": each.get("name", "")} | _pairs(each.get("attributes")))
                    for each in span.get("events") or ()
                ],
            )


def as_events(spans: Sequence[Span], trace_id: str, warnings: Sequence[str], server: Server) -> list[Event]:
    events = [event for span in spans for event in _events(span, trace_id, server)]
    events += [replace(_warning(events[0], text, server), span_id=None) for text in dict.fromkeys(warnings)]
    if not all(0 <= each.time < _LAST_MOMENT and math.isfinite(each.duration or 0) for each in events):
        raise ValueError
    return sorted((_recalled(each, server) for each in events), key=lambda each: each.time)


def _events(span: Span, trace_id: str, server: Server) -> Iterator[Event]:
    tags = _redacted(span.tags, server)
    failed = str(tags.get("error", False)).lower() != "false" or tags.get("otel.status_code") == "ERROR"
    project, run, tag = (str(tags[name]) if name in tags else None for name in (PROJECT, RUN, TAG))
    event = Event(
        kind=Kind.SPAN,
        time=span.start,
        level=Level.ERROR if failed else Level.INFO,
        message=server.safe(span.name),
        attributes=tags,
        project=project,
        run=run,
        tag=tag,
        service=server.safe(span.service) or None,
        trace_id=trace_id,
        span_id=_span_id(span.id),
        parent_id=_span_id(str(span.parent)) if (span.parent or "").strip("0") else None,
        duration=span.duration,
    )
    yield event
    yield from (_log(replace(event, time=time), _redacted(fields, server)) for time, fields in span.logs)
    yield from (_warning(event, text, server) for text in span.warnings)


def _log(span: Event, fields: dict[str, Scalar]) -> Event:
    """Both OpenTelemetry's and OpenTracing's names are read."""

    def take(*names: str) -> str:
        return next((str(fields.pop(name)) for name in names if name in fields), "")

    is_error = fields.get("event") in ("exception", "error")
    type_, stack = take("exception.type", "error.kind"), take("exception.stacktrace", "stack")
    text = take("exception.message", "message", "error.object", "event")
    level = level_named(str(fields.get("level", ""))) or Level.INFO
    return replace(
        span,
        kind=Kind.ERROR if is_error else Kind.LOG,
        level=Level.ERROR if is_error else level,
        message=": ".join(filter(None, (type_, text))),
        attributes=fields,
        parent_id=None,
        duration=None,
        stack=stack or None,
    )


def _warning(span: Event, text: str, server: Server) -> Event:
    return replace(_log(span, {"message": server.safe(text)}), level=Level.WARNING, service="jaeger")


def _redacted(fields: Fields, server: Server) -> dict[str, Scalar]:
    return {server.safe(name): _safe_value(name, value, server) for name, value in fields.items()}


def _safe_value(name: str, value: Any, server: Server) -> Scalar:
    if _CREDENTIAL.search(name):
        return "[REDACTED-HEADER-1]"
    if value is None or isinstance(value, bool) or (isinstance(value, float) and math.isfinite(value)):
        return value
    safe = server.safe_under(name, value if isinstance(value, str) else json.dumps(value))
    return value if isinstance(value, int) and safe == str(value) else safe


def _recalled(event: Event, server: Server) -> Event:
    """A secret that a later span names may stand bare in an earlier one."""
    recall = server.redactor.recall
    attributes = {name: recall(each) if isinstance(each, str) else each for name, each in event.attributes.items()}
    stack = event.stack and recall(event.stack)
    return replace(event, message=recall(event.message), attributes=attributes, stack=stack)


def _pairs(pairs: Sequence[Fields] | None) -> Fields:
    return {each["key"]: _plain(each.get("value")) for each in pairs or ()}


def _plain(value: Any) -> Any:
    """OTLP wraps each value in the name of its type."""
    if not isinstance(value, dict):
        return value
    type_, inner = next(iter(value.items()), ("", None))
    if isinstance(inner, dict):
        values = inner.get("values", ())
        return _pairs(values) if type_ == "kvlistValue" else [_plain(each) for each in values]
    return int(str(inner)) if type_ == "intValue" else inner


def _hexadecimal(span_id: str) -> str:
    """Older versions write ids in base64."""
    return base64.b64decode(span_id).hex() if span_id.endswith("=") else span_id


def _span_id(text: str) -> str:
    return f"{int(text, 16):016x}"
