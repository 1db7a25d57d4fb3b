"""`flaky` on real commands with planted causes."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest
from preloaded import sleuth
from support import missing, require, shell, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.render.flaky import render_flaky
from sleuth.render.view import View
from sleuth.techniques.flaky.evidence import Evidence
from sleuth.techniques.flaky.investigation import _Investigation
from sleuth.techniques.flaky.locales import locale_variables
from sleuth.trials.lab import Conditions
from sleuth.trials.recipe import Recipe
from sleuth.workflows.flaky import flaky

UNITTEST = (sys.executable, "-m", "unittest")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Every step makes its fewest runs, however fast they are."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("PYTEST_", "PYTHONHASH", "LC_", "LANG"))]:
        if name != "PYTEST_DEBUG_TEMPROOT":
            monkeypatch.delenv(name)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("TZ", "UTC0")
    allowance = Evidence.allowance
    monkeypatch.setattr(Evidence, "allowance", lambda self, of, least, most, _: allowance(self, of, least, most, 0))


def investigate(files, *command, repeat=None, conditions=None, **options):
    root = write(Path.cwd(), files)
    return flaky(Recipe(command=command, **options), Repository(root), conditions or Conditions(), repeat)


def in_shell(line, **options):
    return investigate({}, require("sh"), "-c", line, **options)


def assert_reproduces(report):
    """In a shell, after Sleuth's temporary folder is gone."""
    assert report.confirmed
    assert report.next.command == report.reproducer.command
    assert report.reproducer.rate.failed == report.reproducer.rate.runs >= 4
    assert shell(report.reproducer.command, Path.cwd()).returncode == 1


def cases(**bodies):
    methods = "".join(f"    def test_{name}(self):\n        {body}\n" for name, body in bodies.items())
    return {"test_it.py": f"import unittest\nseen = []\nclass T(unittest.TestCase):\n{methods}"}


def test_a_pytest_polluter_is_named_with_what_it_leaked():
    files = {
        "shop.py": """
            import time
            RATES, STARTED = {"vip": 1, "staff": 2}, time.time()
            SIZES = {"S", "M", "L", "XL"}
            class Cart:
                tax = 1
        """,
        "conftest.py": "import pytest\n@pytest.fixture(scope='session')\ndef stock():\n    return [1]\n",
        "test_a.py": """
            import json, os, sys, shop
            def test_before(): pass
            def test_sale(stock):
                import email.message
                shop.RATES["vip"], shop.Cart.tax = 5, 2
                stock.clear()
                os.environ["API_TOKEN"] = "k8Xq2mZp7Lw4Rt9v"
                json.loads = print
                sys.path.append("plugins")
                sys.modules["billing"] = object()
                os.chdir("..")
            def test_after(): pass
        """,
        "test_b.py": "import shop\ndef test_rate(stock):\n    assert shop.RATES['vip'] == 1\n",
    }
    report = investigate(files, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", ".", repeat=1)
    assert (report.cause, report.polluters, report.dependence) == ("order", ("test_a.py::test_sale",), "fails-after")
    leaks = {each.name: (each.alone, each.after) for each in report.leaks}
    assert set(leaks) == {
        "shop.RATES['vip']",
        "shop.Cart.tax",
        "fixture stock",
        "os.environ['API_TOKEN']",
        "json.loads",
        "sys.path entry plugins",
        "sys.modules['billing']",
        "the working directory",
    }
    assert leaks["shop.RATES['vip']"] == ("1", "5")
    assert "k8Xq2mZp7Lw4Rt9v" not in repr(report)
    assert report.reproducer.command.endswith("no:cacheprovider test_a.py::test_sale test_b.py::test_rate")
    assert_reproduces(report)
    text = render_flaky(report, View(width=80))
    assert "leaked: shop.RATES['vip'] is 5, and 1 alone" in text
    assert len(text.split("\n")) <= 24


def test_two_tests_that_pollute_only_together_are_found_behind_a_broken_one():
    bodies = {"a": "1 / 0", "b": "seen.append(1)", "c": "pass", "d": "seen.append(1)", "e": "assert len(seen) < 2"}
    report = investigate(cases(**bodies), *UNITTEST, repeat=1)
    assert (report.cause, report.polluters) == ("order", ("test_it.T.test_b", "test_it.T.test_d"))
    assert any("test_it.T.test_a" in note for note in report.notes)
    assert_reproduces(report)


def test_a_passing_suite_is_reordered_to_find_a_test_that_needs_another():
    report = investigate(cases(a="seen.append(1)", b="pass", c="assert seen"), *UNITTEST, repeat=1)
    assert (report.cause, report.dependence) == ("order", "passes-only-after")
    assert (report.polluters, report.test, report.rate.failed) == (("test_it.T.test_a",), "test_it.T.test_c", 0)
    assert_reproduces(report)


def test_a_failure_that_is_constant_only_through_a_pinned_hash_seed():
    files = {"it.py": "assert hash('a') % 2 == hash('b') % 2"}
    seed = next(
        x for x in range(99) if write(Path.cwd(), files) and shell(f"PYTHONHASHSEED={x} python it.py", ".").returncode
    )
    report = investigate(files, require("env"), f"PYTHONHASHSEED={seed}", sys.executable, "it.py")
    assert (report.cause, report.rate.failed) == ("hash-seed", report.rate.runs)
    assert_reproduces(report)


def test_random_numbers_are_seeded_without_editing_the_command():
    files = {"it.py": "import random\nassert random.Random().random() < 0.5, random.random()"}
    report = investigate(files, require("sh"), "-c", f"'{sys.executable}' it.py")
    assert report.cause == "random-seed"
    assert_reproduces(report)


def test_a_time_zone_is_found_whether_it_breaks_the_command_or_mends_it(monkeypatch):
    line = 'test "$(date +%z)" = +0000'
    report = in_shell(line, repeat=3)
    assert (report.cause, report.rate.failed) == ("timezone", 0)
    assert_reproduces(report)
    monkeypatch.setenv("TZ", "JST-9")
    report = in_shell(line, repeat=3)
    assert (report.cause, report.rate.failed) == ("timezone", report.rate.runs)
    assert report.evidence[1].condition.startswith("with TZ=UTC")


def test_a_locale_that_is_not_installed_is_built_outside_the_project():
    if locale_variables("de_DE.UTF-8") is None:
        pytest.skip("The sources of the C library's locales are not installed")
    report = in_shell(f'test "$({require("locale")} decimal_point)" = .', repeat=3)
    assert (report.cause, report.evidence[0].condition) == ("locale", "with LC_ALL=de_DE.UTF-8")
    assert_reproduces(report)
    assert not list(Path.cwd().iterdir())


def test_a_command_that_cannot_bear_a_stall_depends_on_timing(monkeypatch):
    """It notices being continued, so that no clock decides this test."""
    if sys.platform == "win32":
        missing("SIGSTOP")
    monkeypatch.setattr("sleuth.techniques.flaky.variations.locales", lambda *_: ())
    report = in_shell("trap 'exit 1' CONT; sleep 0.05; sleep 0.05", repeat=2)
    assert (report.cause, report.evidence[0].condition) == ("timing", "with short stalls")
    assert report.reproducer.rate.failed


@pytest.fixture
def few_variations(monkeypatch):
    monkeypatch.setattr("sleuth.techniques.flaky.variations._LOCALES", ("C",))
    monkeypatch.setattr("sleuth.techniques.flaky.variations.timings", lambda *_, **__: ())


@pytest.mark.usefixtures("few_variations")
def test_without_a_cause_it_says_what_is_known():
    stable, broken = in_shell("true"), in_shell("exit 3", repeat=1)
    assert (stable.cause, stable.exit_status, stable.reproducer) == ("not-observed", 1, None)
    assert (stable.rate.runs, stable.rate.high) == (30, pytest.approx(0.116, abs=0.001))
    assert "below 12%" in stable.summary
    assert (broken.cause, broken.exit_status, broken.confirmed) == ("deterministic", 0, False)
    in_turns = in_shell("if test -e turn; then rm turn; echo bad $$; exit 1; fi; touch turn")
    assert (in_turns.cause, in_turns.exit_status) == ("unknown", 1)
    assert in_turns.rate.low < 0.5 < in_turns.rate.high


@pytest.mark.usefixtures("few_variations")
def test_a_file_that_outlives_a_run_is_pointed_out_and_reset_undoes_it():
    line = "test ! -e lock.txt && touch lock.txt"
    report = in_shell(line)
    assert report.cause == "unknown"
    assert "lock.txt" in report.notes[0]
    assert in_shell(line, reset="rm -f lock.txt", repeat=3).cause == "not-observed"


def test_a_command_that_runs_no_test_is_refused():
    with pytest.raises(SleuthError, match="no test ran"):
        investigate({}, *UNITTEST)


def test_a_search_that_is_cut_short_does_not_call_the_failure_deterministic():
    def progress(activity, *_):
        if activity.startswith("Trying seeds"):
            raise KeyboardInterrupt

    report = in_shell("exit 1", conditions=Conditions(progress=progress))
    assert (report.cause, report.exit_status, report.rate.runs) == ("unknown", 130, 3)
    assert "Interrupted" in render_flaky(report, View())


def test_the_command_line_gives_the_contracts_fields(tmp_path):
    line = 'test "$(date +%z)" = +0000'
    done = sleuth("flaky", "--json", "--repeat", 4, "--jobs", 2, "--", require("sh"), "-c", line, cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, report["cause"], report["polluters"], report["rate"]["failed"]) == (0, "timezone", [], 0)
    assert b"4 times" in done.stderr


def test_a_first_run_that_spoils_the_rest_ends_the_search_and_gets_a_reset():
    line = "test ! -e 'the lock' && : >'the lock'"
    report = in_shell(line, repeat=31)
    assert (report.cause, report.runs, report.summary[:23]) == ("unknown", 31, "The command passed once")
    _, _, option, reset, *rest = shlex.split(report.next.command)
    assert (option, rest[-1]) == ("--reset", line)
    assert shell(f"{reset} && {line}", Path.cwd()).returncode == 0


def test_a_broken_test_does_not_hide_one_that_fails_later(monkeypatch):
    monkeypatch.setattr(_Investigation, "_find", lambda self: None)
    count = "with open('runs', 'a') as runs: runs.write('x'); self.assertNotEqual(runs.tell(), 5)"
    report = investigate(cases(broken="self.fail()", seldom=count), *UNITTEST)
    assert (report.cause, report.test) == ("unknown", "test_it.T.test_seldom")
    assert any("test_broken failed in every run" in each for each in report.notes)
