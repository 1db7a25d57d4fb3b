"""`sleuth bisect` beside `git bisect run`, on generated histories in which a tenth of the commits are broken.

python benchmarks/bisection.py [--histories 100] [--commits 200] [--rate 0.3] [--broken 0.1] [--deterministic]

An answer is right if it is the culprit or, where broken commits hide that, the smallest range that holds it.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

CHECK = """\
echo >>"$RUNS"
. ./shop.sh
[ "$builds" = yes ] || { echo "error: it does not build" >&2; exit 125; }
[ "$total" = 3 ] && exit 0
[ "$(od -An -N2 -tu2 /dev/urandom)" -ge "$BELOW" ] || { echo "error: the total is wrong" >&2; exit 1; }
"""


def git(root: Path, *words: str, stdin: str = "") -> str:
    return subprocess.run(["git", *words], cwd=root, input=stdin, capture_output=True, text=True, check=False).stdout


def make_history(root: Path, count: int, culprit: int, broken: set[int]) -> list[str]:
    stream = []
    for number in range(count + 1):
        shop = f"builds={'no' if number in broken else 'yes'}\n#\ntotal={3 + (number >= culprit)}\n"
        stream.append(f"commit refs/heads/main\ncommitter Benchmark <b@example.com> {1_700_000_000 + number} +0000\n")
        stream.append(f"data <<END\nCommit {number}\nEND\n")
        for path, text in {"check.sh": CHECK, "shop.sh": shop, "notes.txt": f"{number}\n"}.items():
            stream.append(f"M 644 inline {path}\ndata {len(text)}\n{text}\n")
    git(root, "init", "-q", "-b", "main")
    git(root, "fast-import", "--quiet", stdin="".join(stream))
    git(root, "reset", "-q", "--hard")
    return git(root, "rev-list", "--reverse", "HEAD").split()


def smallest_range(culprit: int, broken: set[int]) -> slice:
    first = last = culprit
    while first - 1 in broken:
        first -= 1
    while last in broken:
        last += 1
    return slice(first, last + 1)


def with_git(root: Path, commits: list[str], command: list[str]) -> set[str]:
    git(root, "bisect", "start", commits[-1], commits[0])
    said = git(root, "bisect", "run", *command)
    named = re.findall(r"^(\w{40}) is the first bad commit", said, re.MULTILINE)
    return set(named or re.findall(r"^\w{40}$", said.partition("could be any of")[2], re.MULTILINE))


def measure(seed: int, options: argparse.Namespace) -> dict[str, float]:
    chance = random.Random(seed)
    culprit = chance.randint(1, options.commits)
    broken = set(chance.sample(range(1, options.commits), round(options.broken * options.commits)))
    with tempfile.TemporaryDirectory() as folder:
        root, counter = Path(folder, "shop"), Path(folder, "runs")
        root.mkdir()
        commits = make_history(root, options.commits, culprit, broken)
        wanted = set(commits[smallest_range(culprit, broken)])
        command = ["env", f"RUNS={counter}", f"BELOW={round(options.rate * 65536)}", "sh", "check.sh"]
        flags = ["--json", "--good", commits[0], *["--deterministic"] * options.deterministic]
        words = [sys.executable, "-m", "sleuth", "bisect", *flags, "--", *command]
        report = json.loads(subprocess.run(words, cwd=root, capture_output=True, check=False).stdout)
        runs = counter.stat().st_size
        return {
            "right": set(report["candidates"]) == wanted,
            "right hunk": [(each["path"], each["start"]) for each in report["hunks"]] == [("shop.sh", 3)],
            "commit runs": report["commit_runs"],
            "all runs": runs,
            "git right": with_git(root, commits, command) == wanted,
            "git runs": counter.stat().st_size - runs,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=100)
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--rate", type=float, default=0.3)
    parser.add_argument("--broken", type=float, default=0.1)
    parser.add_argument("--deterministic", action="store_true")
    options, results = parser.parse_args(), []
    for seed in range(options.histories):
        results.append(measure(seed, options))
        print(seed, results[-1], file=sys.stderr)
    summary: dict[str, object] = {"histories": len(results)}
    for name in results[0]:
        values = [each[name] for each in results]
        summary[name] = sum(values) if "right" in name else {"median": statistics.median(values), "most": max(values)}
    print(json.dumps(summary, indent=2))


if __name__ == "__main__":
    main()
