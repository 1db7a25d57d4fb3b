"""From a file's bytes to the exchanges in it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.progress import silent
from sleuth.reading.decoding import as_utf8, decode
from sleuth.reading.unpacking import Unpacker
from sleuth.techniques.boundary.bodies import Form, parse_body
from sleuth.techniques.boundary.exchange import Exchange, Message
from sleuth.techniques.boundary.reading import curl, har, wire

MAX_BYTES = 128 * 1024**2

_FORMATS = "Give a HAR file, the output of curl -v (with 2>&1), raw HTTP, or a JSON body."


@dataclass(frozen=True, slots=True)
class Recording:
    name: str
    exchanges: tuple[Exchange, ...]


def text_of(name: str, content: IO[bytes], limit: int = MAX_BYTES) -> str:
    """In whatever encoding, line ends and compression it was saved. Of an archive, the first file."""
    data, damage = bytearray(), list[str]()
    for _, chunks in Unpacker(name, content, damage, silent).files():
        try:
            for chunk in as_utf8(name, chunks):
                data += chunk
                if len(data) > limit:
                    message = f"'{name}' is over {limit // 1024**2} MB."
                    raise SleuthError("input-too-large", message, "Save only the part that matters.")
        except SleuthError as error:
            raise (
                SleuthError(error.code, error.message, _FORMATS) if error.code == "binary-input" else error
            ) from None
        break
    return decode(bytes(data))[0].lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n")


def read_recording(name: str, content: IO[bytes]) -> Recording:
    text = text_of(name, content)
    if not text.strip():
        raise SleuthError("empty-input", f"'{name}' is empty.", _FORMATS)
    if not (exchanges := _exchanges(name, text)):
        raise SleuthError("unknown-format", f"'{name}' holds no HTTP exchange and no JSON.", _FORMATS)
    return Recording(name, tuple(exchanges))


def _exchanges(name: str, text: str) -> list[Exchange]:
    if '"entries"' in text and (entries := _har(name, text)) is not None:
        return entries
    message = Message(content=text.encode(errors="replace"))
    body = message.body
    if body and body.form in (Form.JSON, Form.FORM):
        return [Exchange(document=message)]
    text = "\r".join(map(inert, text.split("\r")))
    if curl.is_curl(text):
        return curl.read_curl(text)
    if wire.is_wire(text):
        return wire.read_wire(text)
    if body and body.fault:
        raise SleuthError("bad-json", f"'{name}' is not valid JSON: {body.fault}.", "Save it again, whole.")
    # A body that was encoded twice is one JSON string.
    labelled = Message(headers=(("content-type", "application/json"),), content=message.content)
    return [Exchange(document=labelled)] if parse_body(message.content or b"", "json").form is Form.JSON else []


def _har(name: str, text: str) -> list[Exchange] | None:
    document = None
    with suppress(ValueError, RecursionError):
        document = json.loads(text)
    if document is None or not har.is_har(document):
        return None
    try:
        return har.read_har(document)
    except (KeyError, TypeError, AttributeError, ValueError, OverflowError):
        raise SleuthError("bad-har", f"An entry of '{name}' is not in HAR's form.", "Export it again.") from None
