"""Proves that a DEBUG line makes the round trip: sent as an SDK sends it, then found by its run."""

import gzip
import json
import secrets
import time
from dataclasses import dataclass
from pathlib import Path

from sleuth.telemetry.model import TAG, Level, Query
from sleuth.telemetry.sink.address import Address
from sleuth.telemetry.sink.client import post
from sleuth.telemetry.store.reading import Reader

_SECONDS = 10
_TAG = "sink-check"


@dataclass(frozen=True, slots=True, kw_only=True)
class Trip:
    protocol: str
    ok: bool
    detail: str


def round_trips(root: Path, address: Address) -> tuple[Trip, ...]:
    """One for each protocol. `address` must be that of a run of its own, which the lines are stored under."""
    return tuple(_trip(root, address, protocol) for protocol in ("sentry", "otlp", "diag"))


def _trip(root: Path, address: Address, protocol: str) -> Trip:
    message, started = f"round trip by {protocol}, {secrets.token_hex(6)}", time.monotonic()
    path, lines = _request(protocol, message)
    body = gzip.compress("\n".join(map(json.dumps, lines)).encode())
    status = post(address, path, body, {"content-type": "application/json", "content-encoding": "gzip"}, _SECONDS)
    if status != 200:
        detail = f"the sink answered {status}" if status else f"no answer within {_SECONDS} s"
        return Trip(protocol=protocol, ok=False, detail=detail)
    found = []
    if reader := Reader.open(root):
        with reader:
            found = reader.events(Query(run=address.run, tag=_TAG, text=message))
    if [each.level for each in found] != [Level.DEBUG]:
        return Trip(protocol=protocol, ok=False, detail="the sink took the line, but this project's store lacks it")
    detail = f"a DEBUG line was sent, and found by its run in {(time.monotonic() - started) * 1000:.0f} ms"
    return Trip(protocol=protocol, ok=True, detail=detail)


def _request(protocol: str, message: str) -> tuple[str, list[object]]:
    if protocol == "sentry":
        log = {"level": "debug", "body": message, "attributes": {TAG: {"value": _TAG, "type": "string"}}}
        return "/api/1/envelope/", [{}, {"type": "log"}, {"items": [log]}]
    if protocol == "otlp":
        tag = {"key": TAG, "value": {"stringValue": _TAG}}
        record = {"severityNumber": 5, "body": {"stringValue": message}, "attributes": [tag]}
        return "/v1/logs", [{"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}]
    return "/diag", [{"tag": _TAG, "message": message}]
