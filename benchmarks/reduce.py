#!/usr/bin/env python3
"""Reduce generated inputs that hold one failure and, later on, look-alikes of it. Count how often the result drifts.

Whether a result still has the planted failure is decided here, from the program's own output, and not by Sleuth.
"""

import argparse
import contextlib
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from sleuth.codebase.repository import Repository
from sleuth.techniques.reduce.likeness import Likeness
from sleuth.trials.lab import Conditions
from sleuth.trials.recipe import Recipe
from sleuth.workflows.reduce import reduce

PYTHON = (sys.executable, "-I", "-S")
WORDS = "oak elm ash fir yew pine birch maple".split()


@dataclass(frozen=True)
class Case:
    name: str
    content: bytes
    program: str | None
    """None if the file is the program."""
    planted: str
    """A pattern that only the planted failure's output matches."""


def planted(rng, size, usual, target, lookalikes):
    """The target comes first, so it is the failure of the whole input."""
    items = [usual(number) for number in range(size)]
    places = sorted(rng.sample(range(size), 1 + len(lookalikes)))
    for place, item in zip(places, (target, *lookalikes), strict=True):
        items[place] = item
    return items


def two_callers(rng, size):
    def order(number, price=5, count=2):
        return {"id": number, "lines": [{"name": rng.choice(WORDS), "price": price, "count": count}]}

    orders = planted(rng, size, order, order(1, count=-3), [order(2, price=-3)] * 2)
    program = """
import json
def amount(value):
    if value < 0:
        raise ValueError("negative amount")
for order in json.load(open(path))["orders"]:
    for line in order["lines"]:
        amount(line["price"])
        amount(line["count"])
"""
    return Case("orders.json", json.dumps({"orders": orders}, indent=1).encode(), program, r'amount\(line\["count')


def error_codes(rng, size):
    def usual(number):
        return f"set {rng.choice(WORDS)} {number}"

    lines = planted(rng, size, usual, "open oak oak", ["close elm", "open"])
    program = """
for number, words in enumerate(map(str.split, open(path)), 1):
    if words[:1] == ["open"] and len(words) != 2:
        sys.exit(f"line {number}: error {17 if len(words) > 2 else 18}")
    if words[:1] == ["close"]:
        sys.exit(f"line {number}: error 23")
"""
    return Case("script.txt", "\n".join(lines).encode(), program, "error 17")


def two_lines(rng, size):
    rows = planted(rng, size, lambda n: f"{n},{rng.choice(WORDS)},4,2", "7,oak,3,0", ["8,elm,0,3"] * 2)
    program = """
import csv
def rates(row):
    yield 100 / int(row["units"])
    yield 100 / int(row["days"])
for row in csv.DictReader(open(path)):
    list(rates(row))
"""
    return Case("sales.csv", "\r\n".join(["id,name,units,days", *rows, ""]).encode(), program, r'int\(row\["days')


def numbered_keys(rng, size):
    def event(number, user="user0"):
        return json.dumps({"at": number, "user": user, "tags": rng.sample(WORDS, 2)})

    events = planted(rng, size, event, event(1, "user71"), [event(n, f"user{n}") for n in (2, 93)])
    program = """
import json
for line in open(path):
    {"user0": 1}[json.loads(line)["user"]]
"""
    return Case("events.jsonl", "\n".join(events).encode(), program, "KeyError: 'user71'")


def same_last_line(rng, size):
    lines = planted(rng, size, lambda n: f"{rng.choice(WORDS)}{n} = {n}", "port = -80", ["timeout"] * 2)
    program = """
for line in filter(str.strip, open(path)):
    problem = "a setting has no value" if "=" not in line else "a value is negative" if "-" in line else None
    if problem:
        sys.exit(problem + "\\nthe configuration was rejected")
"""
    return Case("server.conf", "\n".join(lines).encode(), program, "negative")


def source_lines(rng, size):
    steps = planted(rng, size // 8 + 4, lambda n: f"total += {n}", "share = total // weight", ["mean = 1 // count"] * 2)
    body = "".join(f"    {each}\n" for each in ("total = count = 0", "weight = 0", *steps))
    return Case("stats.py", f"def main():\n{body}\n\nmain()\n".encode(), None, "total *// *weight")


def opcodes(rng, size):
    parts = planted(rng, size * 4, lambda _: bytes([rng.randrange(8)]), b"\xc8", [b"\x90", b"\xf1"])
    program = """
for byte in open(path, "rb").read():
    if byte > 8:
        raise ValueError(f"unknown opcode {byte}")
"""
    return Case("image.bin", b"\0" + b"".join(parts), program, "opcode 200")


def missing_parts(rng, size):
    def usual(number):
        return f'<item id="{number}"><name>{rng.choice(WORDS)}</name><price>3</price></item>'

    items = planted(rng, size, usual, '<item id="a"><name>oak</name></item>', ["<item><price>1</price></item>"])
    program = """
from xml.etree import ElementTree
for item in ElementTree.parse(path).iter("item"):
    item.find("name").text
    item.find("price").text
"""
    return Case("stock.xml", "\n".join(["<stock>", *items, "</stock>"]).encode(), program, r'find\("price')


def running_total(rng, size):
    """The message holds a sum, which must be free to change."""
    lines = planted(rng, size, lambda _: f"add {rng.randrange(1, 900)}", "undo undo", ["skip"])
    program = """
total = 0
for words in map(str.split, open(path)):
    if words == ["undo", "undo"] or words == ["skip"]:
        raise RuntimeError(f"ledger broke with a balance of {total}, code {len(words)}")
    total += int(words[1])
"""
    return Case("ledger.txt", "\n".join(["add 5", *lines]).encode(), program, "code 2")


FAMILIES: list[Callable[[random.Random, int], Case]] = [
    two_callers,
    error_codes,
    two_lines,
    numbered_keys,
    same_last_line,
    source_lines,
    opcodes,
    missing_parts,
    running_total,
]


def attempt(case, folder):
    """The report, and whether its result has the planted failure."""
    (folder / case.name).write_bytes(case.content)
    command = PYTHON
    if case.program:
        (folder / "program.py").write_text(f"import sys\npath = sys.argv[1]{case.program}")
        command = (*PYTHON, "program.py")
    with contextlib.chdir(folder):
        report = reduce(Recipe(command=(*command, "{}")), Repository(folder), Conditions(), case.name)
    done = subprocess.run([*command, report.output or case.name], cwd=folder, capture_output=True, text=True)
    return report, bool(done.returncode and re.search(case.planted, done.stderr))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=5, help="of each family")
    parser.add_argument("--size", type=int, default=200, help="records in an input")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--fingerprint-only", action="store_true", help="switch the stricter comparison off")
    options = parser.parse_args()
    loose = mock.patch.object(Likeness, "holds", return_value=True)
    print("| Family | File | Drifted | Bytes before | Bytes after (median, most) | Runs (median, most) |")
    print("|---|---|---|---|---|---|")
    drifts = 0
    for family in FAMILIES:
        results = []
        for number in range(options.cases):
            case = family(random.Random(f"{options.seed} {family.__name__} {number}"), options.size)
            with (
                tempfile.TemporaryDirectory() as folder,
                loose if options.fingerprint_only else contextlib.nullcontext(),
            ):
                results.append(attempt(case, Path(folder).resolve()))
        drifted = sum(not is_kept for _, is_kept in results)
        drifts += drifted
        before, after, runs = (
            [getattr(each, name) for each, _ in results] for name in ("bytes_before", "bytes_after", "runs")
        )
        spreads = " | ".join(f"{statistics.median(each):,.0f}, {max(each):,}" for each in (after, runs))
        share = f"{drifted} of {len(results)}"
        print(
            f"| {family.__name__} | {case.name} | {share} | {statistics.median(before):,.0f} | {spreads} |", flush=True
        )
    return int(drifts > 0)


if __name__ == "__main__":
    sys.exit(main())
