"""Reverts that make it pass and yet show no cause, and results that must not be reused."""

import os
import time
from unittest import mock

import pytest
from debugging import CHECK, counting, debug, follow, investigate, regressed, results, screen, steps
from support import commit, write

from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.reading.reader import read
from sleuth.repair.change import Change
from sleuth.techniques.bisect import investigation, model
from sleuth.techniques.flaky.model import Cause, FlakyReport, Rate
from sleuth.trials.lab import Ending
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.store import Store
from sleuth.workflows import scrutiny
from sleuth.workflows.case.opening import input_of
from sleuth.workflows.debug import facts
from sleuth.workflows.debug.command import resuming_line
from sleuth.workflows.debug.investigation import Investigation
from sleuth.workflows.debug.loose_files import stamps_of
from sleuth.workflows.debug.steps import TECHNIQUES, Performer

PROJECT = {
    "lib.py": "def half(n):\n    return n // 2\n\n\ndef share(n):\n    return n / 2\n",
    "check.py": "from lib import half\n\nprint(half(4))\n",
    "tests/data/in.txt": "4\n",
    "tests/conftest.py": "ZONE = 'UTC'\n",
    "out.golden": "2\n",
    "pytest.ini": "[pytest]\n",
}


@pytest.fixture(scope="module")
def blamed(tmp_path_factory):
    """Edits a file, and gives that as a change and as its bisection."""
    root = tmp_path_factory.mktemp("shop")
    good, store = commit(root, "Start", PROJECT), Store(root, tmp_path_factory.mktemp("store"))

    def blame(path, old, new, symbol=None):
        bad = commit(root, "Edit", PROJECT | {path: PROJECT[path].replace(old, new)})
        change = Change(store, good, bad, Recipe(command=("python", "check.py")), ".")
        hunks = (each.hunk for each in change.pieces)
        told = {"symbol": symbol, "omitted_lines": 0, "now": None}
        names = ("path", "start", "end", "event", "removed", "added")
        found = tuple(model.Change(**{name: getattr(each, name) for name in names}, **told) for each in hunks)
        return change, model.Bisection(summary="", result=model.Result.FOUND, hunks=found)

    return blame


@pytest.mark.parametrize(
    ("path", "old", "new", "is_of_the_check"),
    [
        ("tests/data/in.txt", "4", "5", True),
        ("out.golden", "2", "3", True),
        ("check.py", "(4)", "(5)", True),
        ("lib.py", "    return n // 2", "    assert n % 2 == 0\n    return n // 2", True),
        ("lib.py", "// 2", "// 3", False),
        ("tests/conftest.py", "UTC", "Asia/Tokyo", False),
        ("pytest.ini", "]\n", "]\nfilterwarnings = error\n", False),
    ],
)
def test_a_commit_that_only_asks_more_is_told_from_one_that_breaks(blamed, path, old, new, is_of_the_check):
    assert scrutiny._only_asks_more(*blamed(path, old, new)) == is_of_the_check


def test_a_new_call_of_older_code_may_only_have_exposed_its_fault(blamed):
    suspects = [("lib.py", "share"), ("lib.py", "half")]
    assert "older half in lib.py" in scrutiny._older_callee(suspects, *blamed("lib.py", "n / 2", "half(n)", "share"))
    assert scrutiny._older_callee(suspects, *blamed("check.py", "half(4)", "half(5)")) is None


@pytest.mark.parametrize(
    ("file", "error", "package"),
    [
        ("/venv/site-packages/yaml/main.py", "TypeError: load() needs a Loader", "yaml"),
        ("shop.py", "AttributeError: module 'numpy' has no attribute 'float'", "numpy"),
        ("shop.py", "ImportError: cannot import name 'total' from 'shop'", None),
        ("/venv/site-packages/_pytest/raises.py", "ValueError: did not raise", None),
    ],
)
def test_a_failure_in_a_package_says_that_the_package_may_have_changed(tmp_path, file, error, package):
    write(tmp_path, {"shop.py": "load()\n"})
    text = f'Traceback (most recent call last):\n  File "{file}", line 1, in load\n    load()\n{error}\n'
    (failure,) = read([input_of(text)], repository := Repository(tmp_path), Redactor()).failures
    caveat = scrutiny._dependency(failure, repository)
    assert f"today's {package}," in caveat if package else caveat is None


def test_an_ignored_file_is_not_blamed_on_the_commit_that_reads_it_and_its_mending_is_noticed(tmp_path):
    check = '. ./limits.sh\ndate +%N > last-run\n[ $limit = 3 ] || { echo "error: too high"; exit 1; }\n'
    commit(tmp_path, "Check", {"check.sh": check, "limits.sh": "limit=3\n", ".gitignore": "local.cfg\nlast-run\n"})
    commit(tmp_path, "Read it", {"limits.sh": "limit=$(cat local.cfg)\n", "local.cfg": "4\n"})
    os.utime(tmp_path / "local.cfg", (time.time() + 5,) * 2)
    found = investigate(tmp_path, *CHECK)
    assert (found["level"], found["culprit"]) == (2, None) and "Is local.cfg right?" in found["screen"]
    assert investigate(tmp_path, *CHECK)["runs"] == 0
    write(tmp_path, {"local.cfg": "3\n"})
    found = investigate(tmp_path, *CHECK, repeat=1)
    assert found["summary"].startswith("It passes now") and [*steps(found)] == ["reproduce"]
    assert "too high" in found["findings"][0]["symptom"] and "cause:" not in found["screen"]


def test_what_no_commit_gives_is_watched_but_caches_are_not(tmp_path):
    commit(tmp_path, "Start", {"guide.md": ">>> 1\n", "same.md": "", ".gitignore": "data/\n*.log\n"})
    write(tmp_path, {"guide.md": ">>> 12\n", "data/a.json": "1", "new.csv": "", "a.log": "", ".pytest_cache/v": ""})
    assert sorted(stamps_of(tmp_path)) == ["data/a.json", "guide.md", "new.csv"]


def test_a_failure_that_ends_by_itself_is_blamed_on_no_commit(tmp_path, monkeypatch):
    regressed(root := tmp_path / "shop", f"[ -e {tmp_path}/up ] && exit 0\n", later=0)
    revert = investigation.Investigation._revert_at_the_end

    def once_the_service_is_up(*args):
        write(tmp_path, {"up": ""})
        return revert(*args)

    monkeypatch.setattr(investigation.Investigation, "_revert_at_the_end", once_the_service_is_up)
    found = investigate(root, *CHECK, repeat=2)
    assert (found["level"] < 3, found["culprit"], results(found)["bisect"]) == (True, None, "nothing")
    assert "had failed then passed too" in found["findings"][0]["evidence"][0]
    assert investigate(root, *CHECK, repeat=2)["summary"].startswith("It passes now")


def test_a_flaky_search_that_found_nothing_is_made_again_with_more_time(tmp_path, monkeypatch):
    nothing = FlakyReport(summary="No.", cause=Cause.NOT_OBSERVED, confirmed=False, rate=Rate.of("as given", 0, 1))
    monkeypatch.setitem(TECHNIQUES, "flaky", Performer(FlakyReport, lambda *_: nothing))
    counter = tmp_path / "runs"
    odd = f'{counting(counter)}[ $(($(wc -l < {counter}) % 2)) = 0 ] || {{ echo "error: lost"; exit 1; }}'
    write(root := tmp_path / "shop", {"check.sh": odd})
    reused = [steps(investigate(root, *CHECK, budget=each, repeat=2))["flaky"]["reused"] for each in (60, 30, 120)]
    assert reused == [False, True, False]


def test_a_late_ctrl_c_keeps_the_screen_and_another_command_under_its_name_is_told(tmp_path):
    write(tmp_path, {"check.sh": "echo error: no; exit 1\n"})
    with mock.patch.object(Investigation, "close", side_effect=[KeyboardInterrupt, None]):
        assert investigate(tmp_path, *CHECK, case="mine", repeat=1)["screen"].startswith("Interrupted")
    found = investigate(tmp_path, "true", case="mine", repeat=1)
    assert "It passes as given. The case follows: sh check.sh" in found["notes"] and "verify" not in steps(found)


@pytest.mark.parametrize(
    ("words", "ending", "line"),
    [
        ("debug --fresh -- make --fresh", Ending.INTERRUPTED, "debug -- make --fresh"),
        ("debug --time-budget 40 -- make --fresh", Ending.OUT_OF_TIME, "debug --time-budget 2m -- make --fresh"),
        (
            "debug --time-budget=40 --json make --fresh",
            Ending.OUT_OF_TIME,
            "debug --time-budget 2m --json make --fresh",
        ),
    ],
)
def test_the_line_that_resumes_gives_more_time_and_keeps_the_command(words, ending, line):
    assert resuming_line(tuple(words.split()), Recipe(command=("make", "--fresh")), 40, ending) == f"sleuth {line}"


def test_a_search_that_found_no_good_commit_says_how_old_the_failure_is():
    def tested(name, failed):
        told = {"subject": "", "author": "", "skipped": None, "seconds": None}
        return model.Tested(commit=name * 40, date=f"201{name}-01-01", failed=failed, passed=1 - failed, **told)

    def said(*commits):
        return [*facts._how_old(model.Bisection(summary="", result=model.Result.UNFINISHED, tested=commits))]

    (sentence,) = said(tested("9", 1), tested("4", 1))
    assert sentence.endswith("all 2 commits that were tested, back to 444444444 of 2014-01-01.")
    assert said(tested("9", 1)) == said(tested("9", 1), tested("8", 1), tested("4", 0)) == []


def test_two_failures_of_a_runner_without_an_adapter_are_followed_apart_and_both_fixes_apply(tmp_path):
    """A stand-in prints what Mocha does, which would take a second for each run."""
    runner = """
        . ./lib.sh; n=0
        fail() { n=$((n+1)); printf '  %s) lib\\n       %s:\\n     Error: %s is wrong\\n' $n $1 $1
            printf '      at Context.<anonymous> (test/lib.js:%s:1)\\n\\n' $2; }
        runs() { case "$2" in ""|*$1*) true;; *) false;; esac; }
        out=$(runs adds "$1" && [ $add != 1 ] && fail adds 1; runs halves "$1" && [ $half != 1 ] && fail halves 2)
        [ -z "$out" ] && exit 0
        printf '\\n  0 passing (1ms)\\n  %s failing\\n\\n%s\\n' $(echo "$out" | grep -c Error) "$out"; exit 1
    """
    lib = "add={}\n\n\nhalf={}\n"
    commit(tmp_path, "Start", {"mocha": runner, "lib.sh": lib.format(1, 1), "test/lib.js": "// adds\n// halves\n"})
    culprits = [commit(tmp_path, "Break", {"lib.sh": lib.format(2, each)}) for each in (1, 2)]
    found = debug(tmp_path, *(words := ("--repeat", "2", "--", "sh", "./mocha")))
    assert [(each["level"], each["culprit"]["commit"]) for each in found["findings"]] == [(4, e) for e in culprits]
    text = screen(tmp_path, *words)
    assert text.count("cause:") == 2 and "0 runs in" in text
    # Both are in one file, so the second to be applied is verified afresh.
    assert [follow(tmp_path, each).returncode for each in found["findings"]] == [0, 0]
    assert (tmp_path / "lib.sh").read_text() == lib.format(1, 1)
