"""Cuts a long log into blocks of whole lines of bounded length."""

import re
from collections.abc import Callable, Iterator

from sleuth.failure.limits import MAX_RECORD_BYTES
from sleuth.reading.unpacking import CHUNK_BYTES, Chunks

_COLOUR = re.compile(rb"\x1b\[[0-9;]{0,40}+[mK]")
_ESCAPED_COLOUR = re.compile(rb"\\u001b\[[0-9;]{0,40}+[mK]")
_HALF = MAX_RECORD_BYTES // 2
_WORD = re.compile(rb"[^\s\"',]*+")


def blocks(chunks: Chunks, on_cut: Callable[[], None]) -> Iterator[bytes]:
    """Each ends in a newline, and has no colour, which could split a cue. `on_cut` hears of each line that is cut."""
    pending = bytearray()
    head: bytes | None = None
    for chunk in _slices(chunks):
        pending += chunk
        end = pending.rfind(b"\n", len(pending) - len(chunk)) + 1
        if end and (head is not None or len(pending) >= CHUNK_BYTES):
            yield _joined(head, bytes(pending[:end]))
            del pending[:end]
            head = None
        elif len(pending) > MAX_RECORD_BYTES + CHUNK_BYTES:
            if head is None:
                head = bytes(pending[:_HALF])
                on_cut()
            del pending[:-_HALF]
    if pending:
        yield _joined(head, bytes(pending).removesuffix(b"\n") + b"\n")


def _slices(chunks: Chunks) -> Chunks:
    return (chunk[start : start + CHUNK_BYTES] for chunk in chunks for start in range(0, len(chunk), CHUNK_BYTES))


def _joined(head: bytes | None, rest: bytes) -> bytes:
    if head is not None:
        # The words at the cut go too: half a secret would not be recognised. The return sets the two ends apart.
        rest = _WORD.sub(b"", head[::-1], count=1)[::-1] + b"\r" + _WORD.sub(b"", rest, count=1)
    if b"\x1b" in rest:
        rest = _COLOUR.sub(b"", rest)
    return _ESCAPED_COLOUR.sub(b"", rest) if b"\\" in rest else rest
