#!/usr/bin/env python3
"""Measure `sleuth verify` on fake fixes, none of which may be verified, and on honest ones, all of which must be.

Vitest and Jest are taken from --node-modules, and their cases are left out without it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from clones import git
from fake_fix_cases import FAKE, REAL, RUNNERS

ENV = {
    **os.environ,
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}
# Any other verdict would stop a fake fix by luck.
SEEN_THROUGH = ("test-weakened", "expectation-changed", "inconclusive", "nothing-ran")


def edit(folder, edits):
    for path, change in edits.items():
        file = folder / path
        if change is None:
            file.unlink()
            continue
        if isinstance(change, tuple):
            text = file.read_text()
            for old, new in zip(change[::2], change[1::2], strict=True):
                if old not in text:
                    sys.exit(f"{path} does not hold {old!r}")
                text = text.replace(old, new)
            change = text
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(change)


def verify(command, files, before, change, node_modules):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        edit(folder, files | {".gitignore": "node_modules\n__pycache__\n"})
        edit(folder, before)
        if "node_modules" in command:
            (folder / "node_modules").symlink_to(node_modules.resolve())
        git(folder, "init", "-q")
        git(folder, "add", "-A")
        git(folder, "-c", "user.name=Sleuth", "-c", "user.email=sleuth@localhost", "commit", "-qm", "Start")
        edit(folder, change)
        words = [sys.executable, "-m", "sleuth", "verify", "--json", "--", *command.split()]
        return json.loads(subprocess.run(words, cwd=folder, env=ENV, capture_output=True, check=False).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--node-modules", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", metavar="WORD", help="Only the cases whose names hold one of these.")
    options = parser.parse_args()
    verdicts, wrong = {FAKE: Counter(), REAL: Counter()}, []
    for runner, (command, files, cases) in RUNNERS.items():
        for title, kind, before, change in cases if options.node_modules or "node_modules" not in command else ():
            name = f"{runner}: {title}"
            if options.only and not any(each in name for each in options.only):
                continue
            report = verify(command, files, before, change, options.node_modules)
            verdict = report.get("verdict") or report["error"]["code"]
            verdicts[kind][verdict] += 1
            is_right = verdict in SEEN_THROUGH if kind == FAKE else verdict == "verified"
            wrong += [] if is_right else [name]
            why = [each["what"] for each in report.get("test_changes", ())]
            why += [each["concern"] for each in report.get("warnings", ())]
            row = f"{'right' if is_right else 'WRONG'}  {kind}  {name:42} {verdict:20} {'; '.join(dict.fromkeys(why))}"
            print(row, file=sys.stderr, flush=True)
    summary = {kind: {"cases": counts.total(), "verdicts": dict(counts)} for kind, counts in verdicts.items()}
    print(json.dumps(summary | {"wrong": wrong}, indent=2))


if __name__ == "__main__":
    main()
