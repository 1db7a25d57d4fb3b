"""What was meant for a terminal: escape sequences, also damaged ones, and lines that are drawn over."""

import re

from sleuth.failure.inert import inert
from sleuth.reading.stream import Stream

ESCAPE_SPELLINGS = (
    "\\u001b",
    "\\u001B",
    "\\x1b",
    "\\x1B",
    "\\033",
    "\\e",
    "^[",
    "#033",
    "#x1B",
    "␛",
    "←",
    "\ufffd",
    "ESC",
)
"""How the escape byte ends up once a log, a pager or a web page has had it."""

_SPELLED = re.compile(
    rf"(?:{'|'.join(map(re.escape, ESCAPE_SPELLINGS))}|&#27;|&#x1[bB];)\[(?:[\d;]{{0,40}}+[mK]|\??\d{{1,4}}+[A-Jhl])"
)
_BEHEADED = re.compile(r"\[(?:\d{1,3}+(?>;\d{1,3}+){0,10}+m|[012]?K(?![A-Za-z]{0,8}\])|m(?![a-z]))(?!\]|s\])")
_BEHEADED_RESET = re.compile(r"\[(?:0|00|39|22|0;39)m(?!\]|s\])")
_OVERSTRIKE = re.compile(r"[^\n\x08]\x08")
_ODD_SPACE = re.compile(r"[\xa0\u2002-\u200a\u202f]")
_LINE_END = re.compile(r"\r(?<!\r\r)\r*+(?=\n|\Z)")
_SECTION = re.compile(r"section_(?:start|end):\d{1,12}+:[^\s\x1b]{1,200}+\r?")
_PROGRESS = re.compile(r"\d ?%|\d/\d|[█▏▎▍▌▋▊▉⠀-⣿]|[=#]{3}>|^\W{0,3}$")


def plain(text: str) -> str:
    """`text` with as many lines, and no control character but tabs and the carriage returns inside a line."""
    if "section_" in text:
        text = _SECTION.sub("", text)
    if "\x08" in text:
        text = _OVERSTRIKE.sub("", text)
    text = "\r".join(map(inert, _LINE_END.sub("", text).split("\r")))
    if not text.isascii():
        text = _ODD_SPACE.sub(" ", text)
    if "[" in text and any(f"{spelling}[" in text for spelling in (*ESCAPE_SPELLINGS, ";")):
        text = _SPELLED.sub(_unless_quoted, text)
    return _BEHEADED.sub("", text) if _BEHEADED_RESET.search(text) else text


def _unless_quoted(sequence: re.Match[str]) -> str:
    """In source code or a printed value, such as `'\\x1b[31mred'`, a spelled escape is what the failure is about."""
    text, start = sequence.string, sequence.start()
    if not sequence[0].startswith("\\"):
        return ""
    if text.endswith("\\", 0, start):
        return sequence[0]
    before = text[max(start - 200, 0) : start].rpartition("\n")[2]
    is_value = before.count("'") % 2 or before.count('"') % 2
    return sequence[0] if is_value and not sequence[0].startswith("\\u") else ""


def redrawn(stream: Stream) -> Stream:
    """Each drawing of a line as a line of its own, but for the steps of a progress bar: an error may be drawn over."""
    result = stream.emptied()
    for number, line in stream.numbered():
        *earlier, last = line.rstrip("\r").split("\r")
        for drawing in earlier:
            if not _PROGRESS.search(drawing):
                result.add(number, drawing)
        result.add(number, last)
    return result
