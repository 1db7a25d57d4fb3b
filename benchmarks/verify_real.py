#!/usr/bin/env python3
"""Score `sleuth verify` on real fixes. Each should be verified, or expectation-changed if it corrects an old test."""

import argparse
import json
from collections import Counter
from pathlib import Path

from planted import real
from planted.harness import ask, chosen, median_seconds, parser_for, told
from scoring import Row, read_cases


def measure(bug: Row, args: argparse.Namespace) -> Row:
    with real.mended(bug, args) as tree:
        words = ["verify", "--", *real.command(bug, args.python, whole=True)]
        reply, result = ask(args, bug["id"], words, tree, real.variables(bug, tree))
    result["verdict"] = reply.get("verdict", "broke")
    if result["verdict"] != "verified":
        result |= {key: reply.get(key) for key in ("summary", "test_changes")}
    return result


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("bugs", type=Path, help="a JSON Lines file like data/bugs.jsonl")
    args = parser.parse_args()
    results = [told(measure(bug, args)) for bug in chosen(read_cases(args.bugs), args)]
    summary = {
        "bugs": len(results),
        "verdicts": Counter(result["verdict"] for result in results),
        "not_verified": {result["id"]: result["verdict"] for result in results if result["verdict"] != "verified"},
        "median_seconds": median_seconds(results),
    }
    print(json.dumps(summary))


if __name__ == "__main__":
    main()
