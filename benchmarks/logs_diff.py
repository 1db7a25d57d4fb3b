"""How often `logs diff` puts a planted divergence in its top three, and how often it alarms on two passing runs.

    python benchmarks/logs_diff.py [--lines 100000] [--services 6] [--first-seed 0]

Each service gets each kind of divergence once. `noisy_logs.py` describes the noise.
"""

import argparse
import io
import tempfile
import time
from collections import Counter
from pathlib import Path

import noisy_logs

from sleuth.codebase.repository import Repository
from sleuth.workflows.logs.diff import compare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=100_000, help="in each of the two runs, at least")
    parser.add_argument("--services", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--kinds", type=int, default=len(noisy_logs.KINDS), help="for each service, taken in turn")
    arguments = parser.parse_args()
    tally: Counter[tuple[str, str]] = Counter()
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        good, bad = Path(folder, "good.log"), Path(folder, "bad.log")
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.services):
            service = noisy_logs.service(seed)
            good.write_text(noisy_logs.run(service, 100 * seed, arguments.lines))
            kinds = [
                noisy_logs.KINDS[(seed * arguments.kinds + n) % len(noisy_logs.KINDS)] for n in range(arguments.kinds)
            ]
            for number, kind in enumerate((None, *kinds), 100 * seed + 1):
                planted = noisy_logs.plant(service, kind, number) if kind else None
                bad.write_text(noisy_logs.run(service, number, arguments.lines, planted))
                start = time.process_time()
                found = compare(str(good), str(bad), io.BytesIO(), Repository(Path(folder))).differences
                seconds.append(time.process_time() - start)
                marks = planted.marks if planted else []
                hits = [rank for rank, each in enumerate(found, 1) if any(mark in each.template for mark in marks)]
                alarms = [each for rank, each in enumerate(found, 1) if each.clear and rank not in hits]
                facts = {"cases": True, "first": hits[:1] == [1], "top 3": bool(hits) and hits[0] <= 3}
                facts |= {"clear": bool(hits) and found[hits[0] - 1].clear, "false alarm": bool(alarms)}
                tally.update((kind or "none", name) for name, holds in facts.items() if holds)
                if alarms or (planted and not facts["top 3"]):
                    said = "; ".join(f"{each.kind} {each.template}: {each.detail}" for each in alarms[:2])
                    print(f"service {seed} ({service.layout}, {len(service.rare)} rare), {kind}: {hits[:1]} {said}")
    columns = ("cases", "first", "top 3", "clear", "false alarm")
    print(f"{'planted':10}", *(f"{name:>11}" for name in columns))
    for kind in (*noisy_logs.KINDS, "none"):
        print(f"{kind:10}", *(f"{tally[kind, name]:11}" for name in columns))
    print(f"median {sorted(seconds)[len(seconds) // 2]:.1f} CPU seconds for each comparison")


if __name__ == "__main__":
    main()
