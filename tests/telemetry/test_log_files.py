"""Log files as events."""

import gzip
import io
import json
import os
import random
import time
import tracemalloc
from collections import Counter
from datetime import UTC, datetime

import pytest
from support import SAMPLES, read_text, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.telemetry.files.reader import LogReader
from sleuth.telemetry.files.sources import find_sources, rotation_notes
from sleuth.telemetry.times import parse_moment

MOMENT = datetime(2026, 3, 14, 9, 30, 5, tzinfo=UTC).timestamp()
TRACEBACK = """Traceback (most recent call last):
  File "/srv/shop/pricing.py", line 2, in discount
    return RATES[coupon]
KeyError: 'vip'"""
NODE_STACK = "TypeError: cart is not iterable\n    at total (/srv/cart.js:3:9)\n    at main (/srv/app.js:8:1)"


@pytest.fixture(autouse=True)
def in_utc(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the zone cannot be set")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


def entries(root, content, written=MOMENT + 3600, repo=None):
    path = root / "app.log"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    os.utime(path, (written, written))
    return list(LogReader(Repository(repo or root)).of_files(find_sources([str(path)]), io.BytesIO()))


@pytest.mark.parametrize(
    ("line", "level", "message"),
    [
        ("2026-03-14 09:30:05,000 ERROR shop.cart: no stock", "error", "shop.cart: no stock"),
        ("2026-03-14 09:30:05,000 - shop - WARNING - no stock", "warning", "shop no stock"),
        (
            "2026-03-14T10:30:05.000+01:00 ERROR 71 --- [nio-8080-exec-1] c.a.Cart : no stock",
            "error",
            "c.a.Cart : no stock",
        ),
        ("[2026-03-14 04:30:05 -0500] [71] [CRITICAL] WORKER TIMEOUT", "fatal", "WORKER TIMEOUT"),
        ("[2026-03-14 09:30:05,000: ERROR/ForkPoolWorker-2] no stock", "error", "no stock"),
        ("[2026-03-14T09:30:05.000000+00:00] app.ERROR: no stock", "error", "no stock"),
        ("E, [2026-03-14T09:30:05.000000 #71] ERROR -- : no stock", "error", "no stock"),
        ("E0314 09:30:05.000000      71 cart.go:9] no stock", "error", "cart.go:9] no stock"),
        ("2026/03/14 09:30:05 [error] 71#71: *5 upstream timed out", "error", "upstream timed out"),
        ("2026/03/14 09:30:05 listening", "info", "listening"),
        ("2026-03-14 10:30:05.000 CET [71] ERROR:  deadlock detected", "error", "deadlock detected"),
        ("[Sat Mar 14 09:30:05.000000 2026] [core:error] no stock", "error", "no stock"),
        ("14-Mar-2026 09:30:05.000 SEVERE [main] no stock", "error", "no stock"),
        ("[Nest] 71  - 03/14/2026, 9:30:05 AM   ERROR [Cart] no stock", "error", "[Cart] no stock"),
        ("14.03.2026 09:30:05 WARN no stock", "warning", "no stock"),
        ("26/03/14 09:30:05 INFO Executor: done", "info", "Executor: done"),
        ("09:30:05.000 [main] DEBUG c.a.Cart - no stock", "debug", "c.a.Cart - no stock"),
        ("Mar 14 09:30:05 web-1 shop[71]: ERROR no stock", "error", "no stock"),
        ('2026-03-14T09:30:05.000Z\terror\tno stock\t{"sku": 7}', "error", "no stock"),
        (
            '10.0.0.1 - - [14/Mar/2026:11:30:05 +0200] "GET /a?b=1 HTTP/1.1" 502 9 "-" "curl"',
            "error",
            "GET /a status=502",
        ),
        ("2026-03-14 09:30:05 INFO the last ERROR was cleared", "info", "the last ERROR was cleared"),
        ("2026-03-14 09:30:05 retrying after an ERROR reply", "info", "retrying after an ERROR reply"),
        ('{"level":50,"time":1773480605000,"msg":"no stock"}', "error", "no stock"),
        ('{"level":"warn","ts":1773480605.0,"msg":"no stock"}', "warning", "no stock"),
        ('{"event":"no stock","level":"critical","timestamp":"2026-03-14T09:30:05Z"}', "fatal", "no stock"),
        ('{"@timestamp":"2026-03-14T09:30:05Z","log":{"level":"error"},"message":"no stock"}', "error", "no stock"),
        (
            '{"log":"[error] no stock\\n","stream":"stderr","time":"2026-03-14T09:30:05.000000000Z"}',
            "error",
            "no stock",
        ),
        ('{"MESSAGE":"no stock","PRIORITY":"3","__REALTIME_TIMESTAMP":"1773480605000000"}', "error", "no stock"),
        ('time=2026-03-14T09:30:05Z level=ERROR msg="no \\"stock\\"" sku=7', "error", 'no "stock"'),
        ('2026-03-14T09:30:05.000000000Z stdout F {"level":40,"msg":"no stock"}', "warning", "no stock"),
        ("web-1  | \x1b[31m2026-03-14 09:30:05 ERROR\x1b[0m no stock", "error", "no stock"),
    ],
)
def test_the_time_level_and_message_of_each_layout(tmp_path, line, level, message):
    (entry,) = entries(tmp_path, line)
    assert (entry.time, entry.event.level, entry.event.message) == (MOMENT, level, message)


def test_what_a_time_leaves_out_follows_from_its_file(tmp_path, monkeypatch):
    def times(text, written):
        found = entries(tmp_path, text, datetime.fromisoformat(f"{written}Z").timestamp())
        return [datetime.fromtimestamp(each.time, UTC).isoformat()[:16] for each in found]

    assert times("Dec 31 23:59:00 a\nJan  1 00:01:00 b", "2026-01-02T00:00") == ["2025-12-31T23:59", "2026-01-01T00:01"]
    assert times("Feb 29 10:00:00 a", "2026-01-02T00:00") == ["2024-02-29T10:00"]
    assert times("2020-05-01 23:59:00 a\n00:01:00 b", "2026-01-02T00:00")[1] == "2020-05-02T00:01"
    assert times("13/04/2026 10:00:00 a\n01/05/2026 10:00:00 b", "2026-06-01T00:00")[1] == "2026-05-01T10:00"
    monkeypatch.setenv("TZ", "XYZ-2")
    time.tzset()
    assert times("2026-03-14 12:00:00 a\n2026-03-14 12:00:00Z b", "2026-06-01T00:00") == [
        "2026-03-14T10:00",
        "2026-03-14T12:00",
    ]


def test_ages_and_times_on_the_command_line():
    assert [parse_moment(each, MOMENT) - MOMENT for each in ("15m", "1h30m", "2 days ago", "09:30")] == [
        -900,
        -5400,
        -172800,
        -5,
    ]
    assert parse_moment("2026-03-14T10:30:05+01:00", 0) == MOMENT
    with pytest.raises(SleuthError, match="'soon' is not a time"):
        parse_moment("soon", 0)


def each_line(prefix, text):
    return "\n".join(prefix + line for line in text.split("\n"))


@pytest.mark.parametrize("trace", [TRACEBACK, NODE_STACK])
def test_a_trace_is_one_error_with_the_fingerprint_of_diagnose_however_it_is_wrapped(tmp_path, trace):
    plain = f"2026-03-14 09:30:05 ERROR request failed\n{trace}\n2026-03-14 09:30:06 INFO next"
    ours, theirs = each_line("web-1  | ", plain).split("\n"), ["db-1   | checkpoint"] * 9
    wrapped = [
        plain,
        trace,
        each_line("Mar 14 09:30:05 web-1 shop[71]: ", trace),
        each_line("2026-03-14T09:30:05.000000000Z stderr F ", plain),
        each_line("2026-03-14T09:30:05.000Z ", trace),
        "\n".join(line for pair in zip(ours, theirs, strict=False) for line in pair),
        "\n".join(json.dumps({"log": f"{line}\n", "stream": "stderr"}) for line in plain.split("\n")),
        json.dumps({"level": 50, "msg": "request failed", "err": {"stack": trace}}),
        f"level=error msg=failed stack={json.dumps(trace)}",
    ]
    expected = read_text(trace, tmp_path).failures[0].fingerprint
    for text in wrapped:
        errors = [each for each in entries(tmp_path, text) if each.is_error]
        assert [each.failure and each.failure.fingerprint for each in errors] == [expected], text


def test_captured_crashes_keep_their_fingerprints(tmp_path):
    families = (
        "python-",
        "node-",
        "java-c",
        "java-l",
        "csharp-i",
        "csharp-l",
        "go-n",
        "go-h",
        "ruby-",
        "php-m",
        "rust-",
    )
    samples = [each for each in sorted(SAMPLES.iterdir()) if each.name.startswith(families) and "test" not in each.name]
    assert len(samples) > 30
    for sample in samples:
        content = (sample / "failure.txt").read_bytes()
        found = Counter(
            each.failure.fingerprint for each in entries(tmp_path, content, repo=sample / "repo") if each.failure
        )
        assert found == Counter(each.fingerprint for each in read_text(content, sample / "repo").failures), sample.name


def test_traces_that_differ_in_a_status_are_not_taken_for_repeats(tmp_path):
    traces = (TRACEBACK.replace("KeyError: 'vip'", f"HTTPError: status {code}") for code in (404, 500, 404))
    found = entries(tmp_path, "\n".join(f"2026-03-14 09:30:05 ERROR failed\n{each}" for each in traces))
    first, second, third = (each.failure.fingerprint for each in found)
    assert first == third != second


def test_a_file_reads_the_same_however_it_is_saved(tmp_path):
    text = f"2026-03-14 09:30:05 INFO café\n2026-03-14 09:30:06 ERROR failed\n{TRACEBACK}\n"
    forms = [text.encode("utf-8-sig"), text.encode("utf-16"), text.encode("cp1252"), gzip.compress(text.encode())]
    expected = entries(tmp_path, text)
    assert len(expected) == 2
    for form in (*forms, text.replace("\n", "\r\n"), text.rstrip()):
        assert entries(tmp_path, form) == expected


def test_lines_that_a_runtime_split_are_joined(tmp_path):
    stamp = "2026-03-14T09:30:05.000000000Z stdout"
    (entry,) = entries(tmp_path, f'{stamp} P {{"level":50,"ms\n{stamp} F g":"no stock"}}')
    assert entry.event.message == "no stock"


def test_a_folder_is_read_oldest_first_without_what_is_no_log(tmp_path):
    names = ["a.log.10.gz", "a.log.2.gz", "a.log.1", "a.log", "b.2026-03-13.0.log", "b.2026-03-13.1.log", "b.log"]
    write(tmp_path, {name: gzip.compress(name.encode()) if name.endswith("gz") else name for name in names})
    write(tmp_path, {"wtmp": b"\x7fELF\0", "run.py": "code", ".git/x.log": "hidden"})
    reader = LogReader(Repository(tmp_path))
    assert [each.text for each in reader.of_files(find_sources([str(tmp_path)]), io.BytesIO())] == names
    assert "wtmp" in reader.notes()[0]
    assert "a.log.10.gz" in rotation_notes(find_sources([str(tmp_path / "a.log")]))[0]
    assert rotation_notes(find_sources([str(tmp_path / "a.log.10.gz")])) == []


def test_memory_does_not_grow_with_a_line(tmp_path):
    (tmp_path / "a.log").write_bytes(gzip.compress(b"~" * 30_000_000 + b"\nERROR the end\n", 1))
    reader = LogReader(Repository(tmp_path))
    tracemalloc.start()
    found = list(reader.of_files(find_sources([str(tmp_path / "a.log")]), io.BytesIO()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found[-1].line, found[-1].event.message) == (2, "the end")
    assert peak < 20_000_000
    assert reader.notes() == ["Lines that were cut at 1 MB: 1."]


def test_any_text_is_read_without_an_error(tmp_path):
    parts = [
        *(
            "2026-13-45 99:99:00",
            "0000-00-00 00:00:00",
            "31/02/26 ",
            "23:59:60",
            "Feb 30 ",
            "9999-12-31T23:59:59-19:00",
        ),
        *(
            '{"level":',
            '{"time":1e999,"level":-3}',
            '{"time":NaN,"msg":7}',
            '{"time":' + "9" * 400 + "}",
            "[",
            "]",
            '"',
        ),
        *("ERROR ", " ", "a=", "msg=", "\\n", "\n", "\n", "\n", "\t", "web-1 | ", "I0000 ", '{"log":"","stream":1}'),
        *TRACEBACK.split("\n"),
    ]
    text = "".join(random.Random(0).choices(parts, k=6000))
    found = entries(tmp_path, text)
    assert len(found) > 100
    assert all(each.time is None or 0 < each.time < 5e9 for each in found)
