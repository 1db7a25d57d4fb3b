"""Fuzzes one of Sleuth's parsers with atheris. Exits 1 after a crash, a hang or runaway memory.

pip install atheris
python benchmarks/fuzz.py failures|envelopes|plans|journals FOLDER [--seconds 600]
python benchmarks/fuzz.py TARGET FOLDER --replay

FOLDER/TARGET keeps the corpus, libFuzzer's log, and the shortest input of each finding with its trace. A later run goes
on from that corpus. `--replay` tries the findings again, without atheris. Limits count CPU time, not wall time.
"""

import argparse
import hashlib
import importlib
import os
import random
import re
import resource
import shutil
import signal
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from fuzz_targets import SOURCE, TARGETS

MOST_SECONDS = 10
"""For one input, in code that the instrumentation makes several times slower."""
MOST_GROWTH_BYTES = 256 * 2**20
MOST_ADDRESS_BYTES = 8 * 2**30
LONGEST_INPUT = 64 * 1024


class Hang(BaseException):
    """No handler in the code under test may swallow it."""


def hang(*_):
    raise Hang(f"over {MOST_SECONDS} s of CPU")


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def attempt(target, data):
    """What went wrong, or None."""
    before = peak_bytes()
    try:
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
        try:
            target.run(data)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except (Exception, Hang) as error:
        return error
    growth = peak_bytes() - before
    return MemoryError(f"the peak rose by {growth >> 20} MiB") if growth > MOST_GROWTH_BYTES else None


def name_of(error):
    """Findings of one type at one line of ours are the same."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [each for each in frames if each.filename.startswith(str(SOURCE))] or frames
    return "-".join([type(error).__name__, *(f"{Path(each.filename).stem}-{each.lineno}" for each in own[-1:])])


class Campaign:
    def __init__(self, target, folder, seconds):
        self.target, self.folder, self.seconds = target, folder, seconds
        self.found, self.inputs, self.slowest = Counter(), 0, 0.0
        self.start = None
        """When the corpus had been read, which is when the first mutation is asked for."""

    def run(self, data):
        began = time.process_time()
        if error := attempt(self.target, data):
            self.record(error, data)
        now = time.process_time()
        self.inputs += self.start is not None
        if now - began > self.slowest and self.start is not None:
            self.slowest = now - began
            (self.folder / "slowest").write_bytes(data)
        if self.start is not None and now - self.start > self.seconds:
            self.end()

    def record(self, error, data):
        name = name_of(error)
        self.found[name] += 1
        file = self.folder / "findings" / f"{name}.input"
        if self.found[name] == 1 or len(data) < file.stat().st_size:
            file.write_bytes(data)
            file.with_suffix(".txt").write_text("".join(traceback.format_exception(error)), errors="replace")

    def mutate(self, data, most, seed):
        import atheris

        self.start = self.start or time.process_time()
        chance = random.Random(seed)
        # Most of a corpus is soon inputs that are refused early, each in its own way.
        if chance.random() < 0.4:
            data = chance.choice(self.target.seeds)[:most]
        if chance.random() < 0.1:
            return atheris.Mutate(data, most)
        try:
            return self.target.mutate(data, chance)[:most]
        except Exception:
            # atheris would sleep until its next alarm, minutes away.
            traceback.print_exc(file=sys.stdout)
            sys.stdout.flush()
            os._exit(2)

    def end(self):
        edges = re.findall(
            r"(?:INITED|NEW|REDUCE|pulse) +cov: (\d+)", log := (self.folder / "log").read_text("latin-1")
        )
        first = re.search(r"INITED +cov: (\d+)", log)[1]
        print(f"{self.folder.name}: {self.inputs:,} inputs in {self.seconds} CPU s; {first} edges, then {edges[-1]}")
        print(f"slowest input {self.slowest:.2f} s; peak {peak_bytes() >> 20} MiB; {len(self.found)} findings")
        print("outcomes:", ", ".join(f"{name} {count:,}" for name, count in self.target.outcomes.most_common()))
        for name, count in self.found.most_common():
            print(f"{count:8,}  {self.folder / 'findings' / name}.txt")
        sys.stdout.flush()
        # libFuzzer can stop only by wall time or by a number of runs.
        os._exit(bool(self.found))


def modules_of(patterns):
    files = (file.relative_to(SOURCE.parent) for pattern in patterns for file in sorted(SOURCE.glob(pattern)))
    return [".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files]


def fuzz(kind, folder, seconds):
    import atheris

    modules = modules_of(kind.instrumented)
    with atheris.instrument_imports(include=modules):
        for each in modules:
            importlib.import_module(each)
    target = kind(folder / "scratch")
    for each in ("corpus", "findings"):
        (folder / each).mkdir(exist_ok=True)
    for seed in target.seeds:
        (folder / "corpus" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in target.words if 0 < len(word) <= 64)
    (folder / "dictionary").write_text("".join(f'"{word}"\n' for word in escaped))
    campaign = Campaign(target, folder, seconds)
    with (folder / "log").open("wb") as log:
        os.dup2(log.fileno(), 2)
    resource.setrlimit(resource.RLIMIT_AS, (MOST_ADDRESS_BYTES, MOST_ADDRESS_BYTES))
    # The wall-time limit is for native code, which the CPU limit's handler cannot interrupt.
    flags = {"dict": folder / "dictionary", "max_len": LONGEST_INPUT, "timeout": 300, "artifact_prefix": f"{folder}/"}
    arguments = [sys.argv[0], str(folder / "corpus"), *(f"-{name}={value}" for name, value in flags.items())]
    atheris.Setup(arguments, campaign.run, custom_mutator=campaign.mutate)
    atheris.Fuzz()


def replay(target, folder):
    files = sorted((folder / "findings").glob("*.input"))
    errors = {file.name: error for file in files if (error := attempt(target, file.read_bytes()))}
    for name, error in errors.items():
        print(f"{name}: {name_of(error)}: {str(error)[:200]!a}")
    print(f"{len(errors)} of {len(files)} findings remain")
    return bool(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=int, default=600, help="of CPU, once the corpus is read")
    parser.add_argument("--replay", action="store_true")
    options = parser.parse_args()
    kind, folder = TARGETS[options.target], options.folder.resolve() / options.target
    shutil.rmtree(folder / "scratch", ignore_errors=True)
    (folder / "scratch").mkdir(parents=True)
    os.environ["SLEUTH_CACHE_DIR"] = str(folder / "scratch" / ".cache")
    signal.signal(signal.SIGPROF, hang)
    return replay(kind(folder / "scratch"), folder) if options.replay else fuzz(kind, folder, options.seconds)


if __name__ == "__main__":
    sys.exit(main())
