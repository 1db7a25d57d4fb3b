"""Fetching a trace from a real Jaeger, and from scripted ones for what that version never answers."""

import time
import uuid

import pytest
from preloaded import sleuth
from remote_servers import JAEGER_LISTENERS, call, eventually, jaeger, listening, scripted

from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.telemetry.remote.jaeger import fetch_trace

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
START = int(time.time()) - 60


def span(number, name, parent=None, service="shop", **more):
    ids = {"traceId": TRACE, "id": f"{number:016x}"} | ({"parentId": f"{parent:016x}"} if parent else {})
    times = {"timestamp": START * 10**6 + number * 1000, "duration": 50_000 // number}
    return ids | times | {"name": name, "localEndpoint": {"serviceName": service}} | more


SPANS = [
    span(1, "post /checkout", tags={"diag.run_id": "r1", "note": "tried hunter2xyz9", "user": "ada@example.com"}),
    span(2, "charge", 1, "payments", tags={"error": "true", "db.password": "hunter2xyz9"}),
    span(3, "select", 2, "payments", annotations=[{"timestamp": START * 10**6 + 3500, "value": "cache miss"}]),
    span(4, "orphan", 99, tags={"http.request.header.authorization": "plain"}),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with jaeger(tmp_path_factory.mktemp("jaeger"), SPANS) as running:
        yield running


def fetch(url, trace=TRACE, headers=()):
    return fetch_trace(url, trace, headers, 60, Redactor())


def outline(events):
    return [(each.message, each.service, each.span_id, each.parent_id) for each in events if each.kind == "span"]


def test_the_server_listens_on_loopback_alone(server):
    addresses = listening(server[1])
    assert len(addresses) == len(JAEGER_LISTENERS) and all(each.startswith("127.0.0.1:") for each in addresses)


def test_a_trace_arrives_as_redacted_events(server):
    events = fetch(f"{server[0]}/trace/{TRACE}", f"00-{TRACE.upper()}-00f067aa0ba902b7-01")
    root, charge, select, _ = (each for each in events if each.kind == "span")
    assert (root.run, root.parent_id, root.duration, root.level, root.trace_id) == ("r1", None, 0.05, "info", TRACE)
    assert (charge.service, charge.parent_id, charge.level) == ("payments", root.span_id, "error")
    assert root.time == pytest.approx(START + 0.001, abs=1e-5)
    logs = {each.level: each for each in events if each.kind == "log"}
    assert (logs["info"].message, logs["info"].span_id) == ("cache miss", select.span_id)
    assert logs["warning"].service == "jaeger" and "parent" in logs["warning"].message
    assert not any(secret in repr(events) for secret in ("hunter2", "ada@", "plain"))


def test_the_logs_command_draws_it(server, tmp_path):
    done = sleuth("logs", "--trace", uuid.UUID(TRACE), "--jaeger", server[0], cwd=tmp_path)
    assert b"post /checkout" in done.stdout and b"charge" in done.stdout, done.stderr


def test_a_server_with_the_v3_api_alone_gives_the_same_tree(server):
    def only_v3(request):
        return (200, call(server[0] + request.path)) if "/v3/" in request.path else (200, b"<html>the interface")

    # Its v3 gateway may start before the service behind it, and then fails until it connects again.
    assert eventually(lambda: call(f"{server[0]}/api/v3/traces/{TRACE}"))
    with scripted(only_v3) as (url, _):
        assert outline(fetch(url)) == outline(fetch(server[0]))


@pytest.mark.parametrize(("trace", "code"), [("abc123", "no-such-trace"), ("../services", "bad-argument")])
def test_an_unknown_or_malformed_id(server, trace, code):
    with pytest.raises(SleuthError) as raised:
        fetch(server[0], trace)
    assert raised.value.code == code


def test_an_exception_in_otlp_becomes_an_error_with_its_stack(monkeypatch):
    def pairs(**values):
        return [{"key": f"exception.{name}", "value": {"stringValue": value}} for name, value in values.items()]

    thrown = {
        "timeUnixNano": "2",
        "name": "exception",
        "attributes": pairs(type="KeyError", message="'a'", stacktrace="s"),
    }
    sizes = {"arrayValue": {"values": [{"intValue": "1"}, {"boolValue": True}]}}
    attributes = [{"key": "rows", "value": {"intValue": "7"}}, {"key": "sizes", "value": sizes}]
    one = {"spanId": "00f067aa0ba902b7", "startTimeUnixNano": "1", "endTimeUnixNano": "9", "status": {"code": 2}}
    reply = {
        "result": {
            "resourceSpans": [{"scopeSpans": [{"spans": [one | {"events": [thrown], "attributes": attributes}]}]}]
        }
    }
    monkeypatch.setenv("SLEUTH_JAEGER_HEADERS", "X-Tenant: shop")
    with scripted(lambda r: (200, reply) if "/v3/" in r.path else (404, b"")) as (url, requests):
        failed, error = fetch(url)
    assert (failed.level, failed.attributes) == ("error", {"rows": 7, "sizes": "[1, true]", "error": True})
    assert (error.kind, error.message, error.stack) == ("error", "KeyError: 'a'", "s")
    assert [each.headers["X-Tenant"] for each in requests] == ["shop", "shop"]


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ((200, {"data": [], "errors": None}), "no-such-trace"),
        ((404, {"error": {"httpCode": 404, "message": "No traces found"}}), "no-such-trace"),
        ((500, {"data": None, "errors": [{"code": 500, "msg": "storage is down"}]}), "server-error"),
        ((401, b"Unauthorized"), "server-refused"),
        ((200, b"<html>"), "bad-reply"),
        ((200, {"data": [{"spans": [{"spanID": 1}]}]}), "bad-reply"),
        ((200, {"data": "none"}), "bad-reply"),
    ],
)
def test_a_bad_reply_is_named(reply, code):
    with scripted(lambda _: reply) as (url, _), pytest.raises(SleuthError) as raised:
        fetch(url)
    assert raised.value.code == code


def test_the_first_digits_of_an_id_are_not_enough(server):
    with pytest.raises(SleuthError) as raised:
        fetch(server[0], "4bf92f35")
    assert "needs the whole id" in raised.value.remedy
