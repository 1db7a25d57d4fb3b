"""The whole text of a file that a person saved: a report, a plan, a recording, a schema."""

from typing import IO

from sleuth.errors import SleuthError
from sleuth.progress import silent
from sleuth.reading.decoding import as_utf8, decode
from sleuth.reading.unpacking import Chunks, Unpacker


def whole_text(name: str, content: IO[bytes], limit: int, remedy: str) -> str:
    """In whatever encoding, line ends and compression it was saved. Of an archive, the first file.

    `remedy` says what to give in place of a file that is no text.
    """
    files = Unpacker(name, content, [], silent).files()
    return next((text_in(name, chunks, limit, remedy) for _, chunks in files), "")


def text_in(name: str, chunks: Chunks, limit: int, remedy: str) -> str:
    try:
        data = joined(name, as_utf8(name, chunks), limit)
    except SleuthError as error:
        raise (SleuthError(error.code, error.message, remedy) if error.code == "binary-input" else error) from None
    return decode(data)[0].lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n")


def joined(name: str, chunks: Chunks, limit: int, spent: int = 0) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if spent + len(data) > limit:
            size = f"{limit // 1024**2} MB" if limit >= 1024**2 else f"{limit // 1024} kB"
            raise SleuthError("input-too-large", f"'{name}' is over {size}.", "Save only the part that matters.")
    return bytes(data)
