"""The real bugs of a file like data/bugs.jsonl, as cases."""

import argparse
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from clones import check_out, find_clone, git
from scoring import Row

from planted.harness import built


def exposed(bug: Row, args: argparse.Namespace) -> AbstractContextManager[Path]:
    """The buggy commit, with the fix's test files laid over it."""

    def build(tree: Path) -> None:
        check_out(find_clone(args.clones, bug["repo"]), bug["buggy"], tree)
        git(tree, "restore", "--source", bug["fix"], "--", *bug["test_files"])

    return built(bug["id"], args.keep, build)


def mended(bug: Row, args: argparse.Namespace) -> AbstractContextManager[Path]:
    """HEAD is the buggy commit, and the working tree holds the whole fix."""

    def build(tree: Path) -> None:
        check_out(find_clone(args.clones, bug["repo"]), bug["fix"], tree)
        git(tree, "reset", "-q", bug["buggy"])

    return built(f"{bug['id']}-mended", args.keep, build)


def command(bug: Row, python: str, *, whole: bool) -> list[str]:
    """The bug's whole suite, or only the files in which a test fails."""
    files = sorted({test.split("::")[0] for test in bug["failing"]})
    options = [word for word in bug["pytest_args"] if word.startswith("-")]
    return [python, "-m", "pytest", *(bug["pytest_args"] if whole else [*files, *options])]


def variables(bug: Row, tree: Path) -> dict[str, str]:
    return {"PYTHONPATH": str(tree / bug["pythonpath"])}


def in_changed_function(spans: Iterable[Row], bug: Row) -> bool:
    """There are spans, and each touches a function that the real fix changed."""
    inside = [
        any(
            x["path"] == span["path"] and x["start"] <= span["end"] and span["start"] <= x["end"]
            for x in bug["functions"]
        )
        for span in spans
    ]
    return bool(inside) and all(inside)
