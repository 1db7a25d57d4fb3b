"""OTLP's JSON encoding: names in camel case, ids in hexadecimal, and large integers as strings."""

import base64
from collections.abc import Iterator
from typing import Any

from sleuth.telemetry.model import Event
from sleuth.telemetry.sink.otlp import Log, Moment, Source, Span
from sleuth.telemetry.sink.records import MALFORMED, Delivery, Item, listed
from sleuth.telemetry.sink.refusal import Reason, Refusal
from sleuth.telemetry.sink.values import finite, from_bytes, parsed, text_of

# The protocol asks for numbers, but protobuf's general converter writes names, and ids in base64.
_ENUMS = {
    **{f"SPAN_KIND_{name}": at for at, name in enumerate(("SERVER", "CLIENT", "PRODUCER", "CONSUMER"), 2)},
    **{
        f"SEVERITY_NUMBER_{name}{step}": 4 * at + 1
        for at, name in enumerate(("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"))
        for step in ("", 2, 3, 4)
    },
    "STATUS_CODE_ERROR": 2,
}


def read_logs(body: bytes, delivery: Delivery) -> None:
    source = Source(delivery)
    events: list[Event] = []
    for records in _scopes(body, source, "Logs", "logRecords"):
        events += delivery.each(records, lambda record: source.log(_log(record)))
    delivery.items.append(Item(events, body, has_id=False))


def read_traces(body: bytes, delivery: Delivery) -> None:
    source = Source(delivery)
    events: list[Event] = []
    for records in _scopes(body, source, "Spans", "spans"):
        for record in records:
            with delivery.isolated():
                events += list(source.span(_span(record)))
    delivery.items.append(Item(events, body, has_id=True))


def _scopes(body: bytes, source: Source, signal: str, records: str) -> Iterator[list[Any]]:
    try:
        content = parsed(body)
        resources = listed(content[f"resource{signal}"] if content != {} else None)
    except MALFORMED:
        raise Refusal(Reason.BAD_BODY, f"The body is no JSON object with a list 'resource{signal}'.") from None
    for resource in resources:
        scopes = []
        with source.delivery.isolated():
            shared = _attributes(resource.get("resource") or {})
            scopes = listed(resource.get(f"scope{signal}"))
        for scope in scopes:
            found = []
            with source.delivery.isolated():
                library = scope.get("scope") or {}
                source.enter(shared, text_of(library.get("name")), _attributes(library))
                found = listed(scope.get(records))
            yield found


def _log(record: Any) -> Log:
    return Log(
        int(record.get("timeUnixNano") or 0) or int(record.get("observedTimeUnixNano") or 0),
        _enum(record.get("severityNumber")),
        text_of(record.get("severityText")),
        _value(record.get("body")),
        text_of(record.get("eventName")),
        _attributes(record),
        _id(record.get("traceId")),
        _id(record.get("spanId")),
    )


def _span(record: Any) -> Span:
    status = record.get("status") or {}
    return Span(
        text_of(record.get("name")),
        _enum(record.get("kind")),
        int(record.get("startTimeUnixNano") or 0),
        int(record.get("endTimeUnixNano") or 0),
        _enum(status.get("code")),
        text_of(status.get("message")),
        _attributes(record),
        _id(record.get("traceId")),
        _id(record.get("spanId")),
        _id(record.get("parentSpanId")),
        [
            Moment(int(each.get("timeUnixNano") or 0), text_of(each.get("name")), _attributes(each))
            for each in listed(record.get("events"))
        ],
        int(record.get("droppedEventsCount") or 0),
    )


def _attributes(owner: Any, name: str = "attributes") -> dict[str, Any]:
    found = {}
    for each in owner.get(name) or ():
        value = each.get("value")
        if type(value) is dict:
            value = (
                value["stringValue"]
                if "stringValue" in value
                else int(value["intValue"])
                if "intValue" in value
                else _value(value)
            )
        found[str(each["key"])] = value
    return found


def _value(value: Any) -> Any:
    if type(value) is not dict:
        return value
    for kind, content in value.items():
        if kind in ("stringValue", "boolValue"):
            return content
        if kind == "bytesValue":
            return from_bytes(base64.b64decode(content))
        if kind == "intValue":
            return int(content)
        if kind == "doubleValue":
            return None if content is None else finite(float(content))
        if kind == "arrayValue":
            return [_value(each) for each in content.get("values") or ()]
        if kind == "kvlistValue":
            return _attributes(content, "values")
    return None


def _enum(value: Any) -> int:
    return value if type(value) is int else _ENUMS.get(value, 0)


def _id(value: Any) -> str:
    text = text_of(value)
    return base64.b64decode(text).hex() if text.endswith("=") else text
