"""Sentry's items as events."""

from collections.abc import Callable, Mapping
from typing import Any

from sleuth.telemetry.model import PROJECT, RUN, TAG, Event, Kind, Level, level_named
from sleuth.telemetry.sink import stacks
from sleuth.telemetry.sink.records import Delivery, joined, level_numbered, listed
from sleuth.telemetry.sink.values import flat, identifier, mapping, moment, moment_or_now, text_of

_PLAIN_FIELDS = ("event_id", "platform", "logger", "transaction", "release", "environment", "server_name")
# The same on every event from one machine, and long.
_BULKY_CONTEXTS = frozenset({"trace", "app", "device", "culture", "cloud_resource"})
_NOT_FAILED = (None, "ok", "unset", "unknown", "cancelled")


def _logs(content: Any, delivery: Delivery) -> list[Event]:
    def read(record: Any) -> Event:
        values, body = _typed(record.get("attributes")), record["body"]
        level = level_named(text_of(record.get("level"))) or level_numbered(record.get("severity_number"))
        return delivery.event(
            Kind.LOG,
            moment_or_now(record.get("timestamp")),
            level or Level.INFO,
            text_of(body),
            values,
            trace_id=identifier(record.get("trace_id")),
            span_id=identifier(record.get("span_id") or values.get("sentry.trace.parent_span_id")),
        )

    return delivery.each(listed(content["items"]), read)


def _typed(attributes: Any) -> dict[str, Any]:
    """Each is `{"value", "type"}`, though a request written by hand may give the value alone."""
    try:
        return {name: each["value"] for name, each in attributes.items()}
    except (AttributeError, KeyError, TypeError):
        pass
    return {
        name: each["value"] if type(each) is dict and "value" in each else each
        for name, each in mapping(attributes).items()
    }


def _spans(content: Any, delivery: Delivery) -> list[Event]:
    records = listed(content["items"]) if "items" in content else [content]
    return delivery.each(records, lambda record: _span(record, {}, delivery))


def _span(record: Any, inherited: Mapping[str, Any], delivery: Delivery) -> Event:
    """Either a streamed span, or one of a transaction, which names its parts differently."""
    values = {**inherited, **mapping(record.get("tags")), **mapping(record.get("data"))}
    values |= _typed(record.get("attributes"))
    values.pop("sentry.sdk.integrations", None)
    if record.get("op"):
        values.setdefault("sentry.op", record["op"])
    start, end = moment(record.get("start_timestamp")), moment(record.get("end_timestamp") or record.get("timestamp"))
    has_failed = record.get("status") not in _NOT_FAILED
    if has_failed:
        values.setdefault("span.status", record["status"])
    if not (start or record.get("span_id")):
        raise ValueError
    return delivery.event(
        Kind.SPAN,
        moment_or_now(start),
        Level.ERROR if has_failed else Level.INFO,
        text_of(record.get("name") or record.get("description") or record.get("op")),
        values,
        trace_id=identifier(record.get("trace_id")),
        span_id=identifier(record.get("span_id")),
        parent_id=identifier(record.get("parent_span_id")),
        duration=max(end - start, 0) if start and end else None,
    )


def _transaction(content: Any, delivery: Delivery) -> list[Event]:
    trace = mapping(mapping(content.get("contexts")).get("trace"))
    times = {name: content.get(name) for name in ("start_timestamp", "timestamp")}
    root = _span({**trace, **times, "name": content.get("transaction")}, _described(content), delivery)
    # Tags are set on a transaction as a whole, and its spans belong where it does.
    shared = {name: root.attributes[name] for name in (PROJECT, RUN, TAG) if name in root.attributes}
    children = listed(content.get("spans"))
    return [root, *delivery.each(children, lambda each: _span({"trace_id": root.trace_id, **each}, shared, delivery))]


def _event(content: Any, delivery: Delivery) -> list[Event]:
    if content.get("type") == "transaction":
        return _transaction(content, delivery)
    trace, values = mapping(mapping(content.get("contexts")).get("trace")), _described(content)
    level = level_named(text_of(content.get("level"))) or Level.ERROR
    message, stack = _message(content), None
    if chains := stacks.chains_in(content):
        message = joined(message, stacks.headline(chains))
        stack = stacks.printed(chains, text_of(content.get("platform")))
        values["exception.type"] = chains[0][0].type
    event = delivery.event(
        Kind.ERROR if chains or level in (Level.ERROR, Level.FATAL) else Kind.LOG,
        moment_or_now(content.get("timestamp")),
        level,
        message,
        values,
        trace_id=identifier(trace.get("trace_id")),
        span_id=identifier(trace.get("span_id")),
        stack=stack,
    )
    return [event]


def _message(content: Any) -> str:
    entry = content.get("logentry") or content.get("message")
    if not isinstance(entry, dict):
        return text_of(entry)
    template, params = text_of(entry.get("message")), entry.get("params")
    if entry.get("formatted") or not isinstance(params, list):
        return text_of(entry.get("formatted")) or template
    # Not the % operator, by which a sender could ask for a field of any width.
    first, *rest = template.split("%s", len(params))
    return first + "".join(text_of(param) + part for param, part in zip(params, rest, strict=False))


def _described(content: Any) -> dict[str, Any]:
    """Tags and extras keep their own names, and come first, since they are what the program chose to say."""
    values = {**mapping(content.get("extra")), **mapping(content.get("tags"))}
    around = {name: each for name, each in mapping(content.get("contexts")).items() if name not in _BULKY_CONTEXTS}
    around |= {name: content.get(name) for name in (*_PLAIN_FIELDS, "user")}
    if request := dict(mapping(content.get("request"))):
        headers = {name.lower(): each for name, each in mapping(request.get("headers")).items()}
        around["request"] = request | ({"headers": headers} if headers else {})
    return values | {
        name: each for name, each in flat({k: v for k, v in around.items() if v}).items() if name not in values
    }


def _client_report(content: Any, delivery: Delivery) -> list[Event]:
    time = moment_or_now(content.get("timestamp"))

    def read(record: Any) -> Event:
        return delivery.drop(time, record["quantity"], text_of(record.get("category")), text_of(record.get("reason")))

    # Lost logs are reported twice: by their number, and by their size.
    lost = (each for each in listed(content.get("discarded_events")) if not _is_in_bytes(each))
    return delivery.each(lost, read)


def _is_in_bytes(record: Any) -> bool:
    return text_of(mapping(record).get("category")).endswith("_byte")


READERS: dict[str, Callable[[Any, Delivery], list[Event]]] = {
    "log": _logs,
    "span": _spans,
    "transaction": _transaction,
    "event": _event,
    "client_report": _client_report,
}
