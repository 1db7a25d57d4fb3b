"""How a source file was saved, so that an edit leaves all its other bytes as they are."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass

from sleuth.codebase.kinds import language_of

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_CODING = re.compile(rb"(?:[^\n]{0,200}\n)??[ \t]{0,20}#[^\n]{0,200}?coding[:=][ \t]{0,9}([-\w.]{1,30})")
# To Go, Rust, Ruby and the shells, a file without a line feed is one line.
_CR_ENDS_A_LINE = ("python", "javascript", "typescript", "java", "kotlin", "c", "cpp", "csharp", "php")


@dataclass(frozen=True, slots=True)
class Encoding:
    mark: bytes
    codec: str
    is_cr_only: bool

    @property
    def is_damaged(self) -> bool:
        """The content is not what its byte order mark says."""
        return self.codec != _MARKS.get(self.mark, self.codec)

    def decode(self, content: bytes) -> str:
        """The whole file without its mark. CRLF stays, and CR-only line ends become `\\n`."""
        text = content[len(self.mark) :].decode(self.codec)
        return text.replace("\r", "\n") if self.is_cr_only else text

    def encode(self, text: str) -> bytes:
        """Any part of the file. Raises UnicodeError if the codec cannot hold it."""
        return (text.replace("\n", "\r") if self.is_cr_only else text).encode(self.codec)

    def offset_after(self, start: str) -> int:
        """Where on the disk the text ends with which the file starts."""
        return len(self.mark) + len(self.encode(start))


UTF_8 = Encoding(b"", "utf-8", is_cr_only=False)
"""For text that was decoded already, whatever it declares."""


def encoding_of(path: str, content: bytes) -> Encoding:
    """One that gives the same bytes back. Latin-1 always does, whatever the real one is."""
    mark = next((each for each in _MARKS if content.startswith(each)), b"")
    likely = (_MARKS[mark],) if mark else (declared_codec(path, content) or "utf-8", "cp1252")
    codec = next((each for each in likely if _is_lossless(each, content[len(mark) :])), "latin-1")
    return Encoding(mark, codec, is_cr_only(path, content))


def declared_codec(path: str, content: bytes) -> str | None:
    """The one that a Python file names at its top, unless it does not fit, or the file is plainly UTF-8."""
    found = _CODING.match(with_line_feeds(path, content)) if language_of(path) == "python" else None
    if not found or (not content.isascii() and _is_lossless("utf-8", content)):
        return None
    return codecs.lookup(found[1].decode()).name if _is_lossless(found[1].decode(), content) else None


def is_cr_only(path: str, content: bytes) -> bool:
    """Whether every line ends in a lone CR, and the language's own tools count those as line ends."""
    return b"\n" not in content and b"\r" in content and b"\0" not in content and language_of(path) in _CR_ENDS_A_LINE


def with_line_feeds(path: str, content: bytes) -> bytes:
    """With `\\n` for CR-only line ends, which tree-sitter does not know. Every offset stays."""
    return content.replace(b"\r", b"\n") if is_cr_only(path, content) else content


def _is_lossless(codec: str, content: bytes) -> bool:
    with suppress(UnicodeError, LookupError):
        # Some codecs give lone surrogates, which no tree can hold.
        return content.decode(codec).encode().decode().encode(codec) == content
    return False
