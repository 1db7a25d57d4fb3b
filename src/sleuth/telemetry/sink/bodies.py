"""Undoes a body's compression, and never holds more than the limit while it does."""

import zlib

import brotli

from sleuth.telemetry.sink.refusal import Reason, Refusal

MOST_SENT = 16 * 2**20
MOST_EXPANDED = 32 * 2**20
_MOST_MEMBERS = 64
_GZIP, _ZLIB, _RAW = 31, 15, -15


def expanded(body: bytes, content_encoding: str) -> bytes:
    encoding = content_encoding.strip().lower()
    if encoding in ("", "identity"):
        # A browser cannot set the header on a beacon, and no protocol here begins with gzip's mark.
        encoding = "gzip" if body.startswith(b"\x1f\x8b") else ""
    if not encoding:
        return body
    try:
        if encoding in ("gzip", "x-gzip"):
            return _inflated(body, _GZIP)
        if encoding == "deflate":
            has_header = len(body) > 1 and body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
            return _inflated(body, _ZLIB if has_header else _RAW)
        if encoding == "br":
            return _from_brotli(body)
    except (zlib.error, brotli.error, EOFError):
        raise Refusal(Reason.BAD_BODY, f"The body is not whole and valid {encoding}.") from None
    raise Refusal(Reason.UNSUPPORTED, "The Content-Encoding is none of gzip, deflate and br.")


def _inflated(body: bytes, window: int) -> bytes:
    content = b""
    for _ in range(_MOST_MEMBERS):
        stream = zlib.decompressobj(window)
        content = _bounded(content + stream.decompress(body, MOST_EXPANDED + 1 - len(content)))
        if not stream.eof:
            break
        if not (body := stream.unused_data):
            return content
    raise EOFError


def _from_brotli(body: bytes) -> bytes:
    stream = brotli.Decompressor()
    content = _bounded(stream.process(body, output_buffer_limit=MOST_EXPANDED + 1))
    if not stream.is_finished():
        raise EOFError
    return content


def _bounded(content: bytes) -> bytes:
    if len(content) > MOST_EXPANDED:
        raise Refusal(Reason.TOO_LARGE, f"The body expands past {MOST_EXPANDED >> 20} MiB. Send smaller batches.")
    return content
