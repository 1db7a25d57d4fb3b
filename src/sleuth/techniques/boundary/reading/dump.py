"""The hex dump of `curl --trace`, which unlike `curl -v` holds the body that was sent."""

import re

from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.techniques.boundary.exchange import Exchange
from sleuth.techniques.boundary.reading import wire

_PIECE = re.compile(
    r"(?m)(?:=> Send|<= Recv) (header|data), (\d{1,12}+) bytes \(0x[0-9a-f]++\)\s++((?:[0-9a-f]{4,}+: .*+\s*+)*)"
)
_ROW = re.compile(r"(?m)^[0-9a-f]{4,}+: ((?:[0-9a-f]{2} ){1,16})")
_OPENING = re.compile(rb"[A-Z]{3,12} \S++ HTTP/")


def is_dump(text: str) -> bool:
    return bool(re.search(r"=> Send header, \d++ bytes \(0x", text[:200_000]))


def read_dump(name: str, text: str) -> list[Exchange]:
    stream = bytearray()
    for kind, size, rows in _PIECE.findall(text):
        content = bytes.fromhex("".join(_ROW.findall(rows)))
        if not stream and len(content) != int(size):
            message = f"'{name}' is from curl --trace-ascii, which writes a dot for line breaks and other characters."
            raise SleuthError("unknown-format", message, "Record it again with curl --trace FILE.")
        stream += b"\n" * (kind == "header" and bool(_OPENING.match(content))) + content
    exchanges = wire.read_wire(inert(stream.decode(errors="replace").replace("\r\n", "\n")))
    return [each for each in exchanges if each.method != "CONNECT" or each.status != 200]
