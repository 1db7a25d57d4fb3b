"""The screen must agree with a real run, whatever the edit is and whatever the edited code does."""

import contextlib
import sys
import time
from pathlib import Path

import pytest
from support import write

from sleuth.codebase.repository import Repository
from sleuth.process import Stopped
from sleuth.process.family import is_alive
from sleuth.repair.proposal import Approach, Edit, Proposal, Source
from sleuth.repair.screening import Screen, Target
from sleuth.repair.screening.model import Way
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.tree import Versions

SHOP = """
    import os, subprocess

    BONUS = 0

    def start():
        return 0

    START = start()

    def total(price, extra=0):
        return price + 1 + BONUS + START + extra + int(open("fee.txt").read())
"""
TESTS = """
    import unittest
    from shop import total

    class Shop(unittest.TestCase):
        def test_total(self):
            self.assertEqual(total(2), 4)

        def test_one(self):
            self.assertEqual(total(1), 2)
"""
PYTEST, TOTAL = (sys.executable, "-m", "pytest"), "test_shop.py::Shop::test_total"
RIGHT = ("price + 1", "price * 2")


@pytest.fixture
def root(tmp_path, monkeypatch):
    folder = write(tmp_path / "my shop", {"shop.py": SHOP, "test_shop.py": TESTS, "fee.txt": "0"})
    monkeypatch.chdir(folder)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return folder


def proposal(old, new, path="shop.py"):
    at = Path(path).read_bytes().index(old.encode()) if old else 0
    words = {"kind": "edit", "title": new, "why": "", "risk": ""}
    edits = (Edit(path, at, at + len(old), new.encode()),)
    return Proposal(edits=edits, source=Source.SEARCH, approach=Approach.QUICK, **words)


def first(statement):
    return "return price", f"{statement}; return price"


@contextlib.contextmanager
def screening(command, tests=(), conditions=None, **options):
    with Lab.opened(Repository(Path.cwd()), conditions or Conditions()) as lab:
        target = Target(tests=tests, fails_alone=True, seconds=0.1)
        yield Screen(Versions(lab, needs_history=False), Recipe(command=command, **options), target)


def survivors(screen, *edits):
    return [survived for _, survived in screen.sift(proposal(*each) for each in edits)]


def test_each_kind_of_edit_goes_the_quickest_way_that_is_faithful(root):
    edits = {
        RIGHT: True,
        ("price + 1", "price - 1"): False,
        ("BONUS = 0", "BONUS = 1"): True,
        ("extra=0", "extra=1"): True,
        ("return 0", "return 1"): True,
    }
    with screening(PYTEST, [TOTAL]) as screen:
        assert survivors(screen, *edits) == list(edits.values())
        assert screen.judged == {Way.SWAPPED: 2, Way.IMPORTED: 3}


def test_what_may_be_read_before_any_fork_gets_a_real_run(root):
    with screening((sys.executable, "-m", "unittest"), ["test_shop.Shop.test_total"]) as screen:
        assert survivors(screen, ("0", "1", "fee.txt"), ("price + 1", "price +* 1"), RIGHT) == [True, False, True]
        assert screen.judged == {Way.SWAPPED: 1, Way.IMPORTED: 1, Way.PLAIN: 1}


def test_a_wild_edit_costs_the_next_one_nothing(root, tmp_path):
    wild = [
        first("os.remove('fee.txt')"),
        first("open('fee.txt', 'w').write('7')"),
        first("os._exit(0)"),
        first("total(price)"),
        first("any(print('x' * 99) for _ in iter(int, 1))"),
        first(f"open({str(tmp_path / 'pid')!r}, 'w').write(str(subprocess.Popen(['sleep', '60']).pid))"),
    ]
    with screening((sys.executable, "-m", "unittest"), ["test_shop.Shop.test_total"]) as screen:
        assert survivors(screen, *(each for edit in wild for each in (edit, RIGHT))) == [False, True] * len(wild)
        assert screen.judged == {Way.SWAPPED: 2 * len(wild)}
    assert not is_alive(int((tmp_path / "pid").read_text()))
    assert (root / "fee.txt").read_text() == "0"


@pytest.mark.parametrize("options", [{}, {"reset": "true"}], ids=["forked", "plain"])
def test_a_guard_holds_for_what_was_already_read_and_one_that_cannot_pass_is_dropped(root, options):
    fitted = ("price + 1", "price + 2")
    with screening((sys.executable, "-m", "unittest"), ["test_shop.Shop.test_total"], **options) as screen:
        sifted = screen.sift(proposal(*each) for each in (fitted, fitted, RIGHT))
        assert next(sifted)[1]
        screen.guard(["test_shop.Shop.test_one", "test_shop.Shop.test_absent"])
        assert [survived for _, survived in sifted] == [False, True]
        assert set(screen.judged) == {Way.PLAIN if options else Way.SWAPPED}


@pytest.mark.parametrize(
    "start",
    [
        "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()",
        "PID = os.getpid(); int = lambda text: float(text) if os.getpid() == PID else None",
    ],
    ids=["a thread", "another failure"],
)
def test_a_fork_that_differs_from_a_real_run_is_not_used(root, start):
    (root / "shop.py").write_text(f"{(root / 'shop.py').read_text()}\n{start}\n")
    with screening((sys.executable, "-m", "unittest"), ["test_shop.Shop.test_total"]) as screen:
        assert survivors(screen, RIGHT) == [True]
        assert screen.judged == {Way.IMPORTED: 1}


def test_with_fails_if_an_earlier_crash_is_no_cure(root):
    write(root, {"main.py": "import shop\nprint('total', shop.total(2))\n"})
    edits = [first("1 / 0"), RIGHT, ("price + 1", "1 + price"), first("os._exit(3)"), ("", "x = 1\n", "new.py"), RIGHT]
    with screening((sys.executable, "main.py"), conditions=Conditions(jobs=2), fails_if="total 3") as screen:
        assert survivors(screen, *edits) == [False, True, False, False, False, True]


def test_setup_builds_each_edit(root):
    command = (sys.executable, "-c", "import built; assert built.total(2) == 4")
    with screening(command, setup="cp shop.py built.py") as screen:
        assert survivors(screen, RIGHT, ("price + 1", "price"), ("price + 1", "(")) == [True, False, False]


def test_the_end_of_the_budget_leaves_no_fork(root, tmp_path, monkeypatch):
    pid = tmp_path / "pid"
    monkeypatch.setattr(Lab, "should_stop", lambda lab: pid.exists() and bool(pid.read_text()))
    stuck = first(f"open({str(pid)!r}, 'w').write(str(os.getpid())); __import__('time').sleep(60)")
    with screening((sys.executable, "-m", "unittest"), ["test_shop.Shop.test_total"]) as screen, pytest.raises(Stopped):
        survivors(screen, stuck)
    time.sleep(0.05)
    assert not is_alive(int(pid.read_text()))
