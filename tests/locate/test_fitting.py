import json
import subprocess
import sys

import numpy as np
import pytest
from support import ROOT, commit

from sleuth.locate.scores import MOST_FROM_ONE_FILE, Scores


@pytest.fixture
def fitting(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return __import__("fitting")


def test_the_regression_recovers_the_weights_that_made_the_data(fitting):
    random, true = np.random.default_rng(1), np.array([2.0, -1.0, -1.0])
    groups = []
    for _ in range(2000):
        rows = random.random((6, 3))
        groups.append((rows, np.eye(6)[np.argmax(rows @ true + random.gumbel(size=6))]))
    found = fitting.softmax_regression(groups, np.zeros(3), np.array([False, True, False]), 0.01)
    assert found == pytest.approx([2, -1, 0], abs=0.25)


def test_files_appear_in_their_own_order_and_none_fills_the_list():
    scores = Scores.of(np.zeros(31), np.array([1.0, 0.0]), np.array([0, 30]), 0)
    assert np.exp(scores.joint).sum() == pytest.approx(1)
    assert scores.file_of_row[scores.order()][0] == 0
    sure = Scores.of(-np.arange(31) / 100, np.array([6.0, 0.0]), np.array([0, 30]), 0)
    assert sure.order()[MOST_FROM_ONE_FILE] == 30


def test_the_script_fits_weights_from_a_cases_file(tmp_path):
    files = {
        f"{word}.py": f"def {word}():\n    return 1\n\ndef other():\n    return {word}\n" for word in ("tax", "mail")
    }
    cases = []
    for project in ("a/one", "a/two"):
        head = commit(tmp_path / project.replace("/", "+"), "Start", files)
        for path in files:
            changed = {"files": [path], "functions": [{"path": path, "start": 1, "end": 2}]}
            report = f"{path[:-3]} returns the wrong value"
            cases.append({"id": project[2:] + path, "repo": project, "commit": head, "report": report, **changed})
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    arguments = ["cases.jsonl", "--clones", ".", "--features", "kept", "--output", "weights.json"]
    done = subprocess.run([sys.executable, ROOT / "benchmarks/fit.py", *arguments], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout)["left_out"]["cases"]["function@1"] == 100
    assert json.loads((tmp_path / "weights.json").read_text())["file"]["names.path"] > 0
