"""Unmodified SDKs and a real browser, set up by a capture's variables alone."""

import http.server
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from sinks import everything_on_disk, sink_in_thread, stored
from support import NODE_MODULES, missing, require, require_node_packages, write

import sleuth
from sleuth import process
from sleuth.codebase.repository import Repository
from sleuth.telemetry.capture import capturing
from sleuth.telemetry.model import Kind, Level

SENTRY_PYTHON = """
    import logging, os, flask, sentry_sdk
    from sentry_sdk.integrations.flask import FlaskIntegration
    from sentry_sdk.integrations.logging import LoggingIntegration

    def rate(tier):
        return {}[tier]

    sentry_sdk.init(
        dsn=os.environ.get("OWN_DSN"), traces_sample_rate=1.0, auto_enabling_integrations=False,
        integrations=[LoggingIntegration(level=logging.DEBUG), FlaskIntegration()],
    )
    logging.getLogger("shop").setLevel(logging.DEBUG)
    app = flask.Flask("shop")

    @app.post("/pay")
    def pay():
        sentry_sdk.set_user({"id": 7, "email": os.environ["EMAIL"]})
        sentry_sdk.set_tag("diag.tag", "H2")
        with sentry_sdk.traces.start_span(name="SELECT rate"):
            logging.getLogger("shop").debug("pricing %s", "vip", extra={"items": 3, "diag.tag": "H1"})
        try:
            rate("vip")
        except KeyError as error:
            raise RuntimeError("checkout failed") from error

    headers = {"Authorization": "Bearer " + os.environ["SECRET"]}
    app.test_client().post("/pay", json={"note": os.environ["NOTE"]}, headers=headers).close()
    sentry_sdk.get_client().transport.record_lost_event("queue_overflow", "log_item", quantity=5)
    sentry_sdk.flush(60)
"""
SENTRY_NODE = """
    const Sentry = require("@sentry/node");
    Sentry.init({ tracesSampleRate: 1 });

    function rate(tier) {
      return tier.rates.vip;
    }
    Sentry.setUser({ id: 7, email: process.env.EMAIL });
    Sentry.setTag("diag.tag", "H2");
    Sentry.startSpan({ name: "POST /pay" }, () => {
      const values = { items: 3, "diag.tag": "H1" };
      Sentry.startSpan({ name: "SELECT rate" }, () => Sentry.logger.debug("pricing vip", values));
      try {
        rate({});
      } catch (cause) {
        Sentry.captureException(new Error("checkout failed", { cause }), { extra: { api_key: process.env.SECRET } });
      }
    });
    Sentry.getClient().recordDroppedEvent("queue_overflow", "log_item", 5);
    Sentry.close(60000);
"""
OTEL_PYTHON = """
    import os
    from opentelemetry._logs import SeverityNumber
    from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    def rate(tier):
        return {}[tier]

    logs, traces = LoggerProvider(), TracerProvider()
    logs.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
    traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    logger, tracer = logs.get_logger("shop"), traces.get_tracer("shop")
    with tracer.start_as_current_span("POST /pay") as span:
        with tracer.start_as_current_span("SELECT rate"):
            values = {"items": 3, "diag.tag": "H1", "user.email": os.environ["EMAIL"], "api_key": os.environ["SECRET"]}
            logger.emit(body="pricing vip", severity_number=SeverityNumber.DEBUG, attributes=values)
        try:
            rate("vip")
        except KeyError as error:
            span.record_exception(error)
            logger.emit(body="checkout failed", severity_number=SeverityNumber.ERROR, exception=error)
    for number in range(3000):
        logger.emit(body="burst", severity_number=SeverityNumber.INFO)
"""
OTEL_NODE = """
    const { LoggerProvider, BatchLogRecordProcessor } = require("@opentelemetry/sdk-logs");
    const { BasicTracerProvider, BatchSpanProcessor } = require("@opentelemetry/sdk-trace-base");
    const { OTLPLogExporter } = require("@opentelemetry/exporter-logs-otlp-http");
    const { OTLPTraceExporter } = require("@opentelemetry/exporter-trace-otlp-http");
    const { trace, ROOT_CONTEXT } = require("@opentelemetry/api");

    function rate(tier) {
      return tier.rates.vip;
    }
    const logs = new LoggerProvider({ processors: [new BatchLogRecordProcessor({ exporter: new OTLPLogExporter() })] });
    const traces = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
    const [logger, tracer] = [logs.getLogger("shop"), traces.getTracer("shop")];
    const span = tracer.startSpan("POST /pay");
    const query = tracer.startSpan("SELECT rate", {}, trace.setSpan(ROOT_CONTEXT, span));
    const attributes = { items: 3, "diag.tag": "H1", "user.email": process.env.EMAIL, api_key: process.env.SECRET };
    logger.emit({ body: "pricing vip", severityNumber: 5, attributes, context: trace.setSpan(ROOT_CONTEXT, query) });
    query.end();
    try {
      rate({});
    } catch (exception) {
      span.recordException(exception);
      logger.emit({ body: "checkout failed", severityNumber: 17, exception });
    }
    span.end();
    Promise.all([logs.shutdown(), traces.shutdown()]);
"""
PRIVATE = {"EMAIL": "ann@example.com", "SECRET": "k8Hq2Lm0Zx7Vb41", "NOTE": "dear diary"}
CAUSES = {"app.py": "KeyError: 'vip'", "app.js": "TypeError: Cannot read properties of undefined (reading 'vip')"}


def captured(root, name, source, **env):
    if name == "app.js":
        require_node_packages(root)
        if not all((NODE_MODULES / each).is_dir() for each in ("@sentry/node", "@opentelemetry/sdk-logs")):
            missing("the Node SDKs of tests/node")
    write(root, {name: source})
    base = os.environ | PRIVATE | env
    with capturing(Repository(root), base) as capture:
        command = ["node" if name == "app.js" else sys.executable, name]
        done = subprocess.run(command, cwd=root, env=base | capture.env, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    assert len(stored(root)) == capture.summary().events
    assert [each for each in PRIVATE.values() if each.encode() in everything_on_disk(root)] == []
    return capture


def check_the_request(root, name, run):
    """Returns the errors, each of which `diagnose` must trace to the line in `rate`."""
    (line,) = stored(root, run=run, tag="H1", where=(("items", "3"), ("user.email", PRIVATE["EMAIL"])))
    assert (line.kind, line.level, line.message) == (Kind.LOG, Level.DEBUG, "pricing vip")
    query, request = sorted(stored(root, trace_id=line.trace_id, kind=Kind.SPAN), key=lambda each: not each.parent_id)
    assert (query.message, query.parent_id, query.span_id) == ("SELECT rate", request.span_id, line.span_id)
    assert 0 <= query.duration <= request.duration + 0.002
    errors = stored(root, run=run, kind=Kind.ERROR)
    for error in errors:
        assert CAUSES[name] in error.message
        (failure,) = sleuth.diagnose(error.stack, root).failures
        assert (f"{failure.error_type}: {failure.message}", failure.origin.path) == (CAUSES[name], name)
        assert "return " in (root / name).read_text().split("\n")[failure.origin.line - 1]
    return errors


@pytest.mark.parametrize(("name", "source"), [("app.py", SENTRY_PYTHON), ("app.js", SENTRY_NODE)], ids=["py", "js"])
def test_sentry(tmp_path, name, source):
    capture = captured(tmp_path, name, source)
    (error,) = check_the_request(tmp_path, name, capture.run)
    assert (error.tag, error.attributes["user.id"], "Error: checkout failed" in error.message) == ("H2", 7, True)
    assert (capture.summary().drops, capture.summary().refusals) == (5, 0)


def test_an_app_with_its_own_dsn_is_captured_by_spotlight(tmp_path):
    (tmp_path / "its own server").mkdir()
    with sink_in_thread(tmp_path / "its own server") as own:
        root = tmp_path / "project"
        capture = captured(root, "app.py", SENTRY_PYTHON, OWN_DSN=f"http://key@127.0.0.1:{own.port}/5")
        assert len(check_the_request(root, "app.py", capture.run)) == len(own.events(kind=Kind.ERROR)) == 1


@pytest.mark.parametrize(("name", "source"), [("app.py", OTEL_PYTHON), ("app.js", OTEL_NODE)], ids=["py", "js"])
def test_opentelemetry(tmp_path, name, source):
    capture = captured(tmp_path, name, source, OTEL_EXPORTER_OTLP_COMPRESSION="gzip")
    errors = check_the_request(tmp_path, name, capture.run)
    assert sorted(each.message for each in errors) == [CAUSES[name], f"checkout failed: {CAUSES[name]}"]
    assert len(stored(tmp_path, text="burst")) == (3000 if name == "app.py" else 0)


PAGE = """<script type="module">
    const post = (path, body, headers) => fetch("SINK" + path, { method: "POST", body, headers })
      .then((reply) => reply.status, () => "blocked");
    const here = location.hostname;
    const record = { body: { stringValue: `otlp ${here}` } };
    const otlp = JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords: [record] }] }] });
    const results = [
      await post("/v1/logs", otlp, { "content-type": "application/json" }),
      await post("/diag", JSON.stringify({ message: `plain ${here}` })),
    ];
    await fetch(`/done/${here}/${results.join("/")}`);
    const next = { "localhost": "shop.test", "shop.test": "other.test" }[here];
    if (next) location.hostname = next;
</script>"""


@contextmanager
def pages():
    """A server of one page, which notes what the page reports."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path.startswith("/done/"):
                server.reports.append(self.path.removeprefix("/done/"))
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(server.page.encode())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.reports = []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def test_a_browser_posts_from_local_and_allowed_pages_alone(tmp_path):
    chromium = require("chromium")
    with pages() as site, sink_in_thread(tmp_path, origins=(f"http://shop.test:{site.server_port}",)) as sink:
        site.page = PAGE.replace("SINK", f"http://127.0.0.1:{sink.port}")
        # No name but the test's own resolves, so the browser reaches nothing else.
        rules = "MAP *.test 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server", "--disable-background-networking"]
        command = [chromium, *flags, f"--host-resolver-rules={rules}", f"--user-data-dir={tmp_path / 'profile'}"]
        command += ["--remote-debugging-port=0", f"http://localhost:{site.server_port}/"]
        with pytest.raises(process.Stopped):
            process.run(command, cwd=tmp_path, timeout=200, stop=lambda: len(site.reports) == 3)
        assert site.reports == ["localhost/200/200", "shop.test/200/200", "other.test/blocked/blocked"]
        expected = [f"{way} {host}" for host in ("localhost", "shop.test") for way in ("otlp", "plain")]
        assert ([each.message for each in sink.events()], sink.refusals()) == (expected, {"foreign-origin": 2})
