"""Vitest and Jest. Each run is the user's own command; a plan in the environment tells the runner what differs."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, ClassVar

from sleuth.failure.execution import Observed
from sleuth.process import Finished
from sleuth.trials.daemon.home import Home, watched_files
from sleuth.trials.runners.contract import (
    Arrangement,
    Company,
    Extra,
    Invocation,
    Record,
    Result,
    Runner,
    Site,
    TestOrder,
)
from sleuth.trials.runners.javascript.coverage import executed_by_tests
from sleuth.trials.runners.javascript.names import Names
from sleuth.trials.runners.javascript.ordering import extended
from sleuth.trials.runners.javascript.plans import RunPlan, all_saved, planned

MOST_FILES_MEASURED = 40
MOST_TESTS_MEASURED = 600
MEASURED_SECONDS = 20
"""How long the passing tests that are measured may have taken in the first run."""

_MOST_FAILING_MEASURED = 40
_WORST_LAST = (Result.SKIPPED, Result.PASSED, Result.FAILED)
_DID_NOT_START = re.compile(rb"Startup Error|failed to load config from")


class _Suite(Runner):
    repeatable = True
    separator: ClassVar[str]
    serial: ClassVar[str]
    """The flag that runs one file at a time."""

    def __init__(self, command: Sequence[str], site: Site, *, across_packages: bool = False) -> None:
        super().__init__(command, site)
        self._names = Names(site.repository.root, self.separator)
        self._rerun = RunPlan(runner=str(self.name), rerun=True, across_packages=across_packages)
        self._first: Path | None = None

    def whole(self, folder: Path, *, measure: bool) -> Invocation:
        """Never measured: V8's counters slow a hot loop severalfold, which could fail a test on its time limit."""
        self._first = self._first or folder
        plan = replace(self._rerun, rerun=folder != self._first)
        return planned(plan, Invocation(self.command), self.site.env, folder)

    def only(self, tests: Sequence[str], folder: Path, *, measure: bool) -> Invocation:
        return self._narrowed(replace(self._plan_for(tests), measure=measure), folder)

    def arranged(self, arrangement: Arrangement, folder: Path) -> Invocation:
        """Both runners shuffle before they select, so one seed gives any choice of a file's tests the same order."""
        if arrangement == Arrangement():
            return self.whole(folder, measure=False)
        plan = self._rerun if arrangement.tests is None else replace(self._plan_for(arrangement.tests), in_order=True)
        # Of two files, each is the first in every other shuffled run.
        plan = replace(plan, reversed=arrangement.tests is None and (arrangement.shuffle or 0) % 2 == 1)
        return planned(plan, Invocation(extended(self.command, self._flags(arrangement))), self.site.env, folder)

    def company(self, record: Record, test: str) -> Company | None:
        """The rest of its file, and the files that started earlier."""
        found = all_saved(record.folder, "results")
        ran = sorted((each for each in _tests(found) if each["state"] != "skipped"), key=lambda each: each["start"])
        names = list(dict.fromkeys(self._names.of(each["file"], each["titles"]) for each in ran))
        if test not in names:
            return None
        own = self._names.path_in(test)
        end = max(at for at, name in enumerate(names) if self._names.path_in(name) == own)
        others = sorted(
            (name for name in names[: end + 1] if name != test), key=lambda x: self._names.path_in(x) == own
        )
        return Company(tuple(others), (), next((each["seed"] for each in found if each.get("seed") is not None), None))

    def spellings(self, arrangement: Arrangement) -> Iterator[tuple[str, ...]]:
        flags = self._flags(arrangement)
        if arrangement.tests is None:
            yield extended(self.command, flags)
            return
        files = [os.path.relpath(file, self.site.cwd) for file in self._names.files(arrangement.tests)]
        chosen = (*files, *flags, "-t", self._names.plain_pattern(arrangement.tests))
        for order in self._file_orders(arrangement) if len(files) > 1 else [()]:
            yield extended(self.command, (*chosen, *order))
        yield extended(self.command, chosen[len(files) :])

    def schedules(self) -> tuple[str, ...]:
        return (self.serial,)

    def _flags(self, arrangement: Arrangement) -> tuple[str, ...]:
        shuffle = () if arrangement.shuffle is None else self._shuffling(arrangement.shuffle)
        return (*shuffle, *arrangement.flags)

    def _shuffling(self, seed: int) -> tuple[str, ...]:
        raise NotImplementedError

    def _file_orders(self, arrangement: Arrangement) -> list[tuple[str, ...]]:
        """No flag names an order of files. Without its cache, a runner at least keeps to one."""
        return [(self.serial, "--no-cache")]

    def _plan_for(self, tests: Sequence[str]) -> RunPlan:
        return replace(self._rerun, files=self._names.files(tests), pattern=self._names.pattern(tests))

    def _narrowed(self, plan: RunPlan, folder: Path) -> Invocation:
        return planned(plan, Invocation(self.command), self.site.env, folder)

    def listing(self, folder: Path, finished: Finished) -> TestOrder | None:
        found = all_saved(folder, "results")
        is_misconfigured = bool(finished.status and not found and _DID_NOT_START.search(finished.output))
        if not found and not is_misconfigured:
            return None
        results: dict[str, Result] = {}
        for test in _tests(found):
            # Namesakes, and one test in several projects, cannot be told apart by a filter.
            name, result = self._names.of(test["file"], test["titles"]), Result(test["state"])
            results[name] = max(result, results.get(name, result), key=_WORST_LAST.index)
        if is_misconfigured or not all(each["started"] for each in found):
            return TestOrder(results, f"{str(self.name).title()} could not load its configuration")
        broken = [self._names.path(file) for each in found for file in each["broken"]]
        more = f" and {len(broken) - 1} more" if len(broken) > 1 else ""
        return TestOrder(results, f"{broken[0]}{more} could not be loaded" if broken else None)

    def observe(self, first: Record, narrowed: Record | None, extra: Extra) -> Observed:
        results = first.listing.results if first.listing else {}
        failing = [name for name, result in results.items() if result is Result.FAILED][:_MOST_FAILING_MEASURED]
        if not failing:
            why = "no single test failed" if first.listing else "the runner gave no list of results"
            return Observed(notes=(f"There is no coverage, since {why}.",))
        passing = self._neighbours(failing, results, first.folder)
        plan = replace(self._plan_for([*failing, *passing]), measure=True, force_maps=True)
        wider = extra(partial(self._narrowed, plan))
        records = [each for each in (wider, narrowed) if each]
        if not records:
            return Observed(notes=("There is no coverage, since it is taken in a rerun and --repeat allowed none.",))
        observed = executed_by_tests(records, results, self._names, self.site.repository)
        left_out = sum(result is Result.PASSED for result in results.values()) - (len(passing) if wider else 0)
        note = f"Coverage leaves out {left_out:,} of the passing tests, " + (
            "those farthest from the failing ones." if wider else "since --repeat allowed no run for them."
        )
        return Observed(
            executed=observed.executed, notes=observed.notes + (note,) * bool(observed.executed and left_out)
        )

    def _neighbours(self, failing: Sequence[str], results: Mapping[str, Result], folder: Path) -> list[str]:
        """The passing tests that are worth their time: those in the failing files, then in the nearest ones."""
        tests = _tests(all_saved(folder, "results"))
        seconds = {self._names.of(each["file"], each["titles"]): each["ms"] / 1000 for each in tests}
        by_file = defaultdict(list)
        for name in (name for name, result in results.items() if result is Result.PASSED):
            by_file[self._names.path_in(name)].append(name)
        own = set(map(self._names.path_in, failing))
        nearness = {path: max(_shared_start(path, each) for each in own) for path in by_file}
        chosen, spent = [], 0.0
        for path in sorted(by_file, key=lambda path: (path not in own, -nearness[path], path))[:MOST_FILES_MEASURED]:
            for name in by_file[path]:
                if spent + seconds.get(name, 0) <= MEASURED_SECONDS:
                    chosen.append(name)
                    spent += seconds.get(name, 0)
        return chosen[:MOST_TESTS_MEASURED]


def _tests(found: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    return [test for each in found for test in each["tests"]]


def _shared_start(one: str, other: str) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


class Jest(_Suite):
    name = "jest"
    separator = " › "
    serial = "--runInBand"

    def _shuffling(self, seed: int) -> tuple[str, ...]:
        return ("--randomize", f"--seed={seed}")


class Vitest(_Suite):
    name = "vitest"
    separator = " > "
    serial = "--no-file-parallelism"

    def _shuffling(self, seed: int) -> tuple[str, ...]:
        return ("--sequence.shuffle.tests", f"--sequence.seed={seed}")

    def _file_orders(self, arrangement: Arrangement) -> list[tuple[str, ...]]:
        seeds = range(1, 7) if arrangement.shuffle is None else [arrangement.shuffle]
        shuffled = [(self.serial, "--sequence.shuffle.files", f"--sequence.seed={seed}") for seed in seeds]
        return [*super()._file_orders(arrangement), *shuffled]

    def _narrowed(self, plan: RunPlan, folder: Path) -> Invocation:
        """The injected code asks the daemon first, and runs the plan itself if it gets no result."""
        root = self.site.repository.root
        home = Home.of(root)
        if not home.is_occupied():
            return super()._narrowed(plan, folder)
        files = folder / "files.json"
        files.write_text(json.dumps(watched_files(root)))
        plan = replace(plan, daemon={"record": str(home.record), "files": str(files)})
        return planned(plan, self._direct() or Invocation(self.command), self.site.env, folder)

    def _direct(self) -> Invocation | None:
        """Vitest as the first run's launchers started it. They take longer than a warm run does."""
        launch = next(iter(all_saved(self._first, "launch")), None) if self._first else None
        if (
            launch is None
            or self._rerun.across_packages
            or self.site.env.keys() - launch["env"].keys() - {"_", "OLDPWD"}
        ):
            return None
        command = (launch["node"], *launch["execArgv"], launch["main"], *launch["args"])
        return Invocation(command, launch["env"], Path(launch["cwd"]))
