"""Panics, fatal errors and signals, with their goroutine dumps; also the panics that a server recovered and logged."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.go.stack import GOROUTINE, Goroutine, frames_at, goroutines_at, split_at_panics
from sleuth.reading.formats.layout import dedented

_HEADING = re.compile(r"\s*+(?:(panic|fatal error): |(?=SIG[A-Z]{3,4}: [a-z]))(.*+)")
_RECOVERED = re.compile(r" \[recovered(?:, repanicked)?\]$", re.MULTILINE)
# Without a stack, only the runtime's own wording tells these from a C compiler's or a person's.
_RUNTIME_WORDING = re.compile(
    r"runtime error: |all goroutines are asleep|concurrent map |assignment to entry in nil map|test timed out after "
    r"|interface conversion: |(?:send on|close of) (?:closed|nil) channel|sync: |runtime: out of memory"
)
_LOGGED = re.compile(r"panic serving \S++ |\b(?:panic(?:ked)?|recovered)(?: [a-z ]{1,24})?: ?", re.IGNORECASE)
_DETAIL = re.compile(r"\s*+(?:\[signal |PC=0x|runtime stack:|signal arrived|exit status \d)")
_RUNNING = re.compile(r"\s*+(?:running tests:|\S++ \(\d[\w.]*+\))\s*+$")
_GIN_PLACE = re.compile(r"\s*+(\S{1,500}\.(?:go|s)):(\d{1,9}) \(0x[0-9a-f]++\)")
_STACK_LABEL = re.compile(r"\s*+(?:stack ?(?:trace)?:?)?\s*+$", re.IGNORECASE)
_MAX_PREAMBLE = 80
_MAX_OTHER_GOROUTINES = 8
_EVERYONE_WAITS = ("all goroutines are asleep", "test timed out", "SIGQUIT", "SIGABRT", "concurrent map")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    index = 0
    while index < len(lines):
        claim = None
        if _HEADING.match(lines[index]):
            claim = _announced(lines, index)
        elif "panic recovered:" in lines[index]:
            claim = _gin_recovery(lines, index)
        elif "goroutine " in lines[index] and GOROUTINE.search(lines[index]):
            claim = _unannounced(lines, index)
        if claim:
            yield claim
        index = claim.end if claim else index + 1


def _announced(lines: Sequence[str], start: int) -> Claim | None:
    stop = min(len(lines), start + _MAX_PREAMBLE)
    dump = next((index for index in range(start + 1, stop) if GOROUTINE.match(lines[index].lstrip())), None)
    goroutines, end = ([], start + 1) if dump is None else goroutines_at(lines, dump)
    while dump is None and end < stop and _RUNNING.match(lines[end]):
        end += 1
    errors = _errors(lines[start : dump or end])
    if not goroutines and not _RUNTIME_WORDING.match(errors[0][1]):
        return None
    return Claim(start, end, _failure(errors, goroutines))


def _errors(lines: Sequence[str]) -> list[tuple[str | None, str]]:
    """Each type and message, the earliest first. A panic that was recovered and raised again is listed once."""
    blocks: list[tuple[str | None, list[str]]] = []
    open_ = False
    for index, line in enumerate(lines):
        if heading := _HEADING.match(line):
            blocks.append((heading[1], [heading[2]]))
            open_ = True
        elif _DETAIL.match(line) or frames_at(lines[index : index + 2], 0)[0]:
            open_ = False
        elif open_:
            blocks[-1][1].append(line)
    texts = ((type_, f"{block[0]}\n{dedented(block[1:])}".strip()) for type_, block in blocks)
    return list(dict.fromkeys((type_, _RECOVERED.sub("", text)) for type_, text in texts))


def _failure(errors: list[tuple[str | None, str]], goroutines: list[Goroutine]) -> Failure:
    (error_type, message), *later = errors
    if message.startswith(_EVERYONE_WAITS):
        involved = [each for each in goroutines if not each.is_machinery] or goroutines
        if "timed out" in message:
            involved.sort(key=lambda each: not each.calls("testing.tRunner"))
    else:
        involved = [each for each in goroutines if not each.state.startswith("idle")][:1]
    first, *rest = split_at_panics(involved[0].frames if involved else ())
    wrappers = (
        Related(relation=Relation.WRAPPER, error_type=type_, message=text, frames=frames)
        for (type_, text), frames in zip(later, chain(rest, repeat(())), strict=False)
    )
    others = (
        Related(relation=Relation.CONTEXT, message=f"goroutine [{each.state}]", frames=each.frames)
        for each in list(dict.fromkeys(involved[1:]))[:_MAX_OTHER_GOROUTINES]
    )
    return Failure(
        language="go",
        kind=Kind.CRASH,
        error_type=error_type,
        message=message,
        frames=first,
        related=(*wrappers, *others),
    )


def _unannounced(lines: Sequence[str], dump: int) -> Claim:
    """A stack that a handler logged, or one whose heading was cut off. One that was merely printed is no failure."""
    goroutines, end = goroutines_at(lines, dump)
    panicked = len(split_at_panics(goroutines[0].frames)) > 1
    asked_for = goroutines[0].calls(("runtime/debug.", "runtime/pprof."))
    if not panicked and (asked_for or not goroutines[0].frames or not goroutines[0].state.startswith("running")):
        return Claim(dump, end)
    before = [*lines[max(0, dump - 3) : dump], lines[dump].rpartition("goroutine ")[0]]
    said = [(back, line) for back, line in enumerate(reversed(before)) if not _STACK_LABEL.match(line)]
    back, line = next((each for each in said if _LOGGED.search(each[1])), said[0] if said else (0, ""))
    label = _LOGGED.search(line)
    if not label and not panicked:
        return Claim(dump, end, _failure([(None, "")], goroutines))
    return Claim(dump - back, end, _failure([("panic", line[label.end() if label else 0 :].strip())], goroutines))


def _gin_recovery(lines: Sequence[str], start: int) -> Claim | None:
    """Gin prints the request, the message, and then each place above `function: source`."""
    stop = min(len(lines), start + _MAX_PREAMBLE)
    first = index = next((index for index in range(start + 1, stop) if _GIN_PLACE.match(lines[index])), len(lines))
    frames = []
    while index < len(lines) and (place := _GIN_PLACE.match(lines[index])):
        index += 1
        function = source = ""
        if index < len(lines) and not _GIN_PLACE.match(lines[index]):
            function, _, source = lines[index].strip().partition(": ")
            index += 1
        frames.append(Frame(file=place[1], line=int(place[2]), function=function or None, source=source or None))
    if not frames:
        return None
    message = lines[first - 1].strip()
    return Claim(
        start, index, Failure(language="go", kind=Kind.CRASH, error_type="panic", message=message, frames=tuple(frames))
    )
