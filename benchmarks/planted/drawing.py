"""Draw faults at random among those that a project's own tests catch, and record where they are."""

import argparse
import json
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from scoring import Row

from planted.harness import run, told
from planted.mutations import NAMED, OTHER, sites
from planted.projects import PROJECTS
from planted.syntax import parse

FAULTS = Path(__file__).with_name("faults.jsonl")
REGRESSIONS = Path(__file__).with_name("regressions.jsonl")
PYTHON = ("click", "tomlkit", "boltons", "mistune")
JAVASCRIPT = ("commander", "ufo", "scule")
GO = ("humanize", "semver", "uuid")
NOT_IN_JAVASCRIPT = ("dedented", "dropped-keyword", "wrong-exception")
MOST_TRIES = 12
SLOW_SECONDS = 15
TESTS_RAN = re.compile(r"^=.* \d+ failed|Tests .*\d+ failed|^(?:#|ℹ) pass [1-9]|^--- FAIL", re.MULTILINE)

Slot = tuple[tuple[str, ...], str]
"""Projects in the order in which they are tried, and a kind of fault."""


def _slots(projects: tuple[str, ...], kinds: list[str], count: int, chance: random.Random) -> Iterator[Slot]:
    """Every kind once before any comes twice; the projects take turns."""
    order = [kind for _ in range(count) for kind in chance.sample(kinds, len(kinds))]
    for number, kind in enumerate(order[:count]):
        turn = number % len(projects)
        yield projects[turn:] + projects[:turn], kind


def for_fix(chance: random.Random) -> list[Slot]:
    named = [kind for kind in NAMED if kind != "missing-await"]
    return [
        *_slots(PYTHON, named, 19, chance),
        *_slots(PYTHON[::-1], list(OTHER), 19, chance),
        *_slots(JAVASCRIPT, named, 5, chance),
        (("commander",), "missing-await"),
        *_slots(JAVASCRIPT, [kind for kind in OTHER if kind not in NOT_IN_JAVASCRIPT], 6, chance),
    ]


def for_debug(chance: random.Random) -> list[Slot]:
    kinds = [kind for kind in NAMED | OTHER if kind != "missing-await"]
    return [
        *_slots(PYTHON, kinds, 6, chance),
        *_slots(JAVASCRIPT, [kind for kind in kinds if kind not in NOT_IN_JAVASCRIPT], 3, chance),
        *_slots(GO, ["comparison", "boundary", "operator"], 3, chance),
    ]


def faulty(fault: Row, source: bytes) -> bytes:
    return sites(fault["kind"], fault["path"], source)[fault["line"], fault["column"]].applied(source)


def command_line(fault: Row) -> str:
    return "{test} " + PROJECTS[fault["project"]].suites[fault["path"]]


def _is_caught(fault: Row, tree: Path, python: str) -> bool:
    """Tests run and fail: it is no hang, and no error that stops the whole suite from loading."""
    project, file = PROJECTS[fault["project"]], tree / fault["path"]
    source = file.read_bytes()
    changed = faulty(fault, source)
    if parse(fault["path"], changed).has_error > parse(fault["path"], source).has_error:
        return False
    file.write_bytes(changed)
    ran = run(project.command(command_line(fault), python), tree, project.variables(tree), SLOW_SECONDS)
    file.write_bytes(source)
    # Bytecode is trusted by size and whole seconds, which two faults can share.
    shutil.rmtree(file.parent / "__pycache__", ignore_errors=True)
    return ran.status == 1 and bool(TESTS_RAN.search(ran.stdout))


def _candidates(name: str, kind: str, tree: Path, chance: random.Random) -> list[Row]:
    found = [
        {"project": name, "path": path, "line": line, "column": column, "kind": kind}
        for path in PROJECTS[name].suites
        for line, column in sites(kind, path, (tree / path).read_bytes())
    ]
    return chance.sample(found, min(len(found), MOST_TRIES))


def draw(slots: list[Slot], chance: random.Random, args: argparse.Namespace, record: Path) -> None:
    faults, taken = [], set()
    with tempfile.TemporaryDirectory() as scratch:
        for name in {name for projects, _ in slots for name in projects}:
            PROJECTS[name].unpack(args, Path(scratch, name))
        for projects, kind in slots:
            candidates = (x for name in projects for x in _candidates(name, kind, Path(scratch, name), chance))
            fresh = (x for x in candidates if (x["project"], x["path"], x["line"]) not in taken)
            fault = next((x for x in fresh if _is_caught(x, Path(scratch, x["project"]), args.python)), None)
            if fault is None:
                sys.exit(f"no test caught a fault of the kind {kind}: try another seed")
            taken.add((fault["project"], fault["path"], fault["line"]))
            faults.append(told({"id": f"{len(faults) + 1:02}-{fault['project']}-{kind}", **fault}))
    record.write_text("".join(json.dumps(fault) + "\n" for fault in faults), encoding="utf-8")
