"""Findings in other languages, and from files that describe the environment."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pattern_support import advice_for, advice_on_output, crash
from support import commit, require, write

from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.triage.patterns.inspectors.registry import INSPECTORS, findings
from sleuth.triage.patterns.inspectors.scene import Scene, Sources

COMPOSE = {
    "compose.yaml": """
        services:
          cache:
            image: redis:7
          database:
            image: postgres:16
            ports:
              - "127.0.0.1:5433:5432"  # not the usual one
          queue:
            ports: ["5672:5672"]
        volumes:
          data:
    """
}
GO = {"cart.go": "package a\ntype Cart struct{ Total int }\nfunc Share(cents, guests int) int { return 0 }\n"}

NODE_CASES = {
    "misspelt file": (
        {"main.cjs": "require('./lib/prics')", "lib/prices.js": ""},
        "The project has lib/prices.js; the name differs by one letter.",
    ),
    "no extension": ({"main.mjs": "import './prices'", "prices.js": ""}, "The project has prices.js."),
    "declared": (
        {"main.cjs": "require('left-pad/x')", "package.json": '{"devDependencies": {"left-pad": "1"}}'},
        "package.json declares left-pad in devDependencies, and no node_modules of this checkout holds it.",
    ),
    "not declared": (
        {"main.mjs": "import 'left-pad'", "package.json": "{}"},
        "package.json does not declare left-pad.",
    ),
    "no dot": (
        {"main.cjs": "require('prices')", "prices.js": ""},
        "The project has prices.js; without ./ the import names a package.",
    ),
    "workspace": (
        {"main.cjs": "require('@shop/ui')", "packages/ui/package.json": '{\n  "name": "@shop/ui"\n}'},
        "@shop/ui is the project's own package in packages/ui.",
    ),
    "export": (
        {"main.mjs": "import {totl} from './a.mjs'", "a.mjs": "const sum = 1\nexport {sum as total}"},
        "a.mjs has the export 'total'; the name differs by one letter.",
    ),
    "default export": (
        {"main.mjs": "import {total} from './a.mjs'", "a.mjs": "export default function total() {}"},
        "a.mjs exports total as its default, not by name.",
    ),
    "function": (
        {"main.cjs": "require('./a').totl()", "a.js": "exports.total = function () {}"},
        "a.js has 'total'; the name differs by one letter.",
    ),
    "variable": (
        {"main.cjs": "const total = 1\nconsole.log(totl)"},
        "main.cjs has 'total'; the name differs by one letter.",
    ),
    "module type": (
        {"main.js": "require('fs')", "package.json": '{"type": "module"}'},
        'package.json sets "type": "module" for main.js.',
    ),
}

# The project's files, the error, the file that it was raised in, and the findings.
CASES = [
    (COMPOSE, "ECONNREFUSED 127.0.0.1:5432", None, ["'database' in compose.yaml publishes its port 5432 as 5433"]),
    (COMPOSE, "ECONNREFUSED ::1:6379", None, ["publishes no port there; other containers reach it as cache:6379"]),
    (COMPOSE, "ECONNREFUSED localhost:5672", None, ["'queue' in compose.yaml publishes port 5672"]),
    (COMPOSE, "ECONNREFUSED database:5433", None, ["only on the host; other containers reach it on 5432"]),
    (COMPOSE, "ECONNREFUSED elsewhere.example:5672", None, []),
    (COMPOSE, "getaddrinfo ENOTFOUND cache", None, ["'cache' is a service in compose.yaml"]),
    (COMPOSE, "getaddrinfo ENOTFOUND databse", None, ["has the service 'database'"]),
    (COMPOSE, "getaddrinfo ENOTFOUND data", None, []),
    (
        {".env": "API_URL=x", ".env.example": "API_URL="},
        "API_URL: unbound variable",
        None,
        [".env sets", "lists API_URL."],
    ),
    ({".env.example": "API_URL="}, "APIURL: unbound variable", None, ["has the variable 'API_URL'"]),
    ({".nvmrc": "v20.1.0\n"}, "Error [ERR_REQUIRE_ESM]", None, [".nvmrc asks for version v20.1.0."]),
    ({".nvmrc": "20\n", "go.mod": "go 1.23\n"}, "go.mod requires go >= 1.23", None, ["go.mod asks for version 1.23."]),
    ({"data/rates.csv": ""}, "open /srv/Data/rates.csv: no such file or directory", None, ["differs in case"]),
    (
        {"data/rates.csv": ""},
        "open data/rates.csv: no such file or directory",
        None,
        ["seen from the repository's root"],
    ),
    ({"app.yaml": ""}, "open app.yml: no such file or directory", None, ["app.yaml, with another extension"]),
    ({".env.example": ""}, "open .env: no such file or directory", None, ["a template for that file"]),
    ({"hosts": ""}, "open /etc/hosts: no such file or directory", None, []),
    ({"a/x.txt": "", "b/x.txt": "", "c/x.txt": ""}, "open x.txt: no such file or directory", None, []),
    ({"include/cart.h": ""}, "cart.h: No such file or directory", None, ["The project has include/cart.h."]),
    ({"package.json": '{"scripts": {"build": ""}}'}, 'Missing script: "biuld"', None, ["has the script 'build'"]),
    ({"web/package.json": '{"scripts": {"dev": ""}}'}, 'Missing script: "dev"', None, ["is in web/package.json"]),
    ({"package.json": '{"scripts": {"a": "", "b": ""}}'}, 'Missing script: "dev"', None, ["The scripts are a, b."]),
    (
        {"package.json": '{"devDependencies": {"typescript": ""}}'},
        "tsc: command not found",
        None,
        ["declares typescript"],
    ),
    ({"requirements.txt": "pytest"}, "pytest: command not found", None, ["requirements.txt declares pytest"]),
    ({"src/lib/api.ts": ""}, "Cannot find module '@/lib/api'", None, ["The project has src/lib/api.ts."]),
    ({"Makefile": "build:\n"}, "No rule to make target 'biuld'", None, ["has the target 'build'"]),
    ({"run.sh": b"#!/bin/sh\r\n"}, "./run.sh: cannot execute: required file not found", None, ["CRLF"]),
    ({"run.sh": b"#!/bin/nosh\n"}, "./run.sh: cannot execute: required file not found", None, []),
    ({"a.py": f"{'<' * 7} HEAD\n{'>' * 7} b\n"}, "SyntaxError: invalid syntax", "a.py", ["unresolved merge conflict"]),
    (
        {"db/migrations/2.sql": "CREATE TABLE orders (id int);"},
        "no such table: orders",
        None,
        ["2.sql creates 'orders'"],
    ),
    ({"db/migrations/2.sql": "DROP TABLE orders;"}, "no such table: orders", None, []),
    ({"urls.py": "path('', v, name='detail')"}, "Reverse for 'shop:detial' not found", None, ["the route 'detail'"]),
    ({"Gemfile": "gem 'rack'"}, "cannot load such file -- rack/test", None, ["Gemfile declares rack"]),
    ({"lib/cart.rb": ""}, "cannot load such file -- cart", None, ["The project has lib/cart.rb."]),
    (
        {"src/Cart.php": "<?php\nnamespace Shop;\nclass Cart {}"},
        'Class "App\\Cart" not found',
        None,
        ["namespace Shop"],
    ),
    (GO, "c.Totl undefined (type *Cart has no field or method Totl)", "cart.go", ["Cart has 'Total'"]),
    (GO | {"b.go": "package a"}, "not enough arguments in call to Share", "b.go", ["Share(cents, guests int) int"]),
    (GO | {"b.go": "package a"}, "undefined: share", "b.go", ["cart.go has 'Share'; the name differs only in case"]),
    ({"a.js": "totl // total\n'total'"}, "ReferenceError: totl is not defined", "a.js", []),
    ({"a.js": "total\n{ let total, totals }"}, "ReferenceError: total is not defined", "a.js", []),
]


@pytest.mark.parametrize("case", NODE_CASES)
def test_node_programs_that_are_really_run(tmp_path, case):
    files, text = NODE_CASES[case]
    write(tmp_path, files)
    done = subprocess.run([require("node"), next(iter(files))], cwd=tmp_path, capture_output=True, timeout=60)
    assert [each.text for each in advice_on_output(tmp_path, done.stderr)[0].findings] == [text]


def test_ruby_reports_wrong_arguments_from_inside_the_method(tmp_path):
    write(tmp_path, {"main.rb": "def share(cents, guests)\n  cents / guests\nend\nshare(1)\n"})
    done = subprocess.run([require("ruby"), "main.rb"], cwd=tmp_path, capture_output=True, timeout=60)
    (advice,) = advice_on_output(tmp_path, done.stderr)
    assert [each.text for each in advice.findings] == ["It is declared as share(cents, guests)."]


@pytest.mark.parametrize(("files", "error", "path", "parts"), CASES, ids=[case[1] for case in CASES])
def test_what_the_repository_shows(tmp_path, files, error, path, parts):
    (advice,) = advice_for(write(tmp_path, files), crash(error, path))
    assert len(advice.findings) == len(parts), advice.findings
    assert all(part in finding.text for part, finding in zip(parts, advice.findings, strict=True)), advice.findings


def test_a_tracked_file_that_was_deleted(tmp_path):
    commit(tmp_path, "Add rates", {"rates.csv": "a"})
    (tmp_path / "rates.csv").unlink()
    (advice,) = advice_for(tmp_path, crash("open rates.csv: no such file or directory"))
    assert advice.findings[0].text == "Git tracks rates.csv, and it is missing from the working tree."


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no execute bit")
@pytest.mark.parametrize(("mode", "count"), [(0o644, 1), (0o755, 0)])
def test_the_execute_bit(tmp_path, mode, count):
    write(tmp_path, {"run.sh": "#!/bin/sh\n"}).joinpath("run.sh").chmod(mode)
    (advice,) = advice_for(tmp_path, crash("bash: ./run.sh: Permission denied"))
    assert len(advice.findings) == count


@pytest.fixture(scope="module")
def damaged_project(tmp_path_factory):
    files = {
        "a.py": "class A:\r  x = {0x" + "f" * 5000 + ": 1}\nA.x[1]\n'\\d'\n",
        "deep.py": "x = " + "(" * 500,
        "a.js": "import './a'\nclass A {",
        "package.json": '{"scripts": [], "dependencies": {"' + "a" * 300 + '": 1}, "type": {}}',
        "a/package.json": "[" * 5000,
        "pyproject.toml": "project = 1\ndependency-groups = [{a = 1}, 'a']\n",
        "setup.py": "setup(install_requires=[1, *a])",
        "compose.yaml": "services:\n    a:\n  ports: x\n      b:\nservices:\n",
        ".env": b"\xff\xfe\x00",
        "Makefile": b"\0",
    }
    repository = Repository(write(tmp_path_factory.mktemp("damaged"), files))
    return Sources(repository, Quoter(repository, Redactor()))


@settings(max_examples=150)
@given(
    value=st.sampled_from(["", "a", "A", "1", "./a", "..", "a" * 300, "a.b", "(", "\0"]) | st.text(max_size=8),
    path=st.sampled_from([None, "a.py", "deep.py", "a.js", "gone.rb"]),
    line=st.sampled_from([1, 3, 4, 999]),
)
def test_no_inspector_fails_on_odd_captures_or_damaged_files(damaged_project, value, path, line):
    captures = dict.fromkeys(("name", "module", "path", "type", "key", "host", "port", "function", "program"), value)
    for name in INSPECTORS:
        found = findings([name], Scene(captures, value, crash(value, path, line), damaged_project))
        assert all(each.text and (each.path is None or damaged_project.repository.has(each.path)) for each in found)
