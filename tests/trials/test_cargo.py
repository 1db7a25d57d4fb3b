"""`sleuth run -- cargo test`, with the real Cargo."""

import os
import re
import time

import pytest
from preloaded import sleuth_json
from support import commit, git, require, shell

from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.process import Finished
from sleuth.trials.bench import Bench
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners import runner_for
from sleuth.trials.runners.contract import Result, Site
from sleuth.trials.runners.rust.results import read_output


def manifest(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'


WORKSPACE = {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[workspace]\nmembers = ["desk", "fees"]\nresolver = "2"\n',
    "desk/Cargo.toml": manifest("desk", '[dependencies]\nfees = { path = "../fees", features = ["steep"] }\n'),
    "desk/src/lib.rs": "#[test]\nfn late() {}\n",
    "fees/Cargo.toml": manifest("fees", "[features]\nsteep = []\n"),
    "fees/src/lib.rs": """
        /// ```
        /// assert_eq!(fees::fee(0), 0);
        /// ```
        ///
        /// ```
        /// assert_eq!(fees::fee(1), 10);
        /// ```
        pub fn fee(days: u32) -> u32 {
            days * if cfg!(feature = "steep") { 11 } else { 10 }
        }

        #[test]
        fn late() {
            println!("test late_again ... FAILED");
            assert_eq!(fee(2), 20);
        }

        #[test]
        fn late_again() {}

        #[test]
        #[ignore]
        fn slow() {}

        static DIRTY: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);

        #[test]
        fn order_first() {
            DIRTY.store(std::env::var("POLLUTE").is_ok(), std::sync::atomic::Ordering::SeqCst);
        }

        #[test]
        fn order_second() {
            assert!(!DIRTY.load(std::sync::atomic::Ordering::SeqCst));
        }
    """,
    "fees/tests/counter.rs": """
        #[test]
        fn late() {}

        #[test]
        fn never() {
            assert!(std::env::var("ABORT").map(|_| std::process::abort()).is_ok());
        }
    """,
}
LATE, NEVER = "-p fees --lib late", "-p fees --test counter never"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    require("cargo")
    root = tmp_path_factory.mktemp("workspace")
    commit(root, "Charge fees", WORKSPACE)
    return root


class Runs:
    def __init__(self, root, scratch, line, **env):
        command = tuple(line.split())
        self.runner = runner_for(command, Site(Repository(root), root, os.environ | env))
        self.bench = Bench(Recipe(command=command), self.runner, scratch, Redactor(), bytes)

    def whole(self):
        return self.bench.run(lambda folder: self.runner.whole(folder, measure=True)).record

    def only(self, *tests):
        trial = self.bench.run(lambda folder: self.runner.only(tests, folder, measure=False))
        return trial and trial.record


def failed(record):
    return [test for test, result in record.listing.results.items() if result is Result.FAILED]


def test_a_failure_that_needs_the_workspaces_features_is_deterministic(workspace):
    report = sleuth_json("run", "--", "cargo", "test", "-q", cwd=workspace)
    found = report["reproduction"]
    assert (found["verdict"], found["test"], found["runner"]) == ("deterministic", LATE, "cargo test")
    assert found["trials"][1]["extent"] == "alone"
    assert any("Coverage is not collected for cargo test" in note for note in report["notes"])
    assert git(workspace, "status", "--porcelain") == ""


def test_each_kind_of_test_is_listed_and_rerun_without_its_neighbours(workspace, tmp_path):
    runs = Runs(workspace, tmp_path, "cargo test --no-fail-fast --color always -- --nocapture")
    first = runs.whole()
    *others, doc = failed(first)
    assert others == [LATE, NEVER]
    assert re.fullmatch(r"-p fees --doc (fees/)?src/lib.rs - fee \(line 5\)", doc)
    assert first.listing.results["-p fees --test counter late"] is Result.PASSED
    assert first.listing.results["-p fees --lib slow"] is Result.SKIPPED
    for test in (LATE, NEVER, doc):
        results = runs.only(test).listing.results
        assert {name: result for name, result in results.items() if name.startswith("-p")} == {test: Result.FAILED}
    assert failed(runs.only(LATE, NEVER, doc)) == [LATE]


def test_order_is_found_with_the_users_harness_options_and_toolchain(workspace):
    active = shell("rustup show active-toolchain", workspace)
    toolchain = [f"+{active.stdout.split()[0]}"] if active.returncode == 0 else []
    command = ("cargo", *toolchain, "t", "--lib", "order", "--", "--test-threads", "1", "--show-output", "-q")
    found = sleuth_json("run", "--", *command, cwd=workspace, env={"POLLUTE": "1"})["reproduction"]
    assert (found["verdict"], found["test"]) == ("order-dependent", "-p fees --lib order_second")


def test_a_binary_that_aborts_fails_as_a_whole(workspace, tmp_path):
    runs = Runs(workspace, tmp_path, "cargo test --test counter", ABORT="1")
    assert failed(runs.whole()) == ["-p fees --test counter"]
    assert runs.only("-p fees --test counter") is None


@pytest.mark.parametrize(
    ("arguments", "verdict", "symptom"),
    [
        ("--lib -q order", "passed", "it passed"),
        ("--lib -q nothing", "nothing-ran", "no test ran"),
        ("--lib slow", "nothing-ran", "every test was skipped"),
        ("--test missing", "nothing-ran", "Cargo stopped before it ran the tests"),
    ],
)
def test_whether_tests_ran(workspace, arguments, verdict, symptom):
    found = sleuth_json("run", "--", "cargo", "test", *arguments.split(), cwd=workspace)["reproduction"]
    assert (found["verdict"], found["symptom"]) == (verdict, symptom)


def test_a_harness_of_its_own_is_not_taken_for_no_tests_and_a_broken_build_is_an_obstacle(tmp_path):
    require("cargo")
    root, target = tmp_path / "own", '[[test]]\nname = "own"\nharness = false\n'
    files = {"Cargo.toml": manifest("own", target), "src/main.rs": "fn main() {}", "tests/own.rs": "fn main() {}"}
    commit(root, "Start", files)
    for line in ("cargo test", "cargo test -q"):
        assert sleuth_json("run", "--", *line.split(), cwd=root)["reproduction"]["verdict"] == "passed"
    commit(root, "Break", {"tests/own.rs": "fn main() { missing() }"})
    assert Runs(root, tmp_path, "cargo test").whole().listing.obstacle == "the code did not compile"


@pytest.mark.parametrize("line", ["cargo", "cargo run test", "cargo test --no-run", "cargo test -- --list"])
def test_a_command_that_runs_no_tests_is_not_repeatable(tmp_path, line):
    assert not Runs(tmp_path, tmp_path, line).runner.repeatable


def test_a_rerun_leaves_the_users_log_alone(tmp_path):
    runner = Runs(tmp_path, tmp_path, "cargo --config a=1 test -- --logfile kept.log --ignored").runner
    assert runner.whole(tmp_path, measure=True).command == runner.command
    assert " ".join(runner.whole(tmp_path, measure=False).command) == "cargo --config a=1 test -- --ignored"


@pytest.mark.parametrize("piece", ["test a - ", "    a - (line ", " ", "\x1b[1", " Running `"])
def test_hostile_output_takes_linear_time(piece):
    text = f"running 1 test\n{piece * 50_000}\nfailures:\n{piece * 50_000}".encode()
    started = time.process_time()
    assert not read_output(Finished(1, text, text)).binaries[0].is_complete
    assert time.process_time() - started < 2
