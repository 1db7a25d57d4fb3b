#!/usr/bin/env python3
"""Time `sleuth diagnose` on long logs against grep, and measure its memory. Needs grep and a POSIX system."""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

GREP = ["grep", "-ciE", "error|exception|panic|traceback|fail"]
LOCALES = ("C", "C.UTF-8")
SOURCE = "RATES = {}\n\n\ndef with_tax(cents, region):\n    return cents * RATES[region]\n"
TRACE = """Traceback (most recent call last):
  File "/srv/app/shop/cart.py", line 13, in total
    return with_tax(cents, region)
  File "/srv/app/shop/tax.py", line 5, in with_tax
    return cents * RATES[region]
KeyError: 'NO'
"""
WORDS = ("orders", "invoices", "users", "search", "basket", "export", "login", "stock", "returns", "reviews")
CHATTER = (
    "batch {number} of {word} done: 250 ok, 0 failed, errors=0 exception=None",
    "GET /static/error-{word}.css 200 {number}ms",
    "registered handlers for ValueError, KeyError and TimeoutError in {word}",
    "panic button of {word} disabled; traceback depth limit is {number}",
)

Piece = Callable[[random.Random], str]


def request(chance: random.Random) -> str:
    moment = f"2026-03-01 10:{chance.randrange(60):02}:{chance.randrange(60):02},{chance.randrange(1000):03}"
    return f"{moment} INFO  GET /api/{chance.choice(WORDS)}/{chance.getrandbits(48):x} 200 {chance.randrange(300)}ms\n"


def chatter(chance: random.Random) -> str:
    message = chance.choice(CHATTER).format(number=chance.randrange(10_000), word=chance.choice(WORDS))
    return f"{request(chance)}2026-03-01 10:00:00,000 DEBUG {message}\n"


def as_docker(text: str) -> str:
    records = ({"log": line, "stream": "stdout", "time": "2026-03-01T10:00:00Z"} for line in text.splitlines(True))
    return "".join(json.dumps(record) + "\n" for record in records)


LOGS: dict[str, tuple[Piece, str]] = {
    "quiet": (request, TRACE),
    "chatty": (chatter, TRACE),
    "coloured": (lambda chance: request(chance).replace("INFO", "\x1b[32mINFO\x1b[0m"), TRACE),
    "json": (lambda chance: as_docker(chatter(chance)), as_docker(TRACE)),
    "one-line": (lambda chance: request(chance).replace("\n", " "), f"\n{TRACE}"),
    "repeats": (lambda chance: "".join(request(chance) for _ in range(12)) + TRACE, TRACE),
}
"""What fills each kind of log, and the trace that stands at two thirds of its length."""


def write_log(path: Path, kind: str, megabytes: int) -> None:
    piece, trace = LOGS[kind]
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as log:
        for megabyte in range(megabytes):
            while log.tell() < (megabyte + 1) * 1_000_000:
                log.write("".join(piece(chance) for _ in range(100)))
            log.write(trace if megabyte == megabytes * 2 // 3 else "")


def measure(command: list[str], locale: str) -> tuple[float, float, bytes]:
    """Seconds, peak megabytes and output."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"LC_ALL": locale}) as process:
        assert process.stdout
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), output


def compare(sleuth: list[str], log: Path, repo: Path, runs: int) -> dict[str, object]:
    """The best of `runs` for each program. grep gets the locale in which it is fastest."""
    grep = min(measure([*GREP, str(log)], locale)[0] for locale in LOCALES for _ in range(runs))
    results = [measure([*sleuth, "diagnose", str(log), "--repo", str(repo), "--json"], "C.UTF-8") for _ in range(runs)]
    seconds, _, output = min(results)
    report = json.loads(output)
    return {
        "grep_seconds": round(grep, 3),
        "seconds": round(seconds, 2),
        "times_grep": round(seconds / grep, 1),
        "peak_megabytes": round(max(memory for _, memory, _ in results)),
        "failures": sum(cause["count"] for cause in report["causes"]),
        "found": {(each["origin"] or {}).get("path") for each in report["failures"]} == {"shop/tax.py"},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", action="append", choices=LOGS, help="default: all")
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--sleuth", default="sleuth", help="the command to measure")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        log, repo = Path(scratch, "app.log"), Path(scratch, "repo")
        (repo / "shop").mkdir(parents=True)
        (repo / "shop" / "tax.py").write_text(SOURCE, encoding="utf-8")
        for kind in args.kind or LOGS:
            write_log(log, kind, args.megabytes)
            figures = compare(shlex.split(args.sleuth), log, repo, args.runs)
            print(json.dumps({"kind": kind, "megabytes": args.megabytes, **figures}), flush=True)


if __name__ == "__main__":
    main()
