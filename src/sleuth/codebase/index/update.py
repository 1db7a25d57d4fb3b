"""Brings the index up to date with the files on disk, reading only those that changed."""

import hashlib
import os
import stat
import time
from collections.abc import Collection, Iterator
from itertools import chain
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np

from sleuth.codebase.cache import Cache
from sleuth.codebase.index.segment import Document
from sleuth.codebase.index.store import SegmentStore
from sleuth.codebase.index.view import Index
from sleuth.codebase.kinds import is_data_format, is_foreign, is_text_format
from sleuth.codebase.repository import Repository
from sleuth.progress import Progress, silent

MAX_CODE_BYTES = 1024**2
MAX_DATA_BYTES = 128 * 1024
"""For JSON, XML, YAML and the like."""
BATCH_BYTES = 4 * 1024**2
PARALLEL_BYTES = 1024**2
"""Less than this is indexed sooner than a worker starts."""

_ACTIVITY = "indexing files"
_SETTLED_NANOSECONDS = 3 * 10**9
"""File times are coarse, so a file that changed more recently could change again and look the same."""


_OPENED: WeakKeyDictionary[Repository, tuple[Index, frozenset[str]]] = WeakKeyDictionary()


def open_index(repository: Repository, progress: Progress = silent, also: Collection[str] = ()) -> Index:
    """`also` names files to index even if they are large, links, or of no known format.

    A `Repository` is one look at the files, so asking again with the same one gives the same index.
    """
    index, asked = _OPENED.get(repository, (None, frozenset()))
    if index is None or any(path not in asked and index.file_number(path) is None for path in also):
        asked = asked.union(also)
        index = _update(repository, progress, asked)
        _OPENED[repository] = index, asked
    return index


def _update(repository: Repository, progress: Progress, also: Collection[str]) -> Index:
    cache = Cache(repository.root)
    store = SegmentStore(cache)
    scan = _Scan(repository, cache, store.keys(), also)
    if scan.unknown:
        _read_unknown(scan, store, progress)
    paths = sorted(scan.keys)
    keys = np.array([scan.keys[path] for path in paths], np.uint64)
    scan.remember()
    if scan.unknown:
        store.compact(keys)
    cache.tidy()
    return Index(store.segments, paths, keys, store.release, cache.refusal)


def _read_unknown(scan: "_Scan", store: SegmentStore, progress: Progress) -> None:
    from sleuth.codebase.index import workers

    size = sum(size for _, size in scan.unknown.values())
    rounds = -(-size // (BATCH_BYTES * workers.cores()))
    batches = scan.changed(max(PARALLEL_BYTES, size // max(1, rounds * workers.cores())))
    first = next(batches, [])
    parallel = workers.cores() > 1 and sum(len(content) for _, _, content in first) >= PARALLEL_BYTES
    extract = workers.extract_in_parallel if parallel else workers.extract_here
    done = 0
    progress(_ACTIVITY, done, len(scan.unknown))
    for count, packed in extract(chain([first], batches) if first else ()):
        store.add(packed)
        done += count
        progress(_ACTIVITY, done + scan.unchanged, len(scan.unknown))


class _Scan:
    """A file's key is a hash of its path and content. Its stamp, from its times and size, saves reading it again."""

    def __init__(self, repository: Repository, cache: Cache, indexed: set[int], also: Collection[str]) -> None:
        self._repository, self._cache, self._indexed = repository, cache, indexed
        self.keys: dict[str, int] = {}
        self.unknown: dict[str, tuple[int | None, int]] = {}
        """The files that must be read, each with its stamp, if it can be trusted, and its size."""
        self.unchanged = 0
        """How many of those turned out to be indexed already."""
        saved = cache.load("stamps")
        self._saved = dict(zip(saved["stamps"].tolist(), saved["keys"].tolist(), strict=True)) if saved else {}
        self._stamps: dict[int, int] = {}
        settled = time.time_ns() - _SETTLED_NANOSECONDS
        for path, status in _indexable(repository, also):
            times = (status.st_mtime_ns, status.st_ctime_ns)
            stamp = hash((crc32(os.fsencode(path)), status.st_size, status.st_ino, *times))
            key = self._saved.get(stamp)
            if key is not None and key in indexed:
                self.keys[path] = self._stamps[stamp] = key
            else:
                self.unknown[path] = (stamp if max(times) < settled else None, status.st_size)

    def changed(self, batch_bytes: int) -> Iterator[list[Document]]:
        """The unknown files that the index lacks. The bytes that were hashed are the very ones that are indexed."""
        batch: list[Document] = []
        size = 0
        for path, (stamp, _) in self.unknown.items():
            content = self._repository.read_bytes(path)
            if content is None:
                continue
            digest = hashlib.sha256(os.fsencode(path) + b"\0" + content).digest()
            key = self.keys[path] = int.from_bytes(digest[:8], "little")
            if stamp is not None:
                self._stamps[stamp] = key
            if key in self._indexed:
                self.unchanged += 1
                continue
            batch.append((key, path, content))
            size += len(content)
            if size >= batch_bytes:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def remember(self) -> None:
        if self._stamps != self._saved:
            stamps, keys = np.fromiter(self._stamps, np.int64), np.fromiter(self._stamps.values(), np.uint64)
            self._cache.save("stamps", {"stamps": stamps, "keys": keys})


def _indexable(repository: Repository, also: Collection[str]) -> Iterator[tuple[str, os.stat_result]]:
    root = os.path.join(repository.root, "")  # noqa: PTH118 - pathlib would take longer than the system call
    for path in repository.files:
        asked = path in also
        if not (asked or is_text_format(path)) or is_foreign(path):
            continue
        try:
            status = os.stat(root + path, follow_symlinks=asked)  # noqa: PTH116
        except (OSError, ValueError):
            continue
        large = status.st_size > MAX_DATA_BYTES and (status.st_size > MAX_CODE_BYTES or is_data_format(path))
        if stat.S_ISREG(status.st_mode) and (asked or not large):
            yield path, status
