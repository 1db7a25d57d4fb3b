"""The public projects that faults are planted in, each at one commit."""

import argparse
import io
import shlex
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

from clones import find_clone, git

from planted.harness import run

PYTEST = "{python} -m pytest"
VITEST = "node_modules/.bin/vitest run"
FIRST_COMMIT_TIME = 1_780_000_000


@dataclass(frozen=True)
class Project:
    repo: str
    commit: str
    language: str
    runner: str
    suites: dict[str, str]
    """Source files, each with the runner's arguments for a quick run of the tests that cover it."""
    pythonpath: str = "."

    def command(self, line: str, python: str) -> list[str]:
        return [word.replace("{python}", python) for word in shlex.split(line.replace("{test}", self.runner))]

    def variables(self, tree: Path) -> dict[str, str]:
        return {"PYTHONPATH": str(tree / self.pythonpath)} if self.language == "python" else {}

    def unpack(self, args: argparse.Namespace, tree: Path) -> None:
        """Its files, in a new repository with no commit, so that no history holds an answer."""
        archive = ["git", "-C", find_clone(args.clones, self.repo), "archive", self.commit]
        with tarfile.open(fileobj=io.BytesIO(subprocess.run(archive, capture_output=True, check=True).stdout)) as files:
            files.extractall(tree, filter="data")
        git(tree, "init", "-q", "--initial-branch=main")
        (tree / ".git/info").mkdir(exist_ok=True)
        (tree / ".git/info/exclude").write_text("node_modules\n__pycache__\n.pytest_cache\n")
        if self.runner == VITEST:
            if not args.node_modules:
                sys.exit(f"{self.repo} needs --node-modules")
            (tree / "node_modules").symlink_to(args.node_modules.resolve())


def commit(tree: Path, message: str, number: int = 0) -> str:
    """Commit everything. The author and date are fixed, so a case has the same hashes wherever it is built."""
    given = {
        "NAME": "Benchmark",
        "EMAIL": "benchmark@example.com",
        "DATE": f"{FIRST_COMMIT_TIME + number * 30_000} +0000",
    }
    variables = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in given.items()}
    git(tree, "add", "-A")
    done = run(["git", "-c", "commit.gpgsign=false", "commit", "-qm", message], tree, variables)
    if done.status != 0:
        sys.exit(f"git commit failed in {tree}: {done.stdout}{done.stderr}")
    return git(tree, "rev-parse", "HEAD").strip()


def _each(pattern: str, names: str) -> str:
    return " ".join(pattern.format(name) for name in names.split())


def _suites(source: str, test: str, table: dict[str, str]) -> dict[str, str]:
    return {source.format(name): _each(test, tests) for names, tests in table.items() for name in names.split()}


_PY, _NODE = "tests/test_{}.py", "tests/{}.test.js"
_CLICK = {
    "core decorators exceptions": "basic commands context",
    "parser": "parser arguments basic",
    "types": "types basic",
    "formatting": "formatting",
    "shell_completion": "shell_completion",
}
_TOMLKIT = {"items api": "items api", "container": "toml_document api", "parser source": "parser api"}
_BOLTONS = {name: name for name in _each("{}utils", "cache dict iter str url time set list stats format").split()}
_MISTUNE = {
    "block_parser inline_parser list_parser helpers core renderers/html": "commonmark misc",
    "plugins/table plugins/footnotes plugins/def_list plugins/abbr": "plugins",
    "renderers/markdown renderers/rst": "renderers",
    "toc directives/image directives/include": "directives hooks",
}
_COMMANDER = {
    "command": "command.action command.parse command.hook options.values",
    "option": "options.flags options.choices options.implies option.bad-flags",
    "help": "command.help help.optionDescription help.boxWrap help.commandUsage",
    "suggestSimilar": "help.suggestion",
}
_UFO = {"parse": "parse", "query": "query", "encoding": "encoding", "utils": "utilities join"}

PROJECTS = {
    "click": Project(
        "pallets/click",
        "2c8cd3ac958a7eb316d67f2d316c27086c4c0369",
        "python",
        PYTEST,
        _suites("src/click/{}.py", _PY, _CLICK),
        "src",
    ),
    "tomlkit": Project(
        "python-poetry/tomlkit",
        "d8ed1e3cdb024dfc2c6f12b45a0dfd4d4d91f727",
        "python",
        PYTEST,
        _suites("tomlkit/{}.py", _PY, _TOMLKIT),
    ),
    "boltons": Project(
        "mahmoud/boltons",
        "967864f89791509f9eb36b22b4579d36b72a6df2",
        "python",
        PYTEST,
        _suites("boltons/{}.py", _PY, _BOLTONS),
    ),
    "mistune": Project(
        "lepture/mistune",
        "b5dd9949baf3729a709ef8ae591eab86e72a9e46",
        "python",
        PYTEST,
        _suites("src/mistune/{}.py", _PY, _MISTUNE),
        "src",
    ),
    "commander": Project(
        "tj/commander.js",
        "ba6d13ddb4243e5913367734f8c159089ffe7834",
        "javascript",
        "node --test",
        _suites("lib/{}.js", _NODE, _COMMANDER),
    ),
    "ufo": Project(
        "unjs/ufo",
        "11308c0bb5cb4a4bc3bfcbdc5c03177b097423e6",
        "javascript",
        VITEST,
        _suites("src/{}.ts", "test/{}.test.ts", _UFO),
    ),
    "scule": Project(
        "unjs/scule",
        "8f56148d820ed5aa93ff71f33566fcae5edfef0e",
        "javascript",
        VITEST,
        {"src/index.ts": "test/scule.test.ts"},
    ),
    "humanize": Project(
        "dustin/go-humanize",
        "4d1d9082551ec085912e7d2253a33ae547fca000",
        "go",
        "go test",
        _suites("{}.go", "{}", {"bytes bigbytes comma ftoa number ordinals si times": "./..."}),
    ),
    "semver": Project(
        "Masterminds/semver",
        "71f2b39f5a1f18100def1d01ef4f59576e4c6da2",
        "go",
        "go test",
        _suites("{}.go", "{}", {"version constraints": "./..."}),
    ),
    "uuid": Project(
        "google/uuid",
        "2d3c2a9cc518326daf99a383f07c4d3c44317e4d",
        "go",
        "go test",
        # Its other tests race the clock, and take seconds.
        _suites("{}.go", "{}", {"uuid marshal null sql": "-run UUID|JSON|Scan|Valid|Coding|Bytes|MD5|SHA1 ."}),
    ),
}
