"""Coverage for each test, within limits: first the failing ones, then the passing ones nearest to them."""

import contextlib
import time
from collections.abc import Sequence

from sleuth.failure.execution import Executed, Observed
from sleuth.reading.formats.go.packages import TIMED_OUT
from sleuth.trials.runners.contract import Record, Result
from sleuth.trials.runners.go.binaries import PROFILE, Binary, Builder, NoCoverage
from sleuth.trials.runners.go.nearness import in_turn, packages_near, tests_near
from sleuth.trials.runners.go.panics import STILL_FAILS
from sleuth.trials.runners.go.profiles import lines_in
from sleuth.trials.runners.go.results import Test, failing_lines, results_of_binary, run_pattern

MOST_FAILING, MOST_PASSING = 12, 120
MOST_PACKAGES = 3
"""Of those that fail, and again of those that pass."""
TRIES = 3
"""How often a test that failed is run alone, if it keeps passing."""
FEWEST_SECONDS, MOST_SECONDS = 10, 60
"""The failing tests get twice the time of the first run, within these limits, and the passing ones as much again."""


class Survey:
    def __init__(self, builder: Builder, first: Record) -> None:
        self._builder = builder
        results = first.listing.results if first.listing else {}
        self._results = {Test.named(label): result for label, result in results.items()}
        self._failed = [test for test, result in self._results.items() if result is Result.FAILED and test.name]
        self._lines = failing_lines(first.finished)
        self._first = first
        self._seconds = min(max(FEWEST_SECONDS, 2 * first.finished.seconds), MOST_SECONDS)
        self._deadline = 0.0
        self._binaries: dict[str, Binary] = {}
        self._failing: dict[Test, Executed] = {}
        self._passing: list[Executed] = []

    def take(self) -> Observed:
        failed = self._failed
        why = self._measure_failing() if failed else "the output names no test that failed"
        if not self._failing:
            return Observed(notes=(f"There is no coverage, since {why}. The ranking goes by the output.",))
        notes = []
        if missing := len(failed) - len(self._failing):
            notes.append(f"{missing} of {len(failed)} failing tests have no coverage, since {why}.")
        if left_out := self._measure_passing():
            notes.append(f"Coverage is from the {len(self._passing)} nearest passing tests; {left_out} were left out.")
        return Observed(executed=(*self._failing.values(), *self._passing), notes=tuple(notes))

    def _measure_failing(self) -> str:
        """Returns why some have no coverage, if any has none."""
        reasons = []
        packages = list(dict.fromkeys(test.package for test in self._failed))[:MOST_PACKAGES]
        self._deadline = time.monotonic() + self._seconds
        for test in in_turn([test for test in self._failed if test.package in packages])[:MOST_FAILING]:
            if self._seconds_left <= 0:
                break
            try:
                self._failing[test] = self._failure_of(test)
            except NoCoverage as why:
                reasons.append(str(why))
        return next(iter(reasons), "only the first few are measured")

    def _failure_of(self, test: Test) -> Executed:
        binary = self._binary(test.package)
        pattern, record = self._failing_run(test, binary)
        executed = self._executed(test, binary, record, failed=True)
        if executed is None and record.finished.status and not self._builder.arguments.value("overlay"):
            binary = self._binary(test.package, [each.function for each in self._failed])
            record = self._builder.run(binary, run=pattern, timeout=self._timeout)
            if STILL_FAILS.encode() in record.finished.output:
                executed = self._executed(test, binary, record, failed=True)
        if executed is None:
            raise NoCoverage(f"{test.name} ends the process before Go writes its cover profile")
        if not executed.lines:
            raise NoCoverage(f"{test.name} ran no code outside the test files")
        return executed

    def _failing_run(self, test: Test, binary: Binary) -> tuple[str, Record]:
        """A subtest that does not fail alone as it did at first is run with the others of its function."""
        for name in (*[test.name] * TRIES, *[test.function] * test.is_subtest):
            record = self._builder.run(binary, run=run_pattern([name]), timeout=self._timeout)
            line = failing_lines(record.finished).get(Test("", test.name))
            is_alone = test.is_subtest and name == test.name
            if record.finished.status != 0 and not (is_alone and line != self._lines.get(test)):
                return run_pattern([name]), record
        raise NoCoverage(f"{test.name} did not fail when it ran alone")

    def _measure_passing(self) -> int:
        """Returns how many of the tests that were found were left out."""
        self._deadline = time.monotonic() + self._seconds
        for package in self._nearest_packages():
            if self._is_spent:
                break
            with contextlib.suppress(NoCoverage):
                binary = self._binary(package)
                tests = self._candidates(binary)
                for done, test in enumerate(tests):
                    if self._is_spent:
                        return len(tests) - done
                    self._passing += filter(None, [self._pass_of(test, binary)])
        return 0

    def _nearest_packages(self) -> list[str]:
        own = [self._binaries[package].package for package in dict.fromkeys(test.package for test in self._failing)]
        tested = [test.package for test in self._results]
        return [*(each.path for each in own), *packages_near(own, self._failing.values(), tested)[:MOST_PACKAGES]]

    def _candidates(self, binary: Binary) -> list[Test]:
        """The package's tests that the user's command selects and that did not fail, nearest first."""
        package = binary.package.path
        failed = [test.name for test in self._failed if test.package == package]
        selection = self._builder.arguments.value("run")
        pattern = selection or run_pattern(name.partition("/")[0] for name in failed if "/" in name)
        subtests = self._passing_leaves(binary, pattern) if pattern else []
        functions = [] if selection else self._functions(binary)
        sources = [source for _, source in self._builder.sources(binary.package)]
        return [Test(package, name) for name in tests_near(failed, subtests, functions, sources)]

    def _passing_leaves(self, binary: Binary, pattern: str) -> list[str]:
        """Subtests have no names until they run."""
        results = results_of_binary(self._builder.run(binary, run=pattern, **self._briefly).finished)
        parents = {name[:at] for name in results for at, sign in enumerate(name) if sign == "/"}
        return [name for name, result in results.items() if result is Result.PASSED and name not in parents]

    def _functions(self, binary: Binary) -> list[str]:
        listed = self._builder.run(binary, list=".").finished.stdout.decode(errors="replace").splitlines()
        return [name for name in listed if name.isidentifier() and name.startswith(("Test", "Example", "Fuzz"))]

    def _pass_of(self, test: Test, binary: Binary) -> Executed | None:
        record = self._builder.run(binary, run=run_pattern([test.name]), **self._briefly)
        has_passed = record.finished.status == 0 and results_of_binary(record.finished).get(test.name) is Result.PASSED
        return self._executed(test, binary, record, failed=False) if has_passed else None

    def _binary(self, package: str, panicking: Sequence[str] = ()) -> Binary:
        """Building does not count against the tests' time."""
        key = f"{package} with cleanups" if panicking else package
        if key not in self._binaries:
            started = time.monotonic()
            known = self._binaries[package].package if panicking else self._builder.package(package)
            self._binaries[key] = self._builder.build(known, panicking)
            self._deadline += time.monotonic() - started
        return self._binaries[key]

    def _executed(self, test: Test, binary: Binary, record: Record, *, failed: bool) -> Executed | None:
        lines = lines_in(record.folder / PROFILE, binary.package.folders, self._builder.repository)
        (record.folder / PROFILE).unlink(missing_ok=True)
        return None if lines is None else Executed(test=test.label, failed=failed, lines=lines)

    @property
    def _timeout(self) -> str:
        """When the binary's own time limit ends a test, it still writes the profile."""
        seconds = self._first.finished.seconds
        has_hung = f"panic: {TIMED_OUT}".encode() in self._first.finished.output
        return f"{min(seconds, MOST_SECONDS) if has_hung else 2 * seconds + FEWEST_SECONDS:.1f}s"

    @property
    def _briefly(self) -> dict[str, str]:
        return {"count": "1", "timeout": f"{max(self._seconds_left / 2, 1):.1f}s"}

    @property
    def _is_spent(self) -> bool:
        return self._seconds_left <= 0 or len(self._passing) >= MOST_PASSING

    @property
    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()
