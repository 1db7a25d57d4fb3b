"""One trace from Jaeger's query service."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.telemetry.model import Event
from sleuth.telemetry.remote import spans
from sleuth.telemetry.remote.server import Server
from sleuth.telemetry.remote.transport import Conversation, Reply

# Alone, or in a `traceparent` or `uber-trace-id` header's value.
_TRACE_ID = re.compile(r"(?:00-(?=\w{32}-))?([0-9a-f]{1,32})(?:-[0-9a-f]{16}-[0-9a-f]{2}|(?::[0-9a-f]{1,16}){3})?")
_MISSHAPEN = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


def fetch_trace(url: str, trace_id: str, headers: Sequence[str], timeout: float, redactor: Redactor) -> list[Event]:
    """The trace's spans and their logs, redacted and by time. Jaeger's warnings are logs of the service `jaeger`.

    It is never empty: a trace that Jaeger lacks is the error `no-such-trace`.
    """
    server = Server.at("Jaeger", url, headers, timeout, redactor)
    if not (found := _TRACE_ID.fullmatch(_without_dashes(trace_id.strip().lower()))):
        message = f"'{server.quoted(trace_id)}' is not a trace id."
        raise SleuthError("bad-argument", message, "Give its 16 or 32 hexadecimal digits.")
    conversation, wanted = Conversation(server), found[1].zfill(32)
    try:
        # The interface's own API is in every version and carries warnings, but only v3 is promised to stay.
        reply = conversation.ask(f"/api/traces/{wanted}")
        if "data" in (document := reply.document() or {}):
            read = list(spans.of_interface(document))
        elif reply.status in (200, 404, 410, 501):
            reply = conversation.ask(f"/api/v3/traces/{wanted}")
            document = reply.document() or {}
            read = list(spans.of_otlp(document.get("result") or {}))
        else:
            read = []
        if not read:
            raise _absence(conversation, reply, document, found[1])
        return spans.as_events(read, wanted, list(_complaints(document)), server)
    except _MISSHAPEN:
        raise conversation.misshapen() from None


def _complaints(document: dict[str, Any]) -> Iterator[str]:
    yield from (str(each["msg"]) for each in document.get("errors") or ())
    if isinstance(document.get("error"), dict):
        yield str(document["error"]["message"])
    for trace in document.get("data") or ():
        yield from map(str, trace.get("warnings") or ())


def _without_dashes(trace_id: str) -> str:
    """Some loggers print the same 32 digits as a UUID."""
    return trace_id.replace("-", "") if list(map(len, trace_id.split("-"))) == [8, 4, 4, 4, 12] else trace_id


def _absence(conversation: Conversation, reply: Reply, document: dict[str, Any], trace_id: str) -> SleuthError:
    server = conversation.server
    if reply.status in (401, 403, 429) or not ({"data", "result"} & document.keys() or any(_complaints(document))):
        return conversation.refusal(reply)
    said = next(_complaints(document), "")
    if reply.status == 404 or "not found" in said.lower() or (reply.status == 200 and not said):
        remedy = "It may not have been sampled, have expired, or still be on its way. Check the id and the tenant."
        if len(trace_id) not in (16, 32):
            remedy = f"Jaeger needs the whole id, of 16 or 32 digits, and this has {len(trace_id)}."
        return SleuthError("no-such-trace", f"{server.name} has no trace {trace_id}.", remedy)
    message = f"{server.name} answered with HTTP {reply.status}: {server.quoted(said)}."
    return SleuthError("server-error", message, "Try again later, or see the server's log.")
