"""The verdict, from a real test runner."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from preloaded import sleuth_json
from support import commit, write

from sleuth.trials.statistics import rarest_excluded

HEAD = """
import pathlib

STATE = []
RUNS = pathlib.Path(__file__).parent.parent / "runs"


def count():
    with RUNS.open("a") as file:
        file.write("x")
    return len(RUNS.read_text())

"""
STEADY = "def test_fine():\n    pass\n\ndef test_it():\n    assert count() == 0\n"
FLAKY = "def test_it():\n    assert count() % 2 == 0\n"
POLLUTED = "def test_first():\n    STATE.append(1)\n\ndef test_it():\n    assert not STATE\n"


def run(tmp_path, tests, *options, arguments=()):
    commit(tmp_path / "project", "First", {"test_it.py": HEAD + tests})
    command = (sys.executable, "-m", "pytest", *arguments)
    return sleuth_json("run", *options, "--", *command, cwd=tmp_path / "project")


@pytest.mark.parametrize(
    ("tests", "verdict"),
    [
        (STEADY, "deterministic"),
        (FLAKY, "intermittent"),
        ("def test_it():\n    assert count() > 1\n", "intermittent"),
        (POLLUTED.replace("append(1)", "append(1)\n    assert False"), "deterministic"),
    ],
    ids=["steady", "flaky", "first time only", "a failing polluter"],
)
def test_the_verdict_feeds_triage(tmp_path, tests, verdict):
    check_verdict(run(tmp_path, tests), verdict)


def test_a_test_that_passes_alone_is_order_dependent_and_not_to_be_repeated_alone(tmp_path):
    write(tmp_path / "project", {"seen.py": "ALL = []\ndef size():\n    return len(ALL)\n"})
    tests = "import seen\ndef test_a():\n    seen.ALL.append(1)\ndef test_b():\n    assert seen.size() == 0\n"
    result = run(tmp_path, tests)
    check_verdict(result, "order-dependent")
    assert "--repeat" not in json.dumps([result["test_failure"], result["triage"]["technique"]])
    assert "HIGH" not in [each["confidence"] for each in result["suspects"]]


def check_verdict(result, verdict):
    reproduction = result["reproduction"]
    assert reproduction["verdict"] == verdict
    assert reproduction["runs"] >= 3
    is_steady = verdict == "deterministic"
    assert (reproduction["failed"] == reproduction["runs"]) == is_steady
    assert (result["triage"]["class"] != "timing-race") == is_steady
    assert result["test_failure"]["refusal"] == (None if is_steady else "INTERMITTENT")


def test_a_flaky_test_beside_a_steady_one_is_named(tmp_path):
    reproduction = run(tmp_path, "def test_broken():\n    assert False\n\n" + FLAKY)["reproduction"]
    assert (reproduction["verdict"], reproduction["test"]) == ("deterministic", "test_it.py::test_broken")
    assert "test_it.py::test_it passed in another run" in reproduction["meaning"]


def test_repeat_1_holds_a_runner_to_one_run(tmp_path):
    assert run(tmp_path, STEADY, "--repeat", 1)["reproduction"]["verdict"] == "failed-once"
    assert (tmp_path / "runs").read_text() == "x"


@pytest.mark.parametrize(
    ("tests", "arguments"),
    [
        (STEADY, ["--bogus"]),
        (STEADY, ["-k", "nothing"]),
        ("import pytest\n\ndef test_it():\n    pytest.skip()\n", []),
        ("import gone\n", []),
    ],
    ids=["bad option", "none selected", "all skipped", "broken import"],
)
def test_nothing_ran_is_neither_a_pass_nor_a_failure(tmp_path, tests, arguments):
    result = run(tmp_path, tests, arguments=arguments)
    assert (result["reproduction"]["verdict"], result["reproduction"]["failed"]) == ("nothing-ran", 0)
    assert not result["passed"]


@given(st.integers(1, 250))
def test_an_event_at_the_stated_rate_is_missed_one_time_in_twenty(runs):
    assert (1 - rarest_excluded(runs)) ** runs == pytest.approx(0.05)
