"""Vitest and Jest, behind their launchers: what is listed, what is run again, and what is left alone."""

import json
import os
import re
import subprocess
import sys

import pytest
from ledgers import JEST, NEWEST, OLDEST, VITEST, VITEST_RUN, Trials, open_project, posix_only, run
from support import NODE_MODULES, commit, git, require, write

from sleuth.failure.inert import inert
from sleuth.trials.runners.contract import Result

pytestmark = posix_only

RUNNERS = {"vitest": (VITEST, VITEST_RUN, " > "), "jest": ({"package.json": '{"name": "ledger"}'}, JEST, " › ")}
NO_BABEL = {"jest": {"transform": {}}}
"""Loading Babel is a third of a short run of Jest."""
both = pytest.mark.parametrize("runner", RUNNERS)
LOG = "const log = (text) => require('node:fs').appendFileSync(process.env.LOG, `${text}\\n`);\n"


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("LOG", str(tmp_path / "log"))
    (tmp_path / "log").touch()
    return lambda: (tmp_path / "log").read_text().splitlines()


def trials(tmp_path, runner, files, *options, modules=NODE_MODULES):
    base, command, _ = RUNNERS[runner]
    return Trials(open_project(tmp_path / "project", base | files, modules), tmp_path / "runs", [*command, *options])


@both
def test_a_rerun_takes_just_the_named_test_whatever_its_name(tmp_path, runner, log):
    odd = "--watch $(x) a.c [1] \\ 💶"
    tests = f"""
        describe('g', () => {{
          test({json.dumps(odd)}, () => {{ log('odd'); throw new Error('no'); }});
          test({json.dumps(odd.replace(".", "b"))}, () => log('lookalike'));
          test.skip('later', () => {{}});
        }});
        describe('blocked', () => {{
          beforeAll(() => {{ throw new Error('no'); }});
          test.skip('later', () => {{}});
          test('t', () => {{}});
        }});
    """
    other = LOG + "log('other file'); test('u', () => {});"
    files = {"(a)/[id].test.js": LOG + tests, "(a)/[id].test.jsx": other, "broken.test.js": "test("}
    project, separator = trials(tmp_path, runner, files, "test"), RUNNERS[runner][2]
    listing = project.whole().listing
    failing = separator.join(["(a)/[id].test.js", "g", odd])
    assert {name.rpartition(separator)[2]: result for name, result in listing.results.items()} == {
        odd: "failed", odd.replace(".", "b"): "passed", "later": "skipped", "t": "failed", "u": "passed",
    }  # fmt: skip
    assert listing.obstacle == "broken.test.js could not be loaded"
    before = len(log())
    again = project.only(failing).listing
    assert (log()[before:], again.obstacle) == (["odd"], None)
    assert [name for name, result in again.results.items() if result is not Result.SKIPPED] == [failing]
    assert (listing.ran, again.ran) == (4, 1)


@both
def test_a_passing_run_is_the_users_own_and_its_tests_see_nothing_of_sleuth(tmp_path, runner, log):
    test = LOG + "test('t', () => log(JSON.stringify(process.env).match(/preload|SLEUTH_NODE/)));"
    root = open_project(tmp_path / "project", RUNNERS[runner][0] | {"a.test.js": test})
    result = run(root, "--", *RUNNERS[runner][1])
    assert (result["reproduction"]["verdict"], result["reproduction"]["runner"], log()) == ("passed", runner, ["null"])
    plain = subprocess.run(RUNNERS[runner][1], cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def steady(text):
        return sorted(re.sub(r" ?\(?\d[\d.:]* ?(m?s\)?)?|, estimated", "", inert(text)).split())

    assert steady(result["output"]) == steady(plain.stdout + plain.stderr)


WRITERS = {
    "vitest": (
        {
            "vitest.config.mjs": """
                export default { test: {
                  globals: true, setupFiles: ['./setup.js'], outputFile: 'out/junit.xml',
                  reporters: ['default', 'junit', './reporter.cjs'],
                  coverage: { enabled: true, reportOnFailure: true, reporter: ['json'], thresholds: { lines: 100 } },
                } };
            """,
            "reporter.cjs": LOG + "module.exports = class { onInit() { log('reporter'); } };",
        },
        ["-u"],
    ),
    "jest": (
        {
            "jest.config.js": """
                module.exports = {
                  setupFilesAfterEnv: ['./setup.js'], reporters: ['default', './reporter.cjs'], collectCoverage: true,
                  coverageThreshold: { global: { lines: 100 } }, cacheDirectory: '<rootDir>/out/cache',
                };
            """,
            "reporter.cjs": LOG + "module.exports = class { onRunComplete() { log('reporter'); } };",
        },
        ["-u", "--json", "--outputFile=out/results.json"],
    ),
}


@both
def test_reruns_keep_the_setup_files_and_write_no_snapshot_report_or_cache(tmp_path, runner, log):
    files, options = WRITERS[runner]
    tests = """
        test('snaps', () => { expect(Math.random()).toMatchSnapshot(); });
        test('is set up', () => expect(globalThis.ready).toBe(true));
    """
    project = trials(tmp_path, runner, files | {"setup.js": "globalThis.ready = true;", "a.test.js": tests}, *options)
    names = list(project.whole().listing.results)
    root = tmp_path / "project"

    def written():
        paths = (path for path in root.rglob("*") if path.is_file() and not re.search("haste|transform", str(path)))
        return {path: path.read_bytes() for path in paths}

    before = written()
    assert {"a.test.js.snap", "coverage-final.json"} <= {path.name for path in before}
    for record in (project.only(*names, measure=True), project.whole()):
        assert list(record.listing.results.values()) == [Result.FAILED, Result.PASSED]
    assert (written(), log()) == (before, ["reporter"])


@both
@pytest.mark.parametrize(
    ("files", "symptom"),
    [
        ({}, "no test ran"),
        ({"vitest.config.mjs": "export default {", "jest.config.js": "module.exports = {"}, "its configuration"),
    ],
    ids=["no tests", "broken configuration"],
)
def test_a_run_without_tests_is_nothing_ran(tmp_path, runner, files, symptom):
    base, command, _ = RUNNERS[runner]
    reproduction = run(open_project(tmp_path, base | files), "--", *command, "--passWithNoTests")["reproduction"]
    assert (reproduction["verdict"], len(reproduction["trials"])) == ("nothing-ran", 1)
    assert symptom in reproduction["symptom"]


def test_a_failure_that_the_projects_reporter_prints_unreadably_is_still_the_same_in_reruns(tmp_path):
    files = {
        "vitest.config.mjs": "export default { test: { globals: true, reporters: [{ onInit() {} }] } };",
        "a.test.js": "test('t', () => expect(1).toBe(2));",
    }
    result = run(open_project(tmp_path, files), "--repeat", 2, "--", *VITEST_RUN)["reproduction"]
    assert (result["verdict"], result["test"]) == ("deterministic", "a.test.js > t")


def test_a_test_that_needs_another_before_it_is_order_dependent(tmp_path):
    tests = "let n = 0;\ntest('spoils', () => { n = 1; });\ntest('suffers', () => expect(n).toBe(0));"
    root = open_project(tmp_path, {"package.json": json.dumps(NO_BABEL), "a.test.js": tests})
    assert run(root, "--repeat", 4, "--", *JEST)["reproduction"]["verdict"] == "order-dependent"


@pytest.mark.parametrize("modules", [OLDEST, NEWEST], ids=["1", "4"])
def test_vitest_on_a_terminal_does_not_stay_to_watch(tmp_path, modules):
    root = open_project(tmp_path, VITEST | {"a.test.js": "test('t', () => {});"}, modules)
    ours, theirs = os.openpty()
    env = {name: os.environ[name] for name in ("PATH", "HOME", "SLEUTH_CACHE_DIR")}
    command = [sys.executable, "-m", "sleuth", "run", "--timeout", "40", "--", VITEST_RUN[0]]
    done = subprocess.run(command, cwd=root, env=env, stdin=theirs, capture_output=True)
    os.close(ours), os.close(theirs)
    assert (done.returncode, b"1 passed" in done.stdout) == (0, True)


@pytest.mark.parametrize("launcher", ["npm test", "pnpm test", "yarn test", "env NODE_OPTIONS=--title=own npx jest"])
def test_a_command_may_set_its_own_node_options(tmp_path, launcher):
    require(launcher.split()[0], folder=f"{os.environ['PATH']}:{NODE_MODULES / '.bin'}")
    files = {
        "package.json": json.dumps({"scripts": {"test": "NODE_OPTIONS='--title=own --no-warnings' jest"}} | NO_BABEL),
        "a.test.js": "test('t', () => expect(process.env.NODE_OPTIONS).not.toMatch(/^--title=own/));",
    }
    result = run(open_project(tmp_path, files), "--repeat", 1, "--", *launcher.split())
    assert result["reproduction"]["test"] == "a.test.js › t"


def workspace(root, script, task="node -e 0"):
    files = {
        "package.json": json.dumps(
            {"name": "top", "workspaces": ["packages/*"], "scripts": {"test": script}, "packageManager": "npm@10.0.0"}
        ),
        ".gitignore": "node_modules\n.turbo\n.nx\n",
    }
    for name in "ab":
        files[f"packages/{name}/package.json"] = json.dumps({"name": name, "scripts": {"test": task}})
    return open_project(root, files)


def test_in_a_workspace_only_the_failing_package_runs_again(tmp_path, log):
    root = workspace(tmp_path / "project", "npm test --workspaces", "vitest run --globals")
    files = {
        "packages/a/a.test.js": LOG + "log('a'); test('t', () => {});",
        "packages/b/b.test.js": LOG
        + "import { half } from './half'; log('b'); test('t', () => expect(half(4)).toBe(2));",
        "packages/b/half.js": "export function half(n) {\n  return n / 3;\n}\n",
    }
    commit(root, "Add the tests", files)
    result = run(root, "--repeat", 2, "--", "npm", "test")
    assert (result["reproduction"]["verdict"], log()) == ("deterministic", ["a", "b", "b"])
    assert result["reproduction"]["test"] == "packages/b/b.test.js > t"
    assert (result["suspects"][0]["path"], git(root, "status", "--short")) == ("packages/b/half.js", "")


@pytest.mark.parametrize("tool", ["turbo run test --filter=a", "nx run a:test"])
def test_a_task_runners_cache_is_not_used(tmp_path, tool, log):
    program, *arguments = tool.split()
    root = workspace(tmp_path / "project", tool, f"echo ran >> {tmp_path / 'log'}")
    lock = {"lockfileVersion": 3, "packages": {}}
    settings = {"turbo.json": {"tasks": {"test": {}}}, "nx.json": {"targetDefaults": {"test": {"cache": True}}}}
    write(root, {name: json.dumps(content) for name, content in (settings | {"package-lock.json": lock}).items()})
    quiet = {
        "TURBO_TELEMETRY_DISABLED": "1",
        "TURBO_NO_UPDATE_NOTIFIER": "1",
        "NX_DAEMON": "false",
        "NX_NO_CLOUD": "true",
    }
    command = [require(program, folder=NODE_MODULES / ".bin"), *arguments]
    for _ in range(2):
        subprocess.run(
            command, cwd=root, env=os.environ | quiet, stdin=subprocess.DEVNULL, capture_output=True, check=True
        )
    assert log() == ["ran"]
    assert run(root, "--", *command, env=quiet)["reproduction"]["verdict"] == "passed"
    assert log() == ["ran", "ran"]
