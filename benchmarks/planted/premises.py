"""Check that a case of the `debug` benchmark fails as it states, and only so."""

import argparse
import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from clones import git

from planted import history
from planted.case import Case
from planted.harness import Ran, run
from planted.projects import PROJECTS

MOST_RUNS = 20
CLEAN_RUNS = 5
MARGIN = 1.7
"""A slow run must be this many times over the limit, and a sound one as many under it."""


def _processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _run(case: Case, tree: Path, python: str, line: str | None = None, without: tuple[str, ...] = ()) -> Ran:
    project = PROJECTS[case.project]
    variables = {name: value for name, value in case.environment.items() if name not in without}
    variables |= project.variables(tree) | {"GOFLAGS": "-count=1", "PYTHONDONTWRITEBYTECODE": "1"}
    before = _processor_seconds()
    ran = run(project.command(line or case.command, python), tree, variables, limit=600)
    # Load stretches the clock's time, and would make a fault that is too mild look slow enough.
    return replace(ran, seconds=_processor_seconds() - before)


def _fails(ran: Ran, case: Case) -> bool:
    return ran.status == 0 and ran.seconds > case.slower_than * MARGIN if case.slower_than else ran.status == 1


def _passes(ran: Ran, case: Case) -> bool:
    return ran.status == 0 and not (case.slower_than and ran.seconds > case.slower_than / MARGIN)


def _of_the_last_commit(case: Case, tree: Path, python: str, first: Ran) -> Iterator[str]:
    seen = {first.status}
    for _ in range(MOST_RUNS if case.intermittent else 0):
        if len(seen) < 2:
            seen.add(_run(case, tree, python).status)
    if not (seen == {0, 1} if case.intermittent else _fails(first, case)):
        yield f"does not fail as stated: {first.stdout[-300:]}{first.stderr[-300:]}"
    if case.alone and _run(case, tree, python, case.alone).status != 0:
        yield "the victim fails alone"
    for name in (name for fault in case.faults for name in fault.variables):
        if _run(case, tree, python, without=(name,)).status != 0:
            yield f"fails without {name}"


def _of_each_fault(case: Case, args: argparse.Namespace) -> Iterator[str]:
    committed = [number for number, fault in enumerate(case.faults) if fault.edits or fault.drawn]
    singly = [(number,) for number in committed] if len(committed) > 1 else []
    for kept in [(), *singly] if committed else []:
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(scratch, "project")
            history.build_with_only(kept, case, args, tree)
            for ran in (_run(case, tree, args.python) for _ in range(CLEAN_RUNS if case.intermittent else 1)):
                if not (_fails if kept else _passes)(ran, case):
                    yield f"with faults {kept}: {ran.seconds:.1f} s, {ran.stdout[-300:]}{ran.stderr[-300:]}"
                    break


def check(case: Case, tree: Path, args: argparse.Namespace) -> tuple[list[str], float]:
    """What is not as stated, and the command's processor time. The tree is left at another commit."""
    first = _run(case, tree, args.python)
    problems = [*_of_the_last_commit(case, tree, args.python, first), *_of_each_fault(case, args)]
    planted = {each["commit"] for each in history.truth_of(tree)["faults"]}
    if earliest := next((x for x in git(tree, "rev-list", "--reverse", "HEAD").split() if x in planted), None):
        git(tree, "checkout", "-q", "--force", f"{earliest}^")
        if _run(case, tree, args.python).status != 0:
            problems.append("fails before the fault's commit")
    return problems, first.seconds
