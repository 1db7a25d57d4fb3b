"""Takes a prefix off lines, and gives each source that it names a stream of its own."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sleuth.reading.stream import Stream

Matches = Sequence[re.Match[str] | None]
"""For each line of a stream, its prefix."""

_LOG_LINE = re.compile(r"\[?\d\d|[IWEF]\d{4} ")
_INTERLEAVING_GAP = 4


@dataclass(frozen=True, slots=True)
class Prefix:
    pattern: re.Pattern[str]
    """Its group `source` names who printed the line, `package` where, and `partial` marks a line that goes on."""
    confirm: Callable[[Matches], Matches] = lambda matches: matches
    """Keeps the matches that are borne out, where a program's own output may look the same."""


def peel(stream: Stream, prefix: Prefix) -> list[Stream] | None:
    """The streams without the prefix, or None if no line has it."""
    if not any(map(prefix.pattern.match, stream.lines)):
        return None
    matches = prefix.confirm(list(map(prefix.pattern.match, stream.lines)))
    if not any(matches):
        return None
    groups = prefix.pattern.groupindex
    if "source" in groups and ("package" in groups or _is_interleaved(matches)):
        return _separated(stream, matches)
    result = stream.emptied()
    pieces: list[str] = []
    for (number, line), match in zip(stream.numbered(), matches, strict=True):
        pieces.append(body(match) if match else line)
        if not (match and "partial" in groups and match["partial"]):
            result.add(number - len(pieces) + 1, "".join(pieces))
            pieces = []
    if pieces:
        result.add(stream.numbers[-len(pieces)], "".join(pieces))
    return [result]


def body(match: re.Match[str]) -> str:
    return match.string[match.end() :]


def source(match: re.Match[str]) -> str:
    return (match["source"] or "") if "source" in match.re.groupindex else ""


def _is_interleaved(matches: Matches) -> bool:
    """One source in unbroken runs stays where it is, since it may be a test's captured output."""
    found = [(index, source(match)) for index, match in enumerate(matches) if match]
    return any(
        one != other or 1 < after - index <= _INTERLEAVING_GAP for (index, one), (after, other) in pairwise(found)
    )


def _separated(stream: Stream, matches: Matches) -> list[Stream]:
    rest = stream.emptied()
    streams: dict[str, Stream] = {}
    current, continuing = rest, False
    for (number, line), match in zip(stream.numbered(), matches, strict=True):
        if match:
            if source(match) not in streams:
                streams[source(match)] = stream.emptied()
                streams[source(match)].package = match.groupdict().get("package") or stream.package
            current, continuing = streams[source(match)], False
            current.add(number, body(match))
            continue
        # A message of several lines has its prefix on the first alone.
        continuing = line.startswith((" ", "\t")) or (continuing and not _LOG_LINE.match(line))
        current = current if continuing else rest
        current.add(number, line)
    return [each for each in (rest, *streams.values()) if each.lines]
