"""From bytes in any encoding to text. Long logs are sifted as bytes, so Unicode's other forms first become UTF-8."""

import codecs
import re
from itertools import dropwhile

from sleuth.errors import SleuthError
from sleuth.reading.unpacking import Chunks, peek

_SAMPLE_BYTES = 16 * 1024
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_NOT_TEXT = {
    "an image": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"),
    "a PDF document": (b"%PDF-",),
    "a program or a core dump": (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\x00", b"MDMP\x93"),
    "a database": (b"SQLite format 3\0",),
    "packed in a way that Sleuth cannot open": (b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a", b"PK\x03\x04"),
}
_CONTROL_BYTES = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])
_ASCII_TEXT = bytes([9, 10, 13, *range(32, 127)])
_PERCENTAGE = re.compile(rb"\d%")

_STRAY_BYTES = re.compile(r"[\udc80-\udcff]++")
_VALID_BEYOND_ASCII = re.compile(r"[^\x00-\x7f\udc80-\udcff]")
_SCRIPTS = (
    ("cp932", re.compile(r"[ぁ-ヿ]{2}"), re.compile(r"[\uff61-\uff9f]")),
    ("euc-kr", re.compile(r"[가-힣]{2}"), re.compile(r"[一-鿿]")),
    ("gb2312", re.compile(r"[一-鿿]{2}"), re.compile(r"[ぁ-ヿ]")),
    ("cp1251", re.compile(r"[а-я]{4}"), re.compile(r"[a-z][а-я]|[а-я][a-z]|[а-я][¤¦®¬Ђ]|[¤¦®¬][а-я]")),
    ("cp866", re.compile(r"[а-я]{4}|[─═]{4}"), re.compile(r"[a-z][а-я]|[а-я][a-z]")),
)
"""A code page, what its text shows, and what shows that the text is another's."""


def as_utf8(name: str, chunks: Chunks) -> Chunks:
    """The text's bytes without NULs, in UTF-8 or a legacy code page. Raises `SleuthError` if it is no text."""
    head, chunks = peek(chunks, _SAMPLE_BYTES)
    if head and not head.strip(b"\0"):
        # A log that was truncated under its writer starts with a hole.
        head, chunks = peek(dropwhile(lambda chunk: not chunk.strip(b"\0"), chunks), _SAMPLE_BYTES)
        if not head:
            raise _binary(name, "nothing but NUL bytes")
    for kind, magics in _NOT_TEXT.items():
        if head.startswith(magics):
            raise _binary(name, kind)
    if encoding := _wide_encoding(head[:_SAMPLE_BYTES]):
        texts = codecs.iterdecode(chunks, encoding, errors="replace")
        head, chunks = peek((text.encode() for text in texts), _SAMPLE_BYTES)
    sample = head.lstrip(b"\0")[:_SAMPLE_BYTES]
    if _is_binary(sample):
        raise _binary(name, "binary data")
    if b"\n" not in head.rstrip() and not _PERCENTAGE.search(sample) and len(sample) > 1 and b"\r" in sample.rstrip():
        chunks = (chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") for chunk in chunks)
    return (chunk.replace(b"\0", b"") for chunk in chunks)


def _wide_encoding(sample: bytes) -> str | None:
    """Without a byte order mark, ASCII characters give UTF-16 and UTF-32 away by where their zero bytes fall."""
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return encoding
    zeros = [part.count(0) / max(len(part), 1) for part in (sample[offset::4] for offset in range(4))]
    pattern = "".join("0" if share > 0.5 else "x" if share < 0.1 else "?" for share in zeros)
    return {"x000": "utf-32-le", "000x": "utf-32-be", "x0x0": "utf-16-le", "0x0x": "utf-16-be"}.get(pattern)


def _is_binary(sample: bytes) -> bool:
    sample = sample.replace(b"\0", b"")
    controls = len(sample) - len(sample.translate(None, _CONTROL_BYTES))
    beyond_ascii = len(sample.translate(None, _ASCII_TEXT))
    return controls * 25 > len(sample) and beyond_ascii * 4 > len(sample)


def _binary(name: str, kind: str) -> SleuthError:
    remedy = "Give the failure as text: a trace, a test run's output, a log or a description."
    return SleuthError("binary-input", f"'{name}' is not text: it is {kind}.", remedy)


def decode(data: bytes) -> tuple[str, str | None]:
    """The text and, if it is not all UTF-8, the code page that was guessed for the rest."""
    try:
        return data.decode(), None
    except UnicodeDecodeError:
        text = data.decode(errors="surrogateescape")
    if len(_VALID_BEYOND_ASCII.findall(text)) < sum(map(len, _STRAY_BYTES.findall(text))):
        for encoding, sign, countersign in _SCRIPTS:
            attempt = data.decode(encoding, errors="replace")
            if "\ufffd" not in attempt and sign.search(attempt) and not countersign.search(attempt):
                return attempt, encoding
    return _STRAY_BYTES.sub(_as_western, text), "cp1252"


def _as_western(stray: re.Match[str]) -> str:
    return stray[0].encode(errors="surrogateescape").decode("cp1252", errors="replace")
