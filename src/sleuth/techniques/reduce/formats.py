"""What kind of file it is: how it is encoded, how it is structured, and what a well-formed one is."""

import codecs
import contextlib
import gzip
import io
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.syntax import grammar_of
from sleuth.techniques.reduce import trees
from sleuth.techniques.reduce.files import MAX_BYTES
from sleuth.techniques.reduce.tables import Table, table_of

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_SHELL_NAME = re.compile(r"\.(?:(?:ba|z|k)?sh|fish|bat|cmd|ps1|mk)$|^(?:GNU)?makefile$", re.IGNORECASE)
_SHEBANG = re.compile(rb"#![^\n]{0,80}?\b(?:(python|node|ruby|php)|(?:ba|da|z|k)?sh\b)")
_INTERPRETERS = {b"python": "python", b"node": "javascript", b"ruby": "ruby", b"php": "php"}

Encode = Callable[[bytes], bytes]


@dataclass(frozen=True, slots=True, kw_only=True)
class Format:
    parse: trees.Parse | None = None
    table: Table | None = None
    is_valid: Callable[[bytes], bool] | None = None
    """Set if the original is well-formed. Then so is every candidate."""
    is_text: bool = True
    is_code: bool = False
    is_shell: bool = False


def unwrapped(content: bytes) -> tuple[bytes, Encode]:
    """The content without gzip and a byte order mark, wide text as UTF-8, and the way back."""
    if content.startswith(b"\x1f\x8b"):
        with contextlib.suppress(OSError, EOFError, zlib.error):
            inner = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
            if 0 < len(inner) <= MAX_BYTES:
                data, encode = _decoded(inner)
                return data, lambda candidate: gzip.compress(encode(candidate), 6, mtime=0)
    return _decoded(content)


def format_of(name: str, data: bytes) -> Format:
    name = name.removesuffix(".gz")
    if b"\0" in data[:8192]:
        return Format(is_text=False)
    shebang = _SHEBANG.match(data)
    if grammar := grammar_of(name) or (shebang and _INTERPRETERS.get(shebang[1])):
        is_valid = partial(trees.is_source, grammar)
        parse = partial(trees.source_tree, grammar)
        return Format(parse=parse, is_valid=is_valid if is_valid(data) else None, is_code=True)
    if shebang or _SHELL_NAME.search(name):
        return Format(is_code=True, is_shell=True)
    start = data[:4096].lstrip()[:1]
    if start in (b"[", b"{"):
        for check in (trees.is_json, trees.is_json_lines):
            if check(data):
                return Format(parse=trees.json_tree, is_valid=check)
    if start == b"<" and trees.is_xml(data):
        return Format(parse=trees.xml_tree, is_valid=trees.is_xml)
    if table := table_of(name, data):
        return Format(table=table, is_valid=table.is_valid)
    return Format(is_code=kind_of(name) is FileKind.SOURCE)


def _decoded(content: bytes) -> tuple[bytes, Encode]:
    mark, encoding = next((each for each in _MARKS if content.startswith(each[0])), (b"", _unmarked(content)))
    if encoding == "utf-8":
        return content[len(mark) :], lambda data: mark + data
    try:
        data = content[len(mark) :].decode(encoding).encode()
    except UnicodeError:
        return content, bytes
    return data, lambda data: mark + data.decode(errors="ignore").encode(encoding)


def _unmarked(content: bytes) -> str:
    head = content[:64]
    for encoding, pattern in (("utf-16-le", rb"(?:[\t-~]\0){4,}"), ("utf-16-be", rb"(?:\0[\t-~]){4,}")):
        if re.fullmatch(pattern, head):
            return encoding
    return "utf-8"
