#!/usr/bin/env python3
"""Score `sleuth fix` on one-line faults planted in public projects, or with --real on real bugs.

Half of the faults are of the kinds that `fix` was built for ("named"), and half are not ("other"). Their places were
drawn with --draw 1 among those that the project's tests catch. The faulty code is its repository's only commit, so no
revert can give the answer. An option counts as verified only if `git apply` takes it and the command then passes here
too. It is equal if the source then has the tokens of the original, or of the real fix.
"""

import argparse
import json
import random
import shutil
import subprocess
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from clones import find_clone, git
from planted import drawing, real
from planted.harness import ask, built, checked, chosen, grouped, median_seconds, parser_for_planted, run, told
from planted.mutations import NAMED
from planted.projects import PROJECTS, commit
from planted.syntax import tokens
from scoring import Row, read_cases

Tree = AbstractContextManager[Path]
Variables = Callable[[Path], dict[str, str]]


def planted(fault: Row, args: argparse.Namespace) -> Tree:
    def build(tree: Path) -> None:
        PROJECTS[fault["project"]].unpack(args, tree)
        file = tree / fault["path"]
        file.write_bytes(drawing.faulty(fault, file.read_bytes()))
        commit(tree, "Import the project")

    return built(fault["id"], args.keep, build)


def sources(args: argparse.Namespace, repo: str, revision: str, paths: Sequence[str]) -> dict[str, bytes]:
    return {path: git(find_clone(args.clones, repo), "show", f"{revision}:{path}").encode() for path in paths}


def judge(option: Row, fresh: Tree, command: list[str], variables: Variables, right: dict[str, bytes]) -> Row:
    with fresh as tree:
        apply = partial(subprocess.run, input=option["diff"].encode(), cwd=tree, capture_output=True)
        touched = {line.split("\t")[-1] for line in apply(["git", "apply", "--numstat"]).stdout.decode().splitlines()}
        applies = apply(["git", "apply"]).returncode == 0
        passes = applies and run(command, tree, variables(tree)).status == 0
        equal = passes and touched <= set(right)
        equal = equal and all(tokens(x, (tree / x).read_bytes()) == tokens(x, source) for x, source in right.items())
    told_of = {key: option.get(key) for key in ("source", "kind", "silences", "touches")}
    return {**told_of, "applies": applies, "passes": passes, "equal": equal}


def measure(
    name: str,
    fresh: Callable[[], Tree],
    command: list[str],
    variables: Variables,
    right: dict[str, bytes],
    args: argparse.Namespace,
) -> Row:
    with fresh() as tree:
        reply, result = ask(args, name, ["fix", "--", *command], tree, variables(tree))
    offered = [option for option in reply.get("options", ()) if option["verdict"] == "verified"]
    options = [judge(option, fresh(), command, variables, right) for option in offered]
    return result | {
        "verified": any(option["passes"] for option in options),
        "equal": any(option["equal"] for option in options),
        "first_equal": any(option["equal"] for option in options[:1]),
        "falsely_verified": not all(option["passes"] for option in options),
        "options": options,
    }


def measure_planted(fault: Row, args: argparse.Namespace) -> Row:
    project = PROJECTS[fault["project"]]
    command = project.command(drawing.command_line(fault), args.python)
    right = sources(args, project.repo, project.commit, [fault["path"]])
    result = measure(fault["id"], partial(planted, fault, args), command, project.variables, right, args)
    half = "named" if fault["kind"] in NAMED else "other"
    return result | {"kind": fault["kind"], "half": half, "language": project.language}


def measure_real(bug: Row, args: argparse.Namespace) -> Row:
    command = real.command(bug, args.python, whole=args.whole_suite)
    right = sources(args, bug["repo"], bug["fix"], bug["files"])
    result = measure(bug["id"], partial(real.exposed, bug, args), command, partial(real.variables, bug), right, args)
    inside = [x["passes"] and real.in_changed_function(x["touches"] or (), bug) for x in result["options"]]
    return result | {"repo": bug["repo"], "in_changed_function": any(inside)}


def check(fault: Row, args: argparse.Namespace) -> Row:
    project = PROJECTS[fault["project"]]
    command = project.command(drawing.command_line(fault), args.python)
    right = sources(args, project.repo, project.commit, [fault["path"]])[fault["path"]]
    with planted(fault, args) as tree:
        file = tree / fault["path"]
        differs = tokens(file.name, file.read_bytes()) != tokens(file.name, right)
        ran = run(command, tree, project.variables(tree))
        file.write_bytes(right)
        shutil.rmtree(file.parent / "__pycache__", ignore_errors=True)
        premises = {
            "has the original's tokens": differs,
            "does not fail": ran.status == 1,
            "fails without the fault": run(command, tree, project.variables(tree)).status == 0,
        }
    problems = [problem for problem, holds in premises.items() if not holds]
    return {"id": fault["id"], "seconds": round(ran.seconds, 1), "problems": problems}


def tally(results: Sequence[Row]) -> Row:
    keys = ("verified", "equal", "first_equal", "in_changed_function", "falsely_verified", "broke")
    return {"cases": len(results), **{key: sum(bool(x[key]) for x in results) for key in keys if key in results[0]}}


def main() -> None:
    parser = parser_for_planted(__doc__, time_budget=120)
    args = parser.parse_args()
    if args.draw is not None:
        chance = random.Random(f"fix {args.draw}")
        drawing.draw(drawing.for_fix(chance), chance, args, drawing.FAULTS)
        return
    cases = chosen(read_cases(args.real or drawing.FAULTS), args)
    if args.check:
        checked([told(check(fault, args)) for fault in cases])
    results = [told((measure_real if args.real else measure_planted)(case, args)) for case in cases]
    groups = {
        f"by_{key}": grouped(results, key, tally) for key in (["repo"] if args.real else ["half", "language", "kind"])
    }
    print(json.dumps({**tally(results), "median_seconds": median_seconds(results), **groups}))


if __name__ == "__main__":
    main()
