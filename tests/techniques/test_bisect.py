"""Bisection of real repositories."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from preloaded import sleuth
from support import commit, git, require, shell, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.render.bisect import render_bisection
from sleuth.render.view import View
from sleuth.techniques.bisect.investigation import BisectOptions
from sleuth.trials.lab import Conditions
from sleuth.trials.recipe import Recipe
from sleuth.workflows.bisect import bisect

PYTEST = (sys.executable, "-m", "pytest", "-q")
CHECK = ("sh", "check.sh")
SCRIPT = '. ./lib.sh\n[ "$total" = 3 ] || { echo "wrong total" >&2; exit 1; }\n'


def lib(a=1, b=2, note="", tail=""):
    return f"a={a}\n# one\n# {note}\n# two\nb={b}\n# three\ntotal=$((a + b))\n{tail}"


@pytest.fixture
def root(tmp_path, monkeypatch):
    folder = tmp_path / "shop"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return folder


def found(root, command=CHECK, *, jobs=1, recipe=None, deterministic=True, **options):
    chosen = BisectOptions(deterministic=deterministic, **options)
    return bisect(Recipe(command=tuple(command), **(recipe or {})), Repository(root), chosen, Conditions(jobs=jobs))


def places(report):
    return [(each.path, each.start, each.end) for each in report.hunks]


def filler(root, count, name="notes.txt"):
    return [commit(root, f"Note {number}", {name: f"{time.time_ns()}\n"}) for number in range(count)]


def state_of(root):
    """Every file's content, git's own included."""
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_the_commit_the_hunk_and_where_it_is_now(root):
    good = commit(root, "Start", {"lib.sh": lib(), "check.sh": SCRIPT})
    filler(root, 5)
    culprit = commit(root, "Tune \x1b[31mb", {"lib.sh": lib(b=5, note="tuned"), "other.txt": "x\n"})
    commit(root, "Add a heading", {"lib.sh": "# heading\n" + lib(b=5, note="tuned")})
    filler(root, 8)
    before = state_of(root)
    report = found(root, good=good)
    assert state_of(root) == before
    assert (report.culprit.commit, report.candidates, places(report)) == (culprit, (culprit,), [("lib.sh", 5, 5)])
    assert (report.confirmed, report.cures, report.all_hunks, report.hunks[0].now.line) == (True, True, 3, 6)
    assert report.commit_runs <= 4 + 6
    text = render_bisection(report, View(width=80))
    assert "- b=2\n   + b=5" in text and "now at lib.sh:6" in text and "\x1b" not in text
    assert "+b=5" in shell(report.next.command, root).stdout and "`sleuth fix " in report.next.action


def test_the_command_searches_back_and_prints_the_contract(root):
    commit(root, "Start", {"lib.sh": lib(), "check.sh": SCRIPT})
    culprit = [*filler(root, 2), commit(root, "Break", {"lib.sh": lib(a=9)}), *filler(root, 3)][2]
    done = sleuth("bisect", "--json", "--jobs", "2", "--", *CHECK)
    report = json.loads(done.stdout)
    assert (done.returncode, report["culprit"]["commit"], report["candidates"]) == (0, culprit, [culprit])
    assert report["culprit"]["hunks"][0].items() >= {"path": "lib.sh", "start": 1, "end": 1}.items()
    assert report["confidence"] >= 0.99 and report["runs"] > 0
    assert done.stderr.startswith(b"Bisecting 7 commits")


@pytest.mark.parametrize(
    ("broken", "expected"),
    [
        pytest.param(lib(a=7, b=7, note="x"), [1, 5], id="either is enough, so both must go"),
        pytest.param(lib(a="1; c=1", note="x", b="$((2 + ${c:-0}))"), [1, 5], id="only together"),
        pytest.param(lib(note="x", tail="total=4"), [8], id="a last line without an end"),
        pytest.param(lib(note="x").replace("b=2\n", ""), [5], id="a deletion"),
    ],
)
def test_the_smallest_set_of_hunks(root, broken, expected):
    commit(root, "Start", {"lib.sh": lib(), "check.sh": SCRIPT})
    commit(root, "Break", {"lib.sh": broken, "logo.bin": b"\0\1"})
    report = found(root)
    assert ([each.start for each in report.hunks], report.confirmed) == (expected, True)


def test_a_hunk_in_a_file_that_moved_and_whose_secret_stays_hidden(root):
    padding = "".join(f"# line {number}\r\n" for number in range(20))
    script = SCRIPT.replace("./lib.sh", "./l*b.sh")
    commit(root, "Start", {"lib.sh": padding + lib(), "check.sh": script})
    git(root, "mv", "lib.sh", "lé b.sh")
    commit(root, "Move", {"lé b.sh": padding + lib(b="4 API_TOKEN=hunter2hunter2")})
    report = found(root)
    assert places(report) == [("lé b.sh", 25, 25)]
    assert "hunter2" not in repr(report)


@pytest.mark.parametrize("today", ["\r", "\n"])
def test_a_file_whose_lines_end_in_cr_alone_has_hunks_like_any_other(root, today):
    commit(root, "Start", {"lib.c": lib().replace("\n", "\r"), "check.sh": "tr '\\r' '\\n' <lib.c >lib.sh\n" + SCRIPT})
    commit(root, "Break", {"lib.c": lib(b=5, note="tuned").replace("\n", "\r")})
    commit(root, "Add a heading", {"lib.c": ("# heading\n" + lib(b=5, note="tuned")).replace("\n", today)})
    report = found(root)
    assert (places(report), report.hunks[0].added, report.all_hunks) == ([("lib.c", 5, 5)], ("b=5",), 2)
    now = report.hunks[0].now
    assert (now and now.line, report.cures) == ((6, True) if today == "\r" else (None, None))


def test_uncommitted_changes_are_the_last_commit_and_stay_as_they_are(root):
    commit(root, "Start", {"lib.sh": lib(), "check.sh": SCRIPT, "gone.txt": "x", ".gitignore": "local.sh\n"})
    write(root, {"lib.sh": lib(note="stashed")})
    git(root, "stash")
    write(root, {"lib.sh": lib(note="staged"), "local.sh": "bonus=1\n"})
    git(root, "add", "lib.sh")
    (root / "gone.txt").unlink()
    write(root, {"lib.sh": lib(tail=". ./new.sh\n"), "new.sh": ". ./local.sh; total=$((total + bonus)); : >local.sh\n"})
    before = state_of(root)
    report = found(root, recipe={"reset": "echo bonus=1 >local.sh"})
    assert state_of(root) == before
    assert (report.culprit.commit, report.exit_status) == (None, 0)
    assert places(report) == [("lib.sh", 8, 8), ("new.sh", 1, 1)]


def test_commits_that_do_not_build_or_fail_otherwise_leave_a_range(root):
    good = commit(root, "Start", {"lib.sh": lib(), "check.sh": SCRIPT})
    filler(root, 2)
    unbuilt = commit(root, "No build", {"broken": ""})
    (root / "broken").unlink()
    other = commit(root, "Another failure", {"lib.sh": lib(b=5, tail="echo no database >&2; exit 1\n")})
    first = commit(root, "Mend that", {"lib.sh": lib(b=5)})
    filler(root, 2)
    report = found(root, good=good, recipe={"setup": "test ! -e broken"})
    assert (report.culprit, report.candidates, report.exit_status) == (None, (unbuilt, other, first), 1)
    assert places(report) == [("lib.sh", 5, 5)]
    text = render_bisection(report, View())
    assert "--setup command exited" in text and "no database" in text
    assert shell(report.next.command, root).stdout.count("\n") == 3


def test_a_failure_that_shows_every_third_run(root, tmp_path):
    counter = shlex.quote(str(tmp_path / "count"))
    script = f"echo >>{counter}; [ $(($(wc -l <{counter}) % 3)) = 0 ] || exit 0\n{SCRIPT}"
    good = commit(root, "Start", {"lib.sh": lib(), "check.sh": script})
    culprit = [*filler(root, 3), commit(root, "Break", {"lib.sh": lib(a=9, note="x")}), *filler(root, 3)][3]
    report = found(root, good=good, deterministic=False)
    assert (report.culprit.commit, places(report), report.confirmed) == (culprit, [("lib.sh", 1, 1)], True)
    assert report.confidence >= 0.99 and report.rate < 0.6


def test_a_commit_on_a_merged_branch_and_a_merge_of_two_good_sides(root):
    script = ". ./a.sh; . ./b.sh; [ $((a + b)) -lt 2 ] || exit 1\n"
    good = commit(root, "Start", {"a.sh": "a=0\n", "b.sh": "b=0\n", "check.sh": script})
    git(root, "checkout", "-qb", "side")
    side = [commit(root, "Raise b", {"b.sh": "b=1\n"}), *filler(root, 2, "side.txt")]
    git(root, "checkout", "-q", "main")
    commit(root, "Raise a", {"a.sh": "a=1\n"})
    git(root, "merge", "-q", "side", "-m", "Merge side")
    merge = git(root, "rev-parse", "HEAD")
    filler(root, 1)
    for deterministic in (True, False):
        report = found(root, good=good, deterministic=deterministic)
        assert (report.culprit.commit, places(report)) == (merge, [("b.sh", 1, 1)])
        assert "Both sides pass alone" in report.notes[0]
        only_b = found(root, ("sh", "-c", "grep -q b=0 b.sh"), deterministic=deterministic)
        assert only_b.culprit.commit == side[0]


def test_a_slowdown(root):
    good = commit(root, "Start", {"job.sh": "true\n"})
    culprit = commit(root, "Wait", {"job.sh": "sleep 30\n"})
    report = found(root, ("sh", "job.sh"), good=good, recipe={"slower_than": 0.7, "timeout": 0.8})
    assert report.culprit.commit == culprit
    assert "s before, then so long that it was stopped." in render_bisection(report, View())


def test_a_submodule_in_a_project_below_the_top(root, tmp_path):
    inner = tmp_path / "inner"
    commit(inner, "Start", {"lib.sh": lib()})
    commit(root, "Start", {"app/check.sh": SCRIPT.replace("./lib.sh", "../inner/lib.sh")})
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner), "inner")
    good = commit(root, "Use it")
    write(root, {"inner/lib.sh": lib(a=4)})
    assert found(root / "app", good=good).culprit.commit is None
    commit(root / "inner", "Break")
    culprit = commit(root, "Update it")
    filler(root, 2)
    report = found(root / "app", good=good)
    assert (report.culprit.commit, report.hunks[0].path) == (culprit, "../inner")


def test_no_culprit_is_named_without_a_passing_commit(root, tmp_path):
    first = commit(root, "Start", {"lib.sh": lib(a=9), "check.sh": SCRIPT})
    filler(root, 3)
    assert "fails at --good too" in found(root, good=first).summary
    report = found(root)
    assert (report.result, report.culprit, report.exit_status) == ("no-good-commit", None, 1)
    assert found(root, ("true",), deterministic=False, repeat=3).result == "not-reproduced"
    installed = write(tmp_path, {"installed.sh": "exit 1"}) / "installed.sh"
    assert found(root, ("sh", "-c", f"cd {installed.parent}; sh installed.sh")).result == "other-code"


def test_a_shallow_clone_gets_the_command_that_deepens_it(root, tmp_path):
    origin = tmp_path / "origin"
    commit(origin, "Start", {"lib.sh": lib(), "check.sh": SCRIPT})
    culprit = [commit(origin, "Break", {"lib.sh": lib(a=9)}), *filler(origin, 3)][0]
    git(root, "clone", "-q", "--depth=2", origin.as_uri(), ".")
    report = found(root)
    assert report.culprit is None
    assert shell(report.next.command, root).returncode == 0
    assert found(root).culprit.commit == culprit


def test_a_commit_whose_files_are_missing_is_skipped(root):
    good = commit(root, "Start", {"lib.sh": lib(), "check.sh": SCRIPT})
    lost = commit(root, "Note", {"notes.txt": "lost"})
    blob = git(root, "rev-parse", "HEAD:notes.txt")
    first = commit(root, "Break", {"notes.txt": "kept", "lib.sh": lib(a=9)})
    (root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert found(root, good=good).candidates == (lost, first)


def test_mistakes_are_refused(root):
    with pytest.raises(SleuthError, match="no git repository"):
        found(root)
    head = commit(root, "Start", {"check.sh": "exit 1"})
    for options, words in [
        ({"good": head}, "nothing to search"),
        ({"good": "--output=x"}, "no such commit"),
        ({"bad": "nowhere"}, "--bad is 'nowhere'"),
        ({"confidence": 99}, "--confidence is 99"),
        ({"recipe": {"setup": "pip install -e ."}}, "your own environment"),
    ]:
        with pytest.raises(SleuthError, match=words):
            found(root, **options)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_reports_what_is_known_and_the_next_run_clears_what_a_kill_leaves(root, tmp_path, number):
    temporary, pid = tmp_path / "temporary", tmp_path / "pid"
    temporary.mkdir()
    good = commit(root, "Start", {"lib.sh": lib(), "check.sh": SCRIPT})
    commit(root, "Hang", {"lib.sh": lib(tail=f"echo $$ >{pid}; exec sleep 100\n")})
    commit(root, "Break", {"lib.sh": lib(a=9)})
    before, env = state_of(root), os.environ | {"TMPDIR": str(temporary)}
    words = [sys.executable, "-m", "sleuth", "bisect", "--json", "--deterministic", "--good", good, "--", *CHECK]
    child = subprocess.Popen(words, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    wait_for(lambda: pid.exists() and pid.read_text())
    child.send_signal(number)
    output = child.communicate()[0]
    if number == signal.SIGINT:
        report = json.loads(output)
        assert (child.returncode, report["ending"], len(report["candidates"])) == (130, "interrupted", 2)
        assert report["next"]["command"].startswith("sleuth bisect --good")
    else:
        assert list(temporary.iterdir())
        sleuth("bisect", "--deterministic", "--", "true", env=env)
    assert state_of(root) == before and not list(temporary.iterdir())
    status = Path("/proc", pid.read_text().strip(), "status")
    wait_for(lambda: not status.exists() or "zombie" in status.read_text())


OLD_TEST = "from shop import double\n\ndef test_two():\n    assert double(2) == 4\n"


def python_history(root):
    """The fault comes third, and only a test of double(3) shows it."""
    good = commit(root, "Start", {"shop.py": "def double(n):\n    return n + n\n", "tests/test_shop.py": OLD_TEST})
    filler(root, 1)
    culprit = commit(root, "Square", {"shop.py": "def double(n):\n    return n * n\n"})
    return good, culprit


def test_a_new_test_is_carried_back_without_the_neighbours_that_old_code_cannot_load(root):
    good, culprit = python_history(root)
    commit(root, "Add half", {"shop.py": "def double(n):\n    return n * n\n\ndef half(n):\n    return n / 2\n"})
    newer = "\ndef test_half():\n    assert half(2) == 1\n\ndef test_three():\n    assert double(3) == 6\n"
    write(root, {"tests/test_shop.py": OLD_TEST.replace("double\n", "double, half\n", 1) + newer})
    report = found(root, PYTEST, good=good)
    assert (report.culprit.commit, places(report), report.hunks[0].symbol) == (culprit, [("shop.py", 2, 2)], "double")
    assert (report.test, report.carried, report.cures) == (
        "tests/test_shop.py::test_three",
        ("tests/test_shop.py",),
        True,
    )


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(("expected", "blames_the_test"), [(6, False), (7, True)])
def test_a_changed_test_is_blamed_only_if_it_never_passed(root, expected, blames_the_test, is_committed):
    good, culprit = python_history(root)
    write(root, {"tests/test_shop.py": f"{OLD_TEST}    assert double(3) == {expected}\n"})
    changed = commit(root, "Test more") if is_committed else None
    report = found(root, (sys.executable, "-c", "from tests.test_shop import *; test_two()"), good=good)
    assert report.culprit.commit == (changed if blames_the_test else culprit)
    assert any("the test is wrong, or the fault is older" in each for each in report.notes) == blames_the_test


def test_a_script_that_is_in_no_commit_is_carried_back(root):
    _, culprit = python_history(root)
    write(root, {"repro.py": "import shop\nassert shop.double(3) == 6\n"})
    assert found(root, (sys.executable, "repro.py"), bad="HEAD").culprit.commit == culprit


def test_a_go_test_is_carried_back(root):
    require("go")
    code = "package shop\n\nfunc Double(n int) int {{\n\treturn n {} n\n}}\n"
    good = commit(root, "Start", {"go.mod": "module shop\n\ngo 1.19\n", "shop.go": code.format("+")})
    culprit = commit(root, "Square", {"shop.go": code.format("*")})
    test = """
        package shop

        import (
        	"strings"
        	"testing"
        )

        func TestName(t *testing.T) {
        	t.Log(strings.ToUpper(Name))
        }

        func TestDouble(t *testing.T) {
        	if Double(3) != 6 {
        		t.Fatal("wrong")
        	}
        }
    """  # noqa: E101
    commit(root, "Test", {"name.go": 'package shop\n\nconst Name = "x"\n', "shop_test.go": test})
    report = found(root, ("go", "test", "-vet=off", "./..."), good=good)
    assert (report.culprit.commit, places(report)) == (culprit, [("shop.go", 4, 4)])
