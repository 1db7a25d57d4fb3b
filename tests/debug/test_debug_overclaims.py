"""What must not be called ruled out, a cause or a fix: a skipped test, a stale file, a history that was not seen."""

import os
import time
from collections import Counter

import pytest
from debugging import CHECK, investigate, regressed, steps
from preloaded import sleuth_json
from support import commit, git, write

from sleuth.codebase.changes.patch import Event
from sleuth.codebase.repository import Repository
from sleuth.techniques.bisect import model
from sleuth.techniques.bisect.ignored import needed_to_fail
from sleuth.techniques.flaky.model import Cause, FlakyReport, Rate
from sleuth.trials.model import Outcome
from sleuth.trials.totals import skips_instead, totals_in
from sleuth.workflows import scrutiny
from sleuth.workflows.debug.steps import TECHNIQUES, Performer

FAILS = '{ echo "error: wrong total"; exit 1; }'
RUNNER = """. ./lib.sh
[ "$slow" ] || { echo '1 passed, 1 skipped in 0.01s'; exit 0; }
echo '1 failed, 1 passed in 0.01s'; exit 1
"""


def finding(root):
    found = investigate(root, *CHECK, repeat=1)
    return found["findings"][0] | {"steps": steps(found)}


def rules_out(found, what):
    return any(each.startswith(what) for each in found["ruled_out"])


@pytest.mark.parametrize(
    ("text", "totals"),
    [
        ("# tests 4\n# pass 2\n# fail 1\n# skipped 1\n# todo 0\n", (2, 1, 1)),
        ("ℹ pass 2\r\nℹ fail 1\r\nℹ skipped 0\r\nℹ todo 1\r\n", (2, 1, 1)),
        ("  2 passing (3ms)\n  1 pending\n  1 failing\n", (2, 1, 1)),
        ("==== 1 failed, 2 passed, 1 skipped, 3 warnings in 0.02s ====\n", (2, 1, 1)),
        ("Ran 4 tests in 0.001s\n\nFAILED (errors=1, skipped=1)\n", (2, 1, 1)),
        ("Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 2 passed, 4 total\n", (2, 1, 1)),
        (" Test Files  1 failed (1)\n      Tests  1 failed | 2 passed | 1 skipped (4)\n", (2, 1, 1)),
        ("test result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured\n", (2, 1, 1)),
        ("4 examples, 1 failure, 1 pending\n", (2, 1, 1)),
        ("4 runs, 9 assertions, 0 failures, 1 errors, 1 skips\n", (2, 1, 1)),
        ("Imported 3 rows, 1 skipped\n", (0, 0, 0)),
    ],
)
def test_the_totals_of_a_runner_are_read(text, totals):
    assert tuple(totals_in(text)[each] for each in ("passed", "failed", "skipped")) == totals


@pytest.mark.parametrize(
    ("passed", "skipped", "is_skipped"), [(2, 2, True), (1, 3, True), (0, 1, True), (3, 1, False), (1, 2, False)]
)
def test_a_skipped_test_is_told_from_a_cured_one_and_from_an_older_suite(passed, skipped, is_skipped):
    assert skips_instead(Counter(passed=2, failed=1, skipped=1), Counter(passed=passed, skipped=skipped)) == is_skipped


def test_a_commit_that_stops_skipping_a_test_is_no_cause_and_its_revert_no_fix(tmp_path):
    commit(tmp_path, "Start", {"check.sh": RUNNER, "lib.sh": "slow=\n"})
    commit(tmp_path, "Switch on", {"lib.sh": "slow=1\n"})
    found = finding(tmp_path)
    assert found["level"] < 3 and "a test that failed was skipped" in found["evidence"][0]
    write(tmp_path, {"lib.sh": "slow=\n"})
    assert sleuth_json("verify", "--", *CHECK, cwd=tmp_path)["verdict"] == "test-weakened"


def test_a_variable_without_which_the_test_is_skipped_is_no_cause(tmp_path, monkeypatch):
    write(tmp_path, {"check.sh": RUNNER, "lib.sh": "slow=$RUN_SLOW\n"})
    monkeypatch.setenv("RUN_SLOW", "1")
    found = finding(tmp_path)
    assert not found["variables"] and "flaky" not in found["steps"]
    assert "was skipped, which proves nothing" in found["steps"]["env"]["summary"]


def test_two_silent_failures_do_not_rule_out_the_variables(tmp_path, monkeypatch):
    write(tmp_path, {"check.sh": '[ "$SHOP_MODE" = fast ]\n'})
    monkeypatch.setenv("SHOP_MODE", "slow")
    assert finding(tmp_path)["ruled_out"] == []


def test_what_was_varied_to_no_confirmed_effect_is_not_ruled_out(tmp_path, monkeypatch):
    rate = Rate.of("under load", 1, 2)
    nothing = FlakyReport(summary="No.", cause=Cause.UNKNOWN, confirmed=False, rate=rate, tried=(rate,))
    monkeypatch.setitem(TECHNIQUES, "flaky", Performer(FlakyReport, lambda *_: nothing))
    write(tmp_path, {"check.sh": "true\n"})
    found = finding(tmp_path)
    assert (found["ruled_out"], found["evidence"]) == ([], ["No effect was confirmed under load."])


def test_a_shallow_clone_rules_out_no_regression(tmp_path):
    regressed(tmp_path / "whole")
    git(tmp_path, "clone", "--depth", "2", (tmp_path / "whole").as_uri(), "shallow")
    found = finding(tmp_path / "shallow")
    assert not rules_out(found, "a regression") and found["evidence"][0].endswith("It may be an older regression.")


def test_a_stale_database_is_not_blamed_on_the_commit_that_changed_its_schema(tmp_path):
    check = f". ./lib.sh\n[ -e $db ] || echo $schema >$db\n[ $(cat $db) = $schema ] || {FAILS}\n"
    commit(tmp_path, "Start", {"check.sh": check, "lib.sh": "db=a.db\n\n\nschema=1\n", ".gitignore": "*.db\n"})
    commit(tmp_path, "Add a column", {"lib.sh": "db=a.db\n\n\nschema=2\n", "a.db": "1\n", "other.db": ""})
    found = finding(tmp_path)
    assert found["level"] < 3 and found["evidence"][0].endswith("passes without a.db, which git ignores.")


def test_settings_that_choose_a_service_are_never_taken_away(tmp_path):
    files = {"a.db": "", "_version.py": "", ".env": "DB_HOST=test\n", "a.json": '{"apiHost": 1}', "b": "redis://x"}
    write(tmp_path, files)
    removed = set()

    def without(paths):
        removed.update(paths)
        if "_version.py" in paths:
            return Outcome.ANOTHER_FAILURE
        return Outcome.PASSED if "a.db" in paths else Outcome.SAME_FAILURE

    assert needed_to_fail(tmp_path, [*files], without) == ["a.db"] and removed == {"a.db", "_version.py"}
    in_turn = iter((Outcome.PASSED, Outcome.SAME_FAILURE) * 9)
    assert needed_to_fail(tmp_path, ["a.db"], lambda _: next(in_turn)) == []
    in_turn = iter((Outcome.PASSED, *(Outcome.PASSED, Outcome.SAME_FAILURE) * 9))
    assert needed_to_fail(tmp_path, ["a.db"], lambda _: next(in_turn)) == []


def test_a_variable_of_a_newer_dotenv_file_is_not_blamed_on_the_commit_that_reads_it(tmp_path):
    check = f". ./.env\n. ./lib.sh\n[ $fee = 0 ] || {FAILS}\n"
    commit(tmp_path, "Start", {"check.sh": check, "lib.sh": "fee=0\n", ".gitignore": ".env\n"})
    commit(tmp_path, "Allow a fee", {"lib.sh": "fee=${SHOP_FEE:-0}\n", ".env": "DB_HOST=test\nSHOP_FEE=2\n"})
    os.utime(tmp_path / ".env", (time.time() + 5,) * 2)
    found = finding(tmp_path)
    assert found["question"].startswith("Is .env right?") and rules_out(found, "most variables outside .env")


def test_a_failure_that_a_clean_copy_lacks_points_at_the_checkout(tmp_path):
    commit(tmp_path, "Start", {"check.sh": f"[ ! -e build/old ] || {FAILS}\n", ".gitignore": "build/\n"})
    commit(tmp_path, "Note", {"notes.txt": "", "build/old": ""})
    found = finding(tmp_path)
    assert found["evidence"][0].startswith("It passes on a clean copy") and "your checkout" in found["question"]


def test_what_only_a_scratch_tree_lacks_is_neither_confirmed_nor_ruled_out(tmp_path):
    reads = "fee=$(cat build/fee) || exit 1\n"
    check = f". ./lib.sh\n[ $fee = 0 ] || {FAILS}\n"
    commit(tmp_path, "Start", {"check.sh": check, "lib.sh": "fee=0\n", ".gitignore": "build/\n"})
    commit(tmp_path, "Read the build", {"lib.sh": reads, "build/fee": "1\n"})
    found = sleuth_json("bisect", "--deterministic", "--", *CHECK, cwd=tmp_path)
    assert not found["confirmed"] and "the lack of build/fee" in found["objection"]
    commit(root := tmp_path / "always", "Start", {"check.sh": check, "lib.sh": reads, ".gitignore": "build/\n"})
    commit(root, "Note", {"notes.txt": "", "build/fee": "1\n"})
    found = finding(root)
    assert not rules_out(found, "a regression") and "followed another failure" in found["evidence"][0]


@pytest.mark.parametrize(
    ("removed", "added", "caveat"),
    [
        ("", "import money", "today's money"),
        ("from money import add", "from money import plus", None),
        ("", "import json", None),
        ("", "from shop import total", None),
        ("", "if date.today() > END:", "the clock"),
        ("if date.today() > END:", "if date.today() < END:", None),
    ],
)
def test_a_commit_that_newly_relies_on_a_package_or_the_clock_may_have_passed_then(tmp_path, removed, added, caveat):
    write(tmp_path, {"shop.py": ""})
    told = {"start": 1, "end": 1, "event": Event.EDITED, "symbol": None, "omitted_lines": 0, "now": None}
    hunk = model.Change(path="shop.py", removed=(removed,), added=(added,), **told)
    bad = model.Tested(commit="1" * 40, subject="", author="", date="", failed=1, passed=0, skipped=None, seconds=None)
    found = model.Bisection(summary="", result=model.Result.FOUND, hunks=(hunk,), first_bad=bad)
    said = scrutiny._newly_outside(found, Repository(tmp_path))
    assert caveat in said if caveat else said is None
