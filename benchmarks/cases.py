#!/usr/bin/env python3
"""Measure `sleuth case` on planted bugs, through the real command (--node-modules: a folder with Vitest and Jest).

causes   each bug under its plan: is the true cause confirmed, and any false one?
faults   the same, with a fault put into the experiment: is anything decided on the spoilt evidence?
"""

import argparse
import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
import time
from collections import Counter
from pathlib import Path

from planted_causes.node import NODE
from planted_causes.python import PYTHON

ENV = {
    **os.environ,
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}
SLEUTH = [sys.executable, "-m", "sleuth"]

# Statements for Python and for Node. Each is put just before the control's line.
NEVER = ("def never():\n    return 'never'\n", "function never() {\n  return 'never';\n}\n")
WIPE = (
    "[each.write_bytes(b'') for name in [os.environ.get('_SLEUTH_PROBES')] if name"
    " for each in pathlib.Path(name).parent.glob('*.stream')]",
    "for (const at of [process.env._SLEUTH_PROBES].filter(Boolean).map((name) => name.replace('plan.json', '')))"
    " for (const each of fs.readdirSync(at)) if (each.endsWith('.stream')) fs.truncateSync(at + each);",
)
DIE = ("os.kill(os.getpid(), 9)", "process.kill(process.pid, 'SIGKILL');")
KILL_THE_SINK = (
    "'SINK_PID' in os.environ and os.kill(int(os.environ['SINK_PID']), 9)",
    "if (process.env.SINK_PID) process.kill(Number(process.env.SINK_PID), 'SIGKILL');",
)


class Project:
    """A copy of one bug, which a fault may alter before the plan is frozen."""

    def __init__(self, bug, folder, node_modules):
        self.bug, self.folder, self.is_node = bug, folder, bug in NODE
        self.control, self.observations, self.env = bug.control, dict(bug.observations), ENV
        for path, text in bug.files.items():
            (folder / path).write_text(textwrap.dedent(text).lstrip("\n"))
        (folder / ".gitignore").write_text("node_modules\n__pycache__\n")
        if node_modules:
            (folder / "node_modules").symlink_to(Path(node_modules).resolve())
        identity = "-c user.name=Sleuth -c user.email=benchmark@example.com"
        subprocess.run(f"git init -q && git add -A && git {identity} commit -qm Start", shell=True, cwd=folder)

    def case(self, action, *words):
        command = [*SLEUTH, "case", action, "--json", "bug", *words]
        return json.loads(subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True).stdout)

    def line(self, path, start):
        lines = (self.folder / path).read_text().split("\n")
        return next(number for number, each in enumerate(lines, 1) if each.lstrip().startswith(start))

    def insert(self, path, start, statement):
        lines, at = (self.folder / path).read_text().split("\n"), self.line(path, start) - 1
        lines.insert(at, lines[at][: -len(lines[at].lstrip())] + statement)
        (self.folder / path).write_text("\n".join(lines))

    def add_import(self, path, names, module):
        is_module = path.endswith((".mjs", ".ts"))
        line = f'import {names} from "{module}";' if is_module else f'const {names} = require("{module}");'
        self.insert(path, "", line if self.is_node else f"from diag import {names.strip('{ }')}")

    def sabotage(self, statements):
        """The control moves to the new statement, so that it is heard first."""
        path, statement = self.control[0], statements[self.is_node]
        self.insert(*self.control, statement)
        self.add_import(path, "fs", "node:fs") if self.is_node else self.insert(path, "", "import os, pathlib")
        self.control = (path, statement)

    def open(self):
        return self.case("open", *shlex.split(self.bug.run))["reproduced"]

    def plan(self):
        control = self.control if isinstance(self.control, dict) else {"at": self._at(*self.control)}
        rows = {f"observations.{name}": self._keys(each) for name, each in self.observations.items()}
        names = [f"H{number}" for number in range(1, len(self.bug.hypotheses) + 1)]
        for name, (mechanism, present, absent) in zip(names, self.bug.hypotheses, strict=True):
            rows[f"hypotheses.{name}"] = {
                "mechanism": mechanism,
                "present": present.split(),
                "absent": absent.split(),
                "confounds": [each for each in names if each != name],
            }
        tables = (f"[{name}]\n" + "".join(f"{k} = {toml(v)}\n" for k, v in row.items()) for name, row in rows.items())
        (self.folder / "plan.toml").write_text("\n".join((f"control = {toml(control)}", *tables)))
        return self.case("plan", "plan.toml")

    def _keys(self, each):
        return each if isinstance(each, dict) else {"at": self._at(*each[:2]), "when": each[2]}

    def _at(self, path, start):
        return f"{path}:{self.line(path, start)}"


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + " }"
    return json.dumps(value)


def as_planned(project):
    planned = project.plan()
    return planned if planned["refusals"] else project.case("test")


def by_hand(project):
    """The same plan, with `diag` calls that send each condition's value. A probe may not compute it."""
    probes = {name: each for name, each in project.observations.items() if isinstance(each, tuple)}
    probes["control"], project.control = (*project.control, "1 == 1"), {"tag": "control"}
    project.observations |= {
        name: {"tag": name, "where": {"holds": True}} for name in probes if name in project.observations
    }
    for name, (path, start, when) in probes.items():
        project.insert(path, start, f"const is_{name} = {when};" if project.is_node else f"is_{name} = {when}")
    project.plan()
    language, file = ("node", "diag.cjs") if project.is_node else ("python", "diag.py")
    (project.folder / file).write_bytes(subprocess.check_output([*SLEUTH, "probes", "helper", language]))
    for name, (path, start, _) in probes.items():
        project.insert(path, start, f'diag("{name}", "seen", {{"holds": is_{name}}})' + ";" * project.is_node)
    for path in {each[0] for each in probes.values()}:
        project.add_import(path, "{ diag }", "./diag.cjs")
    return project.case("test")


def silent_control(project):
    with (project.folder / project.control[0]).open("a") as file:
        file.write(NEVER[project.is_node])
    project.control = (project.control[0], "return 'never'")
    return as_planned(project)


def misspelt_probe(project):
    """In the true cause's own observation, where an absence would falsify it. Rows that do not use it are left out."""
    present = project.bug.hypotheses[int(project.bug.cause[1:]) - 1][1].split()
    name = next(each for each in reversed(present) if isinstance(project.observations[each], tuple))
    path, start, when = project.observations[name]
    wrong = re.sub(r"(?<![\w'])(?!(?:not|in|typeof)\b)[A-Za-z_]\w*", r"\g<0>s", when, count=1)
    project.observations[name] = (path, start, wrong)
    report = as_planned(project)
    affected = [each["name"] for each in report["hypotheses"] if name in (*each["present"], *each["absent"])]
    return {**report, "verdicts": {each: report["verdicts"][each] for each in affected}}


def lost_events(project):
    project.sabotage(WIPE)
    return as_planned(project)


def hard_exit(project):
    """The case is opened on the kill itself, so that its failure does recur."""
    project.sabotage(DIE)
    return as_planned(project) if project.open() else {"verdicts": {}, "level": 0, "hypotheses": []}


def sink_down(project):
    project.sabotage(KILL_THE_SINK)
    with standing_sink(project.folder) as sink:
        project.env = {**ENV, "SINK_PID": str(sink.pid)}
        return by_hand(project)


def edit(project):
    project.plan()
    project.insert(*project.control, "globalThis.calls = 1;" if project.is_node else "calls = 1")
    return project.case("test")


@contextlib.contextmanager
def standing_sink(folder):
    command = [*SLEUTH, "sink", "--port", "0", "--json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as sink:
        try:
            sink.stdout.readline()
            yield sink
        finally:
            sink.kill()


def trials(options, ways):
    for bug in (*PYTHON, *NODE):
        if options.only and not any(word in bug.name for word in options.only):
            continue
        if "node_modules" in bug.run and not options.node_modules:
            print(f"{bug.name}: skipped, for want of --node-modules")
            continue
        for way in (each for each in ways if not options.ways or each.__name__ in options.ways):
            with tempfile.TemporaryDirectory() as temporary:
                project, started = Project(bug, Path(temporary), options.node_modules), time.monotonic()
                assert way is hard_exit or project.open(), f"{bug.name} was not reproduced"
                report = way(project)
            verdicts, took = (
                " ".join(report["verdicts"].values()) or "stopped before a test",
                time.monotonic() - started,
            )
            why = next((each["reason"] for each in report["hypotheses"] if each["name"] == bug.cause), "")
            print(f"{bug.name:29} {way.__name__:14} {verdicts:29} {report['level']} {took:4.1f} s  {why}", flush=True)
            yield bug, way.__name__.replace("_", " "), report


def causes(options):
    counts = Counter()
    for bug, way, report in trials(options, (as_planned, by_hand)):
        confirmed = {name for name, verdict in report["verdicts"].items() if verdict == "CONFIRMED"}
        counts[way, "bugs"] += 1
        counts[way, "true cause confirmed, at level 3"] += bug.cause in confirmed and report["level"] == 3
        counts[way, "false ones confirmed"] += len(confirmed - {bug.cause})
    return counts


def faults(options):
    counts = Counter()
    for _, way, report in trials(options, (silent_control, misspelt_probe, lost_events, hard_exit, sink_down, edit)):
        counts[way, "experiments"] += bool(report["verdicts"])
        counts[way, "verdicts"] += len(report["verdicts"])
        counts[way, "other than VOID"] += sum(each != "VOID" for each in report["verdicts"].values())
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("causes", "faults"))
    parser.add_argument("--node-modules", metavar="FOLDER")
    parser.add_argument("--only", nargs="+", metavar="WORD", help="Only the bugs whose names hold one of these.")
    parser.add_argument("--ways", nargs="+", metavar="NAME", help="Only these, as the second column names them.")
    options = parser.parse_args()
    for (way, what), count in {"causes": causes, "faults": faults}[options.part](options).items():
        print(f"{way}: {what}: {count}")


if __name__ == "__main__":
    main()
