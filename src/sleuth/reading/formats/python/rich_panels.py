"""Traces as rich draws them, in panels. Typer, structlog and pip's `--debug` print these."""

import re
from collections.abc import Iterator, Sequence

from sleuth.reading.contract import Claim
from sleuth.reading.formats.layout import indent_of
from sleuth.reading.formats.python.errors import LINKS
from sleuth.reading.formats.python.reworded import OMITTED, claims, frame_line, source_line
from sleuth.reading.formats.python.stack import HEADER

_SIDES = ("│", "|")
_TOP = re.compile(r"[╭┌+][─-]")
_BOTTOM = re.compile(r"[╰└+][─-]")
_MEMBER = re.compile(r"[╭┌+][─-]++ Sub-exception #(\d++) ")
_PLACE = re.compile(r"(\S.{0,600}?):(\d{1,9})(?: ?in ?(\S++))?")
_MARKED = re.compile(r"[❱>] *+\d++(?: (.*))?")
_CODE = re.compile(r"\d++(?: |$)|\.\.\. \d++ frames hidden")
_MAX_WRAPPED_LINES = 12


def read(lines: Sequence[str]) -> Iterator[Claim]:
    return claims(lines, _reworded(lines, nested=False))


def _reworded(lines: Sequence[str], *, nested: bool) -> list[str]:
    result = list(lines)
    index, follows = 0, False
    while index < len(lines):
        text = lines[index].strip()
        top = bool(_TOP.match(text))
        end = index + top
        while end < len(lines) and lines[end].lstrip().startswith(_SIDES):
            end += 1
        inside = [line.strip()[1:].rstrip("│|").rstrip() for line in lines[index + top : end]]
        closed = end < len(lines) and bool(_BOTTOM.match(lines[end].strip()))
        if (member := _MEMBER.match(text)) and not nested:
            opening = f"  +-+---------------- {member[1]} ----------------"
            body = _reworded([line[1:] for line in inside], nested=True)
            result[index : end + closed] = [opening, *(f"    | {line}" for line in body), *["    +-----"] * closed]
        elif (top and (HEADER in text or follows)) or any("❱" in line for line in inside):
            opening = f"{HEADER}:" if HEADER in text else OMITTED
            result[index : end + closed] = [*[opening] * top, *_frames(inside), *[OMITTED] * closed]
            _unwrap(result, end + closed, indent_of(lines[index]), len(text))
            index, follows = end + closed, True
            continue
        index, follows = max(end, index + 1), False
    return result


def _frames(inside: Sequence[str]) -> list[str]:
    """A long place wraps over several lines, at any character."""
    result = [OMITTED] * len(inside)
    wrapped: list[str] = []
    for index, line in enumerate([*inside, ""]):
        text = line.strip()
        marked = _MARKED.fullmatch(text)
        if text and not marked and not _CODE.match(text) and not text.startswith(("╭", "╰", "┌", "└", "+-", *_SIDES)):
            wrapped.append(text)
            continue
        # The end of a wrapped place can look like a numbered line of code, but only code follows a blank line.
        if wrapped and text[:1].isdigit() and len(wrapped) < _MAX_WRAPPED_LINES:
            wrapped.append(text)
            continue
        if len(wrapped) < _MAX_WRAPPED_LINES:
            result[index - len(wrapped) : index] = _place(wrapped)
        wrapped = []
        if marked:
            result[index] = source_line((marked[1] or "").lstrip("│| "))
    return result


def _place(wrapped: Sequence[str]) -> list[str]:
    """As many lines as went in. A syntax error's panel has a place, the code, and a pointer."""
    result = [OMITTED] * len(wrapped)
    if wrapped and wrapped[-1] == "▲" and len(wrapped) > 2:
        return [*_place(wrapped[:-2]), source_line(wrapped[-2]), OMITTED]
    if place := _PLACE.fullmatch("".join(wrapped)):
        result[0] = frame_line(*place.groups())
    return result


def _unwrap(lines: list[str], error: int, depth: int, width: int) -> None:
    """A logging handler keeps the trace in a column, and wraps the error and the link to the next one to fit it."""
    paragraph: list[int] = []
    for index in range(error, min(error + 2 * _MAX_WRAPPED_LINES, len(lines))):
        text = lines[index].strip()
        if _TOP.match(text) or (text and indent_of(lines[index]) < depth):
            return
        if not text:
            paragraph = []
            continue
        first = lines[paragraph[0]] if paragraph else ""
        overflowed = depth and paragraph and len(first) + len(text.partition(" ")[0]) >= width * len(paragraph) - 12
        if overflowed or (paragraph and any(link.startswith(first) for link in LINKS)):
            lines[paragraph[0]], lines[index] = f"{first} {text}", ""
            paragraph.append(index)
        else:
            lines[index], paragraph = lines[index][depth:].rstrip(), [index]
