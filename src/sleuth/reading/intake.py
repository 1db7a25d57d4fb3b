"""From an input to the excerpts that are worth reading."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from sleuth.errors import SleuthError
from sleuth.failure.limits import MAX_WHOLE_BYTES, MAX_WHOLE_LINES, MAX_XML_BYTES
from sleuth.progress import Progress
from sleuth.reading.decoding import as_utf8
from sleuth.reading.excerpt import Passages
from sleuth.reading.sifting.repeats import Repeats
from sleuth.reading.unpacking import Chunks, Unpacker, peek

_XML_REPORT = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<(?:\?xml|testsuite)")


def excerpts(
    name: str, content: BinaryIO, repeats: Repeats, notes: list[str], progress: Progress
) -> Iterator[tuple[str, Passages]]:
    """Each with the name of its file, which for a zip archive is not the input's."""
    texts, skipped = 0, 0
    for file, chunks in Unpacker(name, content, notes, progress).files():
        try:
            text = as_utf8(file, chunks)
        except SleuthError as error:
            if file == name or error.code != "binary-input":
                raise
            skipped += 1
            continue
        texts += 1
        yield from ((file, excerpt) for excerpt in _of_file(file, text, repeats, notes))
    if skipped and not texts:
        raise SleuthError("binary-input", f"No file in '{name}' is text.", "Give the failure's output or log.")
    if skipped:
        notes.append(f"Files in '{name}' that are not text were skipped: {skipped:,}.")


def _of_file(name: str, chunks: Chunks, repeats: Repeats, notes: list[str]) -> Iterator[Passages]:
    head, chunks = peek(chunks, MAX_WHOLE_BYTES + 1)
    is_short = len(head) <= MAX_WHOLE_BYTES and head.count(b"\n") <= MAX_WHOLE_LINES
    if _XML_REPORT.match(head):
        head, chunks = peek(chunks, MAX_XML_BYTES + 1)
        is_short = len(head) <= MAX_XML_BYTES
    if is_short:
        whole = Passages()
        whole.add(1, head.removesuffix(b"\n") + b"\n")
        yield whole
        return
    from sleuth.reading.sifting.sifter import Sifter

    yield from Sifter(name, repeats, notes).excerpts(chunks)
