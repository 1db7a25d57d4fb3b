"""What identifies a case's failure. Journals are only skimmed for it; one that matches is then read with its checks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from sleuth.case.entries import Closed, Diagnosed, Entry, Opened, Reproduced, StoredCommand
from sleuth.failure.fingerprint import VERSION, fingerprint
from sleuth.failure.model import Failure

MAX_JOURNAL_BYTES = 32 * 1024**2

_HEAD_BYTES = 160
_CLOSED = b'"kind":"closed"'


@dataclass(frozen=True, slots=True, kw_only=True)
class Past:
    failure: Failure | None = None
    """With its fingerprint by today's algorithm. None if it printed no trace."""
    code: str | None = None
    """The line that raised it."""
    command: StoredCommand | None = None
    ending: str | None = None
    """How that command failed."""
    report: str = ""
    """The user's own words."""
    regression_test: str | None = None
    """As the closing lists them."""


class _Said(msgspec.Struct):
    """An opening without its snapshot of the environment, which is most of a journal."""

    symptom: str | None = None


class _Guarded(msgspec.Struct):
    regression_test: str | None = None


class _Line(msgspec.Struct):
    time: float
    entry: msgspec.Raw


_LINE = msgspec.json.Decoder(_Line)
_KINDS: dict[bytes, msgspec.json.Decoder[Any]] = {
    b'"kind":"opened"': msgspec.json.Decoder(_Said),
    b'"kind":"reproduced"': msgspec.json.Decoder(Reproduced),
    b'"kind":"diagnosed"': msgspec.json.Decoder(Diagnosed),
    _CLOSED: msgspec.json.Decoder(_Guarded),
}


def past_of(entries: Iterable[Entry]) -> Past:
    past, diagnosed = Past(), None
    for entry in entries:
        if isinstance(entry, Opened) and entry.symptom:
            past = replace(past, report=entry.symptom)
        elif isinstance(entry, Reproduced):
            command, ending = (entry.command, entry.symptom) if entry.is_faithful else (None, None)
            past, diagnosed = replace(past, command=command, ending=ending), None
        elif isinstance(entry, Diagnosed) and entry.failure:
            diagnosed = entry
        elif isinstance(entry, Closed):
            past = replace(past, regression_test=entry.regression_test)
    try:
        failure = msgspec.convert(diagnosed.failure if diagnosed else None, Failure)
    except (msgspec.ValidationError, UnicodeEncodeError):
        return past
    if not failure.fingerprint.startswith(f"{VERSION}:"):
        failure = replace(failure, fingerprint=fingerprint(failure))
    frame = failure.origin_frame()
    code = (frame.source if frame else None) or (diagnosed.origin_code if diagnosed else None)
    return replace(past, failure=failure, code=code)


def _whole(entry: Entry | _Said | _Guarded) -> Entry:
    if isinstance(entry, _Guarded):
        return Closed(checks=(), regression_test=entry.regression_test)
    return Opened(symptom=entry.symptom) if isinstance(entry, _Said) else entry


def skimmed(file: Path) -> tuple[Past, float] | None:
    """As it was when it was last closed, and that time. None if it never was, or if it is no journal."""
    try:
        content = file.read_bytes() if file.stat().st_size <= MAX_JOURNAL_BYTES else b""
        lines = content.split(b"\n") if _CLOSED in content else []
        end = max((at for at, line in enumerate(lines) if _CLOSED in line[:_HEAD_BYTES]), default=None)
        if end is None:
            return None
        found = (
            decoder.decode(_LINE.decode(line).entry)
            for line in lines[: end + 1]
            for mark, decoder in _KINDS.items()
            if mark in line[:_HEAD_BYTES]
        )
        return past_of(map(_whole, found)), _LINE.decode(lines[end]).time
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError):
        return None
