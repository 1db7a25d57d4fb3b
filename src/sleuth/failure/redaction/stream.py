"""Redacts output that arrives piece by piece."""

from sleuth.failure.inert import inert
from sleuth.failure.redaction.redactor import Redactor

_MOST_HELD_BYTES = 1 << 16


class StreamRedactor:
    """Holds back an unfinished line, and a key's block until it ends, since half a secret is not recognized."""

    def __init__(self) -> None:
        self._redactor = Redactor()
        self._held = b""

    def feed(self, data: bytes) -> bytes:
        self._held += data
        end = self._held.rfind(b"\n") + 1
        if (block := self._held.rfind(b"-----BEGIN", 0, end)) > self._held.rfind(b"-----END", 0, end):
            end = self._held.rfind(b"\n", 0, block) + 1
        if len(self._held) - end > _MOST_HELD_BYTES:
            end = self._held.rfind(b" ", end) + 1 or len(self._held)
        ready, self._held = self._held[:end], self._held[end:]
        return self._clean(ready)

    def rest(self) -> bytes:
        ready, self._held = self._held, b""
        return self._clean(ready)

    def _clean(self, data: bytes) -> bytes:
        return self._redactor.redact(inert(data.decode(errors="replace"))).encode() if data else b""
