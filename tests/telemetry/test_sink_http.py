"""The sink's protocols and guards, by requests written by hand. Each test has a run of its own on one sink."""

import gzip
import json
import random
import socket
import zlib
from dataclasses import replace
from itertools import count

import brotli
import pytest
from google.protobuf.json_format import MessageToJson, ParseDict
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from sinks import ENVELOPE, event, lines, log, logs, sink_in_thread

from sleuth.telemetry.model import Kind, Level
from sleuth.telemetry.sink import app, bodies, records

TRACE, SPAN = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
RUNS = count()


@pytest.fixture(scope="module")
def sink(tmp_path_factory):
    with sink_in_thread(tmp_path_factory.mktemp("project"), origins=("https://shop.test",)) as client:
        yield client


class Run:
    def __init__(self, sink):
        self.sink, self.name = sink, f"run{next(RUNS)}"

    def send(self, path, body, **options):
        return self.sink.send(f"/run/{self.name}{path}", body, **options)

    def events(self):
        return self.sink.events(run=self.name)

    def messages(self):
        return [each.message for each in self.events()]

    def refusals(self):
        return self.sink.refusals(self.name)


@pytest.fixture
def run(sink):
    return Run(sink)


def otlp_logs(*found, resource=()):
    return {"resourceLogs": [{"resource": {"attributes": list(resource)}, "scopeLogs": [{"logRecords": list(found)}]}]}


def pair(key, **value):
    return {"key": key, "value": value}


def test_every_encoding_is_read_whole_or_in_chunks(run):
    packers = [
        ("identity", bytes),
        ("gzip", gzip.compress),
        ("GZIP", lambda body: gzip.compress(body[:9]) + gzip.compress(body[9:])),
        ("deflate", zlib.compress),
        ("deflate", lambda body: zlib.compress(body, wbits=-15)),
        ("br", brotli.compress),
    ]
    for encoding, pack in packers:
        body = pack(logs(log(f"é {encoding}")))
        assert run.send(ENVELOPE, body, content_encoding=encoding).status == 200
        assert run.send(ENVELOPE, [body[:5], body[5:]], content_encoding=encoding).status == 200
    assert run.messages() == [f"é {encoding}" for encoding, _ in packers for _ in range(2)]


def test_a_log_keeps_its_level_its_values_and_its_labels(sink):
    labels = {"diag.project": "shop", "diag.run_id": 17, "diag.tag": "H1", "service.name": "api"}
    values = {"n": 7, "rate": 0.5, "ok": True, "none": None, "cart": {"size": 2, "skus": ["a", 1]}, "user.id": 42}
    record = log("priced", "debug", **labels, **values) | {"trace_id": TRACE.upper(), "timestamp": 1700000000.5}
    assert sink.send("/api/7/envelope", logs(record)).status == 200
    (found,) = sink.events(run="17", tag="H1", project="shop", trace_id=TRACE)
    assert (found.kind, found.level, found.time, found.service) == (Kind.LOG, Level.DEBUG, 1700000000.5, "api")
    del values["cart"]
    assert found.attributes == labels | values | {"cart.size": 2, "cart.skus": '["a", 1]'}


def test_one_bad_item_loses_no_neighbour(run):
    payload = json.dumps({"items": [log("wrong length é")]}, ensure_ascii=False)
    body = lines(
        {"event_id": TRACE},
        *({"type": "log"}, {"items": [log("first"), 7, {"level": "info"}, log("second")]}),
        *({"type": "event"}, b"{broken"),
        *(b"not a header", {"message": "lost with its header"}),
        *({"type": "attachment", "length": 16}, b'\xff\n{"type":"log"}'),
        *({"type": "session"}, {"sid": "a"}),
        *({"type": "event"}, b"[" * 5000),
        *({"type": "log", "length": len(payload)}, payload.encode()),
        *({"type": "event", "length": 10**9}, {"message": "last"}),
    )
    assert run.send(ENVELOPE, body[:-1]).json == {"id": TRACE, "refused": 5}
    assert (run.messages(), run.refusals()) == (["first", "second", "wrong length é", "last"], {"bad-item": 5})


def test_odd_values_are_stored_as_valid_json(run):
    odd = (
        b'{"items":[{"body":"a\\u0000\\ud83d\xff","timestamp":1e300,"attributes":{"a":NaN,"b":1e999,"c":%d}}]}' % 2**80
    )
    assert run.send(ENVELOPE, b"\xef\xbb\xbf{}\r\n" + b'{"type":"log"}\r\n' + odd).status == 200
    assert run.send(ENVELOPE, logs(log("many", **{f"k{n}": n for n in range(600)}, **{"diag.tag": "T"}))).status == 200
    first, many = run.events()
    assert (first.message, first.attributes) == ("a?\ufffd", {"a": "NaN", "b": "Infinity", "c": 2**80})
    assert abs(first.time - many.time) < 600
    assert (many.tag, many.attributes["sleuth.omitted_attributes"]) == ("T", 88)


def test_bad_bodies_get_a_4xx_and_are_counted(run):
    good, zeros = logs(log("kept out")), bytes(bodies.MOST_EXPANDED + 1)
    cases = [
        (ENVELOPE, b"", {}, 400),
        (ENVELOPE, b"\x00\xff junk", {}, 400),
        (ENVELOPE, b"{}\njunk\n", {}, 400),
        (ENVELOPE, good, {"content_encoding": "gzip"}, 400),
        (ENVELOPE, gzip.compress(good)[:-9], {"content_encoding": "gzip"}, 400),
        (ENVELOPE, brotli.compress(good)[:-3], {"content_encoding": "br"}, 400),
        ("/v1/logs", b"[]", {"content_type": "application/json"}, 400),
        ("/v1/traces", b"\xff\xff\xff", {"content_type": "application/x-protobuf"}, 400),
        ("/diag", b"{}\n7", {}, 400),
        (ENVELOPE, good, {"content_encoding": "zstd"}, 415),
        ("/v1/logs", b"text", {"content_type": "text/plain"}, 415),
        (ENVELOPE, zeros[: bodies.MOST_SENT + 1], {}, 413),
        (ENVELOPE, [zeros[: 2**20]] * 17, {}, 413),
        (ENVELOPE, gzip.compress(zeros, 1), {"content_encoding": "gzip"}, 413),
        (ENVELOPE, brotli.compress(zeros, quality=1), {"content_encoding": "br"}, 413),
        ("/v2/logs", good, {}, 404),
    ]
    assert [run.send(path, body, **headers).status for path, body, headers, _ in cases] == [each[3] for each in cases]
    assert run.refusals() == {"bad-body": 9, "unsupported": 2, "too-large": 4, "unknown-path": 1}
    assert (run.send(ENVELOPE, logs(log("still up"))).status, run.messages()) == (200, ["still up"])


def test_too_many_records_and_a_repeated_resource_are_refused(run, monkeypatch):
    huge = otlp_logs(*[{}] * 300, resource=[pair("k", stringValue="x" * 2**20)])
    assert run.send("/v1/logs", json.dumps(huge).encode()).status == 413
    monkeypatch.setattr(records, "MOST_RECORDS", 50)
    assert (run.send(ENVELOPE, logs(*[log("a")] * 51)).status, run.events()) == (413, [])


def test_a_client_that_falls_silent_is_refused(run, monkeypatch):
    monkeypatch.setattr(app, "BODY_SECONDS", 0.05)
    with socket.create_connection(("127.0.0.1", run.sink.port)) as connection:
        connection.sendall(b"POST /run/%b/diag HTTP/1.1\r\nHost: localhost\r\n" % run.name.encode())
        connection.sendall(b'Content-Length: 99\r\n\r\n{"message": "half"}\n')
        assert connection.recv(100).startswith(b"HTTP/1.1 400")
    assert (run.refusals(), run.events()) == ({"incomplete": 1}, [])


def test_only_local_hosts_and_allowed_origins_may_post(run):
    for host in ("localhost", "LOCALHOST:80", "app.localhost:1", "127.0.0.1:9", "[::1]:9"):
        assert run.send("/diag", b"", host=host).status == 200
    for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test", "localhost@other.test", ""):
        assert run.send(ENVELOPE, logs(log("foreign")), host=host).status == 403
    for origin in ("http://localhost:5173", "https://127.0.0.1", "http://[::1]:3000", "https://shop.test"):
        asked = run.send("/v1/logs", b"", method="OPTIONS", origin=origin, access_control_request_headers="x-a")
        assert (asked.status, asked.headers["access-control-allow-headers"]) == (204, "x-a")
        assert run.send("/diag", b"", origin=origin).headers["access-control-allow-origin"] == origin
    for origin in ("null", "http://shop.test", "https://shop.test:8443", "http://localhost.other.test"):
        for method in ("OPTIONS", "POST"):
            reply = run.send(ENVELOPE, logs(log("foreign")), method=method, origin=origin)
            assert (reply.status, "access-control-allow-origin" in reply.headers) == (403, False)
    assert (run.events(), run.refusals()) == ([], {"foreign-host": 5, "foreign-origin": 8})


def test_nothing_can_be_read_or_stopped(run):
    run.send(ENVELOPE, logs(log("private")))
    for method in ("GET", "HEAD", "PUT", "DELETE"):
        for path in ("/", "/stream", "/shutdown", ENVELOPE):
            reply = run.sink.send(path, method=method)
            assert (reply.status, b"private" in reply.body) == (405, False)
    assert run.messages() == ["private"]


def test_a_retry_is_stored_once_and_a_repeated_log_twice(run, sink):
    span = {"name": "span", "trace_id": TRACE, "span_id": SPAN, "start_timestamp": 1.0}
    spans = {"resourceSpans": [{"scopeSpans": [{"spans": [{"name": "otlp", "traceId": TRACE, "spanId": SPAN}]}]}]}
    for _ in range(2):
        run.send(ENVELOPE, event(event_id=TRACE, message="error"))
        run.send(ENVELOPE, lines({"event_id": SPAN * 2}, {"type": "event"}, {"message": "id in header"}))
        run.send(ENVELOPE, lines({}, {"type": "span"}, {"items": [span]}))
        run.send("/v1/traces", json.dumps(spans).encode())
        run.send(ENVELOPE, logs(log("log")))
    assert run.messages() == ["error", "id in header", "span", "otlp", "log", "log"]
    other = Run(sink)
    other.send(ENVELOPE, event(event_id=TRACE, message="error"))
    assert other.messages() == ["error"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("dsn_names_run", [True, False])
def test_spotlights_copy_is_stored_once_and_in_its_run(run, sink, order, dsn_names_run):
    paths = [f"/run/{run.name}/stream", f"/run/{run.name}{ENVELOPE}" if dsn_names_run else ENVELOPE]
    for body in (logs(log(f"{run.name} log")), event(event_id=TRACE, message=f"{run.name} error")):
        for path in paths[::order]:
            assert sink.send(path, body).status == 200
    assert [each.run for each in sink.events(text=f"{run.name} ")] == [run.name] * 2


def test_a_transaction_becomes_spans_and_a_report_becomes_drops(run):
    child = {"span_id": "a" * 16, "parent_span_id": SPAN, "op": "db", "description": "SELECT 1", "data": {"rows": 2}}
    transaction = {
        "transaction": "GET /cart",
        "start_timestamp": "2024-01-01T00:00:00Z",
        "timestamp": "2024-01-01T01:00:02+01:00",
        "contexts": {"trace": {"trace_id": TRACE, "span_id": SPAN, "status": "internal_error"}},
        "tags": [["diag.tag", "H2"]],
        "spans": [child | {"start_timestamp": 10, "timestamp": 10.5}],
    }
    lost = [{"reason": "queue_overflow", "category": name, "quantity": 40} for name in ("log_item", "log_byte")]
    run.send(
        ENVELOPE, lines({}, {"type": "transaction"}, transaction, {"type": "client_report"}, {"discarded_events": lost})
    )
    root, query, drop = run.events()
    assert (root.message, root.level, root.time, root.duration) == ("GET /cart", Level.ERROR, 1704067200, 2)
    assert (query.message, query.tag, query.trace_id, query.parent_id) == ("SELECT 1", "H2", TRACE, SPAN)
    assert (query.duration, query.attributes["sentry.op"], query.attributes["rows"]) == (0.5, "db", 2)
    assert (drop.kind, drop.message) == (Kind.DROP, "The client discarded 40 items: log_item, queue_overflow")


def test_an_old_sdks_message_is_filled_in(run):
    body = json.dumps({"level": "warning", "logentry": {"message": "%s of %s, %9999d", "params": [1, "two"]}})
    run.send("/api/1/store/", body.encode())
    assert [(each.kind, each.message) for each in run.events()] == [(Kind.LOG, "1 of two, %9999d")]


def test_both_encodings_of_otlp_give_the_same_events(run):
    nested = {"values": [pair("msg", stringValue="paid"), pair("total", doubleValue=2.5)]}
    values = [pair("n", intValue="7"), pair("z", intValue="0"), pair("e", stringValue=""), pair("f", boolValue=False)]
    values += [pair("l", arrayValue={"values": [{"intValue": 1}]}), pair("b", bytesValue="aGk=")]
    record = {"observedTimeUnixNano": "2000000000", "severityNumber": 6, "body": {"kvlistValue": nested}}
    request = otlp_logs(record | {"attributes": values}, resource=[pair("service.name", stringValue="api")])
    message = ParseDict(request, ExportLogsServiceRequest())
    message.resource_logs[0].scope_logs[0].log_records[0].trace_id = bytes.fromhex(TRACE)
    request["resourceLogs"][0]["scopeLogs"][0]["logRecords"][0]["traceId"] = TRACE
    assert run.send("/v1/logs", json.dumps(request).encode(), content_type="application/json").json == {}
    assert run.send("/v1/logs", MessageToJson(message).encode(), content_type="application/json").json == {}
    assert run.send("/v1/logs", message.SerializeToString(), content_type="application/x-protobuf").body == b""
    first, *others = (replace(each, id=None) for each in run.events())
    assert others == [first, first]
    assert (first.message, first.level, first.time, first.trace_id) == ("paid", Level.DEBUG, 2, TRACE)
    plain = {"total": 2.5, "service.name": "api", "n": 7, "z": 0, "e": "", "f": False, "l": "[1]", "b": "hi"}
    assert first.attributes == plain


def test_otlp_is_told_of_what_was_refused_in_its_own_terms(run):
    body = json.dumps(otlp_logs({"body": {"stringValue": "good"}}, {"timeUnixNano": "soon"}, 7)).encode()
    assert run.send("/v1/logs", body).json["partialSuccess"]["rejectedLogRecords"] == "2"
    refused = run.send("/v1/logs", b"\xff", content_type="application/x-protobuf")
    assert Status.FromString(refused.body).message == "The body is no ExportLogsServiceRequest in protobuf."
    assert (run.send("/v1/metrics", b"{}").status, run.messages()) == (200, ["good"])


def test_probes_lines_become_debug_logs(run, sink):
    probe = {"tag": "H1", "stream": "p1", "seq": 0, "message": "rate", "values": {"rate": 0, "diag.seq": 9}}
    body = lines(probe, b"{cut", {"stream": "p1", "seq": 1, "end": True}, probe | {"run_id": "elsewhere"})
    assert run.send("/diag", body, content_type="text/plain;charset=UTF-8").json == {"refused": 1}
    first, last = run.events()
    assert (first.kind, first.level, first.message, first.tag) == (Kind.LOG, Level.DEBUG, "rate", "H1")
    assert first.attributes == {"diag.tag": "H1", "diag.stream": "p1", "diag.seq": 0, "diag.end": False, "rate": 0}
    assert (last.attributes["diag.end"], len(sink.events(run="elsewhere"))) == (True, 1)


def mutated(value, rng):
    if rng.random() < 0.06:
        return rng.choice([None, 7, -1, 1e308, 10**40, "", "x", "\ud83d", True, [], {}, [[1]], {"a": {}}, [None]])
    if isinstance(value, dict):
        return {name: mutated(each, rng) for name, each in value.items()}
    return [mutated(each, rng) for each in value] if isinstance(value, list) else value


def test_no_wrong_shape_is_a_server_error(run):
    frame = {"filename": "a.py", "lineno": 1, "function": "f"}
    raised = {"type": "E", "value": "v", "stacktrace": {"frames": [frame]}, "mechanism": {"exception_id": 0}}
    span = {"name": "s", "span_id": SPAN, "start_timestamp": 1, "status": "ok", "attributes": {"a": {"value": 1}}}
    error = {
        "exception": {"values": [raised]},
        "user": {"email": "a"},
        "request": {"headers": {"a": "b"}},
        "level": "x",
    }
    items = {
        "event": error | {"platform": "python", "tags": {"diag.tag": "t"}, "timestamp": "2024-01-01"},
        "log": {"items": [log("a", **{"exception.stacktrace": " at", "password": "p"})]},
        "span": {"items": [span]},
        "transaction": {"contexts": {"trace": span}, "spans": [span]},
        "client_report": {"discarded_events": [{"quantity": 1, "category": "c"}]},
    }
    moment = {"name": "exception", "timeUnixNano": "1", "attributes": [pair("exception.type", stringValue="E")]}
    otlp_span = {"name": "s", "kind": 2, "endTimeUnixNano": "9", "status": {"code": 2}, "events": [moment]}
    requests = [(ENVELOPE, [{}, {"type": kind}, content]) for kind, content in items.items()]
    requests += [
        ("/v1/logs", [otlp_logs({"body": {"intValue": 1}, "severityNumber": 1}, resource=[pair("a", doubleValue=1)])]),
        ("/v1/traces", [{"resourceSpans": [{"scopeSpans": [{"scope": {"name": "n"}, "spans": [otlp_span]}]}]}]),
        ("/diag", [{"tag": "t", "seq": 1, "values": {"a": [1]}, "message": "m"}]),
    ]
    rng = random.Random(7)
    statuses = {
        run.send(path, lines(*(mutated(each, rng) for each in parts))).status
        for path, parts in requests
        for _ in range(60)
    }
    assert statuses == {200, 400, 415}
    json.dumps([[each.time, each.duration, each.attributes] for each in run.events()], allow_nan=False)
