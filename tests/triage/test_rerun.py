"""Every command that reruns a test is run here, by the real runner."""

import pytest
from namesakes import PROJECTS
from support import commit, read_text, require, require_node_packages, shell

from sleuth.codebase.repository import Repository
from sleuth.triage.rerun import REPEATS, RUNNERS, rerun_of, whole_suite

FOLDER = "-my apps/shop"
NODE_PACKAGES = ("jest", "vitest", "mocha", "playwright")


class Checkout:
    def __init__(self, tmp_path, name, folder=FOLDER):
        self.project, self.root, self._ran = PROJECTS[name], tmp_path / "root", tmp_path / "ran"
        self.folder = self.root / folder
        for program in self.project.programs:
            require_node_packages(self.root, program) if program in NODE_PACKAGES else require(program)
        files = {f"{folder or '.'}/{path}": text for path, text in self.project.files.items()}
        commit(self.root, "Start", files | {".gitignore": "node_modules\nbuild\ntarget\n.home\n.gradle\nreport.*\n"})
        for script in self.folder.glob("gradlew"):
            script.chmod(0o755)

    def run(self, line, cwd=None):
        """What it printed, and the words of the tests that ran."""
        self._ran.write_text("")
        done = shell(line, cwd or self.root, {"RAN": str(self._ran)})
        assert not list(self.root.rglob("hacked"))
        return done, self._ran.read_text().split()

    def output(self):
        done, ran = self.run(self.project.command, self.folder)
        assert "target" in ran and len(set(ran)) > 1, done.stdout
        return done.stdout

    def failure(self, text):
        (failure,) = read_text(text, self.root).failures
        return failure

    def rerun(self, text, was_run=True):
        return rerun_of(self.failure(text), Repository(self.root), was_run=was_run)


def test_every_runner_has_a_project():
    assert {name.partition(",")[0] for name in PROJECTS} == set(RUNNERS)


@pytest.mark.parametrize("name", PROJECTS)
def test_each_command_runs_the_failed_test_and_not_its_neighbours(tmp_path, name):
    checkout = Checkout(tmp_path, name)
    output = checkout.output()
    assert checkout.failure(output).format == name.partition(",")[0]
    rerun = checkout.rerun(output)
    reports = [next(checkout.folder.glob(each)).read_bytes() for each in checkout.project.reports]
    lines = {rerun.once, rerun.closer_look, rerun.profiled, *(checkout.rerun(each).once for each in reports)}
    for line in sorted(lines - {None}):
        done, ran = checkout.run(line)
        assert ran == ["target", *checkout.project.inseparable], f"{line}\n{done.stdout}"
        assert "cumulative time" in done.stdout if line == rerun.profiled else done.returncode != 0

    if (measuring := checkout.rerun(output, was_run=False).closer_look) not in lines:
        done, ran = checkout.run(measuring)
        assert {"target", "prefix"} <= set(ran) and "elsewhere" not in ran, f"{measuring}\n{done.stdout}"
        assert "deterministic" in done.stdout


def test_repeated_runs_the_test_that_often(tmp_path):
    checkout = Checkout(tmp_path, "ctest", folder="")
    assert checkout.run(checkout.rerun(checkout.output()).repeated)[1] == ["target"] * REPEATS


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("pytest", {}),
        ("go-test", {"all_test.go": PROJECTS["go-test"].files["old/cart_test.go"]}),
        ("cargo-test", {}),
        ("node-test", {"package.json": '{"scripts": {"test": "node --test test/*.js test/*/*.js"}}'}),
    ],
)
def test_the_whole_suite_runs(tmp_path, name, more):
    checkout = Checkout(tmp_path, name, folder="")
    commit(checkout.root, "Add more", more)
    assert "elsewhere" in checkout.run(whole_suite(Repository(checkout.root)))[1]
