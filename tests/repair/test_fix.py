import shlex
import sys
from types import SimpleNamespace

import pytest
from carts import RIGHT, TESTS, UNITTEST, WRONG, cart, edit, fails_at_times
from preloaded import sleuth, sleuth_json
from support import commit, git, require, write

from sleuth.codebase.repository import Repository
from sleuth.codebase.saving import replace_all
from sleuth.errors import SleuthError
from sleuth.render.fix import render_fixes
from sleuth.render.view import View
from sleuth.repair.options import FixReport, Option, RegressionTest, Touched
from sleuth.repair.proposal import Approach, Edit, Source, edited
from sleuth.repair.verification.model import Verdict
from sleuth.techniques.report import Step
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.workflows.fix.account import _notes, step_with_options
from sleuth.workflows.fix.finding import Finder, FixOptions, Known

CHECK = ("sh", "-c", '[ "$(grep -c "^limit = 10" limits.conf)" = 1 ]')
LIMITS = "\ufeffretries = 2\r\nlimit = 10\r\n\fname = shop\r\n"


def fix(root, *options, command=UNITTEST):
    return sleuth_json("fix", *options, "--", *command, cwd=root)


def regressed(root, good=LIMITS, bad=None):
    require("grep")
    commit(root, "Start", {"limits.conf": good.encode()})
    commit(root, "Tune", {"limits.conf": (bad or good.replace("10", "1").replace("= 2", "= 3")).encode()})
    commit(root, "Describe", {"README": "A shop"})
    return root


def test_a_slip_is_mended_in_a_cr_only_file_in_a_folder_without_git(tmp_path):
    wrong, right = (each.replace("\n", "\r").encode() for each in (WRONG, RIGHT))
    write(tmp_path, {"cart.py": wrong, "test_cart.py": TESTS})
    found = fix(tmp_path)
    assert found["options"][0]["verdict"] == "verified" and (tmp_path / "cart.py").read_bytes() == wrong
    assert found["summary"].endswith("may only fit what the command checks.")
    [line] = (at for at, each in enumerate(WRONG.splitlines(), 1) if each not in RIGHT.splitlines())
    assert line > 1 and found["options"][0]["touches"] == [{"path": "cart.py", "start": line, "end": line}]
    done = sleuth(*shlex.split(found["next"]["command"])[1:], cwd=tmp_path)
    assert done.returncode == 0 and (tmp_path / "cart.py").read_bytes() == right


@pytest.mark.parametrize(
    ("source", "suite", "action", "line"),
    [
        (Source.SEARCH, None, "`sleuth fix --apply 1` applies", "--suite 'python -m pytest' -- python shop.py"),
        (Source.REVERT, None, "Apply it. Then run the project's other tests", "--apply 1"),
        (Source.SEARCH, "pytest", "Apply it only if", "--apply 1"),
    ],
)
def test_a_guess_that_the_projects_tests_have_not_seen_is_not_the_next_thing_to_apply(
    tmp_path, monkeypatch, source, suite, action, line
):
    monkeypatch.chdir(write(tmp_path, {"test_cart.py": TESTS}))
    sample = SimpleNamespace(targets=[""], shown=SimpleNamespace(listed=None))
    with Lab.opened(Repository(tmp_path), Conditions(), None) as lab:
        finder = Finder(lab, Recipe(command=("python", "shop.py")), FixOptions(suite=suite), Conditions(), Known())
        finder.repairer = SimpleNamespace(verified=[], sample=sample)
        is_guess = source is Source.SEARCH
        finder.offers = [
            SimpleNamespace(option=SimpleNamespace(number=1, source=source, silences=False, is_guess=is_guess))
        ]
        step = step_with_options(finder)
        assert action in step.action and step.command == f"sleuth fix {line}"
        finder.recipe = Recipe(command=("python", "-m", "pytest"))
        assert "other tests" not in step_with_options(finder).action


@pytest.mark.parametrize(
    ("path", "guesses", "note"),
    [("A.java", 0, "Small edits are searched only in"), ("a.go", 0, ""), ("a.go", 1, ""), ("a.go", 2, "Rival edits")],
)
def test_the_notes_say_why_there_is_no_edit_and_that_rivals_may_all_be_wrong(path, guesses, note):
    offers = [SimpleNamespace(option=SimpleNamespace(silences=False, is_guess=True, diff=""))] * guesses
    clues = SimpleNamespace(suspects=[SimpleNamespace(path=path)])
    finder = SimpleNamespace(repairer=object(), premise=None, gate=None, clues=clues, offers=offers)
    assert [each[: len(note)] for each in _notes(finder)] == [note] * bool(note)


def test_a_revert_takes_back_only_the_guilty_line_in_any_language(tmp_path):
    [option] = fix(regressed(tmp_path), command=CHECK)["options"]
    assert (option["source"], option["touches"]) == ("revert", [{"path": "limits.conf", "start": 2, "end": 2}])
    assert git(tmp_path, "status", "--porcelain") == ""
    (tmp_path.parent / "fix.diff").write_bytes(option["diff"].encode())
    git(tmp_path, "apply", str(tmp_path.parent / "fix.diff"))
    assert (tmp_path / "limits.conf").read_bytes() == LIMITS.replace("= 2", "= 3").encode()


def test_a_line_that_was_edited_again_has_only_the_guilty_change_undone(tmp_path):
    later = b"# Limits\r\nretries = 3\r\nlimit = 1  # for each day\r\n\fname = shop\r\n"
    commit(regressed(tmp_path), "Explain", {"limits.conf": later})
    assert fix(tmp_path, "--apply", "1", command=CHECK)["applied"] == 1
    assert (tmp_path / "limits.conf").read_bytes() == later.replace(b"= 1 ", b"= 10 ")


def test_a_commit_that_also_changed_the_line_ends_has_only_its_guilty_line_undone(tmp_path):
    good = "".join(f"key{at} = on\n" for at in range(40)) + "limit = 10\n"
    regressed(tmp_path, good, good.replace("t = 10", "t = 1").replace("\n", "\r\n"))
    [option] = fix(tmp_path, "--apply", "1", command=CHECK)["options"]
    assert option["touches"] == [{"path": "limits.conf", "start": 41, "end": 41}]
    assert (tmp_path / "limits.conf").read_bytes() == good.replace("\n", "\r\n").encode()
    assert sleuth_json("fix", "--apply", "1", cwd=tmp_path)["error"]["message"].startswith("Option 1 is applied")


def test_line_ends_that_are_the_fault_are_taken_back_and_checked_by_a_run_if_never_committed(tmp_path):
    require("grep")
    commit(tmp_path, "Start", {"limits.conf": b"a = 1\nlimit = 10\n"})
    write(tmp_path, {"limits.conf": b"a = 1\r\nlimit = 10\r\n"})
    found = fix(tmp_path, "--apply", "1", command=("grep", "-qx", "limit = 10", "limits.conf"))
    assert found["next"]["command"].startswith("sleuth run ")
    assert (tmp_path / "limits.conf").read_bytes() == b"a = 1\nlimit = 10\n"


def test_apply_refuses_a_file_that_has_changed_and_an_unknown_number(tmp_path):
    assert sleuth_json("fix", "--apply", "1", cwd=regressed(tmp_path))["error"]["code"] == "no-options"
    fix(tmp_path, command=CHECK)
    assert sleuth_json("fix", "--apply", "3", cwd=tmp_path)["error"]["code"] == "bad-argument"
    edit(tmp_path, "limits.conf", "shop", "store")
    mine = (tmp_path / "limits.conf").read_bytes()
    assert sleuth_json("fix", "--apply", "1", cwd=tmp_path)["error"]["code"] == "file-changed"
    assert (tmp_path / "limits.conf").read_bytes() == mine


def test_an_option_with_a_secret_is_neither_shown_nor_stored_but_can_be_applied(tmp_path):
    secret = "Zq8v2LmX91bTr4Kd"
    good = f"api_token = '{secret}'\n"
    regressed(tmp_path, good, "api_token = ''\n")
    command = ("sh", "-c", 'grep -q "[a-z]\'$" limits.conf')
    found = sleuth("fix", "--json", "--", *command, cwd=tmp_path)
    assert b'"verified"' in found.stdout and secret.encode() not in found.stdout + found.stderr
    assert sleuth_json("fix", "--apply", "1", cwd=tmp_path)["error"]["code"] == "not-kept"
    assert fix(tmp_path, "--apply", "1", command=command)["applied"] == 1
    assert (tmp_path / "limits.conf").read_text() == good


def test_a_revert_that_breaks_another_test_is_no_option(tmp_path):
    tests = "import unittest\nfrom cart import LIMIT\n\nclass T(unittest.TestCase):\n"
    tests += "    def test_old(self):\n        self.assertEqual(LIMIT, 'low')\n"
    cart(tmp_path, "LIMIT = 'low'\n", tests)
    tests += "    def test_raised(self):\n        self.assertEqual(LIMIT, 'high')\n"
    commit(tmp_path, "Raise the limit", {"cart.py": "LIMIT = 'high'\n", "test_cart.py": tests})
    done = sleuth("fix", "--apply", "1", "--", *UNITTEST, cwd=tmp_path)
    assert done.returncode == 1 and done.stdout.startswith(b"No fix found") and b"Nothing is edited." in done.stdout
    assert b"not a fix: cart.py:1" in done.stdout and b"Regression" in done.stdout


def test_a_script_gets_a_regression_test_and_a_guard_says_that_it_silences(tmp_path):
    code = "def city(user):\n    return user['address']['city']\n"
    main = "from users import city\n\nprint(city({'name': 'a', 'address': None}))\n"
    commit(tmp_path, "Start", {"users.py": code, "main.py": main})
    found = fix(tmp_path, command=(sys.executable, "main.py"))
    guard = next(each for each in found["options"] if each["touches"][0]["path"] == "users.py")
    assert guard["silences"] and f"+++ b/{guard['regression_test']['path']}" in guard["diff"]
    sleuth("fix", "--apply", str(guard["number"]), cwd=tmp_path)
    assert (tmp_path / guard["regression_test"]["path"]).exists()


def test_small_edits_are_not_searched_where_one_would_pass_by_luck(tmp_path):
    require("cut")
    root = cart(tmp_path / "project")
    found = fix(root, command=("sh", "-c", fails_at_times(tmp_path / "runs", "10")))
    assert found["options"] == [] and "search" not in found["tried"] and "by luck" in found["notes"][0]


def test_a_passing_command_has_nothing_to_fix(tmp_path):
    require("true")
    assert "no failure to fix" in fix(cart(tmp_path), command=("true",))["summary"]


@pytest.mark.parametrize(("old", "new"), [(b"", b"a"), (b"aa", b"aaa"), (b"abab", b"ab"), (b"abc", b"xbz")])
def test_the_edit_between_two_texts_makes_one_of_the_other(old, new):
    assert edited(old, [Edit.between("file", old, new)]) == new


def test_files_are_made_removed_and_replaced_all_or_none(tmp_path):
    write(tmp_path, {"a": "1", "b": "2"})
    edits = {"a": (b"1", b"3"), "new/c": (None, b"4")}
    with pytest.raises(SleuthError):
        replace_all(tmp_path, {**edits, "b": (b"other", None)})
    assert {each.name: each.read_text() for each in tmp_path.rglob("*") if each.is_file()} == {"a": "1", "b": "2"}
    replace_all(tmp_path, {**edits, "b": (b"2", None)})
    assert {each.name: each.read_text() for each in tmp_path.rglob("*") if each.is_file()} == {"a": "3", "c": "4"}


def test_a_full_screen_keeps_the_first_risk_and_names_each_new_test():
    diff = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n-a\n-b\n+c\n+d\n"
    given = {"approach": Approach.QUICK, "source": Source.SEARCH, "verdict": Verdict.VERIFIED, "diff": diff}
    given |= {"touches": (Touched(path="a.py", start=1, end=2),), "title": "Edit", "kind": "", "why": "", "proof": ""}
    test = RegressionTest(path="test_a.py", finding="")
    options = [Option(number=n, risk=f"Risk {n}.", silences=n > 1, regression_test=test, **given) for n in (1, 2, 3)]
    screen = render_fixes(FixReport(summary="3", symptom="x", options=tuple(options), next=Step("a", "b")), View())
    assert "Risk 1." in screen and "with a test in test_a.py" in screen and screen.count("\n") < 24
