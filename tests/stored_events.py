"""Events to put in a store, for the tests of its views. Times are milliseconds after one fixed moment."""

from sleuth.telemetry.model import Event, Kind, Level
from sleuth.telemetry.store.writing import Writer

START = 1_773_480_600.0
"""2026-03-14 09:30:00 UTC."""
TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"


def log(message, at=0, level="info", **fields):
    return Event(**{"kind": Kind.LOG} | fields, time=START + at / 1000, level=Level(level), message=message)


def error(message, at=0, **fields):
    return log(message, at, "error", kind=Kind.ERROR, **fields)


def span(name, own, parent=None, at=0, took=1, level="info", **fields):
    ids = {"trace_id": TRACE, "span_id": own, "parent_id": parent}
    return log(name, at, level, kind=Kind.SPAN, duration=None if took is None else took / 1000, **ids | fields)


def drop(quantity, at=0, **fields):
    attributes = {"quantity": quantity, "reason": "queue_overflow"}
    return log("dropped", at, "warning", kind=Kind.DROP, attributes=attributes, **fields)


def store(root, events):
    with Writer.open(root) as writer:
        writer.add(events)
    return root
