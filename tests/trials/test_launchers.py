"""The program behind a launcher, checked against what the real launchers start."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ledgers import posix_only
from support import NODE_MODULES, require, write

from sleuth.codebase.repository import Repository
from sleuth.trials.runners import runner_for
from sleuth.trials.runners.contract import Site
from sleuth.trials.runners.launchers import launch_of, launches_across

SCRIPTS = {
    "test": "recite 'a b'",
    "nested": "MODE=1 npm test -- inner",
    "all": "npm test --workspaces",
    "vi": "cross-env CI=1 vitest run",
    "je": "node --experimental-vm-modules node_modules/jest/bin/jest.js",
    "both": "tsc && vitest run",
    "built": "vitest run",
    "prebuilt": "tsc",
    "loop": "npm run loop",
}


def manifest(name, **more):
    return json.dumps({"name": name, "version": "1.0.0", "private": True, **more})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("launchers").resolve()
    files = {
        "package.json": manifest("top", workspaces=["packages/*"], scripts=SCRIPTS),
        "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n",
        "packages/a/package.json": manifest("@s/a", scripts={"test": "recite a", "unit": "jest", "mixed": "jest"}),
        "packages/b/package.json": manifest("b", scripts={"test": "recite b", "unit": "jest", "mixed": "jest; rm x"}),
        "packages/b/fixture/package.json": manifest("fixture", scripts={"test": "recite fixture"}),
        "node_modules/.bin/recite": '#!/bin/sh\n(IFS="|"; echo "$(pwd -P)|$*") >> "$LOG"\n',
    }
    write(root, files)
    (root / "node_modules/.bin/recite").chmod(0o755)
    return Site(Repository(root), root, {})


@posix_only
@pytest.mark.parametrize(
    "line",
    [
        "npm t -s plain --coverage -- --flag",
        "npm run nested -- outer",
        "npm test -w @s/a",
        "npm --prefix packages/b run-script test",
        "npm run all",
        "npm exec --no -- recite --flag",
        "npx --no-install recite --flag",
        "pnpm test --flag",
        "pnpm recite x",
        "pnpm --filter=b exec recite x",
        "pnpm -C packages/a run test",
        "pnpm -r test",
        "yarn -s test -- --flag",
        "yarn run recite x",
        "yarn workspace b test x",
        "yarn --cwd packages/a test",
        "yarn workspaces run test",
    ],
)
def test_the_launch_is_what_the_real_launcher_starts(site, line, tmp_path):
    command, path = shlex.split(line), os.pathsep.join([os.environ["PATH"], str(NODE_MODULES / ".bin")])
    require(command[0], folder=path)
    env = os.environ | {"PATH": path, "LOG": str(tmp_path / "log")}
    subprocess.run(command, cwd=site.cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    launch = launch_of(command, site)
    launches = launches_across(launch, site) or [launch]
    assert {each.name for each in launches} == {"recite"}
    found = [f"{each.package or site.cwd}|{'|'.join(each.program[1:])}" for each in launches]
    assert sorted(found) == sorted((tmp_path / "log").read_text().splitlines())


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("npm run vi", "vitest"),
        ("yarn je", "jest"),
        ("npx -y vitest@3 related a.js", "vitest"),
        ("pnpm vitest --watch=false", "vitest"),
        ("jest -w 2 --watchAll=false", "jest"),
        ("pnpm -r unit", "jest"),
        ("yarn workspaces foreach -Ap run unit", "jest"),
        (r"'C:\p\node_modules\.bin\vitest.cmd' run", "vitest"),
        ("node --enable-source-maps main.js", "node"),
        ("npm run both", None),
        ("npm run built", None),
        ("npm run loop", None),
        ("npm run absent", None),
        ("npm run mixed --workspaces", None),
        ("pnpm --filter './packages/*' mixed", None),
        ("npm run vi -- --watch", None),
        ("npx -c 'vitest run; rm x'", None),
        ("yarn add vitest", None),
        ("vitest watch", None),
        ("vitest bench", None),
        ("vitest --version", None),
        ("jest --watchAll", None),
        ("node --inspect-brk node_modules/.bin/jest", None),
        ("node --test a.test.js", "node"),
        ("node --test --watch", None),
    ],
)
def test_only_a_command_that_just_runs_tests_may_be_repeated(site, line, name):
    runner = runner_for(shlex.split(line), site)
    assert (runner.name, runner.repeatable) == (name, name in ("vitest", "jest"))


def test_a_wrappers_words_and_variables_are_kept(site):
    launch = launch_of(shlex.split("env -u A B=1 uv run --with x pytest -q"), site)
    assert (launch.prefix[-1], launch.program, launch.env) == ("x", ("pytest", "-q"), {"B": "1"})


@pytest.mark.parametrize("content", ["", "[]", '{"scripts": []}', '{"scripts": {"test": "\'"}, "workspaces": 3}'])
def test_a_broken_manifest_makes_it_any_other_command(tmp_path, content):
    broken = Site(Repository(write(tmp_path, {"package.json": content})), Path(tmp_path), {})
    assert [runner_for(["npm", "test", *more], broken).name for more in ([], ["-w", "a"])] == [None, None]


WORDS = st.sampled_from("npm pnpm yarn npx env node run exec test vi -- -w -r --filter --cwd workspace A=1 = b".split())


@given(st.lists(WORDS | st.just(""), min_size=1, max_size=6))
def test_any_words_give_a_runner(site, words):
    assert runner_for(words, site).command == tuple(words)
