"""`sleuth metrics` against a real Prometheus."""

import json
import math
import time
from datetime import UTC, datetime
from itertools import accumulate

import numpy as np
import pytest
from preloaded import sleuth, sleuth_json
from remote_servers import listening, prometheus
from support import commit, shell, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.render.metrics import render_metrics
from sleuth.render.view import View
from sleuth.workflows.metrics import metrics

END = int(time.time()) // 3600 * 3600
START = END - 6 * 3600
BROKE = END - 2 * 3600
SCRAPES = range(START - 600, END + 1, 30)
RANGE = {"since": str(START), "until": str(END)}
ERRORS = "sum by (route) (rate(http_errors_total[5m]))"


def counter(seed, rate, reset=None, scrapes=SCRAPES):
    counts = np.random.default_rng(seed).poisson([rate(at) * scrapes.step for at in scrapes])
    totals = dict(zip(scrapes, map(float, accumulate(counts)), strict=True))
    return [(at, total - (totals[reset] if reset and at >= reset else 0)) for at, total in totals.items()]


def stored():
    def named(name, **labels):
        return {"__name__": name, "job": "shop", **labels}

    def broken(at):
        return 3 if at > BROKE else 0.2

    yield named("http_errors_total", route="/checkout"), counter(1, broken, reset=START + 3600)
    yield named("http_errors_total", route="/cart"), counter(2, lambda _: 0.5, reset=BROKE + 1800)
    yield named("http_errors_total", route="/search"), counter(3, lambda _: 0.002)
    yield named("jobs_done"), counter(4, broken, reset=START + 3600)
    yield named("slow_total"), counter(5, broken, scrapes=range(START, END, 120))
    yield named("replies_total", code="200"), counter(6, lambda _: 5)
    yield named("replies_total", code="500"), counter(7, lambda _: 1, scrapes=range(BROKE, END, 30))
    yield named("ratio"), [(at, math.nan if at % 600 == 0 else 0.5) for at in SCRAPES if not BROKE < at < BROKE + 3000]
    yield named("up"), [(at, float(not BROKE < at <= BROKE + 900)) for at in SCRAPES]
    yield named("logins", user="ada@example.com", api_key="k7Hq2Lm9Xw4Zp8Rt", note="\x1b[2Jhi"), [(END, 1.0)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with prometheus(tmp_path_factory.mktemp("prometheus"), list(stored())) as running:
        yield running


@pytest.fixture
def ask(server, tmp_path):
    return lambda query, **options: metrics(query, server[0], Repository(tmp_path), **RANGE | options)


def changes(series):
    return [each.direction for each in series.changes]


def test_the_server_listens_on_loopback_alone(server):
    assert listening(server[1]) == [server[0].removeprefix("http://")]


def test_it_finds_the_rise_and_the_commits_before_it(server, tmp_path):
    def at(moment):
        return datetime.fromtimestamp(moment, UTC).isoformat()

    root = tmp_path / "the shop"
    old = commit(root, "Start", date=at(START - 86400))
    culprit = commit(root, "Retry payments", {"pay.py": "RETRIES = 9"}, date=at(BROKE - 600))
    commit(root, "Too late to be the cause", date=at(BROKE + 1800))
    options = (ERRORS, "--since", START, "--until", END, "--repo", root)
    variables = {"SLEUTH_PROMETHEUS_URL": f"{server[0]}/graph?g0.expr=up"}
    first, *others = sleuth_json("metrics", *options, env=variables)["series"]
    (change,) = first["changes"]
    assert first["labels"] == {"route": "/checkout"}
    assert [each["changes"] for each in others] == [[], []]
    assert BROKE - 300 <= change["earliest"] <= BROKE < change["latest"] <= BROKE + 300
    assert (change["before"], change["after"]) == pytest.approx((0.2, 3), rel=0.15)
    assert [each["commit"] for each in change["commits"]] == [culprit, old]

    done = sleuth("metrics", *options, env=variables)
    text = done.stdout.decode()
    assert done.returncode == 0
    assert text.startswith("Rose from 0.") and "1 of 3 series changed" in text and "▁▁" in text and "██" in text
    assert "min before  Retry payments" in text and "Too late" not in text
    assert "pay.py" in shell(text.splitlines()[-1], tmp_path).stdout


@pytest.mark.parametrize("query", ["http_errors_total", "sum(http_errors_total)", "jobs_done"])
def test_a_raw_counter_becomes_a_rate_and_its_resets_are_no_change(ask, query):
    first, *others = ask(query).series
    assert first.counter and first.resets and changes(first) == ["rose"]
    assert first.changes[0].earliest <= BROKE < first.changes[0].latest
    assert not any(each.changes for each in others)


def test_a_step_shorter_than_the_scrape_interval(ask):
    (series,) = ask("slow_total", step="30s").series
    assert changes(series) == ["rose"]
    assert series.changes[0].after == pytest.approx(3, rel=0.1)


def test_an_outage_has_a_start_and_an_end_and_the_start_leads(ask):
    report = ask("up")
    assert [(each.time - BROKE, each.after) for each in report.series[0].changes] == [(60, 0), (960, 1)]
    assert render_metrics(report, View()).startswith("Fell from 1 to 0 at")
    assert "--repo" in report.notes[-1]


def test_a_series_that_begins_late_appeared_only_if_another_was_there_before(ask):
    first, other = ask("rate(replies_total[5m])").series
    assert (first.labels["code"], changes(other)) == ("500", [])
    assert (changes(first)[0], first.changes[0].time) == ("appeared", BROKE + 60)
    alone = ask("sum(rate(replies_total{code='500'}[5m]))")
    assert "appeared" not in changes(alone.series[0])
    assert any("There is data only from" in each for each in alone.notes)


def test_gaps_nan_and_infinities_are_no_values_and_no_change(ask):
    report = ask("ratio")
    assert set(report.series[0].values) == {None, 0.5} and not report.series[0].changes
    assert any("NaN" in each for each in report.notes)
    assert render_metrics(report, View()).startswith("No change")
    assert "no values" in render_metrics(ask("up / 0"), View())
    assert render_metrics(ask("up", since=str(END - 60)), View()).startswith("Too few points")


def test_labels_are_redacted_and_inert(ask):
    report = ask("logins")
    assert report.series[0].labels["note"] == "hi"
    assert "ada@" not in repr(report) and "k7Hq" not in repr(report)


def test_a_long_query_is_posted_and_many_series_fit_one_screen(ask):
    report = ask(" or ".join(f'label_replace(up * {n}, "copy", "{n}", "", "")' for n in range(1, 100)), step="3m")
    lines = render_metrics(report, View(width=80)).splitlines()
    assert len(report.series) == 99
    assert len(lines) < 24 and max(map(len, lines)) <= 80 and "more series rows" in lines[-1]


def test_an_empty_result_is_a_negative_answer(server, tmp_path):
    done = sleuth("metrics", "rate(absent_total[30s])", "--prometheus", server[0], "--json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, report["series"], len(report["notes"])) == (1, [], 3)


@pytest.mark.parametrize(
    ("query", "options", "code", "words"),
    [
        ("rate(up[5m]", {}, "bad-query", "unclosed left parenthesis"),
        ("up[5m]", {}, "bad-query", "Wrap the range"),
        ("http_errors_total + on (job) replies_total", {}, "bad-query", "many-to-one"),
        (" ", {}, "bad-argument", "empty"),
        ("up", {"step": "1s"}, "bad-argument", "at least 2s"),
        ("up", {"step": "soon"}, "bad-argument", "--step"),
        ("up", {"since": str(END + 1)}, "bad-argument", "before --until"),
    ],
)
def test_mistakes_are_named(ask, query, options, code, words):
    with pytest.raises(SleuthError, match=words) as raised:
        ask(query, **options)
    assert raised.value.code == code


def test_the_repository_cannot_choose_the_address(server, tmp_path):
    write(tmp_path, {"sleuth.toml": f'prometheus = "{server[0]}"', ".env": f"SLEUTH_PROMETHEUS_URL={server[0]}"})
    assert "--prometheus URL" in sleuth_json("metrics", "up", cwd=tmp_path)["error"]["message"]
