"""From a file's bytes to the exchanges in it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.progress import silent
from sleuth.reading.unpacking import Chunks, Unpacker
from sleuth.reading.whole_text import joined, text_in, whole_text
from sleuth.techniques.boundary.bodies import Form, parse_body
from sleuth.techniques.boundary.exchange import Exchange, Message
from sleuth.techniques.boundary.reading import curl, dump, har, wire

MAX_BYTES = 128 * 1024**2

_FORMATS = "Give a HAR file, the output of curl -v (with 2>&1) or --trace, raw HTTP, or a JSON body."
_ATTACHMENT = re.compile(r"[0-9a-f]{40}(?:\.\w{1,12})?")


@dataclass(frozen=True, slots=True)
class Recording:
    name: str
    exchanges: tuple[Exchange, ...]


def text_of(name: str, content: IO[bytes], limit: int = MAX_BYTES) -> str:
    return whole_text(name, content, limit, "Give an OpenAPI, Swagger or JSON Schema file, as JSON or YAML.")


class _Attachments:
    """The bodies that Playwright names by their digest, and saves in the HAR's archive or beside it."""

    def __init__(self, name: str, folder: Path | None) -> None:
        self._name, self._folder = name, folder
        self._held: dict[str, bytes] = {}
        self._size = 0

    def add(self, file: str, chunks: Chunks) -> None:
        self._held[file] = joined(self._name, chunks, MAX_BYTES, self._size)
        self._size += len(self._held[file])

    def get(self, file: str) -> bytes | None:
        if file not in self._held and self._folder and _ATTACHMENT.fullmatch(file):
            path = self._folder / file
            with suppress(OSError):
                if path.is_file() and not path.is_symlink() and self._size + path.stat().st_size <= MAX_BYTES:
                    self.add(file, iter([path.read_bytes()]))
        return self._held.get(file)


def read_recording(name: str, content: IO[bytes]) -> Recording:
    path = getattr(content, "name", None)
    text, attachments = "", _Attachments(name, Path(path).parent if isinstance(path, str) and name != "stdin" else None)
    for member, chunks in Unpacker(name, content, [], silent).files():
        if member != name and _ATTACHMENT.fullmatch(file := member.rpartition("/")[2]):
            attachments.add(file, chunks)
        elif not text:
            text = text_in(name, chunks, MAX_BYTES, _FORMATS)
    if not text.strip():
        raise SleuthError("empty-input", f"'{name}' is empty.", _FORMATS)
    if not (exchanges := _exchanges(name, text, attachments.get)):
        raise SleuthError("unknown-format", f"'{name}' holds no HTTP exchange and no JSON.", _FORMATS)
    return Recording(name, tuple(exchanges))


def _exchanges(name: str, text: str, attached: har.Attached) -> list[Exchange]:
    if '"entries"' in text and (entries := _har(name, text, attached)) is not None:
        return entries
    message = Message(content=text.encode(errors="replace"))
    body = message.body
    if body and body.form in (Form.JSON, Form.FORM):
        return [Exchange(document=message)]
    text = "\r".join(map(inert, text.split("\r")))
    if dump.is_dump(text):
        return dump.read_dump(name, text)
    if curl.is_curl(text):
        return curl.read_curl(text)
    if wire.is_wire(text):
        return wire.read_wire(text)
    if body and body.fault:
        raise SleuthError("bad-json", f"'{name}' is not valid JSON: {body.fault}.", "Save it again, whole.")
    # A body that was encoded twice is one JSON string.
    labelled = Message(headers=(("content-type", "application/json"),), content=message.content)
    return [Exchange(document=labelled)] if parse_body(message.content or b"", "json").form is Form.JSON else []


def _har(name: str, text: str, attached: har.Attached) -> list[Exchange] | None:
    document = None
    with suppress(ValueError, RecursionError):
        document = json.loads(text)
    if document is None or not har.is_har(document):
        return None
    try:
        return har.read_har(document, attached)
    except (KeyError, TypeError, AttributeError, ValueError, OverflowError):
        raise SleuthError("bad-har", f"An entry of '{name}' is not in HAR's form.", "Export it again.") from None
