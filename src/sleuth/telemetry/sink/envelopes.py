"""Sentry's envelope: a line of headers, then items, each a line of headers and a payload."""

from collections.abc import Iterator
from typing import Any

from sleuth.telemetry.sink import sentry
from sleuth.telemetry.sink.records import MALFORMED, Delivery, Item
from sleuth.telemetry.sink.refusal import Reason, Refusal
from sleuth.telemetry.sink.values import identifier, parsed


def read_envelope(body: bytes, delivery: Delivery) -> None:
    """Sessions, attachments, profiles and other kinds of item are passed over, as the protocol asks."""
    end = _line_end(body, 0)
    headers = _object(body[:end])
    if headers is None:
        raise Refusal(Reason.BAD_BODY, "An envelope's first line must be a JSON object.")
    delivery.event_id = identifier(headers.get("event_id"))
    for kind, payload in _items(body, end + 1, delivery):
        if kind in sentry.READERS:
            with delivery.isolated():
                _add(kind, payload, delivery)


def read_lone_event(body: bytes, delivery: Delivery) -> None:
    """What SDKs from before envelopes send."""
    with delivery.isolated():
        _add("event", body, delivery)


def _add(kind: str, payload: bytes, delivery: Delivery) -> None:
    content = parsed(payload)
    events = sentry.READERS[kind](content, delivery)
    has_id = kind in ("span", "transaction") or bool(content.get("event_id"))
    if kind == "event" and not has_id and delivery.event_id:
        payload, has_id = delivery.event_id.encode() + payload, True
    delivery.items.append(Item(events, payload, has_id))


def _items(body: bytes, position: int, delivery: Delivery) -> Iterator[tuple[str, bytes]]:
    is_lost = False
    while position < len(body):
        delivery.count()
        end = _line_end(body, position)
        line, position = body[position:end], end + 1
        if not line.strip():
            continue
        headers = _object(line) or {}
        if not isinstance(headers.get("type"), str):
            # What follows a broken header is its payload, which is the same loss.
            delivery.bad += not is_lost
            is_lost = True
            continue
        end, is_lost = _payload_end(body, position, headers.get("length")), False
        yield headers["type"], body[position:end]
        position = end + 1


def _payload_end(body: bytes, start: int, length: Any) -> int:
    """A length that ends inside a line is wrong, as when it counts characters, and would swallow the next item."""
    if type(length) is int and 0 <= length <= len(body) - start:
        end = start + length
        if end == len(body) or body.startswith((b"\n", b"\r\n"), end):
            return end
    return _line_end(body, start)


def _line_end(body: bytes, start: int) -> int:
    end = body.find(b"\n", start)
    return len(body) if end < 0 else end


def _object(line: bytes) -> dict[str, Any] | None:
    try:
        found = parsed(line)
    except MALFORMED:
        return None
    return found if isinstance(found, dict) else None
