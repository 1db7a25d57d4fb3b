"""A program's last words: a failed assertion, an uncaught C++ exception, or the C library finding damage."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.native.frames import SOURCE_SUFFIX, frame, language_of

_FILE = rf"(?P<file>(?:[A-Za-z]:)?[^\s:]{{1,400}}{SOURCE_SUFFIX})"
_LINE = r"(?P<line>\d{1,9})"
_ASSERTIONS = {
    "glibc": rf"(?<![^\s:]){_FILE}:{_LINE}: ?(?:(?P<function>.{{1,1500}}?): )?(?P<message>[Aa]ssertion [`'‘\"].*)",
    "macOS": rf"(?P<message>Assertion failed: .{{1,900}}), function (?P<function>[^,]++), file {_FILE}, line {_LINE}",
    "MSVC": rf"(?P<message>Assertion failed: .{{1,900}}), file (?P<file>.{{1,400}}), line {_LINE}",
    "musl": rf"(?P<message>Assertion failed: .{{1,900}}) \({_FILE}: (?P<function>[^:]++): {_LINE}\)",
    "glog": rf"(?<!\S){_FILE}:{_LINE}\] (?P<message>Check failed: .*)",
}
_ASSERTION_PATTERNS = tuple(map(re.compile, _ASSERTIONS.values()))
_THROWN = re.compile(r"terminate called after throwing an instance of '(.{1,900})'")
_WHAT = re.compile(r"\s*+what\(\): ++(.*)")
_UNCAUGHT = re.compile(r"terminating (?:with|due to) uncaught exception of type (.+?)(?:: (.*))?$")
_TERMINATED = re.compile(r"\s*+(terminate called without an active exception|pure virtual method called)\s*+$")
_DAMAGE = re.compile(
    r"\s*+(?:\*\*\* Error in `[^']*+': |\S++\(\d++,0x\w++\) (?=malloc: \*))?"
    r"((?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): (?:invalid|double|corrupted|unaligned|memory).*"
    r"|double free or corruption \(.*|corrupted (?:size vs\. prev_size|double-linked list).*"
    r"|\*\*\* (?:stack smashing|buffer overflow) detected \*\*\*.*|malloc: \*\*\* error for object .*)"
)


def read(lines: Sequence[str]) -> Iterator[Claim]:
    for index, line in enumerate(lines):
        what = _WHAT.match(lines[index + 1]) if index + 1 < len(lines) else None
        if "terminate called after" in line and (thrown := _THROWN.search(line)):
            yield Claim(index, index + 1 + bool(what), _crash("cpp", thrown[1], what[1] if what else ""))
        elif uncaught := _UNCAUGHT.search(line):
            yield Claim(index, index + 1, _crash("cpp", uncaught[1], uncaught[2] or ""))
        elif terminated := _TERMINATED.match(line):
            consequence = index and "pure virtual" in lines[index - 1]
            yield Claim(index, index + 1, None if consequence else _crash("cpp", None, terminated[1]))
        elif damage := _DAMAGE.match(line):
            yield Claim(index, index + 1, _crash("c", None, damage[1]))
        elif failure := _assertion(line):
            yield Claim(index, index + 1, failure)


def _crash(language: str, error_type: str | None, message: str) -> Failure:
    return Failure(language=language, kind=Kind.CRASH, error_type=error_type, message=message.strip())


def _assertion(line: str) -> Failure | None:
    # Each pattern backtracks within its bounds, so it gets one try.
    if line.count("ssertion ") + line.count("Check failed: ") not in (1, 2):
        return None
    match = next(filter(None, (pattern.search(line) for pattern in _ASSERTION_PATTERNS)), None)
    if not match:
        return None
    frames = (frame(match["file"], match["line"], match.groupdict().get("function")),)
    return Failure(language=language_of(frames), kind=Kind.CRASH, message=match["message"].strip(), frames=frames)
