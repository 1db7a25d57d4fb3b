"""Divides `go test` output into one run for each package, and each run's lines among its tests."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from sleuth.reading.contract import Claim
from sleuth.reading.formats.go import crashes, races
from sleuth.reading.formats.layout import indent_of

TIMED_OUT = "test timed out"
_SWITCH = re.compile(r"\s*+=== (RUN|CONT|NAME|PAUSE)(?: ++(\S++))?\s*+$")
_VERDICT = re.compile(r"--- (FAIL|PASS|SKIP): (\S++)(?: \([\d.]++ ?(?:s|seconds)\)|\s*+$)")
_GOTESTSUM = re.compile(r"\s*+=== (FAIL|SKIP): (\S++) (\S++) (?:\(re-run \d++\) )?\((?:[\d.]++s|unknown)\)")
_BENCHMARK = re.compile(r"\s*+(Benchmark\S*+)\s*+$")
_RESULT = re.compile(
    r"\s*+(?P<word>ok|FAIL)\s++(?P<package>[\w./~-]++)\s++"
    r"(?:\d++\.\d++s|\(cached\)|\[(?P<stage>build|setup) failed\])(?:\s++(?:coverage: |\[no tests ).*+)?\s*+$"
)
_CLOSING = re.compile(
    r"\s*+(?:PASS|FAIL|DONE \d.*+|=== (?:Failed|Skipped|Errors|FAIL: .*+)"
    r"|exit status \d++|coverage: .*+|={18}|Found \d++ data race.*+)\s*+$"
)
_MAX_NESTING = 20
_RACE_RULE = "=" * 18
_MAX_LINES_TO_RESULT = 40


@dataclass(slots=True)
class GoTest:
    """One run of one test."""

    name: str
    start: int
    """Its verdict's line, or its first while it has none."""
    verdict: str | None = None
    output: list[str] = field(default_factory=list)
    package: str | None = None
    """Set only in gotestsum's summary, which lists every package's tests together."""


@dataclass(slots=True)
class PackageRun:
    start: int
    end: int
    package: str | None = None
    result: str | None = None
    """ok, FAIL, or the stage that failed: build or setup. None where the output was cut off."""
    cases: list[GoTest] = field(default_factory=list)
    crashes: list[Claim] = field(default_factory=list)
    races: list[Claim] = field(default_factory=list)


def package_runs(lines: Sequence[str]) -> Iterator[PackageRun]:
    return _Splitter(lines).runs()


def is_framing(line: str) -> bool:
    """Whether the runner printed it, rather than the code under test."""
    return bool(_CLOSING.match(line) or _RESULT.match(line) or _SWITCH.match(line) or _VERDICT.search(line))


class _Splitter:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._reset()

    def _reset(self) -> None:
        self._run = PackageRun(-1, -1)
        self._latest: dict[str, GoTest] = {}
        self._current: GoTest | None = None
        self._depth: int | None = None

    def runs(self) -> Iterator[PackageRun]:
        crashed = {claim.start: claim for claim in crashes.read(self._lines) if claim.failure}
        raced = {claim.start: claim for claim in races.read(self._lines)}
        index = 0
        while index < len(self._lines):
            claim = crashed.get(index) or raced.get(index)
            if claim and not self._is_logged(index):
                (self._run.crashes if index in crashed else self._run.races).append(claim)
                self._run.end, index = claim.end, claim.end
                continue
            if result := _RESULT.match(self._lines[index]):
                self._include(index)
                self._run.package, self._run.result = result["package"], result["stage"] or result["word"]
                yield self._run
                self._reset()
            else:
                self._take(index)
            index += 1
        run = self._run
        if not run.cases and run.crashes and run.crashes[-1].failure and TIMED_OUT in run.crashes[-1].failure.message:
            run.start, run.crashes = run.crashes[-1].start, run.crashes[-1:]
        if run.start >= 0:
            yield run

    def _is_logged(self, index: int) -> bool:
        """A stack that a test printed through `t.Log` belongs to that entry."""
        case, line = self._current, self._lines[index]
        if case is None:
            return False
        return indent_of(line) > indent_of(self._lines[case.start])

    def _include(self, index: int) -> None:
        run = self._run
        if run.start < 0:
            # What crashed before the runner's first line is the run's only if little lies between them.
            run.crashes = [each for each in run.crashes if index - each.end <= _MAX_LINES_TO_RESULT]
            run.start = min((each.start for each in (*run.crashes, *run.races)), default=index)
        # A test binary that is run directly ends with a bare PASS, which a later test takes back.
        run.end, run.result = index + 1, None

    def _take(self, index: int) -> None:
        line = self._lines[index]
        if switch := _SWITCH.match(line):
            self._include(index)
            self._current = self._case(switch[2], index, again=switch[1] == "RUN") if switch[2] else None
            self._depth = None
        elif summary := _GOTESTSUM.match(line):
            self._conclude(summary[3], summary[1], index).package = summary[2]
            self._depth = None
        elif benchmark := _BENCHMARK.match(line):
            self._current, self._depth = GoTest(benchmark[1], index), None
        elif verdict := _VERDICT.search(line):
            self._conclude(verdict[2], verdict[1], index)
            self._depth = None if verdict[2].startswith("Example") else indent_of(line)
        elif _CLOSING.match(line):
            self._current = self._current if line.strip() == _RACE_RULE else None
            if line.strip() == "PASS" and self._run.cases:
                self._run.result, self._run.end = "ok", index + 1
        elif self._current:
            self._add_output(self._current, index)

    def _add_output(self, case: GoTest, index: int) -> None:
        line = self._lines[index]
        if self._depth is not None and line.strip() and indent_of(line) <= self._depth:
            # A parent's entries may follow its subtest's. A paste that lost its indentation still names a file.
            if parent := self._ancestor_outside(case, indent_of(line)):
                case = self._current = parent
                self._depth = indent_of(self._lines[parent.start])
            elif ".go:" in line and not case.output:
                self._depth = None
            else:
                self._current = None
                return
        case.output.append(line)
        if case.verdict and line.strip():
            self._run.end = index + 1

    def _ancestor_outside(self, case: GoTest, depth: int) -> GoTest | None:
        names = accumulate(case.name.split("/")[:-1][:_MAX_NESTING], "{}/{}".format)
        ancestors = [self._latest[name] for name in names if name in self._latest]
        return next((each for each in reversed(ancestors) if indent_of(self._lines[each.start]) < depth), None)

    def _conclude(self, name: str, verdict: str, index: int) -> GoTest:
        self._include(index)
        known, before = self._latest.get(name), self._current
        case = self._current = self._case(name, index, again=bool(known and known.verdict and known.output))
        if before and before is not case and before.name == name and not before.verdict:
            case.output += before.output
        case.verdict, case.start = verdict, index
        self._depth = indent_of(self._lines[index])
        return case

    def _case(self, name: str, index: int, *, again: bool) -> GoTest:
        if again or name not in self._latest:
            self._latest[name] = GoTest(name, index)
            self._run.cases.append(self._latest[name])
        return self._latest[name]
