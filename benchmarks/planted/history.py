"""Build a case's repository: the project, then its faults among harmless commits that look just like theirs."""

import argparse
import json
import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from scoring import Row

from planted.case import Case
from planted.edits import Cells, Edit, append, at_line, before, drawn, lines, span
from planted.projects import PROJECTS, VITEST, commit
from planted.syntax import parse, text, walk

TRUTH = ".git/planted.json"
CLEARANCE = 4
"""Harmless edits keep this many lines from a fault, so that they never share its hunk."""

MESSAGES = (
    "Tidy up|Small clean-ups|Address review comments|Simplify|Polish|Follow-up to the last change|Minor changes|"
    "Housekeeping|Prepare for the release|Refactor a little|Make it easier to read|Assorted tweaks"
).split("|")
REMARKS = (
    "Callers rely on this result.|Nothing is left to do here.|Keep in step with the documentation.|"
    "The usual way out.|See the tests for examples."
).split("|")
HELPERS = {
    "python": "def _at_least_{n}(value):\n    return max(value, {n})",
    "javascript": "export function atLeast{n}(value) {{\n  return Math.max(value, {n});\n}}",
    "go": "func atLeast{n}(value int) bool {{\n\treturn value >= {n}\n}}",
}
TESTS = {
    "python": ("tests/test_sample_{n}.py", "def test_sample_{n}():\n    assert int('{n}') == {n}"),
    "node": ("tests/sample{n}.test.js", "import test from 'node:test';\n\ntest('loads', () => import('../index.js'));"),
    "vitest": ("test/sample{n}.test.ts", "import {{ test }} from 'vitest';\n\ntest('loads', () => import('../src'));"),
    "go": (
        "sample{n}_test.go",
        'package {package}\n\nimport "testing"\n\nfunc TestSample{n}(t *testing.T) {{\n\tt.Log("builds")\n}}',
    ),
}


@dataclass(frozen=True)
class Step:
    edits: tuple[Edit, ...]
    fault: int | None = None
    """The number of the fault that `edits` plant."""
    beside: tuple[Edit, ...] = ()


def _comment(path: str, words: str) -> str:
    return f"{'#' if path.endswith('.py') else '//'} {words}"


def _named_result(path: str, line: int, value: str) -> Edit:
    """`return f(x)` becomes two statements."""
    naming = {"py": "outcome = {}", "go": "outcome := {}"}.get(path.rpartition(".")[2], "const outcome = {};")

    def rewrite(cell: str) -> str:
        margin = cell[: cell.index("return")]
        return f"{margin}{naming.format(value)}\n{margin}return outcome{';' * naming.endswith(';')}\n"

    return at_line(path, line, rewrite)


def _harmless_in(path: str, source: bytes, chance: random.Random) -> Iterator[Edit]:
    rows = source.split(b"\n")
    for node in walk(parse(path, source)):
        (row, column), value = node.start_point, text(node.named_children[0]) if node.named_children else ""
        if node.type != "return_statement" or node.end_point.row != row or rows[row][:column].strip():
            continue
        if node.parent.type in ("block", "statement_block", "statement_list"):
            # Only these are sure to be one value of a type that Go can infer.
            is_single = not path.endswith(".go") or value.startswith(("fmt.Sprint", "strings.Join", "string("))
            can_name = value.endswith(")") and is_single and b"outcome" not in source
            remark = before(path, row + 1, _comment(path, chance.choice(REMARKS)))
            yield _named_result(path, row + 1, value) if can_name else remark


def _harmless(case: Case, tree: Path, planted: list[Edit], chance: random.Random) -> Iterator[Edit]:
    """Without end. Source edits favour the files that hold a fault."""
    project = PROJECTS[case.project]
    taken = [*planted, *case.given, *case.decoys]
    near = sorted({edit.path for edit in planted} & set(project.suites)) or list(project.suites)[:1]
    pools = {}
    for path in project.suites:
        busy = [edit.line for edit in taken if edit.path == path and edit.line]
        found = _harmless_in(path, (tree / path).read_bytes(), chance)
        pools[path] = [edit for edit in found if all(abs(edit.line - line) > CLEARANCE for line in busy)]
        chance.shuffle(pools[path])
    readme = min(file.name for file in tree.iterdir() if file.name.lower().startswith("readme."))
    runner = "vitest" if project.runner == VITEST else {"javascript": "node"}.get(project.language, project.language)
    for number in range(1, 1000):
        path, roll = chance.choice(chance.choice([near, list(project.suites)])), chance.random()
        if roll < 0.55 and pools[path]:
            yield pools[path].pop()
        elif roll < 0.7:
            yield append(path, HELPERS[project.language].format(n=number))
        elif roll < 0.85:
            yield append(readme, f"Note {number}: the tests hold more examples.")
        else:
            yield append(*(each.format(n=number, package=case.project) for each in TESTS[runner]))


def _steps(case: Case, tree: Path, faults: list[tuple[Edit, ...]], chance: random.Random) -> list[Step]:
    harmless = _harmless(case, tree, [edit for edits in faults for edit in edits], chance)

    def some(least: int) -> tuple[Edit, ...]:
        return tuple(next(harmless) for _ in range(chance.randint(least, 3)))

    steps = [Step(some(1)) for _ in range(chance.randint(10, 27))]
    for number, edits in enumerate(faults):
        if edits:
            steps.insert(chance.randint(4, len(steps) - 3), Step(edits, number, some(0)))
    if case.retouched:
        path, line = faults[0][0].path, faults[0][0].line
        remark = at_line(path, line, lambda cell: f"{cell.rstrip()}  {_comment(path, REMARKS[2])}\n")
        steps.insert(len(steps) - 1, Step((remark,)))
    if case.broken_stretch:
        path = faults[0][0].path
        steps.insert(1, Step((at_line(path, 1, lambda cell: "<<<<<<< HEAD\n" + cell),)))
        steps.insert(4, Step((at_line(path, 1, lambda cell: cell.partition("\n")[2]),)))
    return steps + [Step(case.decoys)] * bool(case.decoys)


def build(case: Case, args: argparse.Namespace, tree: Path) -> None:
    """The truth, which only building can tell, is left inside `.git`: each fault's commit and lines."""
    PROJECTS[case.project].unpack(args, tree)
    draft, chance = _Draft(tree), random.Random(case.id)
    steps = _plan(case, draft, chance)
    draft.apply(case.given)
    truth = {
        "first": commit(tree, "Import the project"),
        "faults": [{"commit": None, "spans": []} for _ in case.faults],
    }
    for number, step in enumerate(steps, 1):
        touched = draft.apply(step.edits)
        draft.apply(step.beside)
        made = commit(tree, chance.choice(MESSAGES), number)
        if step.fault is not None:
            truth["faults"][step.fault] = {"commit": made, "spans": draft.spans(touched)}
    (tree / TRUTH).write_text(json.dumps(truth), encoding="utf-8")


def build_with_only(faults: Collection[int], case: Case, args: argparse.Namespace, tree: Path) -> None:
    """The files of the last commit, had the other faults never been planted."""
    PROJECTS[case.project].unpack(args, tree)
    draft = _Draft(tree)
    steps = _plan(case, draft, random.Random(case.id))
    draft.apply(case.given)
    for step in steps:
        draft.apply(step.edits if step.fault is None or step.fault in faults else ())
        draft.apply(step.beside)


def truth_of(tree: Path) -> Row:
    return json.loads((tree / TRUTH).read_text(encoding="utf-8"))


class _Draft:
    def __init__(self, tree: Path) -> None:
        self.tree = tree
        self.original = cache(lambda path: (tree / path).read_bytes() if (tree / path).exists() else b"")
        self._files: dict[str, Cells] = {}

    def apply(self, edits: tuple[Edit, ...]) -> list[tuple[str, int]]:
        touched = []
        for edit in edits:
            cells = self._files.setdefault(edit.path, lines(self.original(edit.path)))
            touched += [(edit.path, at) for at in edit.change(cells)]
            (self.tree / edit.path).parent.mkdir(parents=True, exist_ok=True)
            (self.tree / edit.path).write_bytes("".join(cells).encode())
        return touched

    def spans(self, touched: list[tuple[str, int]]) -> list[Row]:
        return [span(path, self._files[path], at) for path, at in touched]


def _plan(case: Case, draft: _Draft, chance: random.Random) -> list[Step]:
    faults = [(drawn(each.drawn, draft.original),) if each.drawn else each.edits for each in case.faults]
    return _steps(case, draft.tree, faults, chance)
