"""The lines that probes post to `/diag`, for programs that have no SDK."""

from typing import Any

from sleuth.telemetry.model import RUN, TAG, Event, Kind, Level
from sleuth.telemetry.sink.records import Delivery, Item
from sleuth.telemetry.sink.values import moment_or_now, parsed, text_of

STREAM, SEQ, END = "diag.stream", "diag.seq", "diag.end"

_NAMES = {"tag": TAG, "stream": STREAM, "seq": SEQ, "run_id": RUN}
_FIELDS = frozenset({*_NAMES, "message", "values", "end"})


def read_lines(body: bytes, delivery: Delivery) -> None:
    def read(line: bytes) -> Event:
        record = parsed(line)
        if _FIELDS.isdisjoint(record.keys()):
            raise ValueError
        own: dict[str, Any] = {name: record[key] for key, name in _NAMES.items() if record.get(key) is not None}
        own[END] = bool(record.get("end"))
        # The probe's own come first so that no limit drops them, and last so that no value replaces them.
        values = {**own, **(record.get("values") or {}), **own}
        message = text_of(record.get("message")) or ("(its stream is whole up to here)" if record.get("end") else "")
        return delivery.event(Kind.LOG, moment_or_now(record.get("time")), Level.DEBUG, message, values)

    lines = (line for line in body.split(b"\n") if line.strip())
    delivery.items.append(Item(delivery.each(lines, read), body, has_id=False))
