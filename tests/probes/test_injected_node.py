import pytest
from probing import at, counts, observe, values
from support import NODE_MODULES, require, require_node_packages, write

from sleuth.codebase.repository import Repository
from sleuth.probes.injected import problems
from sleuth.probes.model import Probe

SHAPES = """
    'use strict'
    const LIMIT = 2 // module
    function sign(n) { // entry
      if (n < 0)
        return -1 // never
      else if (n === 0) // elif
        return 0 // bare
      return 1
    }
    const outer = (unused) => (items) =>
      items.length // closure
    function careful(rows, box, password) {
      return [...rows] // careful
    }
    for (const each of [0, 1, 2]) {
      sign(each) // own
    }
    let n = 2
    while (n) n-- // while
    try { null.x }
    catch (error) { // catch
    }
    switch (n) {
      case 0:
        outer(5)([1, 9]) // case
    }
    for (let i = 0; i < 5000; i++) {
      n += i // hot
    }
    console.log(careful([1, 2].values(), { get boom() { process.exit(9) } }, 'hunter2hunter2'))
    console.log(require('fs').readFileSync(__filename, 'utf8').length) // raises

    n.a.b // last
"""


def test_every_shape_of_line_is_seen_and_the_output_stays_the_same(tmp_path):
    node, root = require("node"), write(tmp_path, {"app.js": SHAPES})
    wanted = {
        ("module", None): (1, 1),
        ("entry", "n === 1"): (3, 1),
        ("never", None): (0, 0),
        ("elif", "n < LIMIT"): (3, 2),
        ("bare", None): (1, 1),
        ("closure", "items.some((each) => each > unused)"): (1, 1),
        ("own", "sign(each) === 1"): (3, 2),
        ("while", "n === 1"): (3, 1),
        ("catch", "error instanceof TypeError"): (1, 1),
        ("case", None): (1, 1),
        ("hot", "i % 2"): (5000, 2500),
        ("last", None): (1, 1),
    }
    probes = [at(root, "app.js", *each) for each in wanted]
    probes += [at(root, "app.js", "careful", None, "[...rows]", "box", "password")]
    found, output = observe(root, [*probes, at(root, "app.js", "raises", "LIMITS")], node, "app.js")
    seen = counts(found)
    assert "ReferenceError: LIMITS is not defined (in scope: LIMIT, " in seen.pop("raises")
    assert seen == {"careful": (1, 1)} | {mark: each for (mark, _), each in wanted.items()}
    ((rows, box, password),) = values(found, "careful")
    assert ("would use it up" in rows, box, "hunter2" in password, found.losses) == (
        True,
        "{ boom: [Getter] }",
        False,
        (),
    )
    assert output == observe(root, [], node, "app.js")[1] and "TypeError" in output


WORK = {"work.mjs": "export function work(n) {\r\n  return n * 2; // work\r\n}\r\n"}


def test_modules_threads_and_children_under_the_built_in_runner(tmp_path):
    test = """
        import { execFileSync, fork } from 'node:child_process';
        import { once } from 'node:events';
        import test from 'node:test';
        import { Worker } from 'node:worker_threads';
        test('all', async () => {
          const worker = new Worker('./child.mjs', { env: {} });
          await once(worker, 'message');
          await worker.terminate();
          await once(fork('./child.mjs', { env: {} }), 'exit');
          execFileSync(process.execPath, ['child.mjs'], { env: { NODE_OPTIONS: '--no-warnings' } }); // test
        });
    """
    child = """
        import { parentPort } from 'node:worker_threads';
        import { work } from './work.mjs';
        work(1);
        parentPort ? parentPort.on('message', () => {}).postMessage(1) : process.exit(0);
    """
    root = write(tmp_path, WORK | {"a.test.mjs": test, "child.mjs": child})
    probes = [at(root, "work.mjs", "work"), at(root, "a.test.mjs", "test")]
    found, output = observe(root, probes, require("node"), "--test")
    assert (counts(found), found.losses) == ({"work": (3, 3), "test": (1, 1)}, ()), output


def test_a_script_of_the_package_may_set_the_options(tmp_path):
    package = '{"scripts": {"start": "NODE_OPTIONS=--no-warnings node main.mjs"}}'
    root = write(tmp_path, WORK | {"package.json": package, "main.mjs": "(await import('./work.mjs')).work(1);\n"})
    found, _ = observe(root, [at(root, "work.mjs", "work")], require("npm"), "start")
    assert (counts(found), found.losses) == ({"work": (1, 1)}, ())


def test_a_killed_process_is_a_loss_and_a_copy_is_an_error(tmp_path):
    main = "import { work } from './build/work.mjs';\nprocess.kill(process.pid, 9 * work(0.5)); // main\n"
    root = write(tmp_path, WORK | {"build/work.mjs": WORK["work.mjs"], "main.mjs": main})
    found, _ = observe(root, [at(root, "work.mjs", "work"), at(root, "main.mjs", "main")], require("node"), "main.mjs")
    assert counts(found)["main"] == (1, 1) and "build/work.mjs, a copy" in counts(found)["work"]
    assert "no end marker" in found.losses[0]


TYPED = {
    "limit.ts": "export const LIMIT = 3;\n",
    "cart.ts": """
        import { LIMIT } from './limit';
        interface Item {
          price: number;
        }
        export function total(items: Item[]): number {
          let sum = 0;
          for (const item of items) {
            sum += item.price; // add
          }
          return Math.min(sum, LIMIT);
        }
    """,
}
TEST = """
    declare const test: any, expect: any;
    import { total } from './cart';
    test('sum', () => {
      expect(total([{ price: 1 }, { price: 5 }])).toBe(6); // test
    });
"""
TS_JEST = "module.exports = { transform: { ts$: ['ts-jest', { tsconfig: { lib: ['es2015'], types: [] } }] } };"


@pytest.mark.parametrize("line", ["vitest run --globals", "vitest run --globals --pool=vmThreads", "jest"])
def test_runners_see_the_names_of_the_typescript_source(tmp_path, line):
    program, *arguments = line.split()
    require_node_packages(tmp_path, program)
    root = write(tmp_path, TYPED | {"cart.test.ts": TEST, "package.json": "{}", "jest.config.js": TS_JEST})
    probes = [
        at(root, "cart.ts", "add", "item.price > LIMIT && !item.untyped", "item"),
        at(root, "cart.test.ts", "test"),
    ]
    found, output = observe(root, probes, f"node_modules/.bin/{program}", *arguments, env={"NO_COLOR": "1"})
    assert (counts(found), found.losses) == ({"add": (2, 1), "test": (1, 1)}, ()), output
    assert values(found, "add") == [["{ price: 5 }"]]
    assert "cart.test.ts:4:47" in output and "sleuth" not in output.replace(str(NODE_MODULES), "")


def test_compiled_code_is_probed_through_its_source_map_unless_it_is_stale(tmp_path):
    node, esbuild = require("node"), require("esbuild", NODE_MODULES / ".bin")
    root = write(
        tmp_path, TYPED | {"main.ts": "import { total } from './cart';\ntotal([{ price: 1 }, { price: 5 }]);\n"}
    )
    probes = [at(root, "cart.ts", "add", "item.price > 1")]
    build = f"{esbuild} main.ts --bundle --platform=node --sourcemap --outfile=dist/main.js"
    found, _ = observe(root, probes, "sh", "-c", f"{build} && node dist/main.js")
    assert counts(found) == {"add": (2, 1)} and "sleuth" not in (root / "dist/main.js").read_text()
    write(root, {"cart.ts": TYPED["cart.ts"].replace("sum = 0", "sum = 1")})
    assert "is older than the source" in counts(observe(root, probes, node, "dist/main.js")[0])["add"]


def test_problems_are_found_without_running_anything(tmp_path):
    repository = Repository(write(tmp_path, TYPED))

    def problem(line=8, when=None):
        return problems([Probe(name="p", path="cart.ts", line=line, when=when)], repository).get("p", "")

    assert [problem(each)[-5:] for each in (1, 3, 5, 8, 11)] == [" is 5", " is 5", "", "", "is 10"]
    assert all("assigns" in problem(when=each) for each in ("sum = 1", "sum++", "delete item.price", "sum ||= 1"))
    assert all(
        "calls" in problem(when=each) for each in ("items.pop()", "items.sort()", "eval('1')", "items['push'](1)")
    )
    assert all("not a JavaScript" in problem(when=each) for each in ("", "sum ===", "a) || (b", "a); (b"))
    assert [problem(when=each) for each in ("sum >= 1", "[...items].sort()", "items.some((x) => x)")] == [""] * 3
