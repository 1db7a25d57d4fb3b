"""What the benchmarks of `verify`, `fix` and `debug` share: options, a case's folder, and running things in it."""

import argparse
import json
import os
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from scoring import Row

CLEANUP_SECONDS = 10


@dataclass(frozen=True)
class Ran:
    status: int | None
    """None if it was stopped at its time limit."""
    stdout: str
    stderr: str
    seconds: float


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clones", type=Path, required=True, help="folder of git clones named owner+name")
    parser.add_argument("--python", required=True, help="an interpreter that can run the projects' tests")
    parser.add_argument("--sleuth", default="sleuth", help="the command to score")
    parser.add_argument("--every", type=int, default=1, help="take every Nth case")
    parser.add_argument("--only", nargs="+", metavar="ID", help="only the cases whose ids hold one of these")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="build the cases here, or reuse them; keep the replies"
    )
    return parser


def parser_for_planted(description: str, time_budget: int) -> argparse.ArgumentParser:
    parser = parser_for(description)
    parser.add_argument("--node-modules", type=Path, metavar="DIR", help="a folder of packages that holds Vitest")
    parser.add_argument("--time-budget", type=int, default=time_budget, metavar="SECONDS", help="for each case")
    parser.add_argument("--whole-suite", action="store_true", help="with --real: not only the test files that fail")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--real", type=Path, metavar="BUGS", help="score the real bugs of a file like data/bugs.jsonl")
    mode.add_argument("--check", action="store_true", help="run no Sleuth: check that each case fails as it states")
    mode.add_argument("--draw", type=int, metavar="SEED", help="run no Sleuth: draw and record new one-line faults")
    return parser


def checked(results: Sequence[Row]) -> None:
    """End a run with --check."""
    unsound = [result["id"] for result in results if result["problems"]]
    print(json.dumps({"cases": len(results), "unsound": unsound, "median_seconds": median_seconds(results)}))
    sys.exit(bool(unsound))


def chosen(cases: Sequence, args: argparse.Namespace, name: Callable = lambda case: case["id"]) -> list:
    taken = [case for case in cases if not args.only or any(word in name(case) for word in args.only)]
    return taken[:: args.every] or sys.exit(f"no case matches {' '.join(args.only or ())}")


@contextmanager
def built(name: str, keep: Path | None, build: Callable[[Path], None]) -> Iterator[Path]:
    """A copy of the case's repository, so that no run finds what an earlier one left: a case, a memory, an edit."""
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "project")
        if keep and (keep / name).is_dir():
            shutil.copytree(keep / name, tree, symlinks=True)
            subprocess.run(["git", "update-index", "-q", "--refresh"], cwd=tree, capture_output=True)
        else:
            build(tree)
            if keep:
                partial = keep / f"{name}.partial"
                shutil.rmtree(partial, ignore_errors=True)
                shutil.copytree(tree, partial, symlinks=True)
                partial.rename(keep / name)
        yield tree


def run(command: Sequence[str], tree: Path, variables: Mapping[str, str], limit: float = 120) -> Ran:
    started = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=tree,
        env=os.environ | dict(variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            output, status = process.communicate(timeout=limit), process.returncode
        except subprocess.TimeoutExpired:
            output, status = (b"", b""), None
        finally:
            _stop(process)
    return Ran(status, *(each.decode(errors="replace") for each in output), time.perf_counter() - started)


def _stop(process: subprocess.Popen) -> None:
    # Sleuth's trials are in groups of their own, which only Sleuth can end: it must get the chance.
    with suppress(ProcessLookupError, subprocess.TimeoutExpired):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
            process.communicate(timeout=CLEANUP_SECONDS)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def ask(
    args: argparse.Namespace, name: str, words: Sequence[str], tree: Path, variables: Mapping[str, str]
) -> tuple[Row, Row]:
    """Sleuth's reply, empty if it gave none, and the start of a result: `id`, `seconds`, and why it `broke`."""
    budget = getattr(args, "time_budget", None)
    options = ["--json", *(("--time-budget", str(budget)) if budget else ())]
    command = [*shlex.split(args.sleuth), words[0], *options, *words[1:]]
    cache = {"SLEUTH_CACHE_DIR": str(tree.parent / "cache")}
    ran = run(command, tree, {**variables, **cache}, limit=2 * (budget or 900) + 60)
    try:
        reply = json.loads(ran.stdout)
        broke = reply["error"]["message"] if "error" in reply else None
    except ValueError:
        reply, broke = {}, "timed out" if ran.status is None else ran.stderr[-300:] or "no JSON"
    if args.keep:
        (args.keep / f"{name}.{words[0]}.json").write_text(ran.stdout, encoding="utf-8")
        (args.keep / f"{name}.{words[0]}.log").write_text(ran.stderr, encoding="utf-8")
    return {} if broke else reply, {"id": name, "seconds": round(ran.seconds, 1), "broke": broke}


def told(result: Row) -> Row:
    print(json.dumps(result), file=sys.stderr, flush=True)
    return result


def grouped(results: Sequence[Row], key: str, tally: Callable[[Sequence[Row]], object]) -> Row:
    groups = defaultdict(list)
    for result in results:
        groups[result[key]].append(result)
    return {name: tally(group) for name, group in sorted(groups.items())}


def median_seconds(results: Sequence[Row]) -> float:
    return round(statistics.median(result["seconds"] for result in results), 1)
