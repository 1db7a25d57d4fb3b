"""CPython's own way to print an exception, with its chain and its group's members."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sleuth.failure.model import Frame, Related, Relation
from sleuth.reading.formats.layout import indent_of
from sleuth.reading.formats.python.errors import LINKS, error_line, names_error, raised
from sleuth.reading.formats.python.messages import LOG_LINE, message_end, message_text

HEADER = "Traceback (most recent call last)"

# A web page takes `<module>` for a tag, and leaves the `in` before it.
_FRAME = re.compile(r'(?:> )?File "([^"]++)", line (\d{1,9}|None|-1)(?:, in (\S++)(?:\s++(.*))?|, in|[,:]?)')
_FILLER = re.compile(
    r"[~^ ]++|\[Previous line repeated \d++ more times?\]|\.\.\.(?:<\d++ lines?>\.\.\.)?|\[\.\.\.\]|[│└].*"
)
_GUTTER = re.compile(r"\s*+(?:\|(?: |$)|\+ (?=Exception Group))")
_MEMBER = re.compile(r"\+(?:-\+)?-{4,}+ (\d++|\.\.\.) -{4}")
_SURVIVED = ("Exception in ", "Exception ignored ", "future: <", "handle: <", "--- Logging error")
_ERROR_FIRST = "[ERROR] "
"""AWS Lambda names the error above its trace, and not under it."""
_MAX_STRAYS = 4
_MAX_GAP = 4


@dataclass(frozen=True, slots=True)
class Trace:
    start: int
    end: int
    chain: list[Related]
    """The root cause first."""


def traces(lines: Sequence[str], *, bounded: bool = False) -> Iterator[Trace]:
    """Every trace. Where the lines are `bounded` by a runner's report, the last message runs to their end."""
    return _Scanner(lines, bounded).traces()


def _is_header(text: str) -> bool:
    return text.endswith((f"{HEADER}:", HEADER))


def _named(error: Related, line: str) -> Related:
    error_type, message = error_line(line) or (None, "")
    return replace(error, error_type=error_type, message=message) if names_error(line) else error


class _Scanner:
    def __init__(self, lines: Sequence[str], bounded: bool) -> None:
        gutters = [_GUTTER.match(line) for line in lines]
        self.depths = [gutter.end() if gutter else 0 for gutter in gutters]
        self.lines = [line[depth:] for line, depth in zip(lines, self.depths, strict=True)]
        self.texts = [line.strip() for line in self.lines]
        self.bounded = bounded
        self.logged = False

    def traces(self) -> Iterator[Trace]:
        index = 0
        while index < len(self.lines):
            if not self._opens(index):
                index += 1
                continue
            before = self.texts[index - 1] if index else ""
            self.logged = before.startswith(_SURVIVED) or any(map(LOG_LINE.match, (before, self.texts[index])))
            chain, end = self._chain(index)
            if self._text(end) == "Call stack:":
                chain, end = self._with_caller(chain, end + 1)
            named_above = not chain[0].error_type and before.startswith(_ERROR_FIRST)
            if named_above:
                chain[0] = _named(chain[0], before.removeprefix(_ERROR_FIRST))
            # Frames with neither a header nor an error are a stack that was printed for information.
            if chain[0].error_type or (chain[0].frames and _is_header(self.texts[index])):
                yield Trace(index - named_above, end, chain)
            index = max(end, index + 1)

    def _with_caller(self, chain: list[Related], start: int) -> tuple[list[Related], int]:
        """When logging cannot format a record, its trace stops in logging. The call that made the record follows."""
        if not _FRAME.fullmatch(self._text(start)):
            return chain, start
        caller, end = self._error(start)
        return [replace(chain[0], frames=chain[0].frames + caller.frames), *chain[1:]], end

    def _opens(self, index: int) -> bool:
        text = self.texts[index]
        if _is_header(text) or _FRAME.fullmatch(text):
            return True
        following = self._text(self._next(index + 1)) if text else ""
        return following.startswith((*LINKS, "+-+-")) and names_error(text)

    def _text(self, index: int) -> str:
        return self.texts[index] if index < len(self.texts) else ""

    def _next(self, start: int) -> int:
        """The first line from `start` that is not blank, if one is near."""
        return next((index for index in range(start, start + _MAX_GAP) if self._text(index)), start)

    def _chain(self, start: int) -> tuple[list[Related], int]:
        """The root is the first error that is not a group. The groups before it wrap it."""
        groups: list[Related] = []
        chain: list[Related] = []
        sibling_depth: int | None = None
        while True:
            error, end = self._error(start)
            if sibling_depth is not None and self.depths[start] >= sibling_depth:
                error = replace(error, relation=Relation.SIBLING)
            end = self._past_closings(end)
            joint = self._next(end)
            member = _MEMBER.match(self._text(joint))
            start = self._next(joint + 1)
            goes_on = (member or self._text(joint).startswith(LINKS)) and self._starts_error(start)
            if member and goes_on and not chain and member[1] == "1":
                groups.append(error)
                continue
            chain.append(error)
            if not goes_on:
                break
            if member:
                sibling_depth = min(self.depths[start], sibling_depth or self.depths[start])
        inner = 1
        while inner < len(chain) and groups and chain[inner].relation is Relation.WRAPPER:
            inner += 1
        return [*chain[:inner], *reversed(groups), *chain[inner:]], end

    def _past_closings(self, end: int) -> int:
        """Skips the rules that close a group, and the count of the members that were not printed."""
        while True:
            index = self._next(end)
            text = self._text(index)
            if text.startswith("+---------------- ... -"):
                end = min(index + 2, len(self.lines))
            elif text.startswith("+----") and not text.strip("+-"):
                end = index + 1
            else:
                return end

    def _starts_error(self, index: int) -> bool:
        text = self._text(index)
        return bool(_is_header(text) or _FRAME.fullmatch(text) or error_line(text))

    def _error(self, start: int) -> tuple[Related, int]:
        frames: list[Frame] = []
        first = start + _is_header(self.texts[start])
        if first == start and error_line(self.texts[start]):
            return self._finish(start, frames)
        end, depth, strays = first, 0, 0
        for index in range(first, len(self.lines)):
            text = self.texts[index]
            if match := _FRAME.fullmatch(text):
                line = int(match[2]) if match[2].isdigit() else None
                frames.append(Frame(file=match[1], line=line, function=match[3], source=match[4]))
                depth = indent_of(self.lines[index])
            elif _is_header(text) or text.startswith(LINKS) or strays > _MAX_STRAYS:
                break
            elif self._is_error(index, frames, depth):
                return self._finish(index, frames)
            elif self._is_source(index, frames, depth, strays):
                frames[-1] = replace(frames[-1], source=frames[-1].source or text)
            elif not _FILLER.fullmatch(text):
                strays += 1 if text or not self.texts[index - 1] else 0
                continue
            end, strays = index + 1, 0
        return raised(None, "", frames), end

    def _is_source(self, index: int, frames: list[Frame], depth: int, strays: int) -> bool:
        text, indent = self.texts[index], indent_of(self.lines[index])
        if not frames or not text or _FILLER.fullmatch(text):
            return False
        return indent > depth or (indent == depth and not strays and not frames[-1].source and not LOG_LINE.match(text))

    def _is_error(self, index: int, frames: list[Frame], depth: int) -> bool:
        text, indent = self.texts[index], indent_of(self.lines[index])
        parts = error_line(text)
        if not parts:
            return False
        if names_error(text):
            return not frames or indent <= depth or (bool(parts[1]) and indent_of(self.lines[index - 1]) > indent)
        if not frames or indent > depth or _FRAME.fullmatch(self._text(index + 1)):
            return False
        capital = parts[0].rpartition(".")[2].lstrip("_")[:1].isupper()
        if indent < depth:
            return capital or "." in parts[0] or bool(parts[1])
        return (capital and bool(frames[-1].source or parts[1])) or ("." in parts[0] and bool(parts[1]))

    def _finish(self, index: int, frames: list[Frame]) -> tuple[Related, int]:
        error_type, first = error_line(self.texts[index]) or (None, "")
        end = message_end(self.lines, index, logged=self.logged)
        if self.depths[index]:
            end = index + 1
            while end < len(self.lines) and self.depths[end] and not self._ends_message(end):
                end += 1
        elif self.bounded:
            while end < len(self.lines) and not self._ends_message(end):
                end += 1
        message = message_text(first, self.lines[index + 1 : end], indent_of(self.lines[index]))
        return raised(error_type, message, frames), end

    def _ends_message(self, index: int) -> bool:
        return self.texts[index].startswith((*LINKS, "+-+-", "+----")) or _is_header(self.texts[index])
