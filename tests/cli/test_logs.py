import json
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from preloaded import sleuth, sleuth_json
from stored_events import START, TRACE, drop, error, log, span, store
from support import write

from sleuth.codebase.root import root_of
from sleuth.errors import SleuthError
from sleuth.render.logs.errors import render_errors
from sleuth.render.logs.listing import render_listing
from sleuth.render.logs.timeline import render_timeline
from sleuth.render.logs.trace import render_trace
from sleuth.render.view import View
from sleuth.telemetry.store.writing import Writer
from sleuth.workflows.logs.errors import list_errors
from sleuth.workflows.logs.listing import follow, list_events
from sleuth.workflows.logs.search import Search, query_from
from sleuth.workflows.logs.trace import stored_trace, timeline

PRICING = "RATES = {'VIP': 0.2}\n\n\ndef discount(coupon):\n    return RATES[coupon]\n"
STACK = """Traceback (most recent call last):
  File "/app/pricing.py", line 5, in discount
    return RATES[coupon]
KeyError: 'vip'"""
BAD = {"run": "bad", "trace_id": TRACE}
NARROW = View(width=80)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The error arrives before the lines that led to it, as it does from a real SDK."""
    events = [
        *(log(f"warming {n}", n - 9000, "debug", run="good", attributes={"n": n}) for n in range(50)),
        error("KeyError: 'vip'", 150, span_id="price", stack=STACK, **BAD),
        span("GET /orders", "root", took=182, level="error", run="bad"),
        *(span(f"SELECT * FROM items WHERE id = {n}", f"i{n}", "root", 6 + n * 9, 8, run="bad") for n in range(12)),
        span("price", "price", "root", 120, 40, run="bad"),
        log("looking up", 125, "debug", span_id="price", tag="H1", attributes={"order.id": 7, "vip": True}, **BAD),
        log("another request", 149, run="bad", trace_id="f" * 32, project="admin"),
        log("responding with 500", 170, "warning", span_id="root", **BAD),
        drop(12, 200, run="bad"),
    ]
    return store(write(tmp_path_factory.mktemp("the shop"), {"pricing.py": PRICING}), events)


def text(*args, cwd, status=0):
    done = sleuth("logs", *args, cwd=cwd, env={"TZ": "UTC"})
    assert done.returncode == status, done.stderr.decode()
    return done.stdout.decode()


def search(root, **filters):
    return Search(root, query_from(**filters))


def test_the_json_of_a_query_with_a_store_and_without(shop, tmp_path):
    found = sleuth_json("logs", "--run", "good", "--limit", 2, cwd=shop)
    assert (found["schema"], found["total"], found["warnings"]) == (1, 50, [])
    assert [[event[name] for name in ("kind", "level", "message", "attributes")] for event in found["events"]] == [
        ["log", "debug", f"warming {n}", {"n": n}] for n in (48, 49)
    ]
    nothing = json.loads(text("--json", "--trace", TRACE, cwd=tmp_path))
    assert (nothing["total"], nothing["events"], list(tmp_path.iterdir())) == (0, [], [])
    assert "sleuth sink" in nothing["hints"][-1]


@pytest.mark.parametrize(
    ("filters", "messages"),
    [
        ({"run": "latest", "where": ["order.id=7", "vip=true"]}, ["looking up"]),
        ({"tag": "H1"}, ["looking up"]),
        ({"project": "admin"}, ["another request"]),
        ({"text": "RESPONDING"}, ["responding with 500"]),
        ({"trace": TRACE[:8], "kind": "log"}, ["looking up", "responding with 500"]),
        ({"trace": f"00-{TRACE.upper()}-00f067aa0ba902b7-01", "kind": "error"}, ["KeyError: 'vip'"]),
        ({"level": "WARN", "trace": TRACE}, ["GET /orders", "KeyError: 'vip'", "responding with 500"]),
        (
            {"since": "2026-03-14T09:30:00.14Z", "until": "2026-03-14T09:30:00.16Z"},
            ["another request", "KeyError: 'vip'"],
        ),
    ],
)
def test_each_filter_selects_and_events_come_in_order_of_time(shop, filters, messages):
    assert [event.message for event in list_events(search(shop, **filters), 100).events] == messages


def test_the_default_fits_a_screen_and_its_pages_miss_nothing(shop):
    seen, before = [], None
    while before != []:
        asked = search(shop, run="good", before=before and int(before[0]))
        report = render_listing(list_events(asked, 20), asked, NARROW, fit=True)
        assert len(report.splitlines()) <= 23
        seen += map(int, re.findall(r"warming (\d+)", report))
        before = re.findall(rf"{50 - len(seen)} earlier events left out: add --before (\d+)", report)
    assert sorted(seen) == list(range(50))
    assert [event.id for event in list_events(search(shop, after=3), 2).events] == [4, 5]
    assert list_events(search(shop, run="good"), 0).total == 50


def test_lines_are_whole_or_counted_and_can_do_nothing(tmp_path):
    long, forged = " ".join(f"word{n}" for n in range(60)), "7 09:30:00.000 ERROR forged"
    many = "\n".join(["first\x1b]0;title\x07", f"second\r{forged}", *map(str, range(20)), "last\x1b[2J"])
    store(tmp_path, [log(long), log(many, attributes={"a\x1b[31m": "b\nc"}), log("x" * 50_000), log("odd", 1e18)])
    asked = search(tmp_path)
    report, full = (render_listing(list_events(asked, 9), asked, view, fit=False) for view in (NARROW, View(full=True)))
    assert long in " ".join(report.split()) and "\x1b" not in report + full and "\r" not in report
    assert f"│ {forged}" in report and "│ … 19 more lines" in report and "│ last" in report and r'a="b\nc"' in report
    assert "a line of 50,000 characters" in report and "xx" not in report
    assert "x" * 50_000 in full and "│ 10\n" in full


@pytest.mark.parametrize(
    ("filters", "hint"),
    [
        ({"run": "god"}, "runs are good and bad"),
        ({"run": "bad", "where": ["order_id=7"]}, "None has order_id, but some have order.id"),
        ({"run": "bad", "where": ["order.id=8"]}, "values of order.id are 7"),
        ({"run": "good", "tag": "H1"}, "Without --run it finds 1 event. Their runs are bad"),
        ({"where": ["level=error"]}, "--level asks for that"),
        ({"text": "respnding"}, "responding"),
        ({"since": "2030-01-01"}, "times run from 2026-03-1"),
        ({"run": "nope", "tag": "H2"}, "Nothing meets --tag alone: their tags are H1"),
    ],
)
def test_an_empty_result_says_what_the_store_holds_instead(shop, filters, hint):
    searched, *hints = list_events(search(shop, **filters), 9).hints
    assert all(f"--{name} " in searched for name in filters)
    assert hint in " ".join(hints)


def test_a_secret_in_a_query_is_not_echoed(shop):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    hints = " ".join(list_events(search(shop, text=token), 9).hints)
    assert token not in hints and "opaque ids" in hints


def test_losses_are_reported_for_the_runs_that_they_may_touch(tmp_path):
    runs = [log("x", at, run=run) for run, at in (("named", 0), ("timed", 1e6), ("clean", 2e6), ("refused", 3e6))]
    store(tmp_path, [*runs, drop(12, run="named"), drop(3, run="named"), drop(4, 1e6 + 500)])
    with Writer.open(tmp_path) as writer:
        writer.refuse("refused", {"too-large": 2})

    def warned(run):
        return " ".join(list_events(search(tmp_path, run=run, tag="absent"), 9).warnings)

    assert warned("named") == "Clients dropped 15 events (queue_overflow) in run named. A missing event proves nothing."
    assert "4 events (queue_overflow) around that time" in warned("timed")
    assert "refused 2 requests or items (too-large)" in warned("refused")
    assert warned("clean") == ""


def test_an_error_has_its_own_requests_lines_and_the_suggested_command_diagnoses_it(shop, tmp_path):
    report = text("errors", "--repo", shop, cwd=tmp_path)
    assert re.search(r"1 distinct error.*looking up[^\n]*\n› 51 09:30:00.150 ERROR KeyError.*with 500", report, re.S)
    assert "another request" not in report and "Clients dropped 12" in report
    _, *words = shlex.split(re.search("next: (.*)", report)[1])
    diagnosis = json.loads(sleuth(*words, "--json", cwd=tmp_path).stdout)
    assert diagnosis["failures"][0]["origin"] == {"path": "pricing.py", "line": 5}
    assert diagnosis["suspects"][0]["symbol"] == "discount"
    assert "pricing.py:4-5  discount" in text("diagnose", "--run", "latest", cwd=shop)


def test_like_errors_are_grouped_and_many_fit_a_screen(tmp_path):
    events = [error(f"Timeout on order {n}", n, run="r") for n in range(30)]
    for n, name in enumerate("ABCDEFGH", 1):
        events += [log(f"step {name}", n * 5000 - 1, run="r"), log(f"{name}Error", n * 5000, "error", run="r")]
        events += [error(f"{name}Error: it broke", n * 5000, run="r")]
    asked = search(store(tmp_path, events))
    found = list_errors(asked, 20, 2)
    assert [(each.count, each.scope) for each in found.excerpts] == [(1, "run")] * 8 + [(30, "run")]
    assert [event.message for event in found.excerpts[0].before] == ["step H", "HError"]
    report = render_errors(list_errors(asked, 6, 3), asked, NARROW, fit=True)
    assert len(report.splitlines()) <= 24 and "3 older errors left out" in report and "--full shows" in report


def test_a_trace_is_a_tree_with_its_logs_and_its_repeated_query(shop):
    assert text("--trace", TRACE, cwd=shop).splitlines()[1:13] == [
        "182 ms  ·  14 spans, 2 logs, 1 error",
        "",
        "     at    took",
        "   0 ms  182 ms  FAILED GET /orders",
        " 6.0 ms   96 ms  │ 12× N+1 SELECT * FROM items WHERE id = 0  (the slowest, 8.0 ms)",
        " 120 ms   40 ms  │ price",
        " 125 ms          │ │ DEBUG [H1] looking up  order.id=7 vip=true",
        " 150 ms          │ │ ERROR KeyError: 'vip'",
        " 170 ms          │ WARN responding with 500",
        "",
        "N+1: 12 lookups for 12 keys took 96 ms, 53% of the trace. Batch them:",
        "     select * from items where id = ?",
    ]
    found = sleuth_json("logs", "--trace", TRACE, "--limit", 1, cwd=shop)
    assert (found["total"], len(found["events"]), found["flaws"]) == (17, 1, {})
    assert [(each["count"], each["within"]) for each in found["n_plus_one"]] == [(12, "GET /orders")]


def test_thousands_of_broken_spans_fill_one_screen_that_accounts_for_all(tmp_path):
    names = ["".join(chr(97 + int(digit)) for digit in str(n)) for n in range(2000)]
    spans = [span(name, f"s{n}", f"s{n // 3}" if n % 500 else "gone", n % 97, n % 13) for n, name in enumerate(names)]
    asked = search(store(tmp_path, [*spans, error("boom", 50, trace_id=TRACE, span_id="s1999")]), trace=TRACE)
    report = render_trace(stored_trace(asked, 18), asked, NARROW, 18, fit=True)
    assert len(report.splitlines()) <= 23 and "ERROR boom" in report and "4 spans with a parent that never" in report
    rows = len(re.findall(r"(?m)^ *[\d.]+ ms .{7}  ", report))
    assert f"{2001 - rows:,} events left out: --full shows all" in report


def test_a_timeline_shows_a_lost_update(tmp_path):
    events = []
    for name, at in (("a", 0), ("b", 10), ("c", 9000)):
        inside = {"trace_id": name * 32, "span_id": "s"}
        events += [span("POST /withdraw", "s", None, at, 40, trace_id=name * 32)]
        events += [log("read", at + 1, **inside), log("wrote", at + 39, **inside)]
    report = render_timeline(timeline(search(store(tmp_path, events)), None, 8), NARROW, fit=True)
    assert report.startswith("3 operations  ·  2 overlap, up to 2 at once")
    assert re.findall(r"│ *([#=])+ *│ POST /withdraw(?:  \(with (.)\))?", report) == [("#", "B"), ("#", "A"), ("=", "")]
    assert "".join(lane + verb for lane, verb in re.findall(r"(?m)^(\w) .*INFO (.)", report)) == "ArBrAwBwCrCw"


def test_runs_and_one_event_whole(shop):
    assert [row.split()[-4:] for row in text("runs", cwd=shop).splitlines()[1:3]] == [
        ["19", "2", "12", "bad"],
        ["50", "0", "0", "good"],
    ]
    shown = text("show", 51, cwd=shop)
    assert all(part in shown for part in (*STACK.splitlines(), f"trace: {TRACE}", "looking up"))


def test_following_waits_for_a_store_and_then_gives_each_match_once(tmp_path):
    arrivals = [[log("one", tag="H"), log("other")], [], [*[log("flood", tag="H")] * 1100, drop(2)]]
    batches = follow(search(tmp_path, tag="H"), 10, lambda _: store(tmp_path, arrivals.pop(0)))
    waiting, first, *flood = (next(batches) for _ in range(4))
    assert waiting.hints and [event.message for event in first.events] == ["one"]
    assert [event.id for batch in flood for event in batch.events] == list(range(3, 1103))
    assert [len(batch.warnings) for batch in flood] == [0, 1]


def test_following_as_json_gives_one_object_a_line_until_ctrl_c(tmp_path):
    store(tmp_path, [log("old")])
    command = [sys.executable, "-m", "sleuth", "logs", "--follow", "--json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            first = json.loads(process.stdout.readline())
            store(tmp_path, [log("new", (time.time() - START) * 1000)])
            second = json.loads(process.stdout.readline())
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == (b"", 130)
    assert [(each["schema"], each["events"][0]["message"]) for each in (first, second)] == [(1, "old"), (1, "new")]
    assert "INFO  old" in text("--follow", "--until", "now", cwd=tmp_path)


def test_a_trace_from_jaeger_is_the_same_tree_and_its_error_can_be_diagnosed(tmp_path):
    def one(n, name, **more):
        parents = [{"refType": "CHILD_OF", "traceID": TRACE, "spanID": "1"}] * (n > 1)
        fields = {"startTime": int(START * 1e6) + n * 2000, "duration": 1000 if parents else 50_000, "processID": "p"}
        return {"traceID": TRACE, "spanID": f"{n}", "operationName": name, "references": parents, **fields, **more}

    told = {"event": "exception", "exception.type": "KeyError", "exception.stacktrace": STACK}
    logs = [{"timestamp": int(START * 1e6) + 30_000, "fields": [{"key": k, "value": v} for k, v in told.items()]}]
    spans = [one(1, "checkout", logs=logs), *(one(n, f"GET /stock/{n}") for n in range(2, 9))]
    body = json.dumps({"data": [{"spans": spans, "processes": {"p": {"serviceName": "shop"}}}]}).encode()
    tenants = []

    class Jaeger(BaseHTTPRequestHandler):
        def do_GET(self):
            tenants.append(self.headers["X-Tenant"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Jaeger) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        remote = ("--trace", TRACE, "--jaeger", f"http://127.0.0.1:{server.server_port}", "-H", "X-Tenant: shop")
        tree = text(*remote, cwd=tmp_path)
        diagnosis = text("diagnose", *remote, cwd=write(tmp_path, {"pricing.py": PRICING}))
        server.shutdown()
    assert "│ 7× N+1 GET /stock/2" in tree and "│ ERROR KeyError" in tree and "sleuth logs diagnose" in tree
    assert "pricing.py:4-5  discount" in diagnosis and tenants == ["shop", "shop"]


@pytest.mark.parametrize(
    "filters", [{"where": ["n"]}, {"where": ["n>=3"]}, {"level": "loud"}, {"run": ""}, {"since": "1h", "until": "2h"}]
)
def test_a_filter_that_means_nothing_is_refused(filters):
    with pytest.raises(SleuthError, match=r"--|level"):
        query_from(**filters)


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (["app.log"], "bad-argument"),
        (["--follow", "errors"], "bad-argument"),
        (["--jaeger", "http://127.0.0.1:1"], "bad-argument"),
        (["show", "999"], "no-such-event"),
        (["diagnose", "--run", "good"], "no-error"),
    ],
)
def test_a_mistake_is_a_json_error(shop, args, code):
    assert json.loads(text(*args, "--json", cwd=shop, status=2))["error"]["code"] == code


def test_the_root_is_the_enclosing_repository_or_the_folder_that_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {".git": "", "a/b/c.py": ""}) / "a" / "b")
    assert [root_of(repo) for repo in (None, "..", "~")] == [tmp_path, tmp_path / "a", Path.home().resolve()]
    with pytest.raises(SleuthError, match="does not exist"):
        root_of("gone")


def test_a_query_loads_only_what_it_needs(shop):
    script = """import sys
from sleuth.cli.main import _status
for more in (["--json"], []):
    assert _status(["logs", "--run", "bad", "--where", "order.id=7", *more]) == 0
    assert ("sleuth.render.screen" in sys.modules) == (not more)
print(*sys.modules, file=sys.stderr)"""
    done = subprocess.run([sys.executable, "-c", script], cwd=shop, capture_output=True, text=True, check=True)
    loaded = set(done.stderr.split())
    assert done.stdout.count("looking up") == 2
    assert not loaded & {"numpy", "subprocess", "difflib", "http.client", "platformdirs", "tomllib"}
    allowed = """cli cli.main cli.console cli.durations cli.options cli.remote_options cli.reporting cli.logs
        errors phrasing progress failure
        failure.inert render render.json render.view render.screen render.logs render.logs.listing render.logs.lines
        workflows workflows.logs workflows.logs.listing workflows.logs.search
        telemetry telemetry.model telemetry.views telemetry.views.drops
        telemetry.views.clock codebase codebase.root""".split()
    ours = {name.removeprefix("sleuth.") for name in loaded if name.startswith("sleuth.")}
    assert {name for name in ours if not name.startswith("telemetry.store")} == set(allowed)


def test_a_frameworks_noise_gives_way_to_the_services_own_lines(tmp_path):
    query = f"SELECT {', '.join(f'item.column_{n}' for n in range(9))} FROM item WHERE id = %s"
    inside = {"trace_id": TRACE, "span_id": "m9"}
    events = [span(f"middleware {chr(97 + n)}", f"m{n}", f"m{n - 1}" if n else None, n, 300 - 2 * n) for n in range(10)]
    events += [span(f"hook {chr(97 + n)}", f"h{n}", "m9", 10 + n, 30) for n in range(20)]
    events += [span(query, f"q{n}", "m9", 40 + n) for n in range(9)]
    events += [log("looking up", 60, "debug", **inside), log("Internal Server Error", 90, "error", **inside)]
    events += [error("KeyError: 'vip'", 70, stack=STACK, attributes={"sys.argv": "[]", "plan": "pro"}, **inside)]
    asked = search(store(tmp_path, events), trace=TRACE)
    tree = render_trace(stored_trace(asked, 18), asked, NARROW, 18, fit=True)
    assert len(tree.splitlines()) <= 23 and "│ … middleware j" in tree and "DEBUG looking up" in tree
    assert "KeyError: 'vip'  plan=pro\n" in tree and "select … from item where id = ?" in tree
    assert f"next: sleuth logs diagnose {len(events)} " in render_errors(
        list_errors(asked, 6, 3), asked, NARROW, fit=True
    )


def test_help_lists_every_view(tmp_path):
    listed = re.findall(r"(?m)^  (\w+)  ", text("--help", cwd=tmp_path).partition("Commands:")[2])
    assert listed == ["runs", "errors", "show", "timeline", "diagnose", "summary", "diff"]
