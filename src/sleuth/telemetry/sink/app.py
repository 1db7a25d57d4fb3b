"""The sink's HTTP side. Every address takes data, and none gives any back.

Requests are stored on the event loop itself. There is one writer in any case, and so a burst waits in its sockets.
"""

import asyncio
import re
from collections.abc import Callable, Collection

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from sleuth.phrasing import counted
from sleuth.telemetry.sink import bodies, diag, envelopes, gate, otlp_json, otlp_protobuf
from sleuth.telemetry.sink.intake import Intake
from sleuth.telemetry.sink.records import Delivery
from sleuth.telemetry.sink.refusal import Reason, Refusal

BODY_SECONDS = 30.0

_PROTOBUF = "application/x-protobuf"
_RUN = re.compile(r"(?:/run/([A-Za-z0-9_.-]{1,64})(?=/))?(.*?)/?", re.DOTALL)
_PROJECT = re.compile(r"^/api/[^/]+/")
_OTLP = {
    "/v1/logs": (otlp_json.read_logs, otlp_protobuf.read_logs, "rejectedLogRecords"),
    "/v1/traces": (otlp_json.read_traces, otlp_protobuf.read_traces, "rejectedSpans"),
}
_READERS: dict[str, Callable[[bytes, Delivery], None]] = {
    "/api/1/envelope": envelopes.read_envelope,
    "/api/1/store": envelopes.read_lone_event,
    "/stream": envelopes.read_envelope,
    "/diag": diag.read_lines,
    # An SDK that is given one address sends its metrics there too, and would complain of a refusal.
    "/v1/metrics": lambda body, delivery: None,
}
_BY_SPOTLIGHT = {"/stream": True, "/api/1/envelope": False}


class App:
    def __init__(self, intake: Intake, origins: Collection[str]) -> None:
        self._intake = intake
        self._origins = origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        parts = _RUN.fullmatch(scope["path"])
        run, path = (parts[1], _PROJECT.sub("/api/1/", parts[2])) if parts else (None, "")
        run = run and self._intake.redact(run)
        origin, allowed = request.headers.get("origin"), {}
        try:
            gate.admit(request.headers.get("host", ""), origin, self._origins)
            if origin:
                # A beacon is always sent with credentials, which rules out the wildcard.
                allowed = {"access-control-allow-origin": origin, "access-control-allow-credentials": "true"}
            response = await self._answer(request, run, path)
        except Refusal as refusal:
            self._intake.refuse(run, refusal.reason, refusal.message)
            response = _refused(request, refusal)
        response.headers.update({**allowed, "vary": "origin"})
        await response(scope, receive, send)

    async def _answer(self, request: Request, run: str | None, path: str) -> Response:
        if request.method == "OPTIONS":
            return _preflight(request)
        if request.method != "POST":
            text = {"message": "The sink only takes POST. Read what it stored with 'sleuth logs'."}
            return JSONResponse(text, 405, {"allow": "OPTIONS, POST"})
        if path not in _READERS and path not in _OTLP:
            known = "/api/1/envelope/, /stream, /v1/logs, /v1/traces and /diag"
            raise Refusal(Reason.UNKNOWN_PATH, f"The sink's paths are {known}.")
        body = bodies.expanded(await _body(request), request.headers.get("content-encoding", ""))
        delivery = Delivery(run)
        (_READERS.get(path) or _otlp_reader(request, path, body))(body, delivery)
        if any(item.events for item in delivery.items):
            self._intake.take(delivery, by_spotlight=_BY_SPOTLIGHT.get(path))
        elif delivery.bad:
            raise Refusal(Reason.BAD_BODY, f"Nothing could be read: the body holds {_malformed(delivery)}.")
        if delivery.bad:
            message = f"A request held {_malformed(delivery)}. The others are stored."
            self._intake.refuse(run, Reason.BAD_ITEM, message, delivery.bad)
        return _accepted(request, path, delivery)


async def _body(request: Request) -> bytes:
    too_large = Refusal(Reason.TOO_LARGE, f"The body is over {bodies.MOST_SENT >> 20} MiB. Send smaller batches.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > bodies.MOST_SENT:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > bodies.MOST_SENT:
                    raise too_large
    except (ClientDisconnect, TimeoutError):
        raise Refusal(Reason.INCOMPLETE, "The client left or fell silent before the end of its body.") from None
    return bytes(body)


def _is_protobuf(request: Request) -> bool:
    return "protobuf" in request.headers.get("content-type", "").lower()


def _otlp_reader(request: Request, path: str, body: bytes) -> Callable[[bytes, Delivery], None]:
    as_json, as_protobuf, _ = _OTLP[path]
    if _is_protobuf(request):
        return as_protobuf
    if "json" in request.headers.get("content-type", "").lower() or body.startswith(b"{"):
        return as_json
    raise Refusal(Reason.UNSUPPORTED, f"OTLP's Content-Type is {_PROTOBUF} or application/json.")


def _preflight(request: Request) -> Response:
    headers = {
        "access-control-allow-methods": "POST",
        "access-control-allow-headers": request.headers.get("access-control-request-headers", ""),
        "access-control-allow-private-network": "true",
        "access-control-max-age": "600",
    }
    return Response(status_code=204, headers=headers)


def _malformed(delivery: Delivery) -> str:
    return counted(delivery.bad, "malformed item")


def _accepted(request: Request, path: str, delivery: Delivery) -> Response:
    if path.startswith("/v1/") and _is_protobuf(request):
        content = otlp_protobuf.partial_success(delivery.bad, _malformed(delivery)) if delivery.bad else b""
        return Response(content, media_type=_PROTOBUF)
    if path in _OTLP:
        partial = {_OTLP[path][2]: str(delivery.bad), "errorMessage": _malformed(delivery)}
        return JSONResponse({"partialSuccess": partial} if delivery.bad else {})
    reply = {"id": delivery.event_id, "refused": delivery.bad}
    return JSONResponse({name: value for name, value in reply.items() if value})


def _refused(request: Request, refusal: Refusal) -> Response:
    # The store's own error names a path of this machine, which is for its user and not for a client.
    message = "The store cannot be written. See the sink's output." if refusal.status >= 500 else refusal.message
    if _is_protobuf(request):
        return Response(otlp_protobuf.status(message), refusal.status, media_type=_PROTOBUF)
    return JSONResponse({"reason": refusal.reason, "message": message}, refusal.status)
