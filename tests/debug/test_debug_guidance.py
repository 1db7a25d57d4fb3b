"""What `debug` and a case tell the user to do next, and what they take for the project."""

import json
from types import SimpleNamespace
from unittest import mock

import pytest
from debugging import CHECK, cases, investigate
from preloaded import sleuth
from support import commit, write

from sleuth.codebase.repository import Repository
from sleuth.trials.lab import Ending
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.store import Store
from sleuth.workflows.debug.command import resuming_line
from sleuth.workflows.debug.facts import places_of
from sleuth.workflows.debug.investigation import Investigation
from sleuth.workflows.debug.opening import folder_for

FAILS = {"check.sh": "echo error: no; exit 1\n"}
PLAN = '[hypotheses.H1]\r\nmechanism = "the total is stale"\r\n'


def test_no_suggested_command_holds_the_limit_of_the_first_runs(tmp_path):
    commit(tmp_path, "Start", {"check.sh": "true\n"})
    commit(tmp_path, "Break", {"check.sh": "echo 'TypeError: no total'; exit 1\n"})
    with mock.patch.object(Investigation, "_follow_the_table"):
        text = json.dumps(investigate(tmp_path, *CHECK, budget=45, repeat=2))
    assert "-- sh check.sh" in text and "--timeout" not in text


def test_a_hang_is_not_said_to_have_run_nothing(tmp_path):
    found = investigate(tmp_path, "sleep", "30", budget=1)
    assert "was stopped" in found["summary"] and "Nothing ran" not in json.dumps(found)


def test_ctrl_c_before_the_first_run_says_what_is_kept(tmp_path):
    write(tmp_path, FAILS)
    with mock.patch("sleuth.workflows.debug.opening.reproduce", side_effect=KeyboardInterrupt):
        found = investigate(tmp_path, *CHECK)
    assert found["ending"] == "interrupted" and f"The case {cases(tmp_path)[0]} is kept." in found["next"]["action"]
    assert investigate(tmp_path, *CHECK, repeat=1)["reproduction"]["failed"] == 1


@pytest.mark.parametrize("words", [("debug", "--time-budget", "0.5", "--case", "mine"), ("case", "open", "mine")])
def test_a_report_is_read_from_standard_input(tmp_path, words):
    write(tmp_path, FAILS)
    sleuth(*words, "--report", "-", "--repeat", "1", "--", *CHECK, cwd=tmp_path, stdin=b"KeyError: 'coupon'\n")
    assert "KeyError: 'coupon'" in (tmp_path / ".sleuth/cases/mine.jsonl").read_text()


def test_no_line_is_suggested_that_would_wait_for_a_report():
    assert resuming_line(("debug", "--report", "-", "make"), Recipe(command=("make",)), 9, Ending.INTERRUPTED) is None


def test_a_plan_that_is_not_committed_is_no_suspect_and_no_part_of_a_fix(tmp_path):
    commit(root := tmp_path / "shop", "Start", {"sample.toml": PLAN})
    write(root, {"notes/plan.toml": PLAN, "rates.toml": "gold = 1\n"})
    store = Store(root, tmp_path / "store")
    assert [*Repository(root).files] == sorted(store.entries(store.snapshot)) == ["rates.toml", "sample.toml"]


@pytest.mark.parametrize(
    ("hunks", "wanted"),
    [
        ("a.py:f a.py:f", "f in a.py"),
        ("a.py a.py:f a.py:g", "f and g in a.py"),
        ("a.py:f b.py a.py:g", "f and g in a.py, and in b.py"),
        ("a.py:f b.py:g c.py d.py", "f in a.py, and in g in b.py, and in 2 more files"),
    ],
)
def test_a_cause_names_each_file_once(hunks, wanted):
    parts = (each.partition(":") for each in hunks.split())
    assert places_of(SimpleNamespace(path=path, symbol=symbol or None) for path, _, symbol in parts) == wanted


@pytest.mark.parametrize(
    "option", ["--deselect=tests/test_mail.py::test_send", "--ignore tests/slow", "--junitxml=out/a.xml"]
)
def test_a_case_is_named_for_what_runs_and_not_for_an_option(tmp_path, monkeypatch, option):
    monkeypatch.chdir(tmp_path)
    recipe = Recipe(command=("pytest", "tests/test_cart.py", *option.split()))
    assert folder_for(recipe, Repository(tmp_path), None).name.startswith("test-cart-")
