"""Frames with no goroutine above them: a logger's (zap, pkg/errors), or a crash's whose head was cut off."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.go.stack import frames_at, goroutines_at, split_at_panics

_FUNCTION = re.compile(r"(?:created by )?[\w./~%-]{1,300}\.[\w(]\S*+$|panic$")
_HARMLESS = re.compile(r"\b(?:DEBUG|INFO|WARN|WARNING)\b|Goroutine \d++ .{1,20} created at:|Previous \w++ at 0x")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    index = floor = 0
    while index < len(lines):
        first, _ = frames_at(lines[index : index + 2], 0)
        if not first or not _FUNCTION.match(first[0].function or ""):
            index += 1
            continue
        frames, end = frames_at(lines, index)
        above = lines[index - 1].strip() if index > floor else ""
        if len(frames) > 1 and not _HARMLESS.search(above):
            message = "" if ".go:" in above and " +0x" in above else above
            failure = Failure(language="go", kind=Kind.CRASH, message=message, frames=split_at_panics(frames)[0])
            end = goroutines_at(lines, end)[1]
            yield Claim(index - bool(message), end, failure)
        index = floor = end
