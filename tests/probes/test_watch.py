import json
import sys

import pytest
from preloaded import sleuth
from support import require, users_variables, write

ETL = """
    def load():
        rows = [{"id": 1}, {"id": 2}, {"id": 3}]
        return rows

    def join(rows, tags):
        joined = [row for row in rows for tag in tags if tag == row["id"]]
        return joined

    def report(rows):
        for row in rows:
            print(row["id"])

    report(join(load(), [1, 2, 2, 3]))
"""


def watch(root, *words):
    return sleuth("probes", "watch", *words, cwd=root, env=users_variables())


def test_it_finds_the_stage_where_the_data_goes_wrong(tmp_path):
    root = write(tmp_path, {"etl.py": ETL})
    stages = "etl.py:3 rows etl.py:7 joined etl.py:10 rows".split()
    done = watch(root, *stages, "--expect", "len(value) == 3", "--", sys.executable, "etl.py")
    assert done.returncode == 0
    assert done.stdout.decode().split("\n")[:11] == [
        "`len(value) == 3` holds up to etl.py:3, and stops holding at stage 2, etl.py:7.",
        "The command passed.",
        "",
        "1  etl.py:3  1 hit  expectation holds",
        "   rows: 3 items",
        "   rows = [{'id': 1}, {'id': 2}, {'id': 3}]",
        "",
        "2  etl.py:7  1 hit  expectation fails at 1",
        "   joined: 4 items, 1 duplicate",
        "   joined = [{'id': 1}, {'id': 2}, {'id': 2}, {'id': 3}]",
        "",
    ]


def test_repeated_values_are_counted_in_node(tmp_path):
    root = write(tmp_path, {"a.js": "const ids = [1, 2, 2, 3];\nfor (const id of ids) {\n  id;\n}\n"})
    words = ["a.js:3", "id", "ids", "--when", "id > 1", "--expect", "value < 3", "--json"]
    report = json.loads(watch(root, *words, "--", require("node"), "a.js").stdout)
    (stage,) = report["stages"]
    assert (report["breaks_at"], stage["reached"], stage["hits"], stage["breaches"]) == (1, 4, 3, 1)
    assert [(row["values"]["id"], row["count"]) for row in stage["rows"]] == [("2", 2), ("3", 1)]
    assert [(each["longest"], each["duplicates"], each["repeats"]) for each in stage["measures"]] == [
        (None, None, 1),
        (4, 1, 2),
    ]


def test_the_failing_test_is_watched_alone(tmp_path):
    tests = "def test_a():\n    assert half(2)\ndef test_b():\n    assert half(0)\ndef half(n):\n    return n / 2\n"
    root = write(tmp_path, {"test_half.py": tests})
    words = ["test_half.py:6", "n", "test_half.py:1", "--json", "--", sys.executable, "-m", "pytest"]
    report = json.loads(watch(root, *words).stdout)
    assert (report["test"], report["outcome"]) == ("test_half.py::test_b", "failed")
    assert report["stages"][0]["rows"] == [{"values": {"n": "0"}, "count": 1}]
    assert report["summary"] == "The command never reached test_half.py:1."


def test_an_expectation_that_raises_or_a_lost_stream_never_reads_as_holding(tmp_path):
    root = write(tmp_path, {"a.py": "import os\nn = 1\nos._exit(0)\n"})
    for expect, summary in (("len(value)", "The probe at a.py:3 failed"), ("value", "more may have been lost")):
        done = watch(root, "a.py:3", "n", "--expect", expect, "--", sys.executable, "a.py")
        assert done.returncode == 1 and summary in done.stdout.decode() and b"holds" not in done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rows"], "is not a place"),
        (["etl.py:4", "rows"], "the nearest line that can be probed is 5"),
        (["elt.py:3"], "there is no file elt.py"),
        (["etl.py:3", "rows.pop()"], "calls pop()"),
        (["etl.py:3", "rows", "--expect", "value = 3"], "assigns"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(tmp_path, words, message):
    done = watch(write(tmp_path, {"etl.py": ETL}), *words, "--", "sh", "-c", "echo > ran")
    assert (done.returncode, (tmp_path / "ran").exists()) == (2, False)
    assert message in " ".join(done.stderr.decode().split())
