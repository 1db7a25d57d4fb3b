"""The difference of two versions as pieces, any of which can be made or unmade apart from the others."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from sleuth.codebase.changes.patch import PATCH_OPTIONS, Event, Hunk, parse_patch
from sleuth.codebase.encoding import is_cr_only
from sleuth.trials.scratch.store import Entry, Store

_PLAIN_FILE = "100"
_DIFF = ("diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv")


@dataclass(frozen=True, slots=True)
class File:
    old_path: str
    path: str
    old: Entry | None
    new: Entry | None


@dataclass(frozen=True, slots=True)
class Piece:
    file: File
    hunk: Hunk
    is_lines: bool
    """Otherwise it is the file as a whole: its coming, going or moving, its mode, or content that has no lines."""


class Difference:
    """From the version `old` to `new`. Edits are made on bytes, so line ends and encodings stay as they are."""

    def __init__(self, store: Store, old: str, new: str, paths: Collection[str] = ()) -> None:
        self._store, self._old, self.new = store, old, new
        sides = (old, new, "--", *paths)
        patch = store.git(*_DIFF, *PATCH_OPTIONS, *sides)
        hunks = {each[0].path: each for each in parse_patch(patch)}
        files = list(_files(store, sides))
        by_cr = {file: _cr_only_sides(store, file, hunks.get(file.path, [])) for file in files}
        self.cr_only = {file for file in files if by_cr[file] == 2}
        """Files whose lines end in CR alone. To git, each is one line."""
        self._converted = {file for file in files if by_cr[file] == 1}
        if paths_by_cr := {file.path for file in self.cr_only}:
            hunks |= {e[0].path: e for e in parse_patch(patch, counts_cr=True) if e[0].path in paths_by_cr}
        self.pieces = [piece for file in files for piece in _pieces(file, hunks.get(file.path, []))]
        self._lined = {piece.file for piece in self.pieces if piece.is_lines}
        self._lines: dict[tuple[Entry, bytes], list[bytes]] = {}

    def with_only(self, pieces: Iterable[Piece]) -> str:
        """The tree of the old version with just these made."""
        by_file = defaultdict(list)
        for piece in pieces:
            by_file[piece.file].append(piece)
        gone: dict[str, Entry | None] = {}
        made: dict[str, Entry | None] = {}
        for file, own in by_file.items():
            is_whole = any(not each.is_lines for each in own)
            path, entry = (file.path, file.new) if is_whole else (file.old_path, file.old)
            if entry and file in self._lined:
                entry = self._edited(file, [each.hunk for each in own if each.is_lines], entry.mode)
            gone[file.old_path], made[path] = None, entry
        return self._store.edited(self._old, gone | made)

    def without(self, pieces: Collection[Piece]) -> str:
        """The tree of the new version with these unmade."""
        left_out = set(pieces)
        return self.with_only(each for each in self.pieces if each not in left_out)

    def followed(self, piece: Piece) -> Hunk | None:
        """Where the lines of a piece that led up to the old version stand in the new. None if they were changed."""
        later = [each for each in self.pieces if each.file.old_path == piece.file.path]
        hunk, end = piece.hunk, piece.hunk.start + len(piece.hunk.added)
        if not later:
            return hunk
        file = later[0].file
        if not piece.is_lines or file.new is None or (file not in self._lined and file.old != file.new):
            return None
        if file in self._converted:
            return None
        edits = [each.hunk for each in later if each.is_lines]
        if any(each.old_start < end and hunk.start < each.old_start + len(each.removed) for each in edits):
            return None
        above = (each for each in edits if each.old_start + len(each.removed) <= hunk.start)
        shift = sum(len(each.added) - len(each.removed) for each in above)
        return replace(hunk, path=file.path, start=hunk.start + shift)

    def unmade_in(self, version: str, pieces: Collection[Piece]) -> str | None:
        """The tree of a later version with these unmade. None if it has changed them since."""
        since, files = Difference(self._store, self.new, version), self._store.entries(version)
        changes: dict[str, Entry | None] = {}
        for piece in sorted(pieces, key=lambda each: (not each.is_lines, -each.hunk.start)):
            now, file = since.followed(piece), piece.file
            if now is None:
                return None
            entry = changes.get(now.path) or files.get(now.path)
            if piece.is_lines and entry and file.old:
                lines, at = list(self._read(entry, file)), piece.hunk.old_start - 1
                earlier = self._read(file.old, file)[at : at + len(now.removed)]
                lines[now.start - 1 : now.start - 1 + len(now.added)] = earlier
                changes[now.path] = self._store.write(b"".join(lines), entry.mode)
            else:
                kept = entry and file.old and file in self._lined and Entry(file.old.mode, entry.id)
                changes |= {now.path: None} | {file.old_path: kept or file.old}
        return self._store.edited(version, changes)

    def _edited(self, file: File, hunks: Collection[Hunk], mode: str) -> Entry:
        assert file.old is not None and file.new is not None
        if len(hunks) == sum(each.is_lines and each.file == file for each in self.pieces):
            return Entry(mode, file.new.id)
        lines, new = list(self._read(file.old, file)), self._read(file.new, file)
        for each in sorted(hunks, key=lambda hunk: -hunk.old_start):
            at = each.old_start - 1
            lines[at : at + len(each.removed)] = new[each.start - 1 : each.start - 1 + len(each.added)]
        return self._store.write(b"".join(lines), mode)

    def _read(self, entry: Entry, file: File) -> list[bytes]:
        end = b"\r" if file in self.cr_only else b"\n"
        if (entry, end) not in self._lines:
            *whole, last = self._store.read(entry).split(end)
            self._lines[entry, end] = [*(line + end for line in whole), *[last] * bool(last)]
        return self._lines[entry, end]


def _cr_only_sides(store: Store, file: File, hunks: list[Hunk]) -> int:
    """Of an edited file's two versions. Few files are read, since a line of theirs must hold a CR."""
    if not (file.old and file.new and any("\r" in line for each in hunks for line in (*each.removed, *each.added))):
        return 0
    return sum(is_cr_only(file.path, store.read(each)) for each in (file.old, file.new))


def _files(store: Store, sides: Iterable[str]) -> Iterator[File]:
    fields = iter(os.fsdecode(store.git(*_DIFF, "--raw", "--no-abbrev", "-z", *sides)).split("\0")[:-1])
    for about in fields:
        old_mode, mode, old_id, new_id, status = about[1:].split()
        old_path = next(fields)
        before, after = (Entry(*each) if int(each[0]) else None for each in ((old_mode, old_id), (mode, new_id)))
        yield File(old_path, next(fields) if status.startswith("R") else old_path, before, after)


def _pieces(file: File, hunks: list[Hunk]) -> Iterator[Piece]:
    is_text = all(each and each.mode.startswith(_PLAIN_FILE) for each in (file.old, file.new))
    edits = [each for each in hunks if is_text and each.event is Event.EDITED and (each.added or each.removed)]
    if not edits:
        yield Piece(file, hunks[0] if hunks else Hunk(path=file.path, old_path=file.old_path), is_lines=False)
    elif file.old_path != file.path or (file.old and file.new and file.old.mode != file.new.mode):
        event = Event.EDITED if file.old_path == file.path else Event.RENAMED
        yield Piece(file, Hunk(path=file.path, old_path=file.old_path, event=event), is_lines=False)
    yield from (Piece(file, each, is_lines=True) for each in edits)
