"""The change-point search, by seeded simulation, and what it must know of a query."""

import codecs
import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, commit, git

from sleuth.cli import console
from sleuth.codebase.changes.before import commits_before
from sleuth.render.sparkline import histogram, sparkline
from sleuth.telemetry.remote import counters, promql
from sleuth.telemetry.remote.shifts import shifts

SIMULATION = runpy.run_path(str(ROOT / "benchmarks" / "metric_changes.py"))


def test_noise_of_every_kind_is_seldom_called_a_change():
    alarms = {name: SIMULATION["false_alarms"](name, 12) for name in SIMULATION["NOISE"]}
    assert sum(alarms.values()) <= 3 and max(alarms.values()) <= 1, alarms


def test_planted_changes_are_found_and_placed():
    results = {name: SIMULATION["hits"](name, 8) for name in SIMULATION["CHANGES"]}
    assert all(found >= 6 for _, found in results.values()), results
    assert all(within >= found - 1 for within, found in results.values()), results


@pytest.mark.parametrize(
    ("values", "window", "expected"),
    [
        ([0] * 357 + [9] * 3, 1, [357]),
        ([0] * 100 + [9] + [0] * 100, 1, []),
        ([0] * 100 + [9] * 5 + [0] * 100, 5, []),
        ([0] * 100 + [2, 4, 6, 8] + [10] * 100, 5, [100]),
        ([1] * 100 + [5] * 100 + [9] * 100, 1, [100, 200]),
        ([1] * 100 + [None] * 50 + [5] * 100, 1, [150]),
        (([0] * 20 + [5] * 10) * 12, 1, []),
        ([1e6] * 100 + [1e6 + 1] * 100, 1, []),
        (list(range(300)), 1, []),
    ],
    ids=["just now", "spike", "burst", "ramp", "stairs", "gap", "hourly job", "trifle", "line"],
)
def test_clean_shapes(values, window, expected):
    assert [each.at for each in shifts(values, window)] == expected


@pytest.mark.filterwarnings("error")
@given(
    st.lists(st.tuples(st.none() | st.floats(allow_nan=False, allow_infinity=False), st.integers(1, 40)), max_size=12),
    st.integers(1, 6),
)
def test_any_series_gives_ordered_bounds_and_one_bar_a_point(runs, window):
    values = [value for value, length in runs for _ in range(length)]
    assert all(0 <= each.earliest < each.at <= each.latest < len(values) for each in shifts(values, window))
    assert len(sparkline(values)) == len(values)


def test_a_sparkline_starts_at_zero_and_shows_the_least_value_above_it():
    assert [sparkline(each) for each in ([0, 1, None, 5000], [99, 100], [0, 0], [-1, 1])] == ["▁▂ █", "██", "▁▁", "▁█"]


@pytest.mark.parametrize(
    ("query", "window", "raw"),
    [
        ("rate(a[1m30s]) / rate(b[5m])", 300, False),
        ('sum(a_total{path=~"/x-[9h]"}) # [2d]', 0, True),
        ("irate(a{b='c'}[5m])", 0, False),
        ("max_over_time(a[1h:5m])", 3600, False),
        ("job:errors:rate5m", 300, False),
    ],
)
def test_what_a_query_says_of_its_window(query, window, raw):
    assert (promql.window_of(query), promql.is_raw(query)) == (window, raw)


def test_a_gauge_is_no_counter_whatever_its_name():
    assert not counters.is_counter([5, 6, 5, 7, 6, 8, 7], by_name=True)
    assert not counters.is_counter([1] * 50 + [2] * 50, by_name=False)
    assert counters.rates([10, 20, 3, 13, None, 33], 10, 1) == ((None, 1, None, 1, None, None), 1)


def test_a_merged_branch_counts_as_its_merge(tmp_path):
    assert commits_before(tmp_path, 2e9, 5) == ()
    commit(tmp_path, "Start", date="@1700000000 +0000")
    git(tmp_path, "switch", "-qc", "side")
    commit(tmp_path, "Written early", date="@1700000100 +0000")
    git(tmp_path, "switch", "-q", "main")
    git(tmp_path, "merge", "--no-ff", "-m", "Merge", "side", env={"GIT_COMMITTER_DATE": "@1700000900 +0000"})
    assert [each.subject for each in commits_before(tmp_path, 1700000500, 5)] == ["Start"]
    assert [each.subject for each in commits_before(tmp_path, 1700000900, 5)] == ["Merge", "Start"]


def test_a_sparkline_keeps_its_shape_on_a_console_without_bars():
    codecs.register_error("plain", console._stand_in)
    assert sparkline(range(8)).encode("cp1252", "plain") == b".:-=+*#@"
    assert f"{histogram([0, 0, 1, 0, 900, 0])} · a".encode("ascii", "plain") == b"__:_@_ | a"
