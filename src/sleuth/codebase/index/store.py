"""The segments in a repository's cache: checked as they are opened, merged as they multiply, dropped as they age."""

import mmap
import os

import numpy as np

from sleuth.codebase.cache import Cache
from sleuth.codebase.index.arrays import Array, Arrays, is_intact, pack, unpack
from sleuth.codebase.index.segment import merge
from sleuth.codebase.index.version import format_version
from sleuth.codebase.index.view import place

SPARE_BYTES = 16 * 1024**2
"""Versions of files that are not current may take this much, and as much again as the current ones."""
SMALL_BYTES = 1024**2
MAX_SMALL_SEGMENTS = 8

_MERGED_BYTES = 16 * 1024**2
_MAX_MAPPED = 128
"""Each mapping holds a file descriptor, and macOS allows 256."""
_RESIDENT_BYTES = 96 * 1024**2
_SUFFIX = ".segment"


class SegmentStore:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._packed: dict[str, bytes | mmap.mmap] = {}
        self._segments: dict[str, Arrays] = {}
        """Oldest first."""
        entries = cache.entries()
        self._bytes = sum(status.st_size for status in entries.values())
        for name in sorted(entries, key=lambda name: entries[name].st_mtime_ns):
            if name.endswith(_SUFFIX) and not (name.startswith(format_version()) and self._open(name)):
                cache.remove(name)

    @property
    def segments(self) -> list[Arrays]:
        """Oldest first, so that a search prefers the large ones."""
        return list(self._segments.values())

    def keys(self) -> set[int]:
        return {key for segment in self._segments.values() for key in segment["file.key"].tolist()}

    def add(self, packed: bytes) -> None:
        """If the cache cannot be written, the segment lives in memory."""
        name = f"{format_version()}-{os.urandom(8).hex()}{_SUFFIX}"
        self._bytes += len(packed)
        if not (self._cache.write(name, packed) and self._open(name)):
            self._packed[name], self._segments[name] = packed, unpack(packed)

    def release(self) -> None:
        """Hands the mapped pages of a large index back to the system, which still has them cached."""
        if self._bytes > _RESIDENT_BYTES and hasattr(mmap, "MADV_DONTNEED"):
            for packed in self._packed.values():
                if isinstance(packed, mmap.mmap):
                    packed.madvise(mmap.MADV_DONTNEED)

    def compact(self, keys: Array) -> None:
        """Brings the store within its limits, keeping the files whose keys are given."""
        homes, slots = place(self.segments, keys)
        current = {name: np.sort(slots[homes == number]) for number, name in enumerate(self._segments)}
        waste = {name: len(self._packed[name]) * self._stale_share(name, files) for name, files in current.items()}
        total = sum(map(len, self._packed.values()))
        excess = 2 * sum(waste.values()) - total - SPARE_BYTES
        chosen = []
        for name in sorted(waste, key=lambda name: -self._stale_share(name, current[name])):
            if excess > 0:
                chosen.append(name)
                excess -= waste[name]
        small = [name for name, packed in self._packed.items() if len(packed) < SMALL_BYTES]
        if len(small) > MAX_SMALL_SEGMENTS:
            chosen += [name for name in small if name not in chosen]
        group: dict[str, Array] = {}
        for name in chosen:
            group[name] = current[name]
            if name == chosen[-1] or sum(len(self._packed[each]) - waste[each] for each in group) > _MERGED_BYTES:
                self._replace(group)
                group = {}

    def _stale_share(self, name: str, current: Array) -> float:
        units = self._segments[name]["file.units"]
        return float(1 - units[current].sum() / units.sum())

    def _replace(self, group: dict[str, Array]) -> None:
        if kept := {name: files for name, files in group.items() if len(files)}:
            self.add(pack(merge([self._segments[name] for name in kept], list(kept.values()))))
        for name in group:
            del self._segments[name], self._packed[name]
            self._cache.remove(name)

    def _open(self, name: str) -> bool:
        packed: bytes | mmap.mmap
        try:
            with (self._cache.folder / name).open("rb") as file:
                if os.fstat(file.fileno()).st_size < SMALL_BYTES or len(self._packed) >= _MAX_MAPPED:
                    packed = file.read()
                else:
                    packed = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except (OSError, ValueError):
            return False
        if not is_intact(packed):
            return False
        self._packed[name], self._segments[name] = packed, unpack(packed)
        self.release()
        return True
