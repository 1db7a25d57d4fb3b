"""A run in which no test was selected."""

import sys

import pytest
from preloaded import sleuth_json
from support import write

import sleuth


@pytest.mark.parametrize(
    "tally",
    ["3 deselected in 0.02s", "no tests ran in 0.01s", "Ran 0 tests in 0.000s", "ok  a/b 0.002s [no tests to run]"],
)
def test_a_runners_time_is_no_complaint_of_slowness(tmp_path, tally):
    assert sleuth.diagnose(tally, tmp_path).triage.class_ == "unclassified"


def test_run_sends_the_user_to_the_selection(tmp_path):
    write(tmp_path, {"test_a.py": "def test_a():\n    pass\n"})
    triage = sleuth_json("run", "--", sys.executable, "-m", "pytest", "-q", "-k", "zzz", cwd=tmp_path)["triage"]
    assert (triage["class"], triage["technique"]["name"]) == ("unclassified", "test selection")
