"""From a file's bytes to its lines, plain and redacted, a block at a time."""

from collections import Counter
from collections.abc import Iterator

from sleuth.failure.limits import MAX_RECORD_BYTES
from sleuth.failure.redaction import Redactor
from sleuth.reading.decoding import decode
from sleuth.reading.unpacking import Chunks
from sleuth.reading.unwrapping.terminal import plain

MAX_SECRETS = 200_000
"""A redactor remembers what it replaced. Past this many values a new one takes over, so that memory stays bounded."""

_KEY_BYTES = 16 * 1024


class Lines:
    """For all the files of one command, so that a value gets the same placeholder in each."""

    def __init__(self) -> None:
        self.redactor = Redactor()
        self._earlier: Counter[str] = Counter()
        self._cut = 0

    def of(self, name: str, chunks: Chunks, notes: list[str]) -> Iterator[str]:
        for block in self._blocks(chunks):
            text, code_page = decode(block)
            if code_page and (note := f"'{name}' is not all UTF-8; the rest was read as {code_page}.") not in notes:
                notes.append(note)
            if sum(self.redactor.counts.values()) > MAX_SECRETS:
                self._earlier.update(self.redactor.counts)
                self.redactor = Redactor()
            yield from self.redactor.redact(plain(text).replace("\r", " ")).split("\n")

    @property
    def redacted(self) -> dict[str, int]:
        return dict(self._earlier + Counter(self.redactor.counts))

    def notes(self) -> Iterator[str]:
        if self._cut:
            yield f"Lines that were cut at {MAX_RECORD_BYTES // 1024**2} MB: {self._cut:,}."
        if self._earlier:
            yield f"Over {MAX_SECRETS:,} values were redacted, so users known only by e-mail may be miscounted."

    def _blocks(self, chunks: Chunks) -> Iterator[bytes]:
        """Whole lines, without the last one's end."""
        held, skipping = b"", False
        for chunk in chunks:
            if skipping:
                if (start := chunk.find(b"\n")) < 0:
                    continue
                chunk, skipping = chunk[start:], False
            held += chunk
            end = held.rfind(b"\n")
            # Half a private key is not recognised.
            if (key := held.rfind(b"-----BEGIN", -_KEY_BYTES)) > held.rfind(b"-----END", -_KEY_BYTES):
                end = held.rfind(b"\n", 0, key)
            if end >= 0:
                yield held[:end]
                held = held[end + 1 :]
            elif len(held) > MAX_RECORD_BYTES + _KEY_BYTES:
                held, skipping = _cut(held), True
                self._cut += 1
        if held:
            yield held.removesuffix(b"\n")


def _cut(line: bytes) -> bytes:
    """Between two characters, since half of one would make the file seem not to be UTF-8."""
    starts = (at for at in range(MAX_RECORD_BYTES, MAX_RECORD_BYTES - 4, -1) if line[at] & 0xC0 != 0x80)
    return line[: next(starts, MAX_RECORD_BYTES)]
