"""OTLP's binary encoding. The messages are read directly, since converting them to JSON first takes far longer."""

from typing import Any

from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest, ExportLogsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from sleuth.telemetry.model import Event
from sleuth.telemetry.sink.otlp import Log, Moment, Source, Span
from sleuth.telemetry.sink.records import Delivery, Item
from sleuth.telemetry.sink.refusal import Reason, Refusal
from sleuth.telemetry.sink.values import finite, from_bytes


def read_logs(body: bytes, delivery: Delivery) -> None:
    source = Source(delivery)
    events: list[Event] = []
    for resource in _parsed(ExportLogsServiceRequest(), body).resource_logs:
        delivery.count()
        shared = _attributes(resource.resource.attributes)
        for scope in resource.scope_logs:
            delivery.count()
            source.enter(shared, scope.scope.name, _attributes(scope.scope.attributes))
            events += delivery.each(scope.log_records, lambda record: source.log(_log(record)))
    delivery.items.append(Item(events, body, has_id=False))


def read_traces(body: bytes, delivery: Delivery) -> None:
    source = Source(delivery)
    events: list[Event] = []
    for resource in _parsed(ExportTraceServiceRequest(), body).resource_spans:
        delivery.count()
        shared = _attributes(resource.resource.attributes)
        for scope in resource.scope_spans:
            delivery.count()
            source.enter(shared, scope.scope.name, _attributes(scope.scope.attributes))
            for record in scope.spans:
                with delivery.isolated():
                    events += list(source.span(_span(record)))
    delivery.items.append(Item(events, body, has_id=True))


def partial_success(rejected: int, message: str) -> bytes:
    """The replies for logs and for traces differ only in a field's name, which the encoding does not carry."""
    reply = ExportLogsServiceResponse()
    reply.partial_success.rejected_log_records, reply.partial_success.error_message = rejected, message
    return reply.SerializeToString()


def status(message: str) -> bytes:
    """A `google.rpc.Status`, whose text is field 2 as a partial success's is. That spares a dependency."""
    reply = ExportLogsServiceResponse().partial_success
    reply.error_message = message
    return reply.SerializeToString()


def _parsed(request: Message, body: bytes) -> Any:
    try:
        request.ParseFromString(body)
    except (DecodeError, UnicodeDecodeError):
        raise Refusal(Reason.BAD_BODY, f"The body is no {type(request).__name__} in protobuf.") from None
    return request


def _log(record: Any) -> Log:
    return Log(
        record.time_unix_nano or record.observed_time_unix_nano,
        record.severity_number,
        record.severity_text,
        (body := record.body).string_value or _value(body),
        record.event_name,
        _attributes(record.attributes),
        record.trace_id.hex(),
        record.span_id.hex(),
    )


def _span(record: Any) -> Span:
    return Span(
        record.name,
        record.kind,
        record.start_time_unix_nano,
        record.end_time_unix_nano,
        record.status.code,
        record.status.message,
        _attributes(record.attributes),
        record.trace_id.hex(),
        record.span_id.hex(),
        record.parent_span_id.hex(),
        [Moment(each.time_unix_nano, each.name, _attributes(each.attributes)) for each in record.events],
        record.dropped_events_count,
    )


def _attributes(pairs: Any) -> dict[str, Any]:
    # A slice is made in one call, which is quicker than stepping through the container.
    return {each.key: (value := each.value).string_value or value.int_value or _value(value) for each in pairs[:]}


def _value(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind in ("string_value", "int_value", "bool_value"):
        return getattr(value, kind)
    if kind == "double_value":
        return finite(value.double_value)
    if kind == "array_value":
        return [_value(each) for each in value.array_value.values]
    if kind == "kvlist_value":
        return _attributes(value.kvlist_value.values)
    return from_bytes(value.bytes_value) if kind == "bytes_value" else None
