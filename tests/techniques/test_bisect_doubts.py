"""A plain bisection doubts what `debug` does, and a case gains no level from it."""

import os
import time

import pytest
from support import commit

from sleuth.case.findings import applied
from sleuth.codebase.repository import Repository
from sleuth.render.bisect import render_bisection
from sleuth.render.view import View
from sleuth.techniques.bisect.investigation import BisectOptions
from sleuth.trials.lab import Conditions
from sleuth.trials.recipe import Recipe
from sleuth.workflows.bisect import bisect

CHECK = '. ./lib.sh\n[ $total = $(cat total.golden) ] || { echo "error: wrong total"; exit 1; }\n'
START = {"check.sh": CHECK, "lib.sh": "total=3\n", "total.golden": "3\n", ".gitignore": "local.cfg\n"}


def bisected(root, monkeypatch):
    monkeypatch.chdir(root)
    report = bisect(
        Recipe(command=("sh", "check.sh")), Repository(root), BisectOptions(deterministic=True), Conditions()
    )
    return report, applied("bisect", report, is_this_failure=True), " ".join(render_bisection(report, View()).split())


@pytest.mark.parametrize(
    ("edit", "doubt"),
    [
        ({"total.golden": "4\n"}, "check"),
        ({"lib.sh": "total=$(cat local.cfg)\n"}, "ignored-file"),
        ({"lib.sh": "total=4; echo $total >local.cfg\n"}, None),
    ],
)
def test_the_commit_is_named_but_only_a_cause_is_confirmed(tmp_path, monkeypatch, edit, doubt):
    commit(tmp_path, "Start", START)
    culprit = commit(tmp_path, "Edit", edit | {"local.cfg": "4\n"})
    os.utime(tmp_path / "local.cfg", (time.time() + 5,) * 2)
    report, entry, screen = bisected(tmp_path, monkeypatch)
    assert (report.culprit.commit, report.doubt) == (culprit, doubt)
    assert report.confirmed == bool(entry.intervention) == ("confirmed:" in screen) == (doubt is None)
    assert ("But that" in screen) == ("But that" in entry.summary) == ("sleuth fix" not in screen) == bool(doubt)


def test_a_failure_that_ends_by_itself_has_no_culprit(tmp_path, monkeypatch):
    down = f'echo >>{tmp_path}/runs; [ $(wc -l <{tmp_path}/runs) -gt 2 ] || {{ echo "error: refused"; exit 1; }}\n'
    commit(root := tmp_path / "shop", "Start", START | {"check.sh": down})
    for number in range(3):
        commit(root, "Edit", {"lib.sh": f"total={number}\n"})
    report, entry, screen = bisected(root, monkeypatch)
    assert (report.culprit, report.doubt, entry.intervention, entry.localizes) == (None, "gone", None, False)
    assert "ended by itself" in screen and "began with" not in screen
