#!/usr/bin/env python3
"""Measure `sleuth flaky`.

order    one polluter among 1,000 pytest tests, beside detect-test-pollution (--peer: a Python that has it and pytest)
causes   planted cases of every cause, with the real runners (--node-modules: a folder with Vitest and Jest)
chance   by simulation, how often a factor that does not matter is blamed, and one that does is found
"""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from flaky_cases import CASES

from sleuth.techniques.flaky import seeds, surroundings
from sleuth.techniques.flaky.evidence import Evidence
from sleuth.techniques.flaky.model import Cause
from sleuth.techniques.flaky.setting import GIVEN

ENV = {
    **os.environ,
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "TZ": "UTC",
}
COUNTER = "def pytest_sessionstart():\n    with open(__file__ + '.runs', 'a') as file:\n        file.write('.')\n"
VARIATIONS = [
    surroundings.Variation(cause=cause, label=f"{cause} {number}", variables={str(cause): str(number)})
    for cause, count in ((Cause.TIMING, 4), (Cause.TIMEZONE, 6), (Cause.LOCALE, 5))
    for number in range(count)
]
"""As many of each kind as a Python command gets."""


def project(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def flaky(folder, *words):
    command = [sys.executable, "-m", "sleuth", "flaky", "--json", *words]
    return json.loads(subprocess.run(command, cwd=folder, env=ENV, capture_output=True, check=False).stdout)


def suite(polluter):
    """The last of its 1,000 tests is the victim."""
    bodies = ["pass"] * 999 + ["assert not state.seen"]
    bodies[polluter] = "state.seen.append(1)"
    files = {"state.py": "seen = []\n", "conftest.py": COUNTER}
    for start in range(0, 1000, 50):
        tests = "".join(f"def test_{at}():\n    {bodies[at]}\n" for at in range(start, start + 50))
        files[f"test_{start // 50:02}.py"] = "import state\n" + tests
    return files


def order(options):
    print("polluter  tool                   right  order search  all runs  seconds")
    for polluter in random.Random(1).sample(range(999), options.suites):
        name = f"test_{polluter // 50:02}.py::test_{polluter}"
        for tool in ("sleuth", "detect-test-pollution")[: 1 + bool(options.peer)]:
            with tempfile.TemporaryDirectory() as temporary:
                folder, started = Path(temporary), time.monotonic()
                project(folder, suite(polluter))
                if tool == "sleuth":
                    report = flaky(folder, "--", options.peer or sys.executable, "-m", "pytest", "-q")
                    is_right, search = report["polluters"] == [name], report["order_runs"]
                else:
                    words = ["--failing-test", "test_19.py::test_999", "--tests", "."]
                    done = subprocess.run(
                        [Path(options.peer).with_name(tool), *words],
                        cwd=folder,
                        env=ENV,
                        capture_output=True,
                        text=True,
                    )
                    is_right, search = f"the polluting test is: {name}\n" in done.stdout, None
                runs, seconds = len((folder / "conftest.py.runs").read_text()), time.monotonic() - started
                print(
                    f"{polluter:8}  {tool:21}  {is_right!s:5}  {search or '':12}  {runs:8}  {seconds:7.0f}", flush=True
                )


def causes(options):
    """A case counts only if the command that the report ends with also fails in a shell, within 20 runs."""
    right = total = 0
    for name, (cause, polluters, line, files) in CASES.items():
        needs_packages = "node_modules" in line
        if (options.only and not any(x in name for x in options.only)) or (needs_packages and not options.node_modules):
            continue
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            project(folder, files)
            if needs_packages:
                (folder / "node_modules").symlink_to(Path(options.node_modules).resolve())
            report = flaky(folder, *shlex.split(line))
            command = (report.get("reproducer") or {}).get("command")
            runs = (subprocess.run(command, shell=True, cwd=folder, env=ENV, capture_output=True) for _ in range(20))
            reproduces = cause == "not-observed" or (command and any(each.returncode for each in runs))
        is_right = bool(reproduces and (report["cause"], report["polluters"]) == (cause, polluters))
        right, total = right + is_right, total + 1
        effort = f"{report.get('runs', 0):4} runs {report.get('seconds', 0):4.0f} s"
        print(
            f"{'right' if is_right else 'WRONG'}  {name:36} {report.get('cause')!s:14} {effort}  {command}", flush=True
        )
    print(f"{right} of {total} right")


class Simulated:
    """Stands in for a command that takes a second, and fails with the chance that `rate` gives."""

    seconds_left = 1800

    def __init__(self, rate, chance):
        self._rate, self._chance, self.count = rate, chance, 0

    def outcomes(self, settings, is_experiment=False):
        outcomes = []
        for setting in settings:
            self.count += 1
            outcomes.append(self._chance.random() < self._rate(dict(setting.variables), self.count))
        return outcomes

    def seconds(self, setting):
        return 1

    def doing(self, activity, runs=None):
        pass

    def narrowed(self, setting):
        return setting


def simulate(rate, number):
    runs = Simulated(rate, random.Random(number))
    evidence = Evidence(runs)
    evidence.sample([GIVEN] * 30)
    found = seeds.explain(evidence, GIVEN, seeds.Seeder(has_hashes=True))
    found = found or surroundings.explain(evidence, GIVEN, VARIATIONS)
    return (found.cause.value if found else "no cause"), runs.count


def by_hash(share):
    return lambda given, _: (
        share if seeds.HASH_SEED not in given else float(random.Random(given[seeds.HASH_SEED]).random() < share)
    )


def by_load(usual, loaded):
    return lambda given, _: loaded if given.get("timing") == "0" else usual


def chance(options):
    worlds = {
        **{f"nothing matters, fails {share:.0%}": by_load(share, share) for share in (0, 0.02, 0.1, 0.3, 0.5, 0.9)},
        "nothing matters, fails in streaks of 15": lambda _, count: 0.95 if count // 15 % 2 else 0.05,
        "nothing matters, fails every other run": lambda _, count: count % 2,
        **{f"hash seed, {share:.0%} of seeds": by_hash(share) for share in (0.1, 0.5, 0.9)},
        **{f"load, {a:.0%} to {b:.0%}": by_load(a, b) for a, b in ((0, 0.9), (0, 0.4), (0.1, 0.6), (0.3, 0.8))},
    }
    for name, rate in worlds.items():
        results = [simulate(rate, number) for number in range(options.rounds)]
        named = ", ".join(f"{cause} {count}" for cause, count in Counter(each for each, _ in results).most_common())
        print(f"{name:42} median {sorted(runs for _, runs in results)[len(results) // 2]:3} runs: {named}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("order", "causes", "chance"))
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--suites", type=int, default=3)
    parser.add_argument("--node-modules", metavar="FOLDER")
    parser.add_argument("--only", nargs="+", metavar="WORD", help="Only the cases whose names hold one of these.")
    parser.add_argument("--rounds", type=int, default=1000)
    options = parser.parse_args()
    {"order": order, "causes": causes, "chance": chance}[options.part](options)


if __name__ == "__main__":
    main()
