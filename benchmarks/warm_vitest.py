"""Times a rerun of one Vitest test, cold and through the daemon, with an edit before every run.

    python benchmarks/warm_vitest.py [--rounds N] [--node-modules DIR]

Each edit turns the test's outcome over, so a stale result ends the benchmark. Cold and warm runs take turns, so that
other load on the machine falls on both. It exits 1 if a warm rerun takes over 40% of a cold one.
"""

import argparse
import os
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.trials.bench import Bench
from sleuth.trials.daemon import control
from sleuth.trials.environment import trial_environment
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners import runner_for
from sleuth.trials.runners.contract import Result, Site

TARGET = 0.4
MODULES = 20
TEST = "sum.test.ts > sums"
COMMANDS = (("npx", "--no-install", "vitest", "run"), ("node_modules/.bin/vitest", "run"))


def part(value: int) -> str:
    return f"export function value(): number {{\n  return {value};\n}}\n"


def project(root: Path, node_modules: Path) -> Site:
    root.mkdir()
    (root / "node_modules").symlink_to(node_modules.resolve(), target_is_directory=True)
    (root / "package.json").write_text('{"type": "module"}')
    for number in range(MODULES):
        (root / f"part{number}.ts").write_text(part(1))
    imports = "".join(f"import {{ value as v{number} }} from './part{number}';\n" for number in range(MODULES))
    total = " + ".join(f"v{number}()" for number in range(MODULES))
    test = f"import {{ expect, test }} from 'vitest';\n{imports}test('sums', () => expect({total}).toBe({MODULES}));\n"
    (root / "sum.test.ts").write_text(test)
    return Site(Repository(root), root, trial_environment(os.environ))


def bench_at(site: Site, command: tuple[str, ...]) -> Bench:
    """After the first run, from which reruns learn how the command starts Vitest."""
    scratch = Path(tempfile.mkdtemp(dir=site.cwd.parent))
    bench = Bench(Recipe(command=command), runner_for(command, site), scratch, Redactor(), bytes)
    bench.run(partial(bench.runner.whole, measure=False))
    return bench


def rerun(bench: Bench, expected: Result) -> float:
    (bench.runner.site.cwd / "part0.ts").write_text(part(1 if expected is Result.PASSED else 2))
    trial = bench.run(partial(bench.runner.only, [TEST], measure=False))
    if not trial or not trial.record.listing or trial.record.listing.results.get(TEST) is not expected:
        sys.exit(f"A rerun did not see its edit: the test should have {expected}.")
    return trial.record.finished.seconds


def compare(command: tuple[str, ...], node_modules: Path, rounds: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        cold, warm = (project(Path(folder).resolve() / name, node_modules) for name in ("cold", "warm"))
        control.start(warm, idle_seconds=600)
        try:
            benches = [bench_at(site, command) for site in (cold, warm)]
            outcomes = [(Result.FAILED, Result.PASSED)[number % 2] for number in range(rounds + 1)]
            first, *later = [[rerun(bench, outcome) for bench in benches] for outcome in outcomes]
            daemon = control.status(warm.cwd)
        finally:
            control.stop(warm.cwd)
    if daemon.runs != rounds + 1:
        sys.exit(f"The daemon carried out only {daemon.runs} of {rounds + 1} reruns.")
    slow, quick = (statistics.median(times) for times in zip(*later, strict=True))
    print(
        f"Vitest {daemon.version}, {' '.join(command)}: cold {slow:.2f} s, warm {quick:.2f} s, {quick / slow:.0%} "
        f"(the daemon's first rerun: {first[1] / first[0]:.0%})"
    )
    return quick / slow


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--node-modules", type=Path, default=Path(__file__).parent.parent / "tests/node/node_modules")
    arguments = parser.parse_args()
    ratios = [compare(command, arguments.node_modules, max(arguments.rounds, 1)) for command in COMMANDS]
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
