#!/usr/bin/env python3
"""Score `sleuth hook` on real bugs: how often does it speak, and does it name the function that was fixed?"""

import argparse
import json
import os
import re
import shlex
import subprocess
from collections import Counter
from pathlib import Path

from planted import real
from planted.harness import chosen, grouped, parser_for, run, told
from scoring import Row, read_cases

MOST_TESTS = 3
SUSPECT = re.compile(r"^\| suspect, (?P<label>\w+): (?P<path>\S+):(?P<start>\d+)(?:-(?P<end>\d+))?", re.MULTILINE)
LEAD = re.compile(r"^\| (recurrence|found|change):", re.MULTILINE)


def answer_to(bug: Row, tree: Path, args: argparse.Namespace) -> str:
    command = [args.python, "-m", "pytest", *bug["failing"][:MOST_TESTS]]
    output = run(command, tree, real.variables(bug, tree)).stdout
    event = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": bug["id"],
        "cwd": str(tree),
        "tool_name": "Bash",
        "tool_input": {"command": shlex.join(command)},
        "error": f"Exit code 1\n{output}",
    }
    sleuth, env = shlex.split(args.sleuth), os.environ | {"SLEUTH_CACHE_DIR": str(tree.parent / "cache")}
    # The hook is silent until there is an index.
    subprocess.run([*sleuth, "diagnose", "-"], input=output.encode(), cwd=tree, env=env, capture_output=True)
    done = subprocess.run([*sleuth, "hook"], input=json.dumps(event).encode(), cwd=tree, env=env, capture_output=True)
    return done.stdout.decode()


def measure(bug: Row, args: argparse.Namespace) -> Row:
    with real.exposed(bug, args) as tree:
        answer = answer_to(bug, tree, args)
    text = json.loads(answer)["hookSpecificOutput"]["additionalContext"] if answer else ""
    result = {"id": bug["id"], "bytes": len(answer.encode())}
    if not (named := SUSPECT.search(text)):
        return result | {"answer": next(iter(LEAD.findall(text)), "nothing"), "place": "none"}
    span = {"path": named["path"], "start": int(named["start"]), "end": int(named["end"] or named["start"])}
    elsewhere = "its file" if span["path"] in bug["files"] else "another file"
    return result | {"answer": named["label"], "place": "fixed" if real.in_changed_function([span], bug) else elsewhere}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("bugs", type=Path, help="a JSON Lines file like data/bugs.jsonl")
    args = parser.parse_args()
    results = [told(measure(bug, args)) for bug in chosen(read_cases(args.bugs), args)]
    answers = grouped(results, "answer", lambda some: Counter(each["place"] for each in some))
    print(json.dumps({"bugs": len(results), "most_bytes": max(each["bytes"] for each in results), **answers}))


if __name__ == "__main__":
    main()
