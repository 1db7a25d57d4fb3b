"""Histories and checkouts that lead a plain bisection to a wrong answer."""

import shlex
import sys

import pytest
from support import commit, require, write

from sleuth.codebase.repository import Repository
from sleuth.techniques.bisect.investigation import BisectOptions
from sleuth.techniques.bisect.pruning import pruned
from sleuth.trials.lab import Conditions
from sleuth.trials.recipe import Recipe
from sleuth.workflows.bisect import bisect

SCRIPT = '. ./lib.sh\n[ "$total" = 3 ] || { echo "wrong total" >&2; exit 1; }\n'


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return tmp_path


def found(root, line="sh check.sh", good=None, **recipe):
    chosen = BisectOptions(deterministic=True, good=good)
    return bisect(Recipe(command=tuple(shlex.split(line)), **recipe), Repository(root), chosen, Conditions())


def test_a_fault_that_was_mended_and_came_back_is_traced_to_its_return(root):
    good = commit(root, "Start", {"lib.sh": "total=3\n", "check.sh": SCRIPT})
    first = commit(root, "Break", {"lib.sh": "total=4\n"})
    for number in range(6):
        commit(root, "Note", {"notes.txt": str(number)})
    commit(root, "Revert", {"lib.sh": "total=3\n"})
    again = commit(root, "Reapply", {"lib.sh": "total=4\n"})
    report = found(root, good=good)
    assert report.culprit.commit == again and report.notes[0].startswith(first[:9])


@pytest.mark.parametrize(("committed", "searches_again"), [("test_other", False), ("test_total", True)])
def test_only_a_test_that_the_commits_hold_is_tried_in_their_form(root, committed, searches_again):
    test = (
        "import unittest, cart\n\nclass Cart(unittest.TestCase):\n    def {}(self):\n        assert cart.total == {}\n"
    )
    commit(root, "Start", {"cart.py": "total = 3\n", "test_cart.py": test.format(committed, 3)})
    write(root, {"test_cart.py": test.format("test_total", 4)})
    recipe, said = Recipe(command=(sys.executable, "-SB", "-m", "unittest")), []
    bisect(recipe, Repository(root), BisectOptions(deterministic=True), Conditions(say=said.append))
    assert any("Searching again" in each for each in said) is searches_again


def test_files_that_a_run_leaves_do_not_make_a_good_commit_bad(root):
    script = '[ -e lock ] && echo "total=0" >lib.sh\n: >lock\n' + SCRIPT
    commit(root, "Start", {"lib.sh": "total=3\n", "check.sh": script})
    culprit = commit(root, "Break", {"lib.sh": "total=4\n"})
    report = found(root)
    assert (report.culprit.commit, report.last_good.failed) == (culprit, 0)


def test_a_program_that_git_does_not_ignore_is_built_again(root):
    require("make")
    rule = "prog: lib.sh\n\t(printf '\\177ELF\\n'; cat lib.sh) >prog\n"
    commit(root, "Start", {"Makefile": rule, "lib.sh": "total=3\n"})
    culprit = commit(root, "Break", {"lib.sh": "total=4\n"})
    write(root, {"prog": b"\x7fELF\ntotal=4\n", "out/CACHEDIR.TAG": "", "out/stale": ""})
    report = found(root, "sh -c 'make -s && grep -aq total=3 prog'")
    assert (report.culprit.commit, report.cures, report.carried) == (culprit, True, ())


def test_a_new_input_that_the_command_does_not_name_is_carried_back(root):
    script = '[ -e order.txt ] || { echo "no order" >&2; exit 2; }\n' + SCRIPT
    commit(root, "Start", {"lib.sh": "total=3\n", "check.sh": script})
    culprit = commit(root, "Break", {"lib.sh": "total=4\n"})
    write(root, {"order.txt": "1"})
    assert found(root).culprit.commit == culprit


def test_a_snapshot_goes_back_with_its_test(root):
    good = commit(root, "Start", {"lib.sh": "total=3\n"})
    culprit = commit(root, "Break", {"lib.sh": "total=4\n"})
    test = "kept=__snapshots__/a.test.sh.snap; [ ! -e $kept ] || cmp -s $kept lib.sh\n"
    commit(root, "Test", {"a.test.sh": test, "__snapshots__/a.test.sh.snap": "total=3\n"})
    assert found(root, "sh a.test.sh", good).culprit.commit == culprit


def test_of_many_hunks_those_whose_reverting_is_enough_come_first(root):
    commit(root, "Start", {"lib.sh": "total=3\n", "check.sh": SCRIPT})
    helpers = {f"{name}.sh": f"{name}=2\n" for name in "abc"}
    commit(root, "Break", {**helpers, "lib.sh": ". ./a.sh; . ./b.sh; . ./c.sh; total=$((a + b + c))\n"})
    report = found(root)
    assert [each.path for each in report.hunks] == ["lib.sh", "a.sh", "b.sh", "c.sh"]
    assert "just the first hunk" in report.notes[0]


@pytest.mark.parametrize(
    ("recipe", "broken"), [({"fails_if": "^NaN"}, "print(\n"), ({"passes_if": "^ok"}, "import absent\n")]
)
def test_a_commit_that_does_not_load_is_not_judged_by_its_output(root, recipe, broken):
    good = commit(root, "Start", {"app.py": "print('ok')\n"})
    hidden = (commit(root, "Slip", {"app.py": broken}), commit(root, "Break", {"app.py": "print('NaN')\n"}))
    report = found(root, shlex.join([sys.executable, "-S", "app.py"]), good, **recipe)
    assert (report.culprit, report.candidates) == (None, hidden)


def test_a_broken_import_gets_the_command_that_follows_it(root):
    good = commit(root, "Start", {"shop.py": "", "test_shop.py": "import shop\n\ndef test_it():\n    pass\n"})
    commit(root, "Break", {"shop.py": "import absent\n"})
    line = shlex.join([sys.executable, "-m", "pytest"])
    step = found(root, line, good).next
    assert (
        step.command == f"sleuth bisect --good {good} --deterministic --fails-if 'No module named .absent.' -- {line}"
    )


@pytest.mark.parametrize("test", ["a.test.ts > double > of 3", "a.test.ts › double › of 3", "double of 3"])
def test_a_javascript_test_keeps_only_what_it_uses(test):
    text = """\
import './setup';
import { half, double, triple as thrice } from '../src/maths';
import extra from '../src/extra';
const { other } = require('../src/other');
const twice = (n: number) => double(n);
const unused = extra.make();
test('e', () => { other(half(2)); });
describe('double', () => {
  beforeEach(() => {});
  it('of three', () => thrice(1));
  it.each([3])('of %i', (n) => expect(twice(n)).toBe(6));
});
"""
    kept = [" ".join(each.split()) for each in pruned("a.test.ts", text, test).split("\n")]
    lines = [" ".join(each.split()) for each in text.split("\n")]
    lines[1] = "import { double, } from '../src/maths';"
    assert kept == ["" if at in (2, 3, 5, 6, 9) else each for at, each in enumerate(lines)]
    assert pruned("a.test.ts", text, "b.test.ts > elsewhere") == text
