"""Each runner follows an arrangement, tells the order of a run, and spells a command that gives it again."""

import os
import shlex
import sys
from pathlib import Path

import pytest
from support import require, require_node_packages, shell, write

from sleuth.codebase.repository import Repository
from sleuth.techniques.flaky.prober import Prober
from sleuth.techniques.flaky.setting import GIVEN, RANDOM_SEED, SWITCH_INTERVAL, Load, Setting, load_words, spelled
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.contract import Arrangement
from sleuth.trials.runners.javascript.ordering import extended
from sleuth.trials.runners.python.ordering import Session, pytest_commands

SALE, RATE = "test('sale', () => { state.rate = 2; });\n", "test('rate', () => { expect(state.rate).toBe(1); });\n"


@pytest.fixture
def prober_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("PYTEST_") and name != "PYTEST_DEBUG_TEMPROOT"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    with Lab.opened(Repository(tmp_path), Conditions()) as lab:
        yield lambda files, *command: write(tmp_path, files) and Prober(lab, Recipe(command=command))


def arranged(**fields):
    return Setting(arrangement=Arrangement(**fields))


def status_of_spelling(prober, setting):
    return shell(shlex.join(next(prober.runner.spellings(setting.arrangement))), Path.cwd()).returncode


def test_pytest_tells_one_workers_order_and_can_merely_import_a_file(prober_for):
    files = {
        "state.py": "seen = []",
        "test_a.py": "import state\ndef test_first(): pass\ndef test_it(): assert not state.seen",
        "test_z.py": "import state\nstate.seen.append(1)\ndef test_other(): state.seen.clear()",
    }
    prober = prober_for(files, sys.executable, "-m", "pytest", "-p", "xdist", "-n2", "--dist=loadfile")
    imported = arranged(tests=("test_a.py::test_it",), loaded=("test_z.py",))
    assert prober.outcomes([GIVEN, imported]) == [True, True]
    company = prober.company(GIVEN, True)
    assert (company.tests, company.loaded) == (("test_a.py::test_first",), ("test_z.py",))
    assert prober.runner.schedules() == ("-n0",)
    assert status_of_spelling(prober, imported) == 1


def test_go_keeps_a_shuffled_order_for_any_choice_of_tests(prober_for):
    source = """
        package shop
        import "testing"
        var rate = 1
        func TestRate(t *testing.T) { t.Run("vip", func(t *testing.T) { if rate != 1 { t.Fatal(rate) } }) }
        func TestOther(t *testing.T) {}
        func TestSale(t *testing.T) { rate = 2 }
    """
    prober = prober_for({"go.mod": "module shop\n", "shop_test.go": source}, require("go"), "test", "-vet=off", "./...")
    shuffled = next(each for seed in range(1, 20) if prober.outcomes([each := arranged(shuffle=seed)]) == [True])
    company = prober.company(shuffled, True)
    assert (sorted(company.tests), company.shuffle) == (
        ["shop TestOther", "shop TestSale"],
        shuffled.arrangement.shuffle,
    )
    pair = arranged(tests=("shop TestSale", "shop TestRate/vip"), shuffle=company.shuffle)
    assert prober.outcomes([prober.narrowed(GIVEN)]) == [False]
    assert status_of_spelling(prober, pair) == 1


def test_jest_tells_its_seed_and_gets_seeded_numbers(prober_for, tmp_path):
    require_node_packages(tmp_path, "jest")
    roll = "test('roll', () => { require('fs').appendFileSync('rolls', `${Math.random()}\\n`); });\n"
    files = {
        "package.json": '{"jest": {"transform": {}}}',
        "a.test.js": "const state = { rate: 1 };\n" + roll + RATE + SALE,
    }
    prober = prober_for(files, "node_modules/.bin/jest", "--randomize", "--seed", "2")
    seeded = GIVEN.with_variables({RANDOM_SEED: "7"})
    assert prober.outcomes([seeded]) == [True]
    company = prober.company(seeded, True)
    assert (sorted(company.tests), company.shuffle) == (["a.test.js › roll", "a.test.js › sale"], 2)
    chosen = Arrangement(tests=(*company.tests, "a.test.js › rate"), shuffle=2)
    assert shell(shlex.join(spelled(seeded, next(prober.runner.spellings(chosen)), "jest")), tmp_path).returncode == 1
    first, second = (tmp_path / "rolls").read_text().split()
    assert first == second


def test_vitest_runs_files_in_the_order_asked_for(prober_for, tmp_path):
    require_node_packages(tmp_path, "vitest")
    start = "import { expect, test } from 'vitest';\nimport { state } from './state.mjs';\n"
    files = {"state.mjs": "export const state = { rate: 1 };", "a.test.mjs": start + RATE, "b.test.mjs": start + SALE}
    prober = prober_for(files, "node_modules/.bin/vitest", "run", "--no-isolate")
    tests = ("b.test.mjs > sale", "a.test.mjs > rate")
    assert prober.outcomes([arranged(tests=tests), arranged(tests=tests[::-1])]) == [True, False]
    assert prober.company(arranged(tests=tests), True).tests == tests[:1]


def test_a_runner_that_refuses_a_flag_has_not_failed(prober_for):
    source = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass"
    prober = prober_for({"test_it.py": source}, sys.executable, "-m", "unittest")
    assert prober.outcomes([GIVEN, GIVEN.with_flags("--not-in-this-version")]) == [False, None]
    assert prober.subject.first is None


def test_a_race_that_a_script_prints_is_recognised(prober_for):
    access = "Write at 0x00c0 by goroutine 7:\n  main.add()\n      /app/main.go:9 +0x3c\n"
    report = f"==================\nWARNING: DATA RACE\n{access}\n"
    prober = prober_for({"race.txt": report + "==================\n"}, require("sh"), "-c", "cat race.txt; exit 66")
    assert prober.race_in(prober.attempt(GIVEN)).frames[-1].line == 9


def test_a_seed_fixes_every_unseeded_generator_but_not_temporary_names(tmp_path):
    script = """
        import os, random, sys, tempfile, numpy
        print(random.random(), random.Random().random(), numpy.random.rand(), numpy.random.default_rng().random())
        print(random.Random(1).random(), sys.getswitchinterval())
        print(tempfile.mktemp())
    """
    write(tmp_path, {"it.py": script})
    settings = [GIVEN.with_variables({RANDOM_SEED: seed, SWITCH_INTERVAL: "1"}) for seed in "112"]
    lines = (shlex.join(spelled(each, (sys.executable, "it.py"), "python")) for each in settings)
    first, again, other = (shell(line, tmp_path).stdout.split("\n") for line in lines)
    assert first[0] == again[0]
    assert set(first[0].split()).isdisjoint(other[0].split())
    assert first[1] == other[1] == "0.13436424411240122 1.0"
    assert first[2] != again[2]


@pytest.mark.parametrize("load", Load)
def test_load_passes_on_the_output_and_the_status(tmp_path, load):
    done = shell(shlex.join((*load_words(Setting(load=load)), require("sh"), "-c", "echo hello; exit 7")), tmp_path)
    assert (done.stdout, done.returncode) == ("hello\n", 7)


def test_a_spelled_command_keeps_the_options_and_drops_the_old_choice():
    session, wanted = Session(("shop",), frozenset({"randomly"})), Arrangement(tests=("a.py::x",))
    assert list(pytest_commands(("pytest", "shop", "--cov", "shop"), session, wanted)) == [
        ("pytest", "--cov", "shop", "--randomly-dont-reorganize", "a.py::x")
    ]
    assert extended(("npm", "test"), ("-t", "new")) == ("npm", "test", "--", "-t", "new")
    assert extended(("jest", "-t", "old", "--seed=1"), ("--seed=2", "-t", "new")) == ("jest", "--seed=2", "-t", "new")
