"""A small TypeScript project for Vitest and Jest, and faults to plant in it that no stack trace shows."""

import json
import os
import sys
from functools import partial

import pytest
from preloaded import sleuth
from support import NODE_MODULES, commit, require, write

from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.trials.bench import Bench
from sleuth.trials.environment import trial_environment
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners import runner_for
from sleuth.trials.runners.contract import Site

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell, signals and links")
OLDEST, NEWEST = (NODE_MODULES.parent / each / "node_modules" for each in ("oldest", "newest"))
VITEST_RUN, JEST = ("node_modules/.bin/vitest", "run"), ("node_modules/.bin/jest",)
DOZEN = "test/invoice.test.ts > an invoice > for a dozen (a.k.a. 12) > [more]"
"""The one test that the fault in `rebate` fails."""

SOURCES = {
    "src/money.ts": """
        // Amounts are whole cents, so that sums are exact: 0.1 € + 0.2 € is not 0.3 € 💶.
        export interface Line {
          cents: number;
          count: number;
          kind?: 'food' | 'book';
        }

        export type Country = 'DE' | 'UK';

        export function round(cents: number): number {
          return Math.round(cents);
        }

        export const sum = (values: number[]): number => values.reduce((all, each) => all + each, 0);

        export function show(cents: number): string {
          return (cents / 100).toFixed(2);
        }
    """,
    "src/rules.ts": """
        import { round } from './money';
        import type { Country, Line } from './money';

        export function rate(country: Country, line: Line): number {
          if (line.kind === 'book') {
            return country === 'UK' ? 0 : 7;
          }
          return country === 'UK' ? 20 : 19;
        }

        export function rebate(line: Line): number {
          if (line.count < 10) {
            return 0;
          }
          return round(line.cents * line.count * 0.1);
        }

        export async function postage(cents: number): Promise<number> {
          await Promise.resolve();
          if (cents > 50000) {
            return 0;
          }
          return 500;
        }
    """,
    "src/invoice.ts": """
        import { round, show, sum } from './money';
        import type { Country, Line } from './money';
        import { postage, rate, rebate } from './rules';

        export class Invoice {
          private lines: Line[] = [];

          constructor(private country: Country) {}

          add(line: Line): this {
            this.lines.push(line);
            return this;
          }

          private gross(line: Line): number {
            const net = line.cents * line.count - rebate(line);
            return round(net * (1 + rate(this.country, line) / 100));
          }

          async due(): Promise<string> {
            const goods = sum(this.lines.map((line) => this.gross(line)));
            return show(goods + (await postage(goods)));
          }
        }
    """,
    "test/invoice.test.ts": """
        import { Invoice } from '../src/invoice';

        describe('an invoice', () => {
          test('for one thing', async () => {
            expect(await new Invoice('DE').add({ cents: 1000, count: 1 }).due()).toBe('16.90');
          });
          test('for two things', async () => {
            expect(await new Invoice('UK').add({ cents: 1000, count: 2 }).due()).toBe('29.00');
          });
          test('for a dozen (a.k.a. 12) > [more]', async () => {
            expect(await new Invoice('UK').add({ cents: 100, count: 12 }).due()).toBe('17.96');
          });
          test('for a novel', async () => {
            expect(await new Invoice('DE').add({ cents: 1000, count: 1, kind: 'book' }).due()).toBe('15.70');
          });
          test('for a piano', async () => {
            expect(await new Invoice('UK').add({ cents: 100000, count: 1 }).due()).toBe('1200.00');
          });
        });
    """,
    "test/money.test.ts": """
        import { round, show, sum } from '../src/money';

        test('rounds', () => expect(round(1.5)).toBe(2));
        test('sums', () => expect(sum([1, 2])).toBe(3));
        test('shows', () => expect(show(150)).toBe('1.50'));
    """,
}

FAULTS = {
    "rebate": ("line.count * 0.1)", "line.count * 0.2)"),
    "rate": ("0 : 7", "0 : 9"),
    "postage": ("50000) {\n    return 0", "50000) {\n    return 1"),
}
"""By the function of src/rules.ts that each is in."""

VITEST = {
    "package.json": '{"name": "ledger", "type": "module", "scripts": {"test": "vitest"}}',
    "vitest.config.mjs": "export default { test: { globals: true } };\n",
}
BABEL_JEST = {
    "package.json": '{"name": "ledger", "scripts": {"test": "jest"}}',
    "babel.config.js": """
        module.exports = { presets: ['@babel/preset-typescript'], plugins: ['@babel/transform-modules-commonjs'] };
    """,
}
TS_JEST = {
    "package.json": '{"name": "ledger", "scripts": {"test": "jest"}, "jest": {"preset": "ts-jest"}}',
    "tsconfig.json": '{"compilerOptions": {"target": "es2017", "isolatedModules": true, "sourceMap": false}}',
}


def plant(root, fault):
    old, new = FAULTS[fault]
    text = (root / "src/rules.ts").read_text()
    assert old in text
    write(root, {"src/rules.ts": text.replace(old, new)})


def open_project(root, files, modules=NODE_MODULES):
    """Commits the files, with a node_modules of its own, so that no two projects share a runner's caches."""
    require("node")
    require("vitest", folder=modules / ".bin")
    (root / "node_modules").mkdir(parents=True)
    for package in (each for folder in (modules, NODE_MODULES) for each in folder.iterdir()):
        link = root / "node_modules" / package.name
        if not link.exists() and (package.name == ".bin" or not package.name.startswith(".")):
            link.symlink_to(package)
    commit(root, "Open the ledger", {".gitignore": "node_modules\n", **files})
    return root


def open_ledger(root, files, fault=None, modules=NODE_MODULES):
    """The fault is in the first commit, so that no diff gives it away."""
    write(root, SOURCES)
    if fault:
        plant(root, fault)
    return open_project(root, files, modules)


def browser_config(modules):
    options = {
        "executablePath": require("chromium"),
        "args": ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
    }
    is_newest = modules == NEWEST
    provider = "playwright({ launchOptions })" if is_newest else "'playwright'"
    return f"""
        {"import { playwright } from '@vitest/browser-playwright';" * is_newest}
        const launchOptions = {json.dumps(options)};
        const instances = [{{ browser: 'chromium', launch: launchOptions }}];
        const browser = {{ enabled: true, headless: true, provider: {provider}, instances }};
        export default {{ test: {{ projects: [
          {{ test: {{ name: 'unit', globals: true, include: ['test/money*'] }} }},
          {{ test: {{ name: 'web', globals: true, include: ['test/invoice*'], browser }} }},
        ] }} }};
    """


def run(root, *args, env=None):
    """The JSON of `sleuth run`, with what the command printed under `output`."""
    path = {"PATH": os.pathsep.join([os.environ["PATH"], str(NODE_MODULES / ".bin")])}
    done = sleuth("run", "--json", *args, cwd=root, env=path | (env or {}))
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return json.loads(done.stdout) | {"output": done.stderr.decode()}


class Trials:
    """One run at a time of a command's adapter, for tests that need no verdict."""

    def __init__(self, root, scratch, command, env=None, timeout=120):
        inherited = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
        self.runner = runner_for(command, Site(Repository(root), root, trial_environment(inherited | (env or {}))))
        scratch.mkdir()
        self._bench = Bench(Recipe(command=tuple(command), timeout=timeout), self.runner, scratch, Redactor(), bytes)

    def whole(self):
        return self._bench.run(partial(self.runner.whole, measure=True)).record

    def only(self, *tests, measure=False):
        return self._bench.run(partial(self.runner.only, tests, measure=measure)).record

    def observe(self, first):
        return self.runner.observe(first, None, lambda invoke: self._bench.run(invoke).record)
