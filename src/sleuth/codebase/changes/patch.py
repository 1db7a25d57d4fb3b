"""Git's patch output, without context lines, as hunks."""

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import StrEnum

from sleuth.codebase.encoding import is_cr_only
from sleuth.codebase.repository import decode_source

PATCH_OPTIONS = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--diff-algorithm=histogram"),
    *("--src-prefix=a/", "--dst-prefix=b/", "--no-color"),
)

_FILE_START = re.compile(rb"^diff --git ", re.MULTILINE)
_HUNK_START = re.compile(rb"^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@.*\n?", re.MULTILINE)
_UNENDED_LINE = re.compile(rb"^([-+])(.*+)\n\\", re.MULTILINE)
_RENAME = re.compile(rb"^rename (?:from|to) (.+)$", re.MULTILINE)


class Event(StrEnum):
    EDITED = "edited"
    ADDED = "added"
    DELETED = "deleted"
    RENAMED = "renamed"
    """The move itself. Edits made along with it are hunks of their own."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Hunk:
    """Its text is as git gave it, not yet redacted."""

    path: str
    old_path: str
    event: Event = Event.EDITED
    start: int = 1
    """The first added line. Where lines were only removed, the line that follows them."""
    old_start: int = 1
    removed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()

    @property
    def end(self) -> int:
        return self.start + max(len(self.added), 1) - 1


def parse_patch(patch: bytes, *, counts_cr: bool = False) -> Iterator[list[Hunk]]:
    """The hunks of each file. To git a CR-only file is one line; with `counts_cr` it has those that compilers see."""
    for section in _FILE_START.split(patch)[1:]:
        header, *parts = _HUNK_START.split(section)
        old_path, path = _paths(header)
        event = Event.ADDED if b"\nnew file" in header else Event.DELETED if b"\ndeleted file" in header else None
        hunks = [
            _hunk(path, old_path, event or Event.EDITED, int(old_start), int(start), body)
            for old_start, start, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
        ]
        if counts_cr and len(hunks) == 1:
            hunks = _by_cr_lines(hunks[0], parts[2])
        if old_path != path:
            hunks.insert(0, Hunk(path=path, old_path=old_path, event=Event.RENAMED))
        yield hunks or [Hunk(path=path, old_path=old_path, event=event or Event.EDITED)]


def _hunk(path: str, old_path: str, event: Event, old_start: int, start: int, body: bytes) -> Hunk:
    lines = body.split(b"\n")
    removed, added = (
        tuple(decode_source(line[1:]).removesuffix("\r") for line in lines if line[:1] == sign) for sign in (b"-", b"+")
    )
    return Hunk(
        path=path,
        old_path=old_path,
        event=event,
        start=start if added else start + 1,
        old_start=old_start if removed else old_start + 1,
        removed=removed,
        added=added,
    )


def _by_cr_lines(hunk: Hunk, body: bytes) -> list[Hunk]:
    sides = {b"-": hunk.removed, b"+": hunk.added}
    whole = {
        sign: tuple(decode_source(line, hunk.path).removesuffix("\n").split("\n"))
        for sign, line in _UNENDED_LINE.findall(body)
        if hunk.start == hunk.old_start == len(sides[sign]) == 1 and is_cr_only(hunk.path, line)
    }
    if not whole:
        return [hunk]
    old, new = (sides | whole).values()
    return [
        replace(hunk, old_start=start + 1, start=first + 1, removed=old[start:end], added=new[first:last])
        for step, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
        if step != "equal"
    ]


def _paths(header: bytes) -> tuple[str, str]:
    if len(renamed := _RENAME.findall(header)) == 2:
        return unquoted(renamed[0]), unquoted(renamed[1])
    # The first line names the one path twice, and either may hold spaces.
    both = header.partition(b"\n")[0]
    path = unquoted(both[: len(both) // 2]).removeprefix("a/")
    return path, path


def unquoted(path: bytes) -> str:
    return os.fsdecode(codecs.escape_decode(path[1:-1])[0] if path.startswith(b'"') else path)
