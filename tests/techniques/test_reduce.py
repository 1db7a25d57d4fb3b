"""`sleuth reduce` with real commands."""

import json
import os
import random
import runpy
import sys

import pytest
from preloaded import sleuth
from support import ROOT, commit, git, require, shell, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.render.reduce import render_reduce
from sleuth.render.view import View
from sleuth.techniques.reduce import judge
from sleuth.trials.lab import Conditions
from sleuth.trials.recipe import Recipe
from sleuth.workflows.reduce import reduce

LINES = "one\ntwo\nbad\nthree\n"
CHECK = 'if grep -q bad {}; then echo "error: a bad word" >&2; exit 3; fi'
BENCHMARK = runpy.run_path(str(ROOT / "benchmarks" / "reduce.py"))


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    require("sh")
    monkeypatch.chdir(write(tmp_path, {"in.txt": LINES}))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def reduced(line=CHECK, file="in.txt", output=None, conditions=None, **options):
    command = ("sh", "-c", line) if isinstance(line, str) else line
    return reduce(Recipe(command=command, **options), Repository.open(), conditions or Conditions(), file, output)


def test_the_command_line(tmp_path):
    done = sleuth("reduce", "--json", "in.txt", "--output", "out/small.txt", "--", "sh", "-c", CHECK, cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, report["bytes_before"], report["bytes_after"]) == (0, len(LINES), 3)
    assert (report["verdict"], report["output"], report["confirmed"]) == ("reduced", "out/small.txt", True)
    assert (tmp_path / "out/small.txt").read_text() == "bad"
    assert (tmp_path / "in.txt").read_text() == LINES
    assert "a bad word" in shell(report["next"]["command"], tmp_path).stdout
    assert b"then -- and the command" in sleuth("reduce", "in.txt", "cat", cwd=tmp_path).stderr


@pytest.mark.parametrize("family", ["error_codes", "same_last_line", "opcodes", "numbered_keys"])
def test_it_does_not_drift_to_a_lookalike(family, tmp_path):
    case = BENCHMARK[family](random.Random(1), 4)
    report, is_kept = BENCHMARK["attempt"](case, tmp_path)
    assert is_kept
    assert report.bytes_after < report.bytes_before * 0.7


@pytest.mark.parametrize(
    "line",
    [
        CHECK.replace("{}", "in.txt"),
        CHECK.replace("{}", '"$PWD/"../*/nothing ./in.txt 2>/dev/null'),
        CHECK.replace("{}", ""),
        ("sh", "check.sh"),
        ("sh", "-c", CHECK.replace("{}", '"${0#*=}"'), "--input={}"),
    ],
    ids=["named", "named otherwise", "standard input", "found in the project", "inside a word"],
)
def test_ways_to_reach_the_file(line, tmp_path):
    write(tmp_path, {"check.sh": CHECK.replace("{}", "in.txt")})
    assert reduced(line).bytes_after == 3
    assert (tmp_path / "in.reduced.txt").read_text() == "bad"


@pytest.mark.parametrize("spelling", ["{}", "'{}'", '"{}"', '"$(echo {})"'])
def test_an_awkward_name_stays_one_word(spelling, tmp_path):
    name = 'it\'s "a" $(touch made) `b`;.txt'
    write(tmp_path, {name: "bad\nx\n"})
    assert reduced(CHECK.replace("{}", spelling), name).bytes_after == 3
    assert not (tmp_path / "made").exists()


def test_the_candidate_keeps_its_name_and_neighbours(tmp_path):
    write(tmp_path, {"data/in.txt": LINES, "data/word": "bad", "up": ""})
    line = 'test "$(basename {})" = in.txt && cd "$(dirname {})" && test -f ../up && ! grep -qf word {} || exit 7'
    assert reduced(line, "data/in.txt").bytes_after == 3


@pytest.mark.parametrize("line", ["grep -q bad {}; s=$?; rm {}; test $s != 0", ("sh", "eat.sh")])
def test_a_command_that_destroys_its_input(line, tmp_path):
    write(tmp_path, {"eat.sh": "grep -q bad in.txt; s=$?; echo gone > in.txt; test $s != 0"})
    assert reduced(line).bytes_after == 3
    assert (tmp_path / "in.txt").read_text() == LINES


def test_an_original_that_is_reached_anyway_is_not_lost(tmp_path):
    write(tmp_path, {"eat.sh": "rm in.txt; exit 1"})
    with pytest.raises(SleuthError, match="put back"):
        reduced(("sh", "eat.sh", "{}"))
    assert (tmp_path / "in.txt").read_text() == LINES


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("cat {}", "not-reproduced"),
        ("echo error: no database >&2; exit 1", "file-ignored"),
        ("grep -q header {} || exit $?", "empty-fails"),
    ],
)
def test_a_false_premise_saves_nothing(line, verdict, tmp_path):
    report = reduced(line)
    assert (report.verdict, report.exit_status, report.output) == (verdict, 1, None)
    assert report.bytes_after == report.bytes_before
    assert os.listdir(tmp_path) == ["in.txt"]  # noqa: PTH208


def test_a_message_that_an_empty_file_shares_is_followed_by_its_line(tmp_path):
    require("awk")
    write(tmp_path, {"in.txt": "ok\nok\nxyz\nok\n"})
    program = '$0 != "ok" { bad = NR; exit } END { if (bad || !NR) { print "error at line " bad + !NR; exit 1 } }'
    write(tmp_path, {"check.awk": program})
    reduced(("awk", "-f", "check.awk", "{}"))
    assert (tmp_path / "in.reduced.txt").read_text() in ("x", "y", "z")


def test_a_complaint_that_a_deletion_makes_elsewhere_is_another(tmp_path):
    require("awk")
    write(tmp_path, {"in.txt": "a;\nb;\nxy\nc;\n", "check.awk": '/[^;]$/ { print "line " NR ": no end"; exit 1 }'})
    report = reduced(("awk", "-f", "check.awk", "{}"))
    assert (tmp_path / report.output).read_text() in ("x", "y")


def test_what_it_prints_on_the_way_need_not_stay():
    assert (
        reduced(f"sed 's/^/processing /' {{}} | grep o >&2; echo warning: $(head -1 {{}}) >&2; {CHECK}").bytes_after
        == 3
    )


def test_outputs(tmp_path):
    (tmp_path / "link").symlink_to("in.txt")
    (tmp_path / "hard").hardlink_to("in.txt")
    write(tmp_path, {"check.sh": CHECK, "old.txt": "old", "in.reduced.txt": "mine"})
    for output in ("in.txt", "./link", "hard", ".", "-", "check.sh", "in.txt/x"):
        with pytest.raises(SleuthError) as refusal:
            reduced(("sh", "check.sh", "{}"), output=output)
        assert refusal.value.code == "bad-output"
    assert "replaced" in reduced(output="old.txt").notes[0]
    assert reduced().output == "in.reduced2.txt"
    assert [(tmp_path / each).read_text() for each in ("in.txt", "in.reduced.txt", "old.txt")] == [LINES, "mine", "bad"]


def test_unusable_input(tmp_path):
    write(tmp_path, {"empty": ""})
    for file, code in (("nothing", "missing-file"), (".", "unreadable-input"), ("empty", "empty-input")):
        with pytest.raises(SleuthError) as refusal:
            reduced(file=file)
        assert refusal.value.code == code
    with pytest.raises(SleuthError, match="--fails-if"):
        reduced(expected="x")


def test_an_intermittent_failure():
    report = reduced(f"echo >> count; test $(($(wc -l < count) % 3)) = 0 || exit 0; {CHECK}")
    assert (report.bytes_after, report.confirmed) == (3, True)
    assert "only sometimes" in report.notes[0]


def test_no_candidate_runs_twice_and_jobs_give_the_same(tmp_path):
    reduced(f"cksum < {{}} >> log; {CHECK}")
    searched = (tmp_path / "log").read_text().splitlines()[3:-3]
    assert len(searched) == len(set(searched)) > 3
    assert reduced(conditions=Conditions(jobs=3)).bytes_after == 3


def test_a_candidate_that_hangs_is_given_up(monkeypatch, tmp_path):
    monkeypatch.setattr(judge, "LEAST_PATIENCE_SECONDS", 1.0)
    write(tmp_path, {"in.txt": "bad\n"})
    report = reduced(f'test "$(cat {{}})" = ba && sleep 600; {CHECK}')
    assert report.bytes_after == 3
    assert "seemed to hang" in report.notes[-1]


def test_ctrl_c_keeps_the_best_so_far(tmp_path):
    def interrupt(activity, done, total):
        if (tmp_path / "in.reduced.txt").exists():
            raise KeyboardInterrupt

    report = reduced(conditions=Conditions(progress=interrupt))
    saved = (tmp_path / "in.reduced.txt").read_text()
    assert (report.exit_status, report.confirmed, report.bytes_after) == (130, False, len(saved))
    assert "bad" in saved
    assert "was not run again" in render_reduce(report, View(width=80))


def test_an_answer_that_does_not_fail_again_is_withdrawn(tmp_path):
    def repair(activity, done, total):
        if "again" in activity:
            (tmp_path / "repaired").touch()

    report = reduced(f"test -e repaired && exit; {CHECK}", conditions=Conditions(progress=repair))
    assert (report.verdict, report.output) == ("inconclusive", None)
    assert not (tmp_path / "in.reduced.txt").exists()


def test_source_keeps_the_line_that_failed(tmp_path):
    write(tmp_path, {"a.py": "1 // 0\n2//0\n"})
    report = reduced((sys.executable, "-I", "-S", "{}"), "a.py")
    assert report.excerpt == ("1 // 0",)


def test_a_module_that_is_imported_by_another(tmp_path):
    files = {"main.py": "import rates\nrates.f()\n", "rates.py": "x=1\ndef f():\n {}['k']\n", ".gitignore": "*.pyc"}
    commit(tmp_path, "Start", files)
    report = reduced((sys.executable, "-S", "main.py"), "rates.py")
    assert (tmp_path / report.output).read_text().split() == ["def", "f():", "{}['k']"]
    assert git(tmp_path, "status", "--short") == "?? rates_reduced.py"


def test_a_test_file_keeps_its_id_and_conftest(tmp_path):
    source = "def test_a(rate):\n    assert rate == 2\ndef test_b():\n    pass\n"
    conftest = "import pytest\n@pytest.fixture\ndef rate():\n    return 1\n"
    commit(tmp_path, "Start", {"tests/test_x.py": source, "conftest.py": conftest})

    def interrupt(activity, done, total):
        if (tmp_path / ".sleuth").exists():
            raise KeyboardInterrupt

    command = (sys.executable, "-m", "pytest", "-q", "{}")
    report = reduced(command, "tests/test_x.py", conditions=Conditions(progress=interrupt))
    assert (report.output, report.excerpt) == (".sleuth/reduced/test_x.py", tuple(source.split("\n")[:2]))
    assert "assert 1 == 2" in report.symptom
    assert git(tmp_path, "status", "--short") == ""


def test_the_excerpt_is_redacted(tmp_path):
    write(tmp_path, {"in.txt": "x\npassword=tr0ub4dor\n"})
    report = reduced(("cat", "{}"), fails_if="password=tr0ub4dor")
    assert report.bytes_after == 18
    assert "tr0ub4dor" not in repr(report)
