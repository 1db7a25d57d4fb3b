"""`fix --case` after the case's own bisection."""

from dataclasses import replace

import pytest
from preloaded import sleuth, sleuth_json
from support import commit, git, require, write

from sleuth.case import bisections
from sleuth.codebase.repository import Repository
from sleuth.techniques.bisect import model
from sleuth.techniques.report import Step
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.fixing import for_the_case
from sleuth.workflows.fix.finding import FixOptions

CHECK = ("sh", "-c", 'grep -q "^limit = 10" limits.conf')


def test_it_is_reused_only_while_the_recipe_the_history_and_the_blamed_file_hold(tmp_path, monkeypatch):
    require("grep")
    monkeypatch.chdir(tmp_path)
    commit(tmp_path, "Start", {"limits.conf": "limit = 10\n", "other.conf": "a = 1\n"})
    commit(tmp_path, "Tune", {"limits.conf": "limit = 1\n"})
    sleuth("case", "open", "low", "--", *CHECK, cwd=tmp_path)
    assert sleuth_json("bisect", "--case", "low", "--deterministic", cwd=tmp_path)["confirmed"]

    def is_reused(**changes):
        recipe = replace(Recipe(command=CHECK), **changes)
        return for_the_case("low", Repository(tmp_path), FixOptions(), recipe).bisection is not None

    assert is_reused() and not is_reused(command=("true",))
    assert not is_reused(setup="true")
    write(tmp_path, {"limits.conf": "# Limits\nlimit = 1\n"})
    assert not is_reused()
    write(tmp_path, {"limits.conf": "limit = 1\n", "other.conf": "a = 2\n"})

    done = sleuth("fix", "--case", "low", cwd=tmp_path)
    assert b"bisection still holds" in done.stderr and b"Revert limits.conf:1" in done.stdout
    git(tmp_path, "commit", "--amend", "-m", "Tune again")
    assert not is_reused()
    # The tree is dirty, but the fault is committed.
    applied = sleuth_json("fix", "--case", "low", "--apply", "1", cwd=tmp_path)
    assert applied["next"]["command"] == "sleuth verify --case low"


@pytest.mark.parametrize(
    ("fields", "is_kept"),
    [
        ({}, True),
        ({"next": Step("Search further back.", "sleuth bisect")}, False),
        ({"result": model.Result.UNFINISHED}, False),
        ({"result": model.Result.FOUND, "doubt": model.Doubt.GONE}, False),
        ({"tested": ()}, False),
    ],
)
def test_only_a_final_answer_about_the_working_tree_is_kept(tmp_path, fields, is_kept):
    commit(tmp_path, "Start", {"a.py": ""})
    tested = model.Tested(commit=None, subject="", author="", date="", failed=1, passed=0, skipped=None, seconds=None)
    report = model.Bisection(summary="", result=model.Result.NO_GOOD_COMMIT, tested=(tested,))
    assert bool(bisections.kept(replace(report, **fields), Repository(tmp_path))) is is_kept
