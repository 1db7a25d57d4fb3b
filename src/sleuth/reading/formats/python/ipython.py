"""Traces as IPython, Jupyter and Colab print them. Each line is put into CPython's wording, and read as that."""

import re
from collections.abc import Iterator, Sequence

from sleuth.reading.contract import Claim
from sleuth.reading.formats.python.errors import LINKS, error_line, names_error
from sleuth.reading.formats.python.reworded import OMITTED, claims, frame_line, source_line
from sleuth.reading.formats.python.stack import HEADER

_HEADER = re.compile(r"([\w.]+?)\s*+Traceback \(most recent call last\)")
_CALL = r"(?P<function><[^>]*+>|[\w.<>]++)(?:\(.*)?"
_PLACES = (
    re.compile(rf"File (?P<file>[^\"\s].{{0,400}}?):(?P<line>\d{{1,9}})(?:,? in {_CALL})?"),
    re.compile(rf"(?:Cell|Input) (?P<file>In ?\[[\d ]*+\])(?:,? line (?P<line>\d{{1,9}}))?(?:,? in {_CALL})?"),
    re.compile(rf"(?P<file><[\w-]++>|[^\s\d\"].{{0,400}}?\.(?:py[cxi]?|pxi|ipynb)) in {_CALL}(?P<line>)"),
)
# Copying from Colab or an editor's notebook turns the file's name into a Markdown link.
_LINKED = re.compile(r"(?:^|(?<=^File ))\[([^\[\]]{1,400}+)\]\([^()\s]{1,1000}+\)")
_ARROW = re.compile(r"-{0,8}+> {0,4}+(\d{1,9})(?: (.*))?")
_NUMBERED = re.compile(r"\d{1,9}(?: |$)|\(\.\.\.\)|\[\.\.\. skipping")
_MAX_HEADER_CHARS = 200
_MAX_STRAYS = 3


def read(lines: Sequence[str]) -> Iterator[Claim]:
    return claims(lines, _Rewording(lines).lines)


def _place(text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in _PLACES)), None)


class _Rewording:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = list(lines)
        self.error_type: str | None = None
        self.frame: tuple[int, re.Match[str]] | None = None
        self.strays = 0
        for index, line in enumerate(lines):
            self._take(index, _LINKED.sub(r"\1", line.strip(), count=1))

    def _take(self, index: int, text: str) -> None:
        if header := len(text) < _MAX_HEADER_CHARS and _HEADER.fullmatch(text):
            self.error_type, self.frame, self.strays = header[1], None, 0
            self.lines[index] = f"{HEADER}:"
        elif place := _place(text):
            self.frame, self.strays = (index, place), 0
            self._write_frame(index, place, place["line"])
        elif HEADER in text or text.startswith('File "'):
            self.error_type = self.frame = None
        elif self.frame or self.error_type:
            self._within(index, text)

    def _within(self, index: int, text: str) -> None:
        parts = error_line(text)
        if self.frame and (arrow := _ARROW.fullmatch(text)):
            self._write_frame(*self.frame, arrow[1])
            self.lines[index] = source_line(arrow[2] or "")
        elif (parts and parts[0] == self.error_type) or names_error(text) or text.startswith(LINKS):
            self.lines[index] = self.lines[index] if self.lines[index].startswith("|") else text
            self.error_type = self.frame = None
        elif not text or _NUMBERED.match(text):
            self.lines[index] = OMITTED
        elif self.strays < _MAX_STRAYS:
            # A syntax error quotes its line without a number.
            quoted = self.frame and self.frame[0] == index - 1 and not self.frame[1]["function"]
            self.lines[index] = source_line(text) if quoted else OMITTED
            self.strays += 1
        else:
            self.error_type = self.frame = None

    def _write_frame(self, index: int, place: re.Match[str], line: str | None) -> None:
        file = f"<{place['file']}>" if place["file"].startswith(("In[", "In [")) else place["file"]
        function = place["function"]
        self.lines[index] = frame_line(file, line, "<module>" if function and " " in function else function)
