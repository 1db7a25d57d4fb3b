"""`sleuth sink` as a process: its start and end, its check, its daemon, and captures that share it."""

import json
import os
import shutil
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException

import pytest
from ledgers import posix_only
from preloaded import sleuth, sleuth_json
from sinks import ENVELOPE, Client, lines, log, logs, sink_in_process, sink_in_thread, stored
from support import shell, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.telemetry.capture import CaptureSummary, capturing
from sleuth.telemetry.model import Event, Kind, Level, Query
from sleuth.telemetry.sink.address import Address, Setup, setup_from
from sleuth.telemetry.sink.check import round_trips
from sleuth.telemetry.sink.standing import standing_sinks
from sleuth.telemetry.store.reading import Reader
from sleuth.telemetry.store.writing import Writer
from sleuth.workflows.sink import check_command

pytestmark = posix_only


def say(root, capture, *records):
    return Client(root, capture.address.port).send(capture.address.path + ENVELOPE, logs(*records))


def test_what_eight_writers_were_told_is_stored_survives_a_kill(tmp_path):
    acknowledged, enough = [], threading.Event()

    def send(writer):
        with suppress(OSError, HTTPException):
            for batch in range(10_000):
                name = f"{writer}-{batch}"
                assert sink.send(ENVELOPE, logs(*[log("m", batch=name)] * 50)).status == 200
                acknowledged.append(name)
                if len(acknowledged) >= 60:
                    enough.set()

    with sink_in_process(tmp_path) as sink, ThreadPoolExecutor(8) as pool, Reader.open(tmp_path) as reader:
        assert sink.announced["dsn"] == f"http://sleuth@127.0.0.1:{sink.port}/1"
        writers = [pool.submit(send, number) for number in range(8)]
        try:
            while not enough.wait(0.005) and not any(each.done() for each in writers):
                known = len(acknowledged)
                total = reader.count(Query())
                assert (total % 50, total >= known * 50) == (0, True)
        finally:
            sink.child.kill()
        for each in writers:
            each.result()
    batches = [each.attributes["batch"] for each in stored(tmp_path)]
    assert len(acknowledged) >= 60 and {batches.count(name) for name in acknowledged} == {50}
    assert standing_sinks(tmp_path) == []


def test_a_standing_sink_is_checked_shared_and_stopped(tmp_path):
    repository = Repository(tmp_path)
    with sink_in_process(tmp_path, "--allow-origin", "HTTPS://Shop.test:443/") as sink:
        assert sink.send("/diag", origin="https://shop.test").status == 200
        taken = sleuth("sink", "--port", sink.port, "--json", cwd=tmp_path)
        assert (taken.returncode, json.loads(taken.stdout)["error"]["code"]) == (2, "port-in-use")
        check = sleuth_json("sink", "check", "--repo", tmp_path)
        assert (check["ok"], [each["protocol"] for each in check["trips"]]) == (True, ["sentry", "otlp", "diag"])
        assert shell(check["next"], tmp_path.parent).stdout.count("round trip by") == 3

        with capturing(repository, {}) as one:
            with capturing(repository, {}) as two:
                assert one.address.port == two.address.port == sink.port
                say(tmp_path, two, log("two", "error"), 7)
            third = one.another()
            say(tmp_path, one, log("one"), log("for the third", **{"diag.run_id": third.run}))
        assert two.summary() == CaptureSummary(run=two.run, events=1, errors=1, drops=0, refusals=1, trouble=None)
        assert [[each.message for each in sink.events(run=run)] for run in (one.run, third.run)] == [
            ["one"],
            ["for the third"],
        ]

        sink.child.send_signal(signal.SIGINT)
        assert sink.child.wait(100) == 0
        assert sink.child.stderr.read().decode().splitlines() == [
            "refused (bad-item, 1 so far): A request held 1 malformed item. The others are stored.",
            "stopped · stored 6 events · refused 1 bad-item",
        ]
    assert one.summary().trouble == "The sink stopped, so later events are missing."


def test_without_a_sink_each_capture_has_its_own_and_ends_it(tmp_path):
    base = {"HTTP_PROXY": "http://proxy.test", "NO_PROXY": "a.test", "OTEL_BSP_SCHEDULE_DELAY": "9"}
    first = capturing(Repository(tmp_path), base)
    one = first.__enter__()
    with capturing(Repository(tmp_path), {}) as two:
        first.__exit__(None, None, None)
        assert say(tmp_path, two, log("after the first has ended")).status == 200
        assert all(each.ok for each in two.check())
    assert (one.summary().events, two.summary().events) == (0, 1)
    assert not any(each.name == "sink" for each in threading.enumerate())
    assert (one.env["no_proxy"], "OTEL_BSP_SCHEDULE_DELAY" in one.env) == ("a.test,127.0.0.1", False)
    assert (one.env["SLEUTH_RUN_ID"], one.env["SLEUTH_SINK"]) == (one.run, one.address.url)


def test_the_check_fails_if_the_line_lands_in_another_store(tmp_path):
    with sink_in_thread(write(tmp_path / "other", {"a": ""})) as sink:
        trips = round_trips(tmp_path, Address(sink.port, "r1"))
    assert {(each.ok, each.detail) for each in trips} == {
        (False, "the sink took the line, but this project's store lacks it")
    }


@pytest.mark.parametrize(
    ("level", "detail"),
    [("debug", "it sent 1 DEBUG line"), ("info", "it sent 1 event, none at DEBUG"), (None, "it exited 0 and sent")],
)
def test_the_check_of_a_command_needs_a_debug_line_from_it(tmp_path, level, detail):
    send = f"urllib.request.urlopen(os.environ['SENTRY_SPOTLIGHT'], {logs(log('m', level))})"
    command = [sys.executable, "-S", "-c", f"import os, urllib.request; {send}" if level else ""]
    check = check_command(Repository(tmp_path), command)
    assert (check.ok, check.trips[-1].detail[: len(detail)]) == (level == "debug", detail)


def test_the_daemon_is_started_by_the_command_that_doctor_and_check_print(tmp_path):
    root = write(tmp_path / "my project", {"requirements.txt": "sentry-sdk\n", "sleuth.py": "open('ran', 'w')"})
    done = sleuth("sink", "check", "--json", "--repo", root)
    (need,) = [each for each in sleuth_json("doctor", "--repo", root)["checks"] if each["name"] == "sink daemon"]
    assert (done.returncode, need["health"], need["command"]) == (1, "optional", json.loads(done.stdout)["next"])
    assert not (root / ".sleuth").exists()
    try:
        started = shell(need["command"], tmp_path, {"SLEUTH_SINK_PORT": "0"})
        vitest, sink = sleuth_json("daemon", "--repo", root)["daemons"]
        assert (vitest["state"], sink["state"], (root / "ran").exists()) == ("stopped", "running", False)
        assert started.stdout == f"sink  running · {sink['dsn']} · pid {sink['pid']} · 0 events stored\n"
        assert sleuth_json("daemon", "start", "sink", "--port", "0", "--repo", root)["daemons"] == [sink]
        other = write(tmp_path / "other", {"a": ""})
        port = sink["url"].rpartition(":")[2]
        assert sleuth_json("daemon", "start", "sink", "--port", port, "--repo", other)["error"]["code"] == "port-in-use"
    finally:
        stopped = sleuth("daemon", "stop", "sink", "--repo", root)
    assert (stopped.stdout, standing_sinks(root)) == ("sink  stopped · 0 events stored\n".encode(), [])


def test_a_record_without_its_lock_is_no_sink(tmp_path):
    Writer.open(tmp_path).close()
    write(tmp_path, {".sleuth/telemetry/sink-1.json": json.dumps({"pid": os.getpid(), "port": 1, "version": "1"})})
    assert standing_sinks(tmp_path) == []


def test_a_full_disk_is_a_clear_error_and_nothing_is_acknowledged(tmp_path):
    said, body = [], lines({"message": "x " * 30_000})
    with sink_in_thread(tmp_path, said.append) as sink:
        assert sink.send("/diag", lines({"message": "before"})).status == 200
        connection = sink.sink.intake.writer._connection
        connection.execute("PRAGMA max_page_count = 1")
        assert sink.send("/diag", body).status == 503
        connection.execute("PRAGMA max_page_count = 100000")
        assert sink.send("/diag", body).status == 200
        assert (len(sink.events()), sink.refusals()) == (2, {"not-stored": 1})
    assert "cannot grow: the disk is full" in said[0]


def test_a_deleted_store_is_made_anew(tmp_path):
    with sink_in_thread(tmp_path) as sink:
        sink.send(ENVELOPE, logs(log("before")))
        shutil.rmtree(tmp_path / ".sleuth")
        assert sink.send(ENVELOPE, logs(log("after"))).status == 200
        assert [each.message for each in sink.events()] == ["after"]


def test_a_sink_prunes_by_arrival_and_a_capture_keeps_what_it_was_told(tmp_path, monkeypatch):
    def add(run, days_ago):
        then = time.time() - days_ago * 86400
        with Writer.open(tmp_path) as writer, monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: then)
            writer.add([Event(kind=Kind.LOG, time=1, level=Level.INFO, message="m", run=run)])
            writer.cite("case", ["cited"])

    def runs_after_a_start(**setup):
        with sink_in_thread(tmp_path, **setup) as sink:
            sink.send("/diag")
        return [each.run for each in stored(tmp_path)]

    for run, days_ago in (("cited", 99), ("old", 15), ("recent", 13)):
        add(run, days_ago)
    assert runs_after_a_start(retention=(30, 100)) == runs_after_a_start() == ["cited", "old", "recent"]
    assert runs_after_a_start(retention=setup_from({}).retention) == ["cited", "recent"]


def test_settings_come_from_flags_then_variables():
    env = {"SLEUTH_SINK_PORT": "7", "SLEUTH_PRUNE_DAYS": "2", "SLEUTH_SINK_ORIGINS": "http://a.test:80, null"}
    assert setup_from(env, prune_days=3) == Setup(port=7, origins=("http://a.test", "null"), retention=(3, 2048))
    bad = [{"port": 70000}, {"port": -1}, {"prune_days": float("nan")}, {"max_megabytes": 0}, {"origins": ["*"]}]
    for env, flags in [({"SLEUTH_SINK_PORT": "x"}, {}), *(({}, each) for each in bad)]:
        with pytest.raises(SleuthError):
            setup_from(env, **flags)
