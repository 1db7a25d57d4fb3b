"""Credentials, redirects, limits and bad replies, against scripted servers."""

import base64
import gzip
import socket
import time

import pytest
from remote_servers import scripted

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.render.metrics import render_metrics
from sleuth.render.view import View
from sleuth.telemetry.remote import transport
from sleuth.workflows.metrics import metrics

TOKEN = "opensesame"
EMPTY = {"status": "success", "data": {"resultType": "matrix", "result": []}}


def matrix(*series):
    return {"status": "success", "data": {"resultType": "matrix", "result": list(series)}}


@pytest.fixture
def ask(tmp_path):
    return lambda url, **options: metrics("up", url, Repository(tmp_path), **options)


@pytest.fixture
def refusal(ask):
    def refused(url, **options):
        with pytest.raises(SleuthError) as raised:
            ask(url, **options)
        assert TOKEN not in str(raised.value)
        return raised.value

    return refused


def test_headers_come_from_flags_the_variable_and_the_address(ask, monkeypatch):
    monkeypatch.setenv("SLEUTH_PROMETHEUS_HEADERS", "X-Scope-OrgID: shop\r\nX-Team: variable\n\n")
    monkeypatch.setenv("SLEUTH_JAEGER_HEADERS", "X-Other: jaeger")
    with scripted(lambda _: (200, EMPTY)) as (url, requests):
        ask(url.replace("//", "//ada:p%40ss@") + "/prom/api/v1/", headers=["x-team: flag"], timeout=90)
    (request,) = requests
    assert [request.headers[name] for name in ("X-Scope-OrgID", "X-Team", "X-Other")] == ["shop", "flag", None]
    assert request.headers["Authorization"] == f"Basic {base64.b64encode(b'ada:p@ss').decode()}"
    assert request.path.startswith("/prom/api/v1/query_range?query=up&") and "timeout=90" in request.path


def test_a_redirect_is_followed_on_the_same_server_alone(ask, refusal):
    headers = [f"Authorization: Bearer {TOKEN}"]
    with scripted(lambda _: (200, EMPTY)) as (elsewhere, strays):
        with scripted(lambda _: (302, b"", {"Location": f"{elsewhere}/in?t={TOKEN}"})) as (url, _):
            error = refusal(url, headers=headers)
        assert (error.code, strays) == ("redirected", []) and elsewhere in error.message
    with scripted(lambda r: (200, EMPTY) if r.path == "/new" else (307, b"", {"Location": "/new"})) as (url, requests):
        assert ask(url, headers=headers).series == ()
    assert requests[1].headers["Authorization"] == f"Bearer {TOKEN}"
    with scripted(lambda _: (302, b"", {"Location": "/again"})) as (url, requests):
        assert (refusal(url).code, len(requests)) == ("redirected", 6)


def failed(type_, text):
    return {"status": "error", "errorType": type_, "error": text}


@pytest.mark.parametrize(
    ("reply", "code", "words"),
    [
        ((401, f"{TOKEN} has expired".encode()), "server-refused", "has expired"),
        ((403, failed("forbidden", TOKEN)), "server-refused", "SLEUTH_PROMETHEUS_HEADERS"),
        ((429, b"slow down", {"Retry-After": "120"}), "server-error", "after 120"),
        ((502, b"<html>Bad Gateway</html>"), "server-error", "HTTP 502, a web page"),
        ((503, failed("timeout", "query timed out")), "server-timeout", "query timed out"),
        ((503, failed("unavailable", "\x1b[2Jnot ready")), "server-error", ": not ready"),
        ((200, failed("execution", "too many samples")), "bad-query", "too many samples"),
        ((404, b"404 page not found"), "bad-reply", "path prefix"),
        ((200, b"<!doctype html>"), "bad-reply", "a web page"),
        ((200, b"[" * 100_000), "bad-reply", "HTTP 200"),
        ((200, b'{"status"', {"Content-Length": 500}), "bad-reply", "cut short"),
        ((200, b"not gzip", {"Content-Encoding": "gzip"}), "bad-reply", "damaged"),
        ((200, {"status": "success", "data": {"resultType": "vector", "result": []}}), "bad-reply", "form"),
        ((200, matrix({"metric": {}, "values": [[1, "many"]]})), "bad-reply", "form"),
        ((200, matrix({"metric": {"a": 1}, "values": [[1, "1"]]})), "bad-reply", "form"),
        ((200, matrix(*[{}] * 6000)), "reply-too-large", "6,000 series"),
        ((200, b"", {"Content-Length": 10**10}), "reply-too-large", "32 MB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_reply_is_named(refusal, reply, code, words):
    with scripted(lambda _: reply) as (url, _):
        error = refusal(url, headers=[f"Authorization: Bearer {TOKEN}"])
    assert error.code == code and words in str(error)


def test_the_size_limit_holds_without_a_length_and_after_unpacking(ask, refusal, monkeypatch):
    def endless(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while True:
            request.wfile.write(b" " * 65536)

    def packed(padding):
        body = b" " * padding + b'{"status": "success", "data": {"resultType": "matrix", "result": null}}'
        return lambda _: (200, gzip.compress(body), {"Content-Encoding": "gzip"})

    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 1024**2)
    for answer in (endless, packed(2 * 1024**2)):
        with scripted(answer) as (url, _):
            assert refusal(url).code == "reply-too-large"
    with scripted(packed(1000)) as (url, _):
        assert ask(url).series == ()


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_the_time_limit_covers_a_reply_that_trickles(refusal, opening):
    def trickle(request):
        request.wfile.write(opening)
        for _ in range(300):
            request.wfile.write(b" ")
            time.sleep(0.01)

    with scripted(trickle) as (url, _):
        assert refusal(url, timeout=0.15).code == "server-timeout"


def test_a_closed_port_and_the_wrong_scheme(refusal):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        assert refusal(f"http://ada:{TOKEN}@127.0.0.1:{held.getsockname()[1]}").code == "server-unreachable"
    with scripted(lambda _: (200, EMPTY)) as (url, _):
        assert refusal(url.replace("http", "https"), timeout=1).code in ("server-unreachable", "server-timeout")


def test_warnings_and_infos_come_with_the_data(ask):
    reply = matrix({"metric": {}, "values": [[time.time() - 600, "1"]]}, {"metric": {}, "histograms": [[1, {}]]})
    with scripted(lambda _: (200, reply | {"warnings": ["one store is down"], "infos": ["not a counter"]})) as (url, _):
        report = ask(url)
    text = render_metrics(report, View(full=True))
    assert len(report.series) == 1
    assert "warning: one store is down" in text and "not a counter" in text and "native histograms" in text


def test_bad_arguments_are_refused_before_anything_is_sent(refusal):
    with scripted(lambda _: (200, EMPTY)) as (url, requests):
        for address in (url.removeprefix("http://"), url.replace("http", "ftp"), "http://", f"{url}0000", f"{url}/a b"):
            assert refusal(address).code == "bad-argument"
        for header in (TOKEN, f"A: {TOKEN}\r\nB: 1", f"A b: {TOKEN}", f"A: {TOKEN}é", "A:"):
            assert refusal(url, headers=[header]).code == "bad-argument"
        for timeout in (0, -1, float("nan"), float("inf")):
            assert refusal(url, timeout=timeout).code == "bad-argument"
    assert requests == []
