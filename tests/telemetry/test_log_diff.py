"""`logs diff`."""

import io
import json
import random
import runpy
import subprocess
import sys

import pytest
from preloaded import sleuth
from support import ROOT, write

from sleuth.codebase.repository import Repository
from sleuth.render.logs.diff import render_comparison
from sleuth.render.view import View
from sleuth.telemetry.comparing.miner import templates_of
from sleuth.telemetry.comparing.shapes import HOLE, split
from sleuth.telemetry.model import Event, Kind, Level
from sleuth.telemetry.store.writing import Writer
from sleuth.workflows.logs.diff import compare

SERVICE = """
    import logging, os, random, sys, uuid
    from concurrent.futures import ThreadPoolExecutor

    logging.basicConfig(level="DEBUG", format="%(asctime)s %(levelname)s [%(threadName)s] %(name)s: %(message)s")
    log = logging.getLogger("shop")

    def order(number):
        request = uuid.uuid4().hex
        log.debug("request %s received", request)
        if number == int(sys.argv[1]):
            log.info(f"no rate for {'vip'!r}, using none")
        log.info("request %s priced at total=%.2f", request, -1 if number == int(sys.argv[1]) else 20 + number % 9)

    log.info("started with pid %d", os.getpid())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(order, range(200)))
"""


def differences(root, good, bad):
    write(root, {"good.log": "\n".join(good).encode(), "bad.log": "\n".join(bad).encode()})
    return compare(str(root / "good.log"), str(root / "bad.log"), io.BytesIO(), Repository(root)).differences


def clear(found):
    return [(each.kind, each.template) for each in found if each.clear]


def test_a_real_program_with_threads(tmp_path):
    write(tmp_path, {"shop.py": SERVICE})
    for name, odd in {"good": -1, "again": -1, "bad": 120}.items():
        with (tmp_path / f"{name}.log").open("w") as log:
            subprocess.run([sys.executable, "-S", "shop.py", str(odd)], cwd=tmp_path, stderr=log, check=True)
    assert sleuth("logs", "diff", "good.log", "again.log", cwd=tmp_path).stdout.startswith(b"No difference")
    found = json.loads(sleuth("logs", "diff", "good.log", "bad.log", "--json", cwd=tmp_path).stdout)["differences"]
    assert [(each["kind"], each["clear"], each["code"]["line"]) for each in found] == [
        ("new", True, 11),
        ("value", True, 12),
    ]
    text = sleuth(
        "logs", "diff", "good.log", "-", stdin=(tmp_path / "bad.log").read_bytes(), cwd=tmp_path
    ).stdout.decode()
    assert (tmp_path / "bad.log").read_text().split("\n")[found[0]["bad"]["line"] - 1] in text
    assert "logged at shop.py:11" in text


@pytest.fixture(scope="module")
def noisy():
    """The benchmark's generator."""
    return runpy.run_path(str(ROOT / "benchmarks" / "noisy_logs.py"))


@pytest.mark.parametrize(
    ("seed", "kind"),
    list(
        enumerate([None, "new", "missing", "reordered", "skipped", "repeated", "value", "label", "duration", "slowed"])
    ),
)
def test_a_planted_divergence_comes_first_and_nothing_else_is_clear(tmp_path, noisy, seed, kind):
    service = noisy["service"](seed)
    service.flows, service.rare, service.workers, service.retries = service.flows[:2], [], 2, 0.2
    planted = kind and noisy["plant"](service, kind, seed)
    found = differences(tmp_path, [noisy["run"](service, 1, 1200)], [noisy["run"](service, 2, 1200, planted)])
    if planted:
        assert any(mark in found[0].template for mark in planted.marks), found
    assert not clear(found[bool(planted) :])


def test_frequencies_are_held_against_the_length_of_the_run(tmp_path):
    def run(seed, length, retries):
        return random.Random(seed).choices(
            ["INFO read", "INFO wrote", "INFO sent it", "WARN retried"], [9, 9, 9, retries], k=length
        )

    assert not differences(tmp_path, run(1, 500, 2), run(2, 2000, 2))
    assert clear(differences(tmp_path, run(1, 800, 1), run(2, 800, 9))) == [("more", "retried")]
    assert clear(differences(tmp_path, run(1, 800, 9), run(2, 800, 0.5))) == [("fewer", "retried")]


def test_rare_messages_that_come_and_go_are_not_clear_but_an_error_is(tmp_path):
    words = [f"INFO {'very ' * n}rare" for n in range(30)]
    good, bad = (random.Random(seed).choices(words, k=40) for seed in (1, 2))
    found = differences(tmp_path, good, [*bad, "ERROR disk is full"])
    assert clear(found) == [("new", "disk is full")]
    assert len(found) > 3


def test_short_runs(tmp_path):
    good = [
        "pid 411 on port 40112",
        "mode=fast",
        "rates loaded",
        "cache warmed",
        "total 90.00 in 3 ms",
        "saved",
        "all done",
    ]

    def changed(old, new):
        return differences(tmp_path, good, [each.replace(old, new) for each in good])

    assert not changed("411 on port 40112", "97 on port 51200")
    assert not changed("3 ms", "11 ms")
    assert changed("90.00", "100.00")[0].detail == "total = 100.00, where the passing run has 90.00"
    assert clear(changed("fast", "safe")) == [("value", "mode=<*>")]
    assert clear(changed("3 ms", "9 s")) == [("duration", "total <*> in <*>")]
    assert clear(differences(tmp_path, good, [*good[:2], good[3], good[2], *good[4:]])) == [
        ("reordered", "cache warmed")
    ]
    stopped = differences(tmp_path, good, [*good[:3], "ERROR out of memory"])
    assert clear(stopped) == [("new", "out of memory"), ("missing", "cache warmed")]
    assert "3 other messages" in stopped[1].detail


def test_a_version_matters_and_a_host_does_not(tmp_path):
    good, bad = (json.dumps({"msg": "up", "server_name": host, "version": f"1.{len(host)}.0"}) for host in ("a", "bb"))
    assert [each.field for each in differences(tmp_path, [good], [bad])] == ["version"]


def test_a_field_that_goes_or_comes(tmp_path):
    usual = [json.dumps({"msg": "priced", "tier": "gold"})] * 5
    (gone,) = differences(tmp_path, usual, [*usual[1:], json.dumps({"msg": "priced"})])
    assert gone.detail == "tier is left out, where the passing run always has gold"
    (added,) = differences(tmp_path, usual, [*usual[1:], json.dumps({"msg": "priced", "tier": "gold", "why": "late"})])
    assert added.detail == "why = late, a field that the passing run lacks"


def test_the_order_of_different_threads_is_noise(tmp_path):
    lines = ["INFO [worker-1] index built", "INFO [worker-2] mail sent out", "INFO [main] done"]
    assert not differences(tmp_path, lines, [lines[1], lines[0], lines[2]])


def test_runs_of_the_store_and_their_spans(tmp_path):
    def run(name, slow):
        for n in range(40):
            span = {"kind": Kind.SPAN, "level": Level.INFO, "run": name, "trace_id": f"{name}{n:031x}"}
            yield Event(**span, time=1.7e9 + n, message="load cart", duration=9 if n == slow else 0.01 + n % 5 / 1000)
            if slow and n == 30:
                yield Event(**span, time=1.7e9 + n, message="rebuild rates", duration=0.1)

    with Writer.open(tmp_path) as writer:
        writer.add([*run("a", None), *run("b", 10)])
    found = compare("a", "b", io.BytesIO(), Repository(tmp_path)).differences
    assert clear(found) == [("duration", "load cart"), ("new", "rebuild rates")]
    assert found[0].span
    assert found[0].bad.source == "run b"


def test_secrets_are_neither_shown_nor_a_difference(tmp_path):
    found = differences(tmp_path, ["login password=hunter2aaaa"], ["login password=hunter2bbbb", "refused hunter2bbbb"])
    assert [each.kind for each in found] == ["new"]
    assert "hunter2" not in repr(found)


def test_names_are_values_and_outcomes_are_not():
    names = "ann bo cy di ed flo gus hal ivy jo".split()
    messages = [f"user {name} logged {way} after {n}ms" for n, name in enumerate(names) for way in ("in", "out")]
    found = templates_of({split(each)[0]: 1 for each in messages})
    assert {"".join(each).replace(HOLE, "*") for each in found.values()} == {
        "user * logged in after *",
        "user * logged out after *",
    }


LOGGING = {
    "a.py": 'log.info(\n    "%d parcels left "\n    "the %s depot", n, name)',
    "b.py": 'print(f"{n:>3} parcels left the {depot["name"]} depot")',
    "a.js": "console.log(`${n} parcels left the ${name} depot`);",
    "a.ts": "logger.info({ id }, n + ' parcels left the ' + name.trim() + ' depot');",
    "a.go": 'package a\nfunc f() { log.Printf("%d parcels left the %v depot\\n", n, name) }',
    "A.java": 'class A { void f() { LOG.info("{} parcels left the {} depot", n, name); } }',
    "a.kt": 'fun f() { logger.info { "$n parcels left the ${d.name} depot" } }',
    "A.cs": 'class A { void F() { _logger.LogInformation("{Count} parcels left the {Name} depot", n, name); } }',
    "a.rs": 'fn f() { tracing::info!("{n} parcels left the {:?} depot", name); }',
    "a.rb": 'logger.info "#{n} parcels left the #{name} depot"',
    "a.php": '<?php $log->info("$n parcels left the {$name} depot");',
    "a.c": 'void f() { fprintf(stderr, "%zu parcels left the %s depot\\n", n, name); }',
    "a.cpp": 'void f() { std::cerr << n << " parcels left the " << name << " depot"; }',
}


def link(root, files, line="INFO shop.depot: 12 parcels left the north depot"):
    (found,) = differences(write(root, files), ["INFO started"], ["INFO started", line])
    return found.code and (found.code.path, found.code.line), [each.path for each in found.candidates]


@pytest.mark.parametrize("path", LOGGING)
def test_the_line_that_logs_it_in_each_language(tmp_path, path):
    assert link(tmp_path, {path: LOGGING[path]}) == ((path, 2 if path == "a.go" else 1), [])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.py": LOGGING["a.py"], "a.js": LOGGING["a.js"]}, (None, ["a.js", "a.py"])),
        ({"a.py": LOGGING["a.py"], "b.py": LOGGING["a.py"].replace("info", "error")}, (("a.py", 1), [])),
        ({"a.py": '# log.info("%d parcels left the %s depot")\n"""%d parcels left the %s depot"""'}, (None, [])),
        ({"a.py": 'assert "12 parcels left the north depot" in caplog.text'}, (None, ["a.py"])),
        ({"a.py": 'log.info("parcels left")\nlog.info("%s depot", name)\nlog.info("%s", text)'}, (None, [])),
        ({"a.py": 'log.info("%d parcels left the %s depot late", n, name)'}, (None, [])),
    ],
)
def test_no_link_is_certain_unless_one_logging_call_fits(tmp_path, files, expected):
    code, candidates = link(tmp_path, files)
    assert (code, sorted(candidates)) == expected


def test_the_place_that_the_logger_printed_decides(tmp_path):
    record = json.dumps({"level": "info", "caller": "depot/b.go:2", "msg": "12 parcels left the north depot"})
    assert link(tmp_path, {"a.go": LOGGING["a.go"], "b.go": LOGGING["a.go"]}, record) == (("b.go", 2), [])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("INFO:root:cart 7 weighed", 1),
        ("INFO:shop.cart:cart weighed", 2),
        ("2026-03-14 10:00:00.000 | SUCCESS  | __main__:<module>:4 - parcel 7 sent", 4),
        ("2026-03-14 10:00:00.000 | INFO     | shop.a:send:8 - parcel 7 sent", 8),
    ],
)
def test_links_under_the_default_formats_of_logging_and_loguru(tmp_path, line, expected):
    source = 'log.info("cart %d weighed", n)\nlog.info("cart weighed")\n\nlogger.success("parcel {} sent", n)\n\n\n\n'
    assert link(tmp_path, {"a.py": source + 'logger.info("parcel {} sent", n)'}, line) == (("a.py", expected), [])


def test_a_missing_step_stands_out_from_rare_messages_by_its_steady_kin(tmp_path):
    steps = ["config read", "schema is current", "plugins found", "cache warm", "workers up", "listening now"]
    words = "amber birch cedar dune elm fern gorse heath iris juniper kelp larch moss nettle oak pine".split()

    def run(steps, rare):
        lines = [f"INFO boot: {each}" for each in steps]
        for word, times in rare:
            lines += ["INFO web: served"] * 60 + [f"INFO {word}.jobs: {word}{'!' * words.index(word)}"] * times
        return lines

    good = run(steps, [(word, 2) for word in words[:12]])
    first, *others = differences(tmp_path, good, run(steps[:3] + steps[4:], [(word, 1) for word in words[4:]]))
    assert (first.kind, first.template, first.clear, len(others) >= 8) == ("missing", "boot: cache warm", False, True)
    assert "5 others of its kind" in first.detail


def test_a_span_that_fails_is_one_difference_and_follows_its_cause(tmp_path):
    span = {"kind": Kind.SPAN, "message": "GET /pay", "duration": 2.0, "time": 1.7e9}
    cause = Event(kind=Kind.LOG, level=Level.WARNING, message="no rate", time=1.7e9 + 1, run="b")
    with Writer.open(tmp_path) as writer:
        writer.add([Event(**span, level=Level.INFO, run="a"), Event(**span, level=Level.ERROR, run="b"), cause])
    found = compare("a", "latest", io.BytesIO(), Repository(tmp_path))
    assert [(each.kind, each.template) for each in found.differences] == [("new", "no rate"), ("new", "GET /pay")]
    assert (found.bad.name, found.differences[1].detail) == ("b", "failed only in the failing run")


def test_long_records_leave_room_for_the_first_three_differences(tmp_path):
    def record(message):
        return json.dumps({"level": "info", "msg": message, "note": "x" * 500})

    usual, new = record("served"), ["queue is full", "disk, almost spent", "lease: lost"]
    differences(tmp_path, [usual] * 3, [line for each in new for line in (usual, record(each))])
    comparison = compare(str(tmp_path / "good.log"), str(tmp_path / "bad.log"), io.BytesIO(), Repository(tmp_path))
    shown = render_comparison(comparison, View(width=80))
    assert [f"new  {each}" in shown for each in new] == [True] * 3
