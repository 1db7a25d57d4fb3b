"""`sleuth run -- go test`, with the real go command."""

import json
import os
import re

import pytest
from preloaded import sleuth, sleuth_json
from support import commit, git, require, shell, write

from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.progress import silent
from sleuth.trials.bench import Bench
from sleuth.trials.environment import trial_environment
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import Reproducer
from sleuth.trials.runners import runner_for
from sleuth.trials.runners.contract import Result, Site

LIBRARY = {
    "go.mod": "module example.com/library\n\ngo 1.19\n",
    "days/days.go": """
        package days

        func Between(from, to int) int {
            return to - from
        }

        func Open(from, to int) int {
            open := 0
            for day := from; day < to; day++ {
                if day%7 != 0 {
                    open++
                }
            }
            return open
        }

        func Clamp(count, most int) int {
            if count > most {
                return most
            }
            return count
        }
    """,
    "days/days_test.go": """
        package days

        import "testing"

        func TestBetween(t *testing.T) {
            if Between(1, 3) != 2 {
                t.Fail()
            }
        }

        func TestOpen(t *testing.T) {
            if Open(1, 9) != 7 {
                t.Fail()
            }
        }
    """,
    "loans/loans.go": """
        package loans

        import (
            "strings"

            "example.com/library/days"
        )

        type Loan struct {
            Kind      string
            Due, Back int
        }

        func kind(loan Loan) string {
            return strings.ToLower(strings.TrimSpace(loan.Kind))
        }

        func rate(kind string) int {
            switch kind {
            case "film":
                return 50
            case "map":
                return 30
            }
            return 10
        }

        func shelves(kind string) []string {
            if kind == "map" {
                return []string{"attic"}
            }
            return []string{"hall"}
        }

        func Shelf(loan Loan) string {
            return shelves(kind(loan))[0]
        }

        func Fee(loan Loan) int {
            if days.Between(loan.Due, loan.Back) <= 0 {
                return 0
            }
            return days.Clamp(days.Open(loan.Due, loan.Back), 20) * rate(kind(loan))
        }
    """,
    "loans/loans_test.go": """
        package loans

        import "testing"

        func TestCharges(t *testing.T) {
            for _, each := range []struct {
                name string
                loan Loan
                want int
            }{
                {"in time", Loan{"book", 5, 4}, 0},
                {"late", Loan{"book", 1, 3}, 20},
                {"late (again) $1/2", Loan{"Film", 1, 3}, 100},
                {"folded", Loan{"map", 1, 3}, 60},
                {"forgotten", Loan{"book", 1, 90}, 200},
            } {
                t.Run(each.name, func(t *testing.T) {
                    if got := Fee(each.loan); got != each.want {
                        t.Errorf("got %d, want %d", got, each.want)
                    }
                })
            }
        }

        func TestPlaces(t *testing.T) {
            for _, name := range []string{"book", "map"} {
                t.Run(name, func(t *testing.T) {
                    if Shelf(Loan{Kind: name}) == "" {
                        t.Fail()
                    }
                })
            }
        }
    """,
    "desk/desk.go": "package desk\n",
}
FILM = ("loans/loans.go", "return 50", "return 55")
NO_SHELF = ("loans/loans.go", '[]string{"attic"}', "nil")
FILM_TEST = "example.com/library/loans TestCharges/late_(again)_$1/2"


@pytest.fixture(autouse=True)
def go():
    require("go")


def library(root, *faults, folder=""):
    """The fault is in the first commit, so no diff points at it."""
    files = dict(LIBRARY)
    for path, old, new in faults:
        assert old in files[path]
        files[path] = files[path].replace(old, new)
    commit(root, "Open the library", {folder + path: text for path, text in files.items()})
    return root


def module(root, tests, code=""):
    imports = {name for name in ("flag", "os", "testing", "time") if f"{name}." in tests}
    header = "package m\n" + "".join(f'import "{name}"\n' for name in sorted(imports))
    files = {"go.mod": "module m\n\ngo 1.19\n", "m.go": f"package m\n{code}\n", "m_test.go": header + tests}
    commit(root, "Start", files)
    return root


def bench(root, scratch, *command):
    runner = runner_for(command, Site(Repository(root), root.resolve(), trial_environment(os.environ)))
    return Bench(Recipe(command=command), runner, scratch, Redactor(), bytes)


def first_run(bench):
    return bench.run(lambda folder: bench.runner.whole(folder, measure=True)).record


def observed(root, scratch, *command):
    reproducer = Reproducer(bench(root, scratch, *command), None, silent)
    reproducer.run_first(None)
    return reproducer.observe()


@pytest.fixture
def root(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


@pytest.mark.parametrize(
    ("fault", "symbol"),
    [(FILM, "rate"), (("days/days.go", "return most", "return most + 1"), "Clamp")],
    ids=["same package", "another package"],
)
def test_a_planted_fault_ranks_first_though_no_trace_names_it(root, fault, symbol):
    library(root, fault)
    report = sleuth_json("run", "--", "go", "test", "./...", cwd=root)
    assert (report["suspects"][0]["path"], report["suspects"][0]["symbol"]) == (fault[0], symbol)
    assert symbol not in json.dumps(report["failures"][0]["frames"])
    assert (report["reproduction"]["verdict"], report["reproduction"]["runner"]) == ("deterministic", "go test")
    assert git(root, "status", "--porcelain", "--ignored") == ""


def test_coverage_is_for_each_subtest_across_packages_and_nearest_first(root, scratch):
    library(root, FILM, folder="services/library/")
    failing, *passing = observed(root, scratch, "env", "-C", "services/library", "go", "test", "./...").executed
    assert (failing.test, failing.failed) == (FILM_TEST, True)
    assert {21, 15} <= failing.lines["services/library/loans/loans.go"]
    assert not {22, 23, 24, 25} & failing.lines["services/library/loans/loans.go"]
    assert 11 in failing.lines["services/library/days/days.go"]
    assert [each.test.partition(" ")[2] for each in passing] == [
        *(f"TestCharges/{name}" for name in ("late", "folded", "forgotten", "in_time")),
        *("TestPlaces", "TestBetween", "TestOpen"),
    ]


def test_a_subtest_that_panics_has_coverage_and_the_checkout_is_untouched(root, scratch):
    failing, *passing = observed(library(root, NO_SHELF), scratch, "go", "test", "./loans").executed
    assert failing.test == "example.com/library/loans TestPlaces/map"
    assert failing.lines["loans/loans.go"] - passing[0].lines["loans/loans.go"] == {30}
    assert git(root, "status", "--porcelain", "--ignored") == ""


def test_coverage_runs_no_test_that_the_user_left_out(root, scratch):
    library(root, FILM)
    executed = observed(root, scratch, "go", "test", "-run", "Charges/late", "./loans").executed
    assert [each.test.partition("/late")[2] for each in executed] == ["_(again)_$1/2", ""]


def test_coverage_is_bounded_and_says_so(root, scratch, monkeypatch):
    monkeypatch.setattr("sleuth.trials.runners.go.coverage.MOST_PASSING", 2)
    found = observed(library(root, FILM), scratch, "go", "test", "loans/loans.go", "loans/loans_test.go")
    assert [each.failed for each in found.executed] == [True, False, False]
    assert 21 in found.executed[0].lines["loans/loans.go"]
    assert found.notes == ("Coverage is from the 2 nearest passing tests; 3 were left out.",)


def test_a_test_that_ends_the_process_has_no_coverage_and_a_note_says_why(root, scratch):
    tests = "func TestCrash(t *testing.T) { go Crash(); time.Sleep(time.Minute) }"
    found = observed(module(root, tests, 'func Crash() { panic("lost") }'), scratch, "go", "test", "-v")
    assert found.executed == ()
    assert "TestCrash ends the process before Go writes its cover profile" in found.notes[0]


def test_a_test_that_reaches_gos_own_time_limit_has_coverage(root, scratch):
    module(root, "func TestSpin(t *testing.T) { Spin() }", "func Spin() {\n\tselect {}\n}")
    (executed,) = observed(root, scratch, "go", "test", "-timeout=300ms").executed
    assert (executed.test, executed.lines) == ("m TestSpin", {"m.go": {2, 3}})


def test_repeat_holds_the_number_of_runs_and_says_that_coverage_needs_more(root):
    report = sleuth_json("run", "--repeat", "2", "--", "go", "test", "./loans", cwd=library(root, FILM))
    assert report["reproduction"]["runs"] == 2
    assert any("--repeat" in note for note in report["notes"])


@pytest.mark.parametrize("flags", [(), ("-v",), ("-json",)])
def test_results_are_listed_and_the_failing_test_is_rerun_alone(root, scratch, flags):
    runs = bench(library(root, FILM), scratch, "go", "test", *flags, "./...")
    results = first_run(runs).listing.results
    assert [test for test, result in results.items() if result is Result.FAILED] == [FILM_TEST]
    assert results["example.com/library/days" + (" TestOpen" if flags else "")] is Result.PASSED
    assert not any("desk" in test for test in results)
    rerun = runs.run(lambda folder: runs.runner.only([FILM_TEST], folder, measure=False)).record
    assert rerun.listing.results == {FILM_TEST: Result.FAILED}


def test_the_first_run_prints_what_go_prints_and_never_comes_from_the_cache(root):
    library(root)
    own = shell("go test ./... > /dev/null && go test ./...", root).stdout
    assert "(cached)" in own
    done = sleuth("run", "--", "env", "GOFLAGS=-mod=mod", "go", "test", "./...", cwd=root)
    assert (done.returncode, done.stderr) == (0, b"")
    assert re.sub(r"\d\.\d+s", "(cached)", done.stdout.decode()) == own


@pytest.mark.parametrize(
    ("arguments", "faults", "reason"),
    [
        (["-run", "TestNothing", "./..."], [], "no test ran"),
        (["./desk"], [], "no test ran"),
        (["./..."], [("loans/loans.go", "return 50", "return fifty")], "example.com/library/loans did not build"),
        (["-json", "./loans"], [("loans/loans.go", "return 50", "return fifty")], "loans did not build"),
        (["./missing"], [], "did not build|stopped before"),
    ],
)
def test_nothing_ran(root, arguments, faults, reason):
    found = sleuth_json("run", "--", "go", "test", *arguments, cwd=library(root, *faults))["reproduction"]
    assert (found["verdict"], found["runs"]) == ("nothing-ran", 1)
    assert re.search(reason, found["symptom"])


def test_a_test_that_needs_another_is_order_dependent(root):
    tests = """
        var dirty bool
        func TestFirst(t *testing.T) { dirty = true }
        func TestSecond(t *testing.T) { if dirty { t.Error("dirty") } }
    """
    report = sleuth_json("run", "--", "go", "test", cwd=module(root, tests))
    assert (report["reproduction"]["verdict"], report["reproduction"]["test"]) == ("order-dependent", "m TestSecond")
    assert any("TestSecond did not fail when it ran alone" in note for note in report["notes"])


def test_a_test_that_later_passes_in_the_whole_run_is_intermittent_and_the_users_profile_stays(root, tmp_path):
    tests = """
        func TestOnce(t *testing.T) {
            if os.Mkdir(os.Getenv("MARK"), 0o700) == nil { Once(); t.Error("the first time") }
        }
    """
    module(root, tests, "func Once() int { return 1 }")
    command = ("go", "test", f"-coverprofile={tmp_path / 'cover.out'}")
    found = sleuth_json("run", "--", *command, cwd=root, env={"MARK": str(tmp_path / "mark")})["reproduction"]
    assert (found["verdict"], found["failed"]) == ("intermittent", 1)
    assert (found["trials"][-1]["extent"], found["trials"][-1]["outcome"]) == ("whole", "passed")
    assert (tmp_path / "cover.out").read_text().endswith(" 1 1\n")


def test_reruns_and_coverage_keep_the_users_count_tags_and_arguments(root):
    tests = """
        var mode, calls = flag.String("mode", "", ""), 0
        func TestTwice(t *testing.T) { if calls++; calls == 2 && *mode == "a b" && Tagged() { t.Error("again") } }
    """
    write(module(root, tests), {"tagged.go": "//go:build slow\n\npackage m\n\nfunc Tagged() bool { return true }\n"})
    command = ("go", "test", "-tags", "slow", "-count", "2", ".", "-args", "-mode", "a b", "-test.run=Tw")
    report = sleuth_json("run", "--", *command, cwd=root)
    assert report["reproduction"]["verdict"] == "deterministic"
    assert "run by the failing test" in report["suspects"][0]["reason"]


def test_the_folder_flag_where_go_has_it(root):
    library(root, FILM, folder="services/library/")
    report = sleuth_json("run", "--", "go", "-C", "services/library", "test", "./loans", cwd=root)
    if shell("go -C services version", root).returncode:
        assert report["reproduction"]["verdict"] == "nothing-ran"
    else:
        assert (report["reproduction"]["verdict"], report["suspects"][0]["symbol"]) == ("deterministic", "rate")


def test_a_subtest_that_builds_on_the_one_before_it_is_not_taken_for_intermittent(root):
    tests = """
        func TestSteps(t *testing.T) {
            t.Run("add", func(t *testing.T) { stock++ })
            t.Run("take", func(t *testing.T) {
                if stock == 0 { t.Fatal("nothing there") }
                if Take(); stock != 0 { t.Error("still there") }
            })
        }
    """
    report = sleuth_json("run", "--", "go", "test", cwd=module(root, tests, "var stock int\nfunc Take() { stock++ }"))
    assert (report["reproduction"]["verdict"], report["suspects"][0]["symbol"]) == ("deterministic", "Take")
    assert "run by the failing test" in report["suspects"][0]["reason"]


def test_flags_that_go_env_saved_still_count(root, tmp_path):
    module(root, 'func TestLong(t *testing.T) { if !testing.Short() { t.Error("long") } }')
    env = {"GOENV": str(tmp_path / "env"), "GOFLAGS": ""}
    assert shell("go env -w GOFLAGS=-short", root, env).returncode == 0
    assert sleuth("run", "--", "go", "test", cwd=root, env=env).returncode == 0


def test_a_package_that_fails_outside_any_test_is_rerun_whole(root):
    report = sleuth_json("run", "--", "go", "test", cwd=module(root, "func TestMain(m *testing.M) { os.Exit(3) }"))
    assert report["reproduction"]["verdict"] == "deterministic"
    assert {each["extent"] for each in report["reproduction"]["trials"]} == {"whole"}
    assert any("names no test that failed" in note for note in report["notes"])


@pytest.mark.parametrize("command", ["test ./...", "run ."])
def test_a_hang_shows_its_goroutines(root, command):
    code = 'import "time"\n\nfunc wait() {\n\tfor {\n\t\ttime.Sleep(time.Second)\n\t}\n}\n\nfunc main() { wait() }\n'
    tests = 'package main\n\nimport "testing"\n\nfunc TestWait(t *testing.T) { wait() }\n'
    files = {"main.go": f"package main\n\n{code}", "main_test.go": tests}
    commit(root, "Start", {"go.mod": "module example.com/rather-long-named\n\ngo 1.19\n", **files})
    assert shell("go test -run None . && go build -o /dev/null .", root).returncode == 0
    done = sleuth("run", "--json", "--timeout", "6", "--", "go", *command.split(), cwd=root)
    report = json.loads(done.stdout)
    assert (done.returncode, report["failures"][0]["error_type"]) == (124, "Hang")
    assert report["failures"][0]["origin"] == {"path": "main.go", "line": 7}
    assert report["suspects"][0]["symbol"] == "wait"
