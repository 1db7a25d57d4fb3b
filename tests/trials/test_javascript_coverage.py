"""What JavaScript tests and scripts executed, through source maps, and the ranking that follows."""

import json
import subprocess

import pytest
from ledgers import (
    BABEL_JEST,
    JEST,
    NEWEST,
    OLDEST,
    TS_JEST,
    VITEST,
    VITEST_RUN,
    Trials,
    open_ledger,
    open_project,
    posix_only,
    run,
)
from support import NODE_MODULES, git, require, write

pytestmark = posix_only


def first_suspect(result):
    return result["suspects"][0]["path"], result["suspects"][0]["symbol"]


@pytest.mark.parametrize(
    ("files", "command", "modules", "fault"),
    [
        (VITEST, ("npm", "test"), NODE_MODULES, "rebate"),
        (VITEST, VITEST_RUN, NEWEST, "rate"),
        (BABEL_JEST, ("npx", "jest"), NODE_MODULES, "postage"),
    ],
    ids=["vitest 3", "vitest 4", "jest 30"],
)
def test_a_planted_fault_that_no_trace_shows_ranks_first(tmp_path, files, command, modules, fault):
    result = run(open_ledger(tmp_path, files, fault, modules), "--", *command)
    assert fault not in result["output"]
    assert (result["reproduction"]["verdict"], result["notes"]) == ("deterministic", [])
    assert first_suspect(result) == ("src/rules.ts", fault)
    assert git(tmp_path, "status", "--short") == ""


@pytest.mark.parametrize(
    ("files", "command", "modules"),
    [
        (VITEST, (*VITEST_RUN, "--pool=threads"), OLDEST),
        (VITEST, (*VITEST_RUN, "--pool=vmThreads"), NODE_MODULES),
        (VITEST, (*VITEST_RUN, "--pool=forks", "--no-isolate", "--no-file-parallelism"), NODE_MODULES),
        (VITEST, (*VITEST_RUN, "--pool=threads", "--environment=jsdom"), NEWEST),
        (BABEL_JEST, (*JEST, "--maxWorkers=2", "--no-cache"), OLDEST),
        (TS_JEST, (*JEST, "--runInBand"), NODE_MODULES),
    ],
    ids=["vitest 1", "vm threads", "one fork for all", "vitest 4 with jsdom", "jest 29 in workers", "ts-jest"],
)
def test_each_test_has_the_lines_that_it_ran_and_no_others(tmp_path, files, command, modules):
    project = Trials(open_ledger(tmp_path / "project", files, "rebate", modules), tmp_path / "runs", command)
    observed = project.observe(project.whole())
    by_title = {each.test.split()[-1]: each for each in observed.executed}
    assert (len(by_title), [title for title, each in by_title.items() if each.failed]) == (8, ["[more]"])
    imports = {1}
    assert by_title["[more]"].lines["src/rules.ts"] - imports == {4, 5, 8, 11, 12, 15, 18, 19, 20, 23}
    assert by_title["novel"].lines["src/rules.ts"] - imports == {4, 5, 6, 11, 12, 13, 18, 19, 20, 23}
    assert by_title["rounds"].lines["src/money.ts"] == {10, 11}
    assert by_title["sums"].lines["src/money.ts"] == {14}


def test_code_that_jest_does_not_transform_is_covered_under_mocks_and_fake_timers(tmp_path):
    files = {
        "package.json": json.dumps({"jest": {"transform": {}, "fakeTimers": {"enableGlobally": True}}}),
        "a.js": "exports.up = (s) => { // 💶💶|  if (!s) {|    return '';|  }|  return s;|};".replace(
            "|", "\r\n"
        ).encode(),
        "a.test.js": "jest.mock('fs');\ntest('t', () => expect(require('./a').up('a')).toBe('A'));",
    }
    project = Trials(open_project(tmp_path / "project", files), tmp_path / "runs", JEST)
    assert project.observe(project.whole()).executed[0].lines["a.js"] == {1, 2, 5}


def test_code_that_is_transformed_without_a_map_is_left_out_with_a_note(tmp_path):
    files = {
        "package.json": json.dumps({"jest": {"transform": {"a\\.js$": "./pad.cjs"}}}),
        "pad.cjs": "exports.process = (code) => ({ code: `// padding\\n${code}` });",
        "a.js": "exports.one = () => {\n  return 2;\n};\n",
        "a.test.js": "test('t', () => expect(require('./a').one()).toBe(1));",
    }
    project = Trials(open_project(tmp_path / "project", files), tmp_path / "runs", JEST)
    observed = project.observe(project.whole())
    assert "a.js" not in observed.executed[0].lines
    assert observed.notes == ("Coverage leaves out a.js, transformed without a source map.",)


def test_a_single_run_says_why_it_has_no_coverage(tmp_path):
    result = run(open_ledger(tmp_path, VITEST, "rebate"), "--repeat", 1, "--", *VITEST_RUN)
    assert (result["reproduction"]["verdict"], "--repeat" in result["notes"][0]) == ("failed-once", True)


SCRIPT = {
    "main.mjs": "import { area } from './lib/shapes.mjs';\n\nconsole.log(area({ side: 3 }));\n",
    "lib/shapes.mjs": """
        export function circle(radius) {
          return Math.PI * radius * radius;
        }

        export function square(side) {
          return side + side;
        }

        export const area = (shape) => (shape.radius ? circle(shape.radius) : square(shape.side));
    """,
    "want.txt": "9\n",
}


def test_a_lone_script_runs_once_and_is_ranked_by_what_it_executed(tmp_path):
    result = run(open_project(tmp_path, SCRIPT), "--expected", "want.txt", "--", "node", "main.mjs")
    assert (result["reproduction"]["verdict"], result["reproduction"]["runs"]) == ("failed-once", 1)
    executed = {each["symbol"] for each in result["suspects"] if "executed in the failing run" in each["reason"]}
    assert "square" in executed
    assert "circle" not in executed


@pytest.mark.parametrize("reporter", ["tap", "spec", "dot"])
def test_node_test_tells_what_its_failing_files_ran_from_what_the_others_did(tmp_path, reporter):
    test = """
        import test from 'node:test';
        import assert from 'node:assert';
        import { area } from '../lib/shapes.mjs';
        test('area', () => assert.ok(%s));
    """
    files = {"test/round.mjs": test % "area({ radius: 1 }) > 3", "test/flat.mjs": test % "area({ side: 3 }) === 9"}
    root = write(tmp_path / "project", SCRIPT | files)
    project = Trials(root, tmp_path / "runs", [require("node"), "--test", f"--test-reporter={reporter}"])
    executed = project.observe(project.whole()).executed
    assert [(each.failed, each.lines["lib/shapes.mjs"]) for each in executed] == [(True, {5, 6, 9}), (False, {1, 2, 9})]


def test_a_bundled_script_is_traced_back_to_its_sources(tmp_path):
    root = open_project(tmp_path / "project", SCRIPT | {".gitignore": "node_modules\ndist\n"})
    esbuild = require("esbuild", folder=NODE_MODULES / ".bin")
    subprocess.run([esbuild, "main.mjs", "--bundle", "--sourcemap", "--outfile=dist/a.cjs"], cwd=root, check=True)
    project = Trials(root, tmp_path / "runs", ["node", "dist/a.cjs"])
    assert project.observe(project.whole()).executed[0].lines == {"lib/shapes.mjs": {5, 6, 9}, "main.mjs": {3}}


def test_a_scripts_own_coverage_folder_is_kept(tmp_path):
    root = write(tmp_path / "project", SCRIPT)
    project = Trials(
        root, tmp_path / "runs", [require("node"), "main.mjs"], {"NODE_V8_COVERAGE": str(tmp_path / "own")}
    )
    assert "already in use" in project.observe(project.whole()).notes[0]
    assert list((tmp_path / "own").glob("coverage-*.json"))
