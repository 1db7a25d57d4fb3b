"""The results in the output of `cargo test`.

The harness writes to standard output and Cargo to standard error, and the two may arrive in either order. So the
binaries that failed are paired, in order, with Cargo's hints on how to rerun each, which `-q` does not suppress.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sleuth.failure.limits import MAX_LINE_CHARS
from sleuth.process import Finished
from sleuth.trials.runners.contract import Result

DOC = "--doc"

_STYLE = re.compile(r"\x1b(?:\[[\d;]{0,20}m|\(B)")
_NAME = r"[^\s-]\S*+(?: - .{0,500}?\(line \d++\))?"
_START = re.compile(r"running \d++ tests?")
_PROGRESS = re.compile(rf"test ({_NAME})(?: - [a-z ]{{1,16}})? ++\.\.\.( ignored)?")
_LISTED = re.compile(rf"    ({_NAME})")
_SUMMARY = re.compile(r"test result: (?:ok|FAILED)\. (\d{1,9}) passed; \d++ failed; (\d{1,9}) ignored;")
_HINT = re.compile(
    r"error: (?:doc)?test failed, to rerun pass [`']"
    r"((?:-p \w[\w-]*+ )?(?:--lib|--doc|--(?:bin|test|example|bench) \w[\w.-]*+))[`']"
)
_STARTED = re.compile(r" ++(?:Running (?!`\S*rustc|`\S*build-script)|Doc-tests )")


class Test(NamedTuple):
    target: str
    """The options that select its binary, as Cargo's hint gives them. Empty where they are not known."""
    name: str
    """Empty for a binary that failed without naming a test."""

    @property
    def label(self) -> str:
        return f"{self.target} {self.name}".strip()


@dataclass(slots=True)
class Binary:
    """What one run of the harness printed."""

    results: dict[str, Result] = field(default_factory=dict)
    target: str = ""
    passed: int = 0
    ignored: int = 0
    is_complete: bool = False

    @property
    def has_failed(self) -> bool:
        return not self.is_complete or Result.FAILED in self.results.values()

    @property
    def is_doc(self) -> bool:
        return any(" " in name for name in self.results)


@dataclass(frozen=True, slots=True)
class Output:
    binaries: Sequence[Binary]
    failed_targets: Sequence[str]
    started: int
    """How many test programs Cargo says that it started, with the standard harness or not. 0 under `-q`."""
    did_not_build: bool


def read_output(finished: Finished) -> Output:
    said = _lines(finished.stderr)
    targets = [hint[1] for hint in map(_HINT.match, said) if hint]
    binaries = list(_binaries(_lines(finished.stdout)))
    for is_doc in (False, True):
        failed = [each for each in binaries if each.has_failed and each.is_doc is is_doc]
        hinted = [each for each in targets if each.endswith(DOC) is is_doc]
        # One crate's doc tests may run in two batches.
        hinted *= len(failed) if is_doc and len(hinted) == 1 else 1
        if len(failed) == len(hinted):
            for binary, target in zip(failed, hinted, strict=True):
                binary.target = target
    did_not_build = any(line.startswith(("error: could not compile", "error: failed to run custom")) for line in said)
    return Output(binaries, targets, sum(1 for line in said if _STARTED.match(line)), did_not_build)


def _binaries(lines: Sequence[str]) -> Iterator[Binary]:
    binary: Binary | None = None
    heading = ""
    listed: list[str] = []
    for line in lines:
        if not heading and _START.fullmatch(line):
            if binary:
                yield _cut_short(binary)
            binary, listed = Binary(), []
        elif binary is None:
            continue
        elif line in ("failures:", "successes:"):
            heading, listed = line, []
        elif summary := _SUMMARY.match(line):
            binary.results |= dict.fromkeys(listed if heading == "failures:" else (), Result.FAILED)
            binary.passed, binary.ignored, binary.is_complete = int(summary[1]), int(summary[2]), True
            yield binary
            binary, heading = None, ""
        elif heading and (name := _LISTED.fullmatch(line)):
            listed.append(name[1])
        elif not heading and (progress := _PROGRESS.match(line)):
            # Under --nocapture the outcome may stand lines later, so the closing list tells which ones failed.
            binary.results[progress[1]] = Result.SKIPPED if progress[2] else Result.PASSED
    if binary:
        yield _cut_short(binary)


def _cut_short(binary: Binary) -> Binary:
    """Without the closing list, no test that started is known to have passed."""
    binary.results.clear()
    return binary


def _lines(stream: bytes) -> list[str]:
    return [line[:MAX_LINE_CHARS].rstrip() for line in _STYLE.sub("", stream.decode(errors="replace")).split("\n")]
