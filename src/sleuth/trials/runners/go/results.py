"""The results in the output of `go test`, whether it is plain, verbose or JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sleuth.failure.limits import MAX_LINE_CHARS
from sleuth.failure.model import Failure
from sleuth.process import Finished
from sleuth.reading.formats.go import runner
from sleuth.reading.formats.go.packages import PackageRun, package_runs
from sleuth.trials.runners.contract import Result, TestOrder

_VERDICTS = {"PASS": Result.PASSED, "SKIP": Result.SKIPPED}
_REGEX_SIGNS = re.compile(r"[\\^$.*+?()[\]{}|]")


class Test(NamedTuple):
    package: str
    name: str = ""
    """Empty for the package as a whole, where the output names no test."""

    @classmethod
    def named(cls, label: str) -> "Test":
        package, _, name = label.partition(" ")
        return cls(package, name)

    @property
    def label(self) -> str:
        return f"{self.package} {self.name}".strip()

    @property
    def is_subtest(self) -> bool:
        return "/" in self.name

    @property
    def function(self) -> str:
        return self.name.partition("/")[0]


def run_pattern(names: Iterable[str]) -> str:
    """The value of `-run` that selects these tests and no others."""
    literals = (_REGEX_SIGNS.sub(r"\\\g<0>", name) for name in dict.fromkeys(names))
    return "|".join("^" + literal.replace("/", "$/^") + "$" for literal in literals)


def listing_of(finished: Finished, followed: Collection[Test], known_as: Mapping[str, str]) -> TestOrder | None:
    """A test that fails only through its subtests is listed if it is among `followed`. `known_as` renames packages."""
    if finished.status is None:
        return None
    results: dict[str, Result] = {}
    obstacles: list[str] = []
    for lines in _transcripts(finished.output):
        for run in package_runs(lines):
            if run.result in ("build", "setup"):
                obstacles.append(f"{run.package} did not build")
            elif "(cached)" in lines[run.end - 1].split() and run.package:
                obstacles.append(f"the result of {run.package} came from Go's test cache")
            elif run.package:
                package = known_as.get(run.package, run.package)
                results |= {Test(package, name).label: result for name, result in _of_package(lines, run).items()}
    failed = [label for label, result in results.items() if result is Result.FAILED]
    for test in followed:
        if any(label.startswith(f"{test.label}/") for label in failed):
            results[test.label] = Result.FAILED
    if finished.dropped and not failed:
        return None
    if finished.status and not failed:
        obstacles.append("go test stopped before it ran the tests")
    return TestOrder(results, next(iter(obstacles), None))


def results_of_binary(finished: Finished) -> dict[str, Result]:
    """The results of a test binary that was run directly, with `-test.v`."""
    lines = _lines(finished.output.decode(errors="replace"))
    return {name: result for run in package_runs(lines) for name, result in _of_tests(lines, run).items()}


def failing_lines(finished: Finished) -> dict[Test, int | None]:
    """The line of a test file at which each test failed. A binary that was run directly names no package."""
    return {
        Test(run.package or "", name): next(
            (f.line for f in failure.frames if (f.file or "").endswith("_test.go")), None
        )
        for lines in _transcripts(finished.output)
        for run in package_runs(lines)
        for name, failure in _failures(lines, run).items()
    }


def _of_package(lines: Sequence[str], run: PackageRun) -> dict[str, Result]:
    results = _of_tests(lines, run)
    if run.result == "FAIL":
        return results if Result.FAILED in results.values() else {**results, "": Result.FAILED}
    return {} if "[no tests to run]" in lines[run.end - 1] else results or {"": Result.PASSED}


def _of_tests(lines: Sequence[str], run: PackageRun) -> dict[str, Result]:
    """Under `-count`, one failure outweighs any pass."""
    results = {case.name: _VERDICTS[case.verdict] for case in run.cases if case.verdict in _VERDICTS}
    return results | dict.fromkeys(_failures(lines, run), Result.FAILED)


def _failures(lines: Sequence[str], run: PackageRun) -> dict[str, Failure]:
    """The reader also finds the test that a panic or a timeout stopped."""
    claims = () if run.result == "ok" else runner.read(lines[run.start : run.end])
    return {claim.failure.test: claim.failure for claim in claims if claim.failure and claim.failure.test}


def _transcripts(output: bytes) -> Iterator[list[str]]:
    """Events of several packages interleave, so each package's text is put together apart from the rest."""
    texts: dict[str | None, list[str]] = defaultdict(list)
    for line in output.decode(errors="replace").split("\n"):
        event = _event(line)
        if event is None:
            texts[None].append(f"{line}\n")
        else:
            texts[str(event.get("Package"))].append(str(event.get("Output", "")))
    return (_lines("".join(text)) for text in texts.values())


def _event(line: str) -> dict[str, object] | None:
    if not line.startswith('{"') or '"Action":' not in line:
        return None
    try:
        event: dict[str, object] = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return event if "Package" in event or "ImportPath" in event else None


def _lines(text: str) -> list[str]:
    return [line[:MAX_LINE_CHARS].rstrip("\r") for line in text.split("\n")]
