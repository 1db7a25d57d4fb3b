"""What must not be called ruled out, a cause or a fix: a skipped test, a stale file, a history that was not seen."""

import os
import time
from collections import Counter

import pytest
from debugging import CHECK, investigate, regressed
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
    return investigate(root, *CHECK, repeat=1)["findings"][0]


def bisected(root):
    return sleuth_json("bisect", "--deterministic", "--", *CHECK, cwd=root)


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


def test_a_program_that_counts_skipped_rows_still_passes():
    assert not skips_instead(totals_in("2 failed, 3 skipped"), totals_in("0 failed, 3 skipped"))


def test_a_commit_that_stops_skipping_a_test_is_no_cause_and_its_revert_no_fix(tmp_path):
    commit(tmp_path, "Start", {"check.sh": RUNNER, "lib.sh": "slow=\n"})
    commit(tmp_path, "Switch on", {"lib.sh": "slow=1\n"})
    found = bisected(tmp_path)
    assert found["culprit"] is None and found["tested"][-1]["skipped"] == "a test that failed was skipped"
    write(tmp_path, {"lib.sh": "slow=\n"})
    assert sleuth_json("verify", "--", *CHECK, cwd=tmp_path)["verdict"] == "test-weakened"


def test_a_variable_without_which_the_test_is_skipped_is_no_cause(tmp_path):
    write(tmp_path, {"check.sh": RUNNER, "lib.sh": "slow=${QUICK-1}\n", "other.env": "QUICK=\n"})
    found = sleuth_json("env", "other.env", "--", *CHECK, cwd=tmp_path)
    assert not (found["causes"] or found["intermittent"]) and "was skipped, which proves nothing" in found["summary"]


@pytest.mark.parametrize("name", ["PYTHONOPTIMIZE", "SHOP_QUICK"])
def test_a_variable_that_may_only_switch_the_check_off_says_so(tmp_path, name):
    script = f'[ -z "${name}" ] && {FAILS}\n[ -z "$SHOP_QUICK" ] || echo Skipping the totals\n'
    write(tmp_path, {"check.sh": script, "other.env": f"{name}=1\n"})
    assert "But where it passes" in sleuth_json("env", "other.env", "--", *CHECK, cwd=tmp_path)["summary"]


@pytest.mark.parametrize(("test", "verdict"), [("rates b", "inconclusive"), ('"after all" hook', "verified")])
def test_a_test_that_no_longer_runs_is_not_cured(tmp_path, test, verdict):
    report = f"  1 failing\n\n  1) {test}:\n     Error: no rate\n      at Context.<anonymous> (test/lib.js:1:1)\n"
    check = '. ./lib.sh\necho "  1 passing (1ms)"\n[ $kinds = a ] || { cat report.txt; exit 1; }\n'
    commit(tmp_path, "Start", {"check.sh": check, "lib.sh": "kinds=ab\n", "report.txt": report})
    write(tmp_path, {"lib.sh": "kinds=a\n"})
    found = sleuth_json("verify", "--", *CHECK, cwd=tmp_path)
    assert (found["verdict"], bool(found["cured"])) == (verdict, verdict == "verified")


def test_two_silent_failures_are_not_called_alike(tmp_path):
    write(tmp_path, {"check.sh": '[ "$SHOP_MODE" = fast ]\n', "other.env": "SHOP_MODE=slow\n"})
    found = sleuth_json("env", "other.env", "--", *CHECK, cwd=tmp_path)
    assert (found["verdict"], found["alike"]) == ("both-fail", False)


def test_what_was_varied_to_no_confirmed_effect_is_not_ruled_out(tmp_path, monkeypatch):
    rate = Rate.of("under load", 1, 2)
    nothing = FlakyReport(summary="No.", cause=Cause.UNKNOWN, confirmed=False, rate=rate, tried=(rate,))
    monkeypatch.setitem(TECHNIQUES, "flaky", Performer(FlakyReport, lambda *_: nothing))
    write(tmp_path, {"check.sh": "true\n"})
    found = finding(tmp_path)
    assert (found["ruled_out"], found["evidence"]) == ([], ["No effect was confirmed under load."])


def test_a_shallow_clone_rules_out_no_regression(tmp_path):
    regressed(tmp_path / "whole", later=1)
    git(tmp_path, "clone", "--depth", "2", (tmp_path / "whole").as_uri(), "shallow")
    found = finding(tmp_path / "shallow")
    assert not rules_out(found, "a regression") and found["evidence"][0].endswith("It may be an older regression.")


def test_a_stale_database_is_not_blamed_on_the_commit_that_changed_its_schema(tmp_path):
    check = f". ./lib.sh\n[ -e $db ] || echo $schema >$db\n[ $(cat $db) = $schema ] || {FAILS}\n"
    commit(tmp_path, "Start", {"check.sh": check, "lib.sh": "db=a.db\n\n\nschema=1\n", ".gitignore": "*.db\nmine.sh\n"})
    commit(tmp_path, "Add a column", {"lib.sh": "db=a.db\n\n\nschema=2\n", "a.db": "1\n", "other.db": ""})
    # The command cannot start without the one ignored file, and passes without the other.
    write(tmp_path, {"mine.sh": "#!/bin/sh\nsh check.sh\n"})
    (tmp_path / "mine.sh").chmod(0o755)
    found = sleuth_json("bisect", "--deterministic", "--", "./mine.sh", cwd=tmp_path)
    assert not found["confirmed"] and found["objection"].endswith("passes today without a.db, which git ignores.")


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
    assert bisected(tmp_path)["next"]["action"].startswith("Is .env right?")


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
    found = bisected(tmp_path)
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
        ("", "os.mkdir('/tmp/out')", "outside the project"),
        ("    except Exception:", "    except KeyError:", "what is caught"),
        ("", "from shop import total", None),
        ("", "if date.today() > END:", "the clock"),
        ("if date.today() > END:", "if date.today() < END:", None),
    ],
)
def test_a_commit_that_may_only_have_met_or_exposed_a_fault_says_so(tmp_path, removed, added, caveat):
    write(tmp_path, {"shop.py": ""})
    told = {"start": 1, "end": 1, "event": Event.EDITED, "symbol": None, "omitted_lines": 0, "now": None}
    hunk = model.Change(path="shop.py", removed=(removed,), added=(added,), **told)
    bad = model.Tested(commit="1" * 40, subject="", author="", date="", failed=1, passed=0, skipped=None, seconds=None)
    found = model.Bisection(summary="", result=model.Result.FOUND, hunks=(hunk,), first_bad=bad)
    said = scrutiny._catches_less(found) or scrutiny._newly_outside(found, Repository(tmp_path))
    assert caveat in said if caveat else said is None
