"""Crashes of native programs. One death may be told three times: by the program, by a tool, and by the shell."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from sleuth.failure.model import Failure
from sleuth.reading.contract import Claim
from sleuth.reading.formats.native import aborts, debuggers, sanitizers, valgrind
from sleuth.reading.formats.native.signals import notice

_READERS = {"sanitizer": sanitizers.read, "valgrind": valgrind.read, "debugger": debuggers.read, "abort": aborts.read}
_ABORTS = ("SIGABRT", "ABRT", "deadly signal", None)
_FAULTS = ("SEGV", "FPE", "BUS", "SIGSEGV", "SIGFPE", "SIGBUS")
_MAX_GAP = 40
_MAX_NOTICE_GAP = 6


def read(lines: Sequence[str]) -> Iterator[Claim]:
    merged: list[Claim] = []
    last: int | None = None
    for claim in sorted(_told(lines), key=lambda claim: claim.start):
        earlier = merged[last] if last is not None else None
        if last is not None and earlier and (one := _as_one(earlier, claim)):
            merged[last] = Claim(earlier.start, max(earlier.end, claim.end), one)
        else:
            last = len(merged) if claim.failure else last
            merged.append(claim)
    for claim in merged:
        if claim.failure and claim.failure.format == "debugger":
            # A session may hold other formats' output, such as a trace from the debugger's own Python.
            yield replace(claim, end=claim.start + 1)
            yield replace(claim, failure=None)
        else:
            yield claim
        following = range(claim.end, min(len(lines), claim.end + _MAX_NOTICE_GAP))
        yield from (Claim(index, index + 1) for index in following if notice(lines[index]))


def _told(lines: Sequence[str]) -> Iterator[Claim]:
    """Each reader sees only what the earlier ones left: a sanitizer's frames look like a debugger's."""
    left = list(lines)
    for name, reader in _READERS.items():
        claims = list(reader(left))
        for claim in claims:
            yield replace(claim, failure=claim.failure and replace(claim.failure, format=name))
            if name != "debugger":
                left[claim.start : claim.end] = [""] * (claim.end - claim.start)


def _as_one(earlier: Claim, later: Claim) -> Failure | None:
    """The one failure that both tell of, where the later is the death that the earlier led to."""
    cause, effect = earlier.failure, later.failure
    if not cause or not effect or later.start - earlier.end > _MAX_GAP:
        return None
    if cause.format == "debugger" and effect.format == "abort" and later.start < earlier.end:
        cause, effect = effect, cause
    if cause.error_type == "runtime error" and effect.error_type in _FAULTS and _line(cause) == _line(effect):
        return replace(cause, frames=effect.frames)
    if effect.format == "abort" or effect.error_type not in _ABORTS:
        return None
    if cause.format == "abort" and (effect.error_type or effect.format == "debugger"):
        language = effect.language if effect.frames and cause.language != "cpp" else cause.language
        frames = effect.frames if any(frame.file for frame in effect.frames) else cause.frames or effect.frames
        return replace(cause, language=language, frames=frames, related=effect.related, format=effect.format)
    return cause if cause.format == "sanitizer" and effect.format == "debugger" else None


def _line(failure: Failure) -> list[tuple[str, int | None]]:
    """The compiler and the symbolizer print different paths for one file."""
    return [(PureWindowsPath(frame.file or "").name, frame.line) for frame in failure.frames[:1]]
