#!/usr/bin/env python3
"""Time `sleuth diagnose` on a large Python project, beside a bare parse of it and eight `git grep` searches (Linux)."""

import argparse
import contextlib
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from clones import git

IDENTIFIERS = "QuerySet annotate resolve_ref FileField deconstruct default_storage get_queryset ValidationError"
BARE_PARSE = """
import pathlib, sys, tree_sitter, tree_sitter_python
parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
for path in sys.stdin.read().split("\\0")[:-1]:
    parser.parse(pathlib.Path(path).read_bytes())
"""
SETTLING_SECONDS = 3.1
"""The index reads a file again until it is this old."""


def resident_bytes(pid: int) -> int:
    """Of a process and all its descendants."""
    with contextlib.suppress(OSError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = (
            child for each in Path(f"/proc/{pid}/task").glob("*/children") for child in each.read_text().split()
        )
        return own + sum(resident_bytes(int(child)) for child in children)
    return 0


def timed(commands: list[list[str]], tree: Path, stdin: str = "") -> float:
    started = time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=tree, input=stdin.encode(), capture_output=True, check=True)
    return time.perf_counter() - started


def peak_megabytes(command: list[str], tree: Path) -> int:
    """In a run of its own, since watching it takes time."""
    peak = 0
    with subprocess.Popen(command, cwd=tree, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            peak = max(peak, resident_bytes(child.pid))
            time.sleep(0.005)
    return round(peak / 1e6)


def multiplied(tree: Path, copies: int, scratch: Path) -> Path:
    """A clone with its history, and its files again in further folders."""
    larger = scratch / "tree"
    git(scratch, "clone", "-q", "--shared", str(tree), str(larger))
    for number in range(1, copies):
        shutil.copytree(tree, larger / f"copy{number}", symlinks=True, ignore=shutil.ignore_patterns(".git"))
    git(larger, "add", "-A")
    time.sleep(SETTLING_SECONDS)
    return larger


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="a git checkout")
    parser.add_argument("report", type=Path, help="the text to diagnose")
    parser.add_argument("--identifiers", default=IDENTIFIERS, help="what git grep looks for; the default suits Django")
    parser.add_argument("--copies", type=int, default=1, help="measure on this many copies of the project")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--sleuth", default="sleuth", help="the command to time")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        tree = args.tree.resolve() if args.copies == 1 else multiplied(args.tree.resolve(), args.copies, Path(scratch))
        cache = Path(scratch, "cache")
        os.environ["SLEUTH_CACHE_DIR"] = str(cache)
        diagnose = [*shlex.split(args.sleuth), "diagnose", str(args.report.resolve()), "--json"]
        searches = [["git", "grep", "-nC2", identifier] for identifier in args.identifiers.split()]
        sources = git(tree, "ls-files", "-z", "*.py")
        seconds = defaultdict(list)
        for _ in range(args.rounds):
            shutil.rmtree(cache, ignore_errors=True)
            seconds["bare_parse"].append(timed([[sys.executable, "-c", BARE_PARSE]], tree, sources))
            seconds["first_answer"].append(timed([diagnose], tree))
            seconds["git_grep"].append(timed(searches, tree))
            seconds["later_answer"].append(timed([diagnose], tree))
        median = {name: round(statistics.median(times), 2) for name, times in seconds.items()}
        sizes = {"index_mb": round(sum(each.stat().st_size for each in cache.glob("*/*")) / 1e6)}
        sizes["later_peak_mb"] = peak_megabytes(diagnose, tree)
        shutil.rmtree(cache)
        sizes["first_peak_mb"] = peak_megabytes(diagnose, tree)
    ratios = {
        "first_over_parse": round(median["first_answer"] / median["bare_parse"], 2),
        "later_over_grep": round(median["later_answer"] / median["git_grep"], 2),
    }
    print(json.dumps(median | ratios | sizes))


if __name__ == "__main__":
    main()
