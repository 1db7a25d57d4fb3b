"""Real Prometheus and Jaeger servers, and a scripted one for bad replies. All listen on free loopback ports alone."""

import json
import os
import socket
import struct
import subprocess
import threading
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import require

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
JAEGER_LISTENERS = (
    *("query.http-server.", "collector.zipkin.", "collector.grpc-server.", "processor.jaeger-compact.server-"),
    *("processor.jaeger-binary.server-", "processor.zipkin-compact.server-", "collector.http-server."),
    *("query.grpc-server.", "admin.http.", "http-server."),
)


def free_addresses(count):
    """Free for TCP and for UDP."""
    found = []
    with ExitStack() as held:
        while len(found) < count:
            stream = held.enter_context(socket.create_server(("127.0.0.1", 0)))
            with suppress(OSError):
                held.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(stream.getsockname())
                found.append(f"127.0.0.1:{stream.getsockname()[1]}")
    return found


def call(url, body=None, headers=None):
    with DIRECT.open(urllib.request.Request(url, body, headers or {}), timeout=60) as response:
        return response.read()


def eventually(check, is_hopeless=lambda: False):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline and not is_hopeless():
        with suppress(OSError):
            if check():
                return True
        time.sleep(0.05)
    return False


@contextmanager
def started(folder, plan, ports):
    """`plan` makes the command, its variables and the address that tells readiness. Another may take a port first."""
    for _ in range(3):
        addresses = free_addresses(ports)
        command, variables, ready = plan(addresses)
        with (folder / "server.log").open("wb") as log:
            server = subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=log, stderr=log)
        try:
            if eventually(lambda: call(ready), lambda: server.poll() is not None):  # noqa: B023
                yield server, addresses
                return
        finally:
            server.kill()
            server.wait()
    raise AssertionError((folder / "server.log").read_text())


@contextmanager
def prometheus(folder, series):
    """Its address and its process, holding `series`: pairs of labels and (time, value) samples."""
    program = require("prometheus")
    (folder / "prometheus.yml").write_text("global: {}\n")

    def plan(addresses):
        options = [f"--web.listen-address={addresses[0]}", "--web.enable-remote-write-receiver"]
        places = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--storage.tsdb.min-block-duration=2d"]
        return [program, *options, *places], {}, f"http://{addresses[0]}/-/ready"

    with started(folder, plan, 1) as (server, (address,)):
        headers = {"Content-Type": "application/x-protobuf", "Content-Encoding": "snappy"}
        call(f"http://{address}/api/v1/write", _write_request(series), headers)
        yield f"http://{address}", server


@contextmanager
def jaeger(folder, spans):
    """Its address and its process, holding Zipkin's `spans`."""
    program = require("jaeger-all-in-one")

    def plan(addresses):
        options = [f"--{name}host-port={each}" for name, each in zip(JAEGER_LISTENERS, addresses, strict=True)]
        # Left alone, it would send traces of its own work to the usual port of an agent.
        variables = {"JAEGER_DISABLED": "true", "JAEGER_AGENT_PORT": addresses[3].partition(":")[2]}
        command = [program, *options, f"--reporter.grpc.host-port={addresses[2]}"]
        return command, variables, f"http://{addresses[0]}/api/services"

    with started(folder, plan, len(JAEGER_LISTENERS)) as (server, (query, zipkin, *_)):
        body = json.dumps(spans).encode()
        assert eventually(
            lambda: call(f"http://{zipkin}/api/v2/spans", body, {"Content-Type": "application/json"}) == b""
        )
        trace = f"http://{query}/api/traces/{spans[0]['traceId']}"
        assert eventually(lambda: len(json.loads(call(trace))["data"][0]["spans"]) == len(spans))
        yield f"http://{query}", server


def listening(server):
    """The local address of each of a process's listening sockets."""
    rows = subprocess.run([require("ss"), "-Hlntup"], capture_output=True, text=True, check=True).stdout.splitlines()
    return [row.split()[4] for row in rows if f"pid={server.pid}," in row]


@contextmanager
def scripted(answer):
    """Its address and the requests that it got. `answer` gives (status, body[, headers]), or writes by itself."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(self)
            with suppress(OSError):
                if reply := answer(self):
                    self.reply(*reply)

        do_POST = do_GET

        def reply(self, status, body, headers=None):
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | (headers or {})).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number, content):
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _write_request(series):
    """Remote write's protobuf message, as one literal of Snappy's block format."""
    message = b"".join(
        _field(
            1,
            b"".join(_field(1, _field(1, k.encode()) + _field(2, v.encode())) for k, v in sorted(labels.items()))
            + b"".join(_field(2, struct.pack("<Bd", 9, value) + b"\x10" + _varint(at * 1000)) for at, value in samples),
        )
        for labels, samples in series
    )
    return _varint(len(message)) + struct.pack("<BI", 63 << 2, len(message) - 1) + message
