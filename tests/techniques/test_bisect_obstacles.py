"""Long stretches of commits that cannot be tested."""

import sys

import pytest
from support import commit, git, shell

from sleuth.codebase.repository import Repository
from sleuth.process import Finished
from sleuth.render.bisect import render_bisection
from sleuth.render.view import View
from sleuth.techniques.bisect import investigation
from sleuth.techniques.bisect.obstacles import Incurable, complaint_in, with_hopeless
from sleuth.trials.lab import Conditions, Ending
from sleuth.trials.recipe import Recipe
from sleuth.workflows.bisect import bisect
from sleuth.workflows.debug.facts import _how_old

CHECK = ("sh", "check.sh")
NEEDS_A_MANIFEST = """\
[ -e package.json ] || { echo "error: no package.json in $PWD" >&2; exit 3; }
. ./lib.sh
[ "$a" = 1 ] || { echo "wrong total" >&2; exit 1; }
"""


def lib(a=1):
    return f"a={a}\n"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def empty_commits(root, count):
    stream = "commit refs/heads/more\ncommitter A <a@example.com> 1700000000 +0000\ndata 4\nIdle\n"
    start = f"reset refs/heads/more\nfrom {git(root, 'rev-parse', 'HEAD').strip()}\n"
    (root / ".git" / "stream").write_text(start + stream * count)
    shell("git fast-import --quiet <.git/stream && git merge -q --ff-only more", root)


def test_only_skips_that_are_alike_and_spread_out_stand_for_the_rest():
    def given_up(skipped, tested=()):
        return with_hopeless(skipped, tested, has_pass=False) - skipped.keys()

    alike = dict.fromkeys((0, 20, 40, 60, 80), "no go.mod")
    assert len(given_up(alike)) == 76
    assert not given_up(alike | {40: "another"})
    assert not given_up(alike | {95: "no go.mod"}, [90])
    assert not given_up(dict.fromkeys((0, 77, 78, 79, 80), "no go.mod"))


def test_ways_of_carrying_are_spared_only_where_they_have_been_in_vain():
    class Line:
        def ask(self, *words):
            return "" if int(words[-2]) <= int(words[-1]) else None

    known = Incurable(Line())
    known.lost("5", ["no helper", "no feature"])
    assert not known.holds("2", "no helper")
    known.lost("3", ["no helper", "no feature"])
    assert known.holds("4", "no helper") and not known.holds("6", "no helper")
    for each in "12":
        known.lost(each, ["no go.mod", "no go.mod"])
    assert known.holds("6", "no go.mod")
    known.cured(["no helper"])
    assert not known.holds("2", "no helper")


def test_a_tool_is_quoted_by_its_first_complaint():
    said = b"go: downloading x\ngo: cannot find main module,  but found .git\n\tto create one, run:\n\tgo mod init\n"
    assert complaint_in(Finished(1, b"FAIL: error\n", said), str) == "go: cannot find main module, but found .git"
    assert complaint_in(Finished(1, b"0 errors\n", b""), str) is None


def test_the_report_gives_the_reason_once_and_a_setup_that_gets_past_it(root):
    commit(root, "Start", {"lib.sh": lib(), "check.sh": NEEDS_A_MANIFEST})
    culprit = commit(root, "Break", {"lib.sh": lib(a=4)})
    empty_commits(root, 30)
    commit(root, "Add a manifest", {"package.json": "{}\n"})
    report = bisect(Recipe(command=CHECK), Repository(root), investigation.BisectOptions(), Conditions())
    text = render_bisection(report, View(width=400))
    assert text.count("no package.json in") == 1 and f"skipped: {len(report.in_the_way)} commits, such as" in text
    assert report.runs < 18 and "older ones that were tried" in report.summary
    assert "Older ones cannot be tested" in next(_how_old(report))
    again = shell(report.next.command.replace("sleuth", f"{sys.executable} -m sleuth", 1), root)
    assert f"began with {culprit[:9]}" in again.stdout


def test_the_estimate_is_revised_with_the_reason(root):
    good = commit(root, "Start", {"lib.sh": lib(), "check.sh": NEEDS_A_MANIFEST, "package.json": "{}\n"})
    git(root, "rm", "-q", "package.json")
    commit(root, "Break", {"lib.sh": lib(a=4)})
    empty_commits(root, 10)
    commit(root, "Mend the build", {"package.json": "{}\n"})
    said, options = [], investigation.BisectOptions(good=good, deterministic=True)
    report = bisect(Recipe(command=CHECK), Repository(root), options, Conditions(say=said.append))
    assert "about 8 runs" in said[0] and "could not be tested" in said[1] and "no package.json" in said[1]
    assert report.commit_runs <= int(said[-1].partition("now about ")[2].split()[0])
    assert "--setup" in report.next.action and len(report.candidates) == 12


def test_a_hurried_search_leaves_an_old_fault_and_not_a_young_one(root, monkeypatch):
    monkeypatch.setattr(investigation, "_OLD_FAULT_SHARE", 0)
    commit(root, "Start", {"lib.sh": lib(a=4), "check.sh": NEEDS_A_MANIFEST})
    empty_commits(root, 30)
    commit(root, "Add a manifest", {"package.json": "{}\n"})
    options = investigation.BisectOptions(deterministic=True, gives_up_on_old_faults=True)
    assert bisect(Recipe(command=CHECK), Repository(root), options, Conditions()).ending is Ending.FINISHED
    empty_commits(root, 40)
    report = bisect(Recipe(command=CHECK), Repository(root), options, Conditions())
    assert (report.ending, report.runs) == (Ending.OUT_OF_TIME, 8)
    assert next(_how_old(report)).startswith("It is no recent regression")


def test_a_search_that_is_cut_short_does_not_deny_a_commit_that_passed(root):
    good = commit(root, "Start", {"lib.sh": lib(), "check.sh": NEEDS_A_MANIFEST, "package.json": "{}\n"})
    commit(root, "Break", {"lib.sh": lib(a=4)})
    empty_commits(root, 3)

    def progress(activity, number, total):
        if activity.startswith("Searching") and number == 4:
            raise KeyboardInterrupt

    report = bisect(
        Recipe(command=CHECK), Repository(root), investigation.BisectOptions(), Conditions(progress=progress)
    )
    assert report.summary.startswith(f"It passed at {good[:9]}") and f"--good {good[:12]}" in report.next.command
