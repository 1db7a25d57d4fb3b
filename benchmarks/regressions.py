"""How often a failed test's account points at the hunk that broke it, among a project's real commits.

python benchmarks/regressions.py BUGS.jsonl --clones DIR --python INTERPRETER

For each bug, the project is taken some commits past its fix, and the fix's source changes are undone in a new commit.
`--good` is the fix, so the window holds all the real commits between. A bug is left out if that does not apply cleanly
or its tests no longer fail.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from clones import check_out, find_clone, git
from scoring import Row

import sleuth

LATER_COMMITS = 30


def plant(clone: Path, bug: Row, tree: Path) -> str | None:
    """The commit that brings the bug back."""
    later = git(clone, "rev-list", "--first-parent", "--ancestry-path", "--reverse", f"{bug['fix']}..HEAD").split()
    check_out(clone, [bug["fix"], *later][:LATER_COMMITS][-1], tree)
    undo = git(tree, "diff", bug["fix"], bug["buggy"], "--", *bug["files"])
    if subprocess.run(["git", "apply"], cwd=tree, input=undo.encode(), capture_output=True).returncode:
        return None
    git(tree, "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "commit", "-qam", "Tidy up")
    return git(tree, "rev-parse", "HEAD").strip()


def measure(python: str, bug: Row, tree: Path, culprit: str) -> Row | None:
    environment = os.environ | {"PYTHONPATH": str(tree / bug["pythonpath"])}
    done = subprocess.run([python, "-m", "pytest", *bug["failing"]], cwd=tree, env=environment, capture_output=True)
    account = sleuth.diagnose(done.stdout, tree, good=bug["fix"]).test_failure if done.returncode == 1 else None
    if account is None:
        return None
    return {
        "id": bug["id"],
        "mode": account.mode,
        "confidence": account.confidence,
        "proposed": account.fix is not None,
        "right_file": account.fix is not None and account.fix.path in bug["files"],
        "right_commit": account.fix is not None and account.changes[0].commit == culprit,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", type=Path)
    parser.add_argument("--clones", type=Path, required=True, help="folder of git clones named owner+name")
    parser.add_argument("--python", required=True, help="an interpreter that can run the projects' tests")
    args = parser.parse_args()
    results = []
    for bug in map(json.loads, args.bugs.read_text(encoding="utf-8").splitlines()):
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(scratch, "checkout")
            culprit = plant(find_clone(args.clones, bug["repo"]), bug, tree)
            if result := culprit and measure(args.python, bug, tree, culprit):
                results.append(result)
                print(json.dumps(result), file=sys.stderr)
    totals = {key: sum(each[key] for each in results) for key in ("proposed", "right_file", "right_commit")}
    given, right = (
        Counter(each["confidence"] for each in results if each[key]) for key in ("proposed", "right_commit")
    )
    by_confidence = {level: f"{right[level]} of {count}" for level, count in given.items()}
    print(json.dumps({"bugs": len(results), **totals, "right_commit_by_confidence": by_confidence}))


if __name__ == "__main__":
    main()
