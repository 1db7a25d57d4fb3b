"""`cargo test`: each test binary's run, with captured output or `--nocapture`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sleuth.failure.model import Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.rust.outcomes import failure_from
from sleuth.reading.formats.rust.panics import Panic, panics_in

_BINARY = re.compile(r"\s*+(?:Running (?:unittests )?(?P<file>\S{1,500}?\.rs) \(|Running \S*?deps[/\\]|Doc-tests \S)")
_START = re.compile(r"\s*+running \d++ tests?\s*+$")
_TEST = re.compile(r"\s*+test (\S++(?: - .{0,500}?\(line \d++\))?)(?: - [a-z ]{1,16})? ++\.\.\.(?: (.*+))?$")
_TERSE = re.compile(r"\s*+(\S++(?: - .{0,500}?\(line \d++\))?) --- FAILED\s*+$")
_SECTION = re.compile(r"\s*+---- (.{1,1000}?) stdout ----\s*+$")
_LISTED = re.compile(r"\s*+([\w:#]++|\S++ - .{0,500}?\(line \d++\))\s*+$")
_RESULT = re.compile(r"\s*+test result: (ok|FAILED)\.")
_ABORTED = re.compile(r"\s*+error: (?:doc)?test failed")
_EXIT = re.compile(r"process didn't exit successfully: .{0,2000}?\(((?:signal|exit code|exit status): .{1,200})\)")
_MAX_GAP = 10
_OUTCOMES = ("ok", "FAILED", "ignored", "bench:")


@dataclass(slots=True)
class _Run:
    """What one test binary printed."""

    start: int
    file: str | None
    end: int = 0
    failed: dict[str, int] = field(default_factory=dict)
    """Each failed test, and the line where its report starts."""
    finished: set[str] = field(default_factory=set)
    output: dict[str, list[str]] = field(default_factory=dict)
    running: str | None = None
    """The test whose name was printed but not yet its outcome, as happens with one thread."""
    section: str | None = None
    listing: bool = False
    unowned: list[str] = field(default_factory=list)
    """A helper thread's panic or a returned error, which was not captured and names no test."""

    def take(self, line: str, index: int) -> None:
        text = line.strip()
        if section := _SECTION.match(line):
            self.section = section[1]
            self.listing = False
        elif text in ("failures:", "successes:"):
            self.section, self.running, self.listing = None, None, text == "failures:"
        elif self.listing and (listed := _LISTED.match(line)):
            self.failed.setdefault(listed[1], index)
        elif self.section:
            self.output.setdefault(self.section, []).append(line)
        else:
            self._take_progress(line, index)
            return
        if self.section and self.section not in self.finished:
            self.failed.setdefault(self.section, index)
        self.end = index + 1 if text else self.end

    def _take_progress(self, line: str, index: int) -> None:
        if test := _TEST.match(line):
            self.running, line, self.end = test[1], test[2] or "", index + 1
        elif terse := _TERSE.match(line):
            self.running, line = terse[1], "FAILED"
        if self.running is None:
            self.unowned = [line] if line.lstrip().startswith("Error: ") else self.unowned
            return
        if line.strip().partition(" ")[0].rstrip(",") in _OUTCOMES:
            if "FAILED" in line:
                self.failed.setdefault(self.running, index)
                if self.unowned and self.running not in self.output:
                    self.output[self.running], self.unowned = self.unowned, []
            self.finished.add(self.running)
            self.running, self.end = None, index + 1
        else:
            self.output.setdefault(self.running, []).append(line)

    def take_panic(self, panic: Panic, lines: Sequence[str]) -> None:
        """Output that was not captured is told apart by its thread, which bears the test's name."""
        printed = [*lines[panic.start : panic.end], ""]
        self.end = panic.end
        helper = panic.thread in (None, "main", "<unnamed>") or "-" in (panic.thread or "")
        owner = self.running if helper else panic.thread
        if panic.is_consequence:
            printed, self.unowned = [*self.unowned, *printed], []
        if owner:
            self.output.setdefault(owner, []).extend(printed)
        elif not self.unowned:
            self.unowned = printed


def read(lines: Sequence[str]) -> Iterator[Claim]:
    panics = {panic.start: panic for panic in panics_in(lines)}
    run: _Run | None = None
    file, index = None, 0
    before: list[Panic] = []
    while index < len(lines):
        line, binary = lines[index], _BINARY.match(lines[index])
        if run and (binary or _ABORTED.match(line) or (_START.match(line) and not run.section)):
            yield from _claims(run, _exit_reason(lines, index) if _ABORTED.match(line) else None)
            run = None
        if binary:
            file = binary["file"]
        elif result := _RESULT.match(line):
            run = run or _begin(lines, index, file, before)
            run.end = index + 1
            yield from [Claim(run.start, run.end, passed=True)] if result[1] == "ok" else _claims(run, "", whole=True)
            run = None
        elif run and not run.section and index in panics and not _TEST.match(line):
            run.take_panic(panics[index], lines)
            index = run.end - 1
        elif run or _opens(lines, index):
            run = run or _begin(lines, index, file, before)
            run.take(line, index)
        elif index in panics:
            before.append(panics[index])
        index += 1
    if run:
        yield from _claims(run, None)


def _begin(lines: Sequence[str], index: int, file: str | None, before: list[Panic]) -> _Run:
    """Where the head was cut off, the panics `before` the first line that is the runner's are its tests'."""
    run, adopted = _Run(index, file), []
    while before and not _START.match(lines[index]) and run.start - before[-1].end <= _MAX_GAP:
        run.start = before[-1].start
        adopted.append(before.pop())
    before.clear()
    for panic in reversed(adopted):
        run.take_panic(panic, lines)
    run.end = index + 1
    return run


def _opens(lines: Sequence[str], index: int) -> bool:
    line = lines[index]
    if test := _TEST.match(line):
        return (test[2] or "").startswith(_OUTCOMES)
    return bool(_START.match(line) or _SECTION.match(line)) or line.strip() == "failures:"


def _exit_reason(lines: Sequence[str], start: int) -> str:
    reasons = (_EXIT.search(line) for line in lines[start : start + 5])
    return next((reason[1] for reason in reasons if reason), "the test binary ended early")


def _claims(run: _Run, exit_reason: str | None, *, whole: bool = False) -> Iterator[Claim]:
    """A run that never reached its result blames the tests that had panicked or started, and had no outcome yet."""
    failed = dict(run.failed)
    if not whole:
        failed |= {name: run.end - 1 for name in run.output if name not in run.finished and name not in failed}
        if exit_reason and not failed:
            failed[run.running or ""] = run.end - 1
    if failed or run.finished:
        yield Claim(run.start, run.end)
    unowned = run.unowned if len(failed.keys() - run.output.keys()) == 1 else []
    for name, line in failed.items():
        failure = failure_from(name, run.output.get(name) or unowned, run.file, exit_reason or "")
        yield Claim(line, line + 1, failure if name else replace(failure, kind=Kind.CRASH, test=None, phase=None))
