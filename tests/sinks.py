"""What the sink's tests share: a sink in this process or its own, and requests written by hand."""

import http.client
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sleuth.telemetry.model import Query
from sleuth.telemetry.sink.address import Setup
from sleuth.telemetry.sink.server import Sink
from sleuth.telemetry.store.reading import Reader

ENVELOPE = "/api/1/envelope/"


@dataclass
class Reply:
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Client:
    root: Path
    port: int

    def send(self, path, body=b"", method="POST", **headers):
        """A `body` that is a list is sent in chunks."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, iter(body) if isinstance(body, list) else body, named)
            reply = connection.getresponse()
            return Reply(reply.status, dict(reply.getheaders()), reply.read())
        finally:
            connection.close()

    def events(self, **query):
        return stored(self.root, **query)

    def refusals(self, run=None):
        with Reader.open(self.root) as reader:
            return reader.refusals(run)


def stored(root, **query):
    with Reader.open(root) as reader:
        return reader.events(Query(**query))


def everything_on_disk(root):
    return b"".join(path.read_bytes() for path in (root / ".sleuth").rglob("*") if path.is_file())


@contextmanager
def sink_in_thread(root, say=print, **setup):
    with Sink(root, Setup(**setup), say).in_background() as sink:
        client = Client(root, sink.address.port)
        client.sink = sink
        yield client


@contextmanager
def sink_in_process(root, *options, **popen):
    command = [sys.executable, "-m", "sleuth", "sink", "--json", "--port", "0", "--repo", str(root), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=os.environ, **popen) as child:
        try:
            lines = []
            while (line := child.stdout.readline()) and line != b"}\n":
                lines.append(line)
            announced = json.loads(b"".join(lines) + b"}")
            client = Client(root, announced["port"])
            client.child, client.announced = child, announced
            yield client
        finally:
            child.kill()


def lines(*parts):
    return b"".join((each if isinstance(each, bytes) else json.dumps(each).encode()) + b"\n" for each in parts)


def log(body, level="info", **attributes):
    return {"body": body, "level": level, "attributes": {name: {"value": each} for name, each in attributes.items()}}


def logs(*records):
    return lines({}, {"type": "log"}, {"items": records})


def event(**fields):
    return lines({}, {"type": "event"}, fields)
