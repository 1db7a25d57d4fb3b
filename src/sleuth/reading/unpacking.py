"""From an input to the files in it: compression and zip archives come off, and the size is watched."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, Any

from sleuth.errors import SleuthError
from sleuth.failure.limits import MAX_INPUT_BYTES, MAX_PIPED_ZIP_BYTES
from sleuth.progress import Progress

CHUNK_BYTES = 256 * 1024

Chunks = Iterator[bytes]

_MAX_LAYERS = 3
_START_BYTES = 2 * CHUNK_BYTES
_COMPRESSIONS: tuple[tuple[re.Pattern[bytes], Callable[[Any], io.BufferedIOBase]], ...] = (
    (re.compile(rb"\x1f\x8b"), lambda packed: gzip.GzipFile(fileobj=packed)),
    (re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)"), bz2.BZ2File),
    (re.compile(rb"\xfd7zXZ\x00"), lzma.LZMAFile),
)
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_UNSUPPORTED_ZIP = (RuntimeError, ValueError)
_JOB_LOG = re.compile(r"-?\d++_([^/]+)\.txt")


class Unpacker:
    """For one input."""

    def __init__(self, name: str, content: IO[bytes], notes: list[str], progress: Progress) -> None:
        self._name = name
        self._content = content
        self._notes = notes
        self._progress = progress
        self._unpacked = self._known_size = 0

    def files(self) -> Iterator[tuple[str, Chunks]]:
        """The name and bytes of each file. Each is to be used up before the next is asked for."""
        head, chunks = peek(self._read(), 16)
        if not head.startswith(_ZIP):
            yield self._name, self._counted(self._decompressed(self._name, chunks))
            return
        try:
            archive = zipfile.ZipFile(self._content if self._content.seekable() else self._in_memory(chunks))
        except (*_DAMAGE, *_UNSUPPORTED_ZIP):
            raise _damaged(self._name) from None
        with archive:
            for member in _logs(archive):
                self._known_size = self._unpacked + member.file_size
                name = f"{self._name}/{member.filename}"
                yield name, self._counted(self._decompressed(name, self._member(name, archive, member)))

    def _read(self) -> Chunks:
        try:
            total = self._size()
            self._known_size = total or 0
            done = 0
            while chunk := self._content.read(CHUNK_BYTES):
                done += len(chunk)
                if done >= 1024**2:
                    self._progress("reading megabytes", done // 1024**2, total and total // 1024**2)
                yield chunk
        except (OSError, ValueError) as error:
            message = f"'{self._name}' cannot be read: {getattr(error, 'strerror', None) or error}."
            raise SleuthError("unreadable-input", message, "Check it, or give a copy of it.") from None

    def _size(self) -> int | None:
        if not self._content.seekable():
            return None
        start = self._content.tell()
        try:
            return self._content.seek(0, io.SEEK_END) - start or None
        except OSError:
            return None
        finally:
            self._content.seek(start)

    def _in_memory(self, chunks: Chunks) -> IO[bytes]:
        content = io.BytesIO()
        for chunk in chunks:
            if content.tell() + content.write(chunk) > MAX_PIPED_ZIP_BYTES:
                message = f"The zip archive in '{self._name}' is over {MAX_PIPED_ZIP_BYTES // 1024**2} MB."
                raise SleuthError("input-too-large", message, "Name it as a file instead of piping it in.")
        return content

    def _member(self, name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Chunks:
        try:
            with archive.open(member) as content:
                while chunk := content.read(CHUNK_BYTES):
                    self._progress("unpacking megabytes", self._unpacked // 1024**2, None)
                    yield chunk
        except (*_DAMAGE, *_UNSUPPORTED_ZIP):
            raise _damaged(name) from None

    def _decompressed(self, name: str, chunks: Chunks, layers: int = _MAX_LAYERS) -> Chunks:
        head, chunks = peek(chunks, 16)
        opener = next((opener for magic, opener in _COMPRESSIONS if magic.match(head)), None)
        if opener and layers:
            chunks = self._decompressed(name, self._inflated(name, opener(_ChunkFile(chunks))), layers - 1)
        yield from chunks

    def _inflated(self, name: str, content: io.BufferedIOBase) -> Chunks:
        """What a damaged file still holds is worth reading: a log is often cut off while it is written."""
        started = False
        try:
            with content:
                while chunk := content.read1(CHUNK_BYTES):
                    started = True
                    yield chunk
        except _DAMAGE:
            if not started:
                raise _damaged(name) from None
            self._notes.append(f"'{name}' is cut off or damaged; it was read as far as it could be unpacked.")

    def _counted(self, chunks: Chunks) -> Chunks:
        for chunk in chunks:
            self._unpacked += len(chunk)
            # Its start is read first, since a binary file is to be told as that, or skipped, whatever its size.
            if max(self._unpacked, self._known_size if self._unpacked > _START_BYTES else 0) > MAX_INPUT_BYTES:
                message = f"'{self._name}' holds more than {MAX_INPUT_BYTES / 1024**3:g} GB of text."
                raise SleuthError("input-too-large", message, "Give the part around the failure, such as its tail.")
            yield chunk


def peek(chunks: Chunks, size: int) -> tuple[bytes, Chunks]:
    """At least the first `size` bytes, if there are that many, and all the chunks again."""
    head = bytearray()
    while len(head) < size and (chunk := next(chunks, None)) is not None:
        head += chunk
    start = bytes(head)
    return start, chain([start] if start else [], chunks)


class _ChunkFile(io.RawIOBase):
    """The decompressors want a file, and a pipe cannot give back the bytes that showed its kind."""

    def __init__(self, chunks: Chunks) -> None:
        self._chunks = chunks
        self._current = io.BytesIO()

    def read(self, size: int = -1) -> bytes:
        data = self._current.read(size)
        while len(data) < size and (chunk := next(self._chunks, None)) is not None:
            self._current = io.BytesIO(chunk)
            data += self._current.read(size - len(data))
        return data


def _logs(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """GitHub's archive holds each job's log whole, and again step by step in a folder of the job's name."""
    jobs = {match[1] for name in archive.namelist() if (match := _JOB_LOG.fullmatch(name))}
    repeats = {*jobs, "__MACOSX"}
    return [each for each in archive.infolist() if each.file_size and each.filename.partition("/")[0] not in repeats]


def _damaged(name: str) -> SleuthError:
    message = f"'{name}' cannot be unpacked: it is damaged or encrypted."
    return SleuthError("unreadable-input", message, "Download it again, or unpack it and give the text.")
