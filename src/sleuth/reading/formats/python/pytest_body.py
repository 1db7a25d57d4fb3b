"""What pytest prints for one failed test, in any traceback style."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sleuth.failure.model import Failure, Frame, Kind, Related
from sleuth.reading.formats.layout import dedented, find, indent_of
from sleuth.reading.formats.python.doctests import example_failure
from sleuth.reading.formats.python.errors import LINKS, error_line, failure_of, names_error, raised
from sleuth.reading.formats.python.stack import HEADER, traces

CAPTURED = re.compile(r"\s*+-{3,}+ (?:Captured |generated |coverage:|Hypothesis)")
MARKED = re.compile(r"\s*+E(?: |$)")
PLACE = re.compile(
    r"((?:[A-Za-z]:)?[^\s:'\"=][^:'\"=]{0,400}+):(\d{1,9})(?:: in (\S.*)|: ([^\W\d]\w*+)|:|(?<=\d))",
)
_FILE = re.compile(r"\.\w{1,8}$|^<.*>$")
_DEFINITION = re.compile(r"(?:> ++)?(?:async )?def (\w++)")
_REQUESTER = re.compile(r"file (.+), line (\d{1,9})")
_LOCAL_NAMED_E = re.compile(r"E ++= ")
_SOURCE_INDENT = 4
_EXAMPLE = re.compile(r"\d{3,9} ++>>> (.*)")


def read_body(lines: Sequence[str]) -> Failure | None:
    """The failure in the lines under a test's heading. None if they hold neither a frame nor an error."""
    lines = lines[: find(lines, CAPTURED, 0)]
    if doctest := _doctest(lines):
        return doctest
    marked = find(lines, MARKED, 0)
    native = any(HEADER in line for line in lines[:marked])
    if native and marked == len(lines) and (trace := next(traces(lines, bounded=True), None)):
        return failure_of(trace.chain, Kind.TEST)
    chain = _chain(lines)
    return failure_of(chain, Kind.TEST) if chain else None


def stated(text: str, frames: Sequence[Frame] = (), printed_type: str | None = None) -> Related:
    """The error in pytest's wording, which leaves out `AssertionError` before a rewritten assert."""
    first, newline, rest = text.partition("\n")
    parts = error_line(first.rstrip())
    if first.startswith("assert "):
        return raised("AssertionError", text, frames)
    if parts and (parts[0].rpartition(".")[2].lstrip("_")[:1].isupper() or "." in parts[0] or printed_type):
        return raised(parts[0], parts[1] + newline + rest, frames)
    return raised(printed_type, text, frames)


def place(text: str) -> re.Match[str] | None:
    """The file, line, function and error type of a line that says where a frame is."""
    match = PLACE.fullmatch(text)
    return match if match and _FILE.search(match[1]) else None


@dataclass(slots=True)
class _Error:
    """One exception of a chain, as its lines arrive. A long entry has its place last; a short one has it first."""

    frames: list[Frame] = field(default_factory=list)
    marked: list[str] = field(default_factory=list)
    printed_type: str | None = None
    function: str | None = None
    source: str | None = None
    awaits_source: bool = False

    def add(self, text: str, *, quoted: bool) -> None:
        """`quoted` lines are source code, whatever they look like."""
        if quoted:
            self._code(text)
        elif MARKED.match(text) and not _LOCAL_NAMED_E.match(text):
            self.marked.append(text[1:])
        elif text.startswith("> "):
            self.source = self.source or text[1:].strip()
        elif found := place(text):
            self._place(found)
            return
        elif requester := _REQUESTER.fullmatch(text):
            self.frames.append(Frame(file=requester[1], line=int(requester[2])))
        elif text.startswith("_ _ _"):
            self.function = self.source = None
        else:
            self._code(text)
        self.awaits_source = self.awaits_source and not text

    def _code(self, text: str) -> None:
        if self.awaits_source and text:
            self.frames[-1] = replace(self.frames[-1], source=None if text == "???" else text)
        elif not self.source and not self.function and (definition := _DEFINITION.match(text)):
            self.function = definition[1]

    def _place(self, found: re.Match[str]) -> None:
        file, line, function, printed_type = found.groups()
        self.awaits_source = bool(function)
        if function:
            self.frames.append(Frame(file=file, line=int(line), function=function))
        elif printed_type or found[0].endswith(":"):
            source = None if self.source == "???" else self.source
            self.frames.append(Frame(file=file, line=int(line), function=self.function, source=source))
            self.printed_type = printed_type
        self.function = self.source = None

    def finished(self) -> list[Related]:
        text = dedented(self.marked)
        # A syntax error's own place is printed inside the message.
        if text.lstrip().startswith('File "') and (trace := next(traces(text.split("\n"), bounded=True), None)):
            return [replace(trace.chain[0], frames=(*trace.chain[0].frames, *reversed(self.frames)))]
        return [stated(text, self.frames, self.printed_type)] if text or self.frames else []


def _chain(lines: Sequence[str]) -> list[Related]:
    chain: list[Related] = []
    error, start = _Error(), 0
    margin = next((indent_of(line) for line in reversed(lines) if MARKED.match(line)), None)
    for index, line in enumerate(lines):
        if line.lstrip().startswith(LINKS):
            chain += error.finished() or _unmarked(lines[start:index])
            error, start = _Error(), index + 1
        else:
            error.add(line.strip(), quoted=margin is not None and indent_of(line) >= margin + _SOURCE_INDENT)
    return chain + (error.finished() or (_unmarked(lines[start:]) if chain else []))


def _unmarked(lines: Sequence[str]) -> list[Related]:
    """Within a chain, a group and an exception that was never raised are printed as Python prints them."""
    if trace := next(traces(lines, bounded=True), None):
        return trace.chain
    text = dedented(lines)
    return [stated(text)] if names_error(text.partition("\n")[0]) else []


def _doctest(lines: Sequence[str]) -> Failure | None:
    source = None
    for index, line in enumerate(lines):
        text = line.strip()
        if example := _EXAMPLE.match(text):
            source = example[1]
        elif text.endswith((": DocTestFailure", ": UnexpectedException")) and (found := place(text)):
            return example_failure(lines[:index], Frame(file=found[1], line=int(found[2]), source=source), found[4])
    return None
