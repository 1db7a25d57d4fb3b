"""One run of a wrapped program for each version, and the tests that are written from them."""

import json
import os
import subprocess

import pytest
import support

from sleuth.codebase.repository import Repository
from sleuth.repair.proposal import Edit, contents
from sleuth.repair.regression.calls import recording_in, seams
from sleuth.repair.regression.command import Command
from sleuth.repair.regression.draft import Unwritable
from sleuth.repair.regression.javascript.author import JavaScriptAuthor
from sleuth.repair.regression.javascript.wrapping import wrapped
from sleuth.trials.injection import Injection

LIBRARY = """const FIXED = false;
function broken() { if (!FIXED) throw new TypeError('no rate'); }
function drain(queue) { queue.length = 0; broken(); }
const later = async (n) => { await null; broken(); return { n, tags: new Set(['a']) }; };
function stamp(n) { broken(); return Date.now(); }
function strict(n) { broken(); throw new RangeError('bad'); }
function odd(value) { broken(); }
module.exports = { drain, later, stamp, strict, odd, double(n) { return FIXED ? 2 * n : n; } };
"""
PROGRAM = """const lib = require('./lib');
const one = [];
const odd = [[one, one], new (class A {})(), { get a() { process.exit(9); } }, () => 1, [, 1], new Proxy({}, {})];
const calls = [() => lib.drain([1, 2]), () => lib.later(-0), () => lib.stamp(1), () => lib.strict("it's")];
calls.push(() => [3].map(lib.double), ...odd.map((each) => () => lib.odd(each)));
(async () => { for (const call of calls) try { await call(); } catch {} })();
"""


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    root, node, recordings = tmp_path_factory.mktemp("calls"), support.require("node"), []
    for fix in ([], [Edit(path="lib.js", start=14, end=19, text=b"true")]):
        repository = Repository(support.write(root, {"lib.js": LIBRARY, "program.js": PROGRAM}))
        support.write(root, contents(wrapped(repository, fix, ["lib.js"]), repository))
        output = root / f"{len(fix)}.calls"
        (root / "plan").write_text(json.dumps({"root": str(root), "output": str(output), "followed": [], "wanted": []}))
        env = os.environ | Injection(node="calls/preload.cjs").variables({}) | {"_SLEUTH_CALLS": str(root / "plan")}
        subprocess.run([node, "program.js"], cwd=root, env=env, check=True)
        recordings.append(recording_in(output.read_bytes(), lambda file: file))
    return {each.after.name: each for each in seams(*recordings, [("lib.js", "")])}


def written(root, files, subject):
    repository = Repository(support.write(root, {"lib.js": LIBRARY} | files))
    author = JavaScriptAuthor(repository)
    draft = next(author.of_command(subject) if isinstance(subject, Command) else author.of_call(subject))
    return draft, contents([draft.edit], repository)[draft.edit.path].decode()


def having(runner, **package):
    manifest = json.dumps({"scripts": {"test": runner}, **package})
    return {"package.json": manifest, f"node_modules/{runner}/package.json": "{}"}


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("drain", ["const queue = [1, 2];", "assert.deepStrictEqual(queue, []);"]),
        ("later", ["assert.deepStrictEqual(await later(-0), { n: -0, tags: new Set(['a']) });"]),
        ("stamp", ["assert.doesNotThrow(() => stamp(1));"]),
        ("strict", ["assert.throws(() => strict(\"it's\"), { name: 'RangeError' });"]),
        ("double", ["assert.strictEqual(double(3), 6);", "// Used to return 3."]),
    ],
)
def test_a_call_is_written_as_it_was_made(tmp_path, found, name, lines):
    draft, source = written(tmp_path, {}, found[name])
    assert draft.edit.path == "tests/lib.test.js"
    assert {*lines, f"const {{ {name} }} = require('../lib');"} <= {line.strip() for line in source.split("\n")}, source


def test_only_plain_data_is_written_down(found):
    assert "odd" not in found


def test_it_joins_the_describe_of_its_function(tmp_path, found):
    old = 'const { drain } = require("./lib")\n\ndescribe("double", () => {\n    it("a", () => {})\n})\n'
    draft, source = written(
        tmp_path, having("jest") | {"lib.spec.js": old.replace("\n", "\r\n").encode()}, found["double"]
    )
    added = '\n    it("gives the right result for n 3", () => {\n        // Used to return 3.\n'
    added += "        expect(double(3)).toBe(6)\n    })\n"
    assert source == (old.replace("drain", "drain, double")[:-3] + added + "})\n").replace("\n", "\r\n")
    assert draft.command[:4] == ("npx", "--no-install", "jest", "lib.spec.js")


def test_a_new_file_follows_the_other_tests(tmp_path, found):
    other = "import { it, expect } from 'vitest';\nimport { a } from '../a.js';\n\nit('a', () => {});\n"
    draft, source = written(tmp_path, having("vitest", type="module") | {"spec/a.spec.ts": other}, found["double"])
    assert draft.edit.path == "spec/lib.spec.ts"
    assert source.startswith("import { expect, it } from 'vitest';\nimport { double } from '../lib.js';\n\nit('double ")


def test_a_runner_that_is_not_installed_gives_way_to_nodes_own(tmp_path, found):
    files = {"package.json": '{"scripts": {"test": "jest"}}', "tests/lib.test.js": "test('a', () => {});\n"}
    draft, source = written(tmp_path, files, found["double"])
    assert (draft.edit.path, draft.command[0]) == ("tests/lib-regression.test.js", "node")
    assert "require('node:test')" in source


def test_a_pattern_is_carried_over_only_if_it_means_the_same(tmp_path):
    command = {"words": ("node", "lib.js"), "interpreter": "node", "folder": "", "subject": "lib", "source": "lib.js"}
    _, source = written(tmp_path, having("mocha"), Command(**command, passes_if=r"(?i)^a/b \d"))
    assert r"assert.match(output, /^a\/b \d/im);" in source
    with pytest.raises(Unwritable):
        written(tmp_path, {}, Command(**command, fails_if=r"done\Z"))


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("export function a(x: number) { return x }\nfunction b() {}\nexport function* c() {}", ["a"]),
        ("const a = (x: number) => x, b = 1\nexport { a as c, b }\nexport { d } from './d'", ["c"]),
        ("export default async function a() {}\nexport const b = function () {}", ["a", "b"]),
        ("function a() {}\nexports.b = a\nmodule.exports.c = () => 1", ["b", "c"]),
    ],
)
def test_the_exported_functions_are_wrapped(tmp_path, source, names):
    repository = Repository(support.write(tmp_path, {"a.ts": source}))
    text = contents(wrapped(repository, [], ["a.ts"]), repository)["a.ts"].decode()
    assert [each[0] for each in text.split('"name": "')[1:]] == names
