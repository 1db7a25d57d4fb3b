"""`go test -json`: the events are put back together as each package's text, which the other formats then read."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sleuth.failure.limits import MAX_LINE_CHARS
from sleuth.failure.model import Phase
from sleuth.reading.contract import Claim
from sleuth.reading.formats.go import compiler, runner
from sleuth.reading.formats.go.packages import package_runs


@dataclass(slots=True)
class _Transcript:
    lines: list[str] = field(default_factory=list)
    origins: list[int] = field(default_factory=list)
    """For each line, the index of the event that began it."""
    failed: dict[str, int] = field(default_factory=dict)
    test: str = ""
    unfinished: bool = False

    def write(self, text: str, origin: int) -> None:
        """A long line arrives in several events."""
        for piece in text.removesuffix("\n").split("\n"):
            if self.unfinished:
                self.lines[-1] = (self.lines[-1] + piece)[:MAX_LINE_CHARS]
            else:
                self.lines.append(piece[:MAX_LINE_CHARS])
                self.origins.append(origin)
            self.unfinished = False
        self.unfinished = not text.endswith("\n")

    def add(self, event: dict[str, Any], origin: int) -> None:
        test, output = str(event.get("Test") or ""), event.get("Output")
        if isinstance(output, str):
            if test and test != self.test and not output.lstrip().startswith(("=== ", "--- ")):
                self.unfinished = False
                self.write(f"=== NAME {test}\n", origin)
            self.test = test
            self.write(output, origin)
        elif test and event["Action"] == "fail":
            self.failed[test] = origin

    def add_missing_verdicts(self) -> None:
        """Where the output events were filtered away, the `fail` events alone name the tests."""
        known = {case.name for run in package_runs(self.lines) for case in run.cases}
        for test, origin in self.failed.items():
            if test not in known:
                self.unfinished = False
                self.write(f"--- FAIL: {test}\n", origin)


def read(lines: Sequence[str]) -> Iterator[Claim]:
    transcripts: dict[str, _Transcript] = {}
    for index, line in enumerate(lines):
        if event := _event(line):
            transcripts.setdefault(str(event.get("Package") or ""), _Transcript()).add(event, index)
            yield Claim(index, index + 1)
    # Before Go 1.24 the compiler's errors stayed plain text among the events.
    explained = any(claim.failure for claim in compiler.read([line[:MAX_LINE_CHARS] for line in lines]))
    for package, transcript in sorted(transcripts.items()):
        transcript.add_missing_verdicts()
        claims = list(runner.read(transcript.lines))
        if not package:
            errors = list(compiler.read(transcript.lines))
            claims += errors
            explained = explained or any(claim.failure for claim in errors)
        for claim in claims:
            unbuilt = claim.failure and claim.failure.phase is Phase.COLLECTION
            if claim.passed or (claim.failure and not (unbuilt and explained)):
                origin = transcript.origins[claim.start]
                yield replace(claim, start=origin, end=origin + 1)


def _event(line: str) -> dict[str, Any] | None:
    if '"Action":' not in line:
        return None
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return None
    known = isinstance(event, dict) and "Action" in event and event.keys() & {"Package", "ImportPath", "Test", "Output"}
    return event if known else None
