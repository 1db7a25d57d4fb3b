"""A suggested line works when it is pasted where the user stands, and acts on the project that was meant."""

import json
import os
import shlex
from pathlib import Path

import pytest
from preloaded import sleuth as run_sleuth
from preloaded import sleuth_json
from support import commit, git, shell, users_variables, write

import sleuth
from sleuth.case.guidance import kept_in
from sleuth.codebase.repository import Repository
from sleuth.repair.shelf import Shelved
from sleuth.techniques.report import Step
from sleuth.triage.rerun import suite_near, whole_suite

SHOP = "services/shop"
FILES = {
    f"{SHOP}/pyproject.toml": "",
    f"{SHOP}/cart.py": "def total(prices):\n    gross = sum(prices)\n    return gross + 1\n",
    f"{SHOP}/test_cart.py": (
        "import unittest\n\nfrom cart import total\n\n\nclass Cart(unittest.TestCase):\n"
        "    def test_total(self):\n        self.assertEqual(total([1]), 1)\n"
    ),
    "docs/cart.md": "Prices add up.\n",
    # Seen from docs, it has the suspect's path.
    f"docs/{SHOP}/cart.py": "\n",
}
FAILURE = """\
======================================================================
FAIL: test_total (test_cart.Cart.test_total)
----------------------------------------------------------------------
Traceback (most recent call last):
  File "test_cart.py", line 8, in test_total
    self.assertEqual(total([1]), 1)
AssertionError: 2 != 1
"""
WEB = {"services/web/package.json": '{"scripts": {"test": "node --test"}}'}


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    """It holds a repository, a linked worktree of that, and a copy without git."""
    top = tmp_path_factory.mktemp("standpoints").resolve()
    commit(top / "my repo", "Open the shop", FILES)
    git(top / "my repo", "worktree", "add", "-q", "--detach", "../work tree")
    write(top / "no git", FILES)
    return top


def pasted(line, folder):
    """The JSON of a Sleuth command, and the folder that the line leaves the user in."""
    move, _, rest = line.rpartition(" && ")
    folder = Path(shell(f"{move} && pwd", folder).stdout.strip()) if move else folder
    words = shlex.split(rest)[1:]
    at = words.index("--") if "--" in words else len(words)
    done = run_sleuth(*words[:at], "--json", *words[at:], cwd=folder, env={"PATH": users_variables()["PATH"]})
    return json.loads(done.stdout), folder


PLACES = [("my repo", "my repo/docs"), ("my repo", "."), ("work tree", f"my repo/{SHOP}"), ("no git", "no git/docs")]


@pytest.mark.parametrize(("root", "here"), [*PLACES[2:], (f"my repo/{SHOP}", "my repo")])
def test_the_values_of_the_right_function_are_watched(top, monkeypatch, root, here):
    monkeypatch.chdir(top / here)
    found = sleuth.diagnose(FAILURE, top / root)
    watched, folder = pasted(found.triage.experiments[0].command, top / here)
    assert watched["stages"][-1]["rows"][0]["values"] == {"gross": "1"}
    words = shlex.split(watched["next"]["command"])
    monkeypatch.chdir(folder)
    assert Repository.open(words[3] if words[2] == "--repo" else None).root == top / root
    assert shell(f"{found.test_failure.rerun.partition(' && ')[0]} && pwd", top / here).stdout.endswith(f"{SHOP}\n")


@pytest.mark.parametrize(("root", "here"), PLACES)
def test_git_searches_the_whole_project(top, monkeypatch, root, here):
    monkeypatch.chdir(top / here)
    step = sleuth.diagnose("total() gives 12 instead of 11.", top / root).triage.technique
    assert f"{SHOP}/cart.py:1:def total" in shell(step.command, top / here).stdout


def test_a_template_names_its_file_from_here(top, monkeypatch):
    monkeypatch.chdir(top / "my repo/docs")
    line = sleuth.diagnose("total() gives 12 instead of 11.").triage.technique.template
    script = f"import sys; sys.path.insert(0, '../{SHOP}'); import cart; cart.total([5])"
    watched, _ = pasted(line.replace("CMD", shlex.join(["python3", "-B", "-c", script])), Path.cwd())
    assert watched["stages"][-1]["rows"][0]["values"] == {"gross": "5"}


def test_the_way_up_from_a_linked_folder_is_one_that_a_shell_follows(top, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(top / "my repo/docs")
    monkeypatch.chdir(tmp_path / "link")
    monkeypatch.setenv("PWD", str(tmp_path / "link"))
    way = Repository(top / "my repo").way_to(SHOP)
    assert shell(f"cd link && cd {shlex.quote(way)} && pwd", tmp_path).stdout == f"{top}/my repo/{SHOP}\n"


@pytest.mark.parametrize(
    ("more", "here", "line"),
    [
        ({}, "docs", f"cd ../{SHOP} && sleuth run -- python -m pytest"),
        (WEB, SHOP, "sleuth run -- python -m pytest"),
        (WEB | {"services/web/lib/a.js": ""}, "services/web/lib", "sleuth run -- npm test"),
        ({"package.json": WEB["services/web/package.json"]}, SHOP, "sleuth run -- python -m pytest"),
        ({"go.mod": "", "a/a_test.go": ""}, "docs", "cd .. && sleuth run -- go test ./..."),
        (WEB, "", None),
    ],
)
def test_the_suite_is_that_of_the_nearest_project(tmp_path, monkeypatch, more, here, line):
    monkeypatch.chdir(write(tmp_path, FILES | more | {".git": "gitdir: gone"}) / here)
    suite = suite_near(Repository.open())
    assert (suite.to("run") if suite else None) == line
    assert whole_suite(Repository.open(), SHOP) == "python -m pytest"


def test_a_case_is_followed_from_outside_and_stays_the_case(tmp_path):
    root, check = tmp_path / "my repo", {f"{SHOP}/check.sh": "grep -q right answer || { echo 'error: no'; exit 1; }\n"}
    commit(root, "Start", check | {f"{SHOP}/answer": "right\n"})
    commit(root, "Slip", {f"{SHOP}/answer": "wrong\n"})
    pasted("sleuth case open slip --repeat 3 -- sh check.sh", root / SHOP)
    refused = sleuth_json("verify", "--case", "slip", "--repo", root, cwd=tmp_path)["error"]["message"]
    assert shell(f"{refused.rpartition(': ')[2]} && ls", tmp_path).stdout.split() == ["answer", "check.sh"]
    shown, _ = pasted("sleuth case show slip --repo 'my repo'", tmp_path)
    found, folder = pasted(shown["shortcut"]["command"], tmp_path)
    assert "+wrong" in shell(found["next"]["command"], folder).stdout
    assert "`sleuth fix --case=slip -- sh check.sh`" in found["next"]["action"]
    assert not os.path.lexists(tmp_path / ".sleuth")


def test_the_expected_file_is_found_after_a_change_of_folder(tmp_path):
    write(tmp_path, {"shop/say.sh": 'echo "${MODE:-right}"\n', "shop/want": "right\n", "there.env": "MODE=wrong\n"})
    found, _ = pasted("sleuth env there.env --repo shop --expected shop/want -- sh say.sh", tmp_path)
    again, _ = pasted(found["next"]["command"].replace("env MODE=wrong ", ""), tmp_path)
    assert again["reproduction"]["verdict"] == "passed"


def test_what_a_capture_holds_is_asked_of_its_own_project(tmp_path):
    found, _ = pasted("sleuth run --capture --repo shop -- false", write(tmp_path, {"shop/a.txt": ""}))
    assert found["capture"]["command"] == f"sleuth logs --run {found['capture']['run']} --repo {tmp_path / 'shop'}"


def test_after_a_run_the_suspected_change_is_handed_to_fix(tmp_path):
    cart = f"{SHOP}/cart.py"
    commit(tmp_path, "Open the shop", FILES | {cart: FILES[cart].replace(" + 1", "")})
    write(tmp_path, FILES)
    found, _ = pasted("sleuth run --repeat 1 --timeout 50 -- python3 -B -m unittest", tmp_path / SHOP)
    assert found["test_failure"]["command"] == "sleuth fix --timeout 50 -- python3 -B -m unittest"


def test_a_verified_script_is_followed_by_the_suite_of_its_own_project(tmp_path):
    commit(tmp_path, "Open the shop", FILES | WEB | {f"{SHOP}/answer": "wrong\n"})
    write(tmp_path, {f"{SHOP}/answer": "right\n"})
    found, _ = pasted("sleuth verify -- grep -q right answer", tmp_path / SHOP)
    assert found["next"]["command"] == "sleuth verify --suite 'python -m pytest' -- grep -q right answer"


def test_only_a_command_that_can_be_recorded_gets_the_case():
    step = kept_in("a.1", Step("Or `sleuth fix -- x`, not `sleuth run`.", "sleuth flaky -- sh -c 'sleuth run -- x'"))
    assert step == Step(
        "Or `sleuth fix --case=a.1 -- x`, not `sleuth run`.", "sleuth flaky --case=a.1 -- sh -c 'sleuth run -- x'"
    )


@pytest.mark.parametrize(
    ("folder", "here", "start"),
    [(SHOP, f"my repo/{SHOP}", ""), (SHOP, "my repo/docs", f"cd ../{SHOP} && "), ("", ".", "")],
)
def test_an_option_is_checked_where_it_was_found(top, monkeypatch, folder, here, start):
    monkeypatch.chdir(top / here)
    shelved = Shelved(symptom=None, case=None, verify="sleuth verify -- sh check.sh", options=(), folder=folder)
    option = f"--repo '{top}/my repo' " * (here == ".")
    assert shelved.verify_from_here(Repository(top / "my repo")) == f"{start}sleuth verify {option}-- sh check.sh"
