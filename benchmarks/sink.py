"""Measures the sink and its store, from other processes. Exits 1 if an acknowledged record is missing.

python benchmarks/sink.py [--records 1000000] [--only speed|kill|query]
"""

import argparse
import gzip
import http.client
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from sleuth.telemetry.model import Query
from sleuth.telemetry.store.reading import Reader

SLEUTH = str(Path(sys.executable).with_name("sleuth"))
BATCH = 100
"""What Sentry's SDKs put in one envelope."""
OTLP_BATCH = 512
"""What OpenTelemetry's SDKs put in one request, when that many are waiting."""


def values(number, run):
    """Twelve attributes, as an SDK would send: some constant, some that vary, and two that never repeat."""
    return {
        "diag.run_id": run,
        "diag.tag": f"H{number % 3}",
        "n": number,
        "request_id": uuid.uuid4().hex,
        "customer": number % 5000,
        "region": ("eu", "us", "ap")[number % 3],
        "cached": number % 2 == 0,
        "logger.name": "shop.pricing",
        "code.file.path": "/srv/shop/pricing.py",
        "code.line.number": 20 + number % 7,
        "sentry.sdk.name": "sentry.python",
        "sentry.environment": "production",
    }


def message(number):
    return f"order {number} was priced at {number * 37 % 10000} cents"


def envelope(numbers, run):
    types = {str: "string", int: "integer", bool: "boolean"}
    items = [
        {
            "timestamp": time.time(),
            "level": "debug",
            "body": message(number),
            "trace_id": f"{number // 10 + 1:032x}",
            "attributes": {name: {"value": v, "type": types[type(v)]} for name, v in values(number, run).items()},
        }
        for number in numbers
    ]
    return "\n".join(map(json.dumps, ({}, {"type": "log"}, {"items": items}))).encode()


def otlp(numbers, run):
    types = {str: "stringValue", int: "intValue", bool: "boolValue"}
    records = [
        {
            "timeUnixNano": str(time.time_ns()),
            "severityNumber": 5,
            "body": {"stringValue": message(number)},
            "attributes": [{"key": name, "value": {types[type(v)]: v}} for name, v in values(number, run).items()],
        }
        for number in numbers
    ]
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}


PROTOCOLS = {
    "Sentry": ("/api/1/envelope/", "application/x-sentry-envelope", envelope),
    "OTLP JSON": ("/v1/logs", "application/json", lambda *batch: json.dumps(otlp(*batch)).encode()),
    "OTLP protobuf": (
        "/v1/logs",
        "application/x-protobuf",
        lambda *batch: ParseDict(otlp(*batch), ExportLogsServiceRequest()).SerializeToString(),
    ),
}


@contextmanager
def sink():
    with tempfile.TemporaryDirectory() as folder:
        command = [SLEUTH, "sink", "--port", "0", "--json", "--repo", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
            try:
                announced = json.loads("".join(iter(child.stdout.readline, "}\n")) + "}")
                yield Path(folder), announced["port"], child
            finally:
                child.kill()


def post(connection, protocol, body):
    path, content_type, _ = PROTOCOLS[protocol]
    connection.request("POST", path, body, {"content-type": content_type, "content-encoding": "gzip"})
    reply = connection.getresponse()
    reply.read()
    assert reply.status == 200, reply.status


def cpu_seconds(pid):
    """Linux only. On a busy machine this says more than the clock."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return float("nan")


def fill(root, port, pid, protocol, count, batch=BATCH):
    """Half of the records are one run's, and the rest are spread over a hundred. Bodies are made beforehand."""
    make = PROTOCOLS[protocol][2]
    batches = (range(start, start + batch) for start in range(0, count, batch))
    bodies = [gzip.compress(make(each, f"r{at // 2 % 100}" if at % 2 else "big"), 1) for at, each in enumerate(batches)]
    connection = http.client.HTTPConnection("127.0.0.1", port)
    started, spent = time.perf_counter(), cpu_seconds(pid)
    for body in bodies:
        post(connection, protocol, body)
    seconds, spent = time.perf_counter() - started, cpu_seconds(pid) - spent
    with Reader.open(root) as reader:
        stored = reader.count(Query())
        size = reader.path.stat().st_size
    print(
        f"{protocol}, in batches of {batch}: {stored:,} stored, {stored / seconds:,.0f} a second, "
        f"{stored / spent:,.0f} for each second of the sink's CPU, {size / 2**20:,.0f} MiB"
    )
    return stored == len(bodies) * batch


def speed(_):
    results = []
    for protocol in PROTOCOLS:
        for batch in (BATCH, OTLP_BATCH) if "OTLP" in protocol else (BATCH,):
            with sink() as (root, port, child):
                results.append(fill(root, port, child.pid, protocol, 50_000, batch))
    return all(results)


def write_until_refused(port, writer):
    """Returns how many records were acknowledged."""
    connection, sent = http.client.HTTPConnection("127.0.0.1", port), 0
    with suppress(OSError, http.client.HTTPException):
        while True:
            post(connection, "Sentry", gzip.compress(envelope(range(sent, sent + BATCH), f"w{writer}"), 1))
            sent += BATCH
    return sent


def kill(_):
    """Eight writers and a reader at once, and SIGKILL in the midst of it, five times over."""
    acknowledged = missing = twice = reads = 0
    for attempt in range(5):
        with ProcessPoolExecutor(8) as pool, sink() as (root, port, child):
            writers = [pool.submit(write_until_refused, port, number) for number in range(8)]
            with Reader.open(root) as reader:
                while reader.count(Query()) < 20_000 + 3_000 * attempt:
                    reader.events(Query(run="w0", where=(("region", "eu"),)), 20, newest=True)
                    reads += 2
            child.send_signal(signal.SIGKILL)
            counts = [each.result() for each in writers]
            with Reader.open(root) as reader:
                for number, count in enumerate(counts):
                    found = Counter(each.attributes["n"] for each in reader.events(Query(run=f"w{number}")))
                    missing += sum(each not in found for each in range(count))
                    twice += sum(times > 1 for times in found.values())
            acknowledged += sum(counts)
    print(f"five kills: {acknowledged:,} acknowledged, {missing} missing, {twice} twice, {reads:,} reads beside them")
    return not missing and not twice


def query(records):
    commands = [
        ("--help",),
        ("logs", "--json", "--run", "big", "--where", "logger.name=shop.pricing"),
        ("logs", "--json", "--run", "big", "--where", "region=eu", "--where", "cached=true"),
        ("logs", "--json", "--run", "r7", "--where", "customer=1500"),
        ("logs", "--json", "--run", "big", "--where", "n=200"),
        ("logs", "--json", "--run", "big", "--where", "n=-1"),
        ("logs", "--run", "big", "--where", "region=eu"),
    ]
    with sink() as (root, port, child):
        is_whole = fill(root, port, child.pid, "Sentry", records)
        times, outputs = {each: [] for each in commands}, {}
        for _ in range(15):
            for each in commands:
                started = time.perf_counter()
                outputs[each] = subprocess.run([SLEUTH, *each], cwd=root, capture_output=True, check=True).stdout
                times[each].append(time.perf_counter() - started)
    for each in commands:
        median, base = statistics.median(times[each]), statistics.median(times[commands[0]])
        total = f", total {json.loads(outputs[each])['total']:,}" if "--json" in each else ""
        print(f"sleuth {' '.join(each)}: {median * 1000:.0f} ms, {median / base:.2f} times --help{total}")
    return is_whole


def main():
    parts = {"speed": speed, "kill": kill, "query": query}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000, help="how many to store for the queries")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    results = [part(options.records) for name, part in parts.items() if options.only in (None, name)]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
