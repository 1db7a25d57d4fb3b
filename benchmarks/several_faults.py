#!/usr/bin/env python3
"""Score `sleuth run` on planted one-line faults, alone or several at once: does each get a suspect near the top?

Each fault of the `fix` benchmark is joined by the next ones of its project that lie in other files. The faulty code is
its repository's only commit, and the command runs the test files that cover the faults.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from planted import drawing
from planted.harness import ask, built, chosen, grouped, parser_for, told
from planted.projects import PROJECTS, commit
from scoring import Row, read_cases


def joined(faults: Sequence[Row], size: int) -> Iterator[list[Row]]:
    seen = set()
    for at, first in enumerate(faults):
        by_path: dict[str, Row] = {}
        for each in (*faults[at:], *faults[:at]):
            if each["project"] == first["project"] and len(by_path) < size:
                by_path.setdefault(each["path"], each)
        ids = frozenset(each["id"] for each in by_path.values())
        if len(ids) == size and ids not in seen:
            seen.add(ids)
            yield list(by_path.values())


def name_of(faults: Sequence[Row]) -> str:
    return "+".join(each["id"] for each in faults)


def measure(faults: Sequence[Row], args: argparse.Namespace) -> Row:
    project = PROJECTS[faults[0]["project"]]

    def build(tree: Path) -> None:
        project.unpack(args, tree)
        for fault in faults:
            file = tree / fault["path"]
            file.write_bytes(drawing.faulty(fault, file.read_bytes()))
        commit(tree, "Import the project")

    files = dict.fromkeys(word for each in faults for word in project.suites[each["path"]].split())
    command = project.command(" ".join(["{test}", *files]), args.python)
    with built(name_of(faults), args.keep, build) as tree:
        reply, result = ask(
            args, name_of(faults), ["run", "--top", "20", "--", *command], tree, project.variables(tree)
        )
    suspects = reply.get("suspects", [])
    places = [next((at for at, each in enumerate(suspects, 1) if holds(each, fault)), None) for fault in faults]
    high = [at for at, each in enumerate(suspects, 1) if each["confidence"] == "HIGH"]
    return result | {"runner": project.runner, "places": places, "high": high}


def holds(suspect: Row, fault: Row) -> bool:
    """A statement that is taken from the end of a function leaves its line just past that end."""
    end = suspect["end"] + (fault["kind"] in ("deleted-statement", "removed-guard"))
    return suspect["path"] == fault["path"] and suspect["start"] <= fault["line"] <= end


def tally(results: Sequence[Row]) -> Row:
    def within(result: Row, most: int) -> bool:
        return all(place and place <= most for place in result["places"])

    return {
        "cases": len(results),
        "broke": sum(bool(each["broke"]) for each in results),
        "one_first": sum(1 in each["places"] for each in results),
        "all_in_top_3": sum(within(each, 3) for each in results),
        "all_in_top_5": sum(within(each, 5) for each in results),
        "high": sum(len(each["high"]) for each in results),
        "high_right": sum(place in each["places"] for each in results for place in each["high"]),
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--node-modules", type=Path, metavar="DIR", help="a folder of packages that holds Vitest")
    parser.add_argument("--faults", type=int, default=2, metavar="N", help="how many at once")
    args = parser.parse_args()
    cases = chosen(list(joined(read_cases(drawing.FAULTS), args.faults)), args, name_of)
    results = [told(measure(each, args)) for each in cases]
    print(json.dumps({**tally(results), "by_runner": grouped(results, "runner", tally)}))


if __name__ == "__main__":
    main()
