"""Errors of gcc and clang. The templates and macros that led to one are its frames; its notes are context."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.native.frames import SOURCE_SUFFIX, frame, language_of

_STANDARD_HEADER = r"[^:]{0,300}/(?:c\+\+|include)/[^:]{1,120}+"
_FILE = rf"(?P<file>(?:[A-Za-z]:)?(?:[^:]{{1,500}}{SOURCE_SUFFIX}|{_STANDARD_HEADER})|<source>)"
_PLACE = rf"{_FILE}:(?P<line>\d{{1,9}})(?::(?P<column>\d{{1,9}}))?"
_DIAGNOSTIC = re.compile(
    rf"{_PLACE}: (?:(?P<severity>(?:fatal )?error|warning|note): | ++(?=(?:recursively )?required|in ))(?P<message>.*)"
)
_INCLUDE = re.compile(rf"(?:In file included )?from {_PLACE}[:,]$")
_SCOPE = re.compile(rf"{_FILE}: (?:In [a-z ]{{1,40}}+(?:[‘'`](?P<function>.*)[’'])?|At (?:top level|global scope)):$")
_DRIVER = re.compile(
    r"(?:\S{0,200}[/-])?(?:cc1|cc1plus|gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-\d++|\.exe)?: (?:fatal )?error: (.*)"
)
_FOLLOW_UP = re.compile(r"linker command failed|no input files|too many errors")
_TAG = re.compile(r"^(?:\[(?:build|ERROR)\] |cargo:warning=|❌ ++)")
_GUTTER = re.compile(r"(\d{1,9}|\+{3})? *+\|(.*)")
_CARET = re.compile(r"[ ~]*+\^[ ~^]*+$")
_LEADS_HERE = re.compile(r"in (?:expansion of macro|instantiation of)|.*requested here$")
_MAX_NOTES = 12


@dataclass(slots=True)
class _Error:
    start: int
    end: int
    message: str
    frames: list[Frame]
    includes: list[Frame]
    notes: list[Related] = field(default_factory=list)


def read(lines: Sequence[str]) -> Iterator[Claim]:
    """An error in a header is printed again for each file that includes it."""
    texts = [_TAG.sub("", line.strip()) for line in lines]
    seen = set()
    for error in _errors(texts):
        key = error.message, tuple((each.file, each.line, each.column) for each in error.frames[:1])
        yield Claim(error.start, error.end, None if key in seen else _failure(error))
        seen.add(key)


def _errors(texts: Sequence[str]) -> list[_Error]:
    errors: list[_Error] = []
    current: _Error | None = None
    required: list[Frame] = []
    includes: list[Frame] = []
    scope: re.Match[str] | None = None
    for index, text in enumerate(texts):
        if ":" not in text:
            continue
        if include := _INCLUDE.match(text):
            # gcc lists the includes from the innermost, under one heading; clang from the outermost.
            includes.insert(0 if text.startswith("In") else len(includes), _frame(include))
        elif found := _SCOPE.match(text):
            scope, required = found, []
        elif (driver := _DRIVER.match(text)) and not _FOLLOW_UP.match(driver[1]):
            errors.append(_Error(index, index + 1, driver[1], [], []))
        elif diagnostic := _DIAGNOSTIC.match(text):
            source, end = _quoted(texts, index, diagnostic["line"])
            place, severity = replace(_frame(diagnostic), source=source), diagnostic["severity"]
            if not severity:
                required.append(place)
                continue
            if severity == "note":
                if current:
                    _annotate(current, place, diagnostic["message"], end)
            elif severity == "warning":
                current, required = None, []
            else:
                function = scope["function"] if scope and scope["file"] == place.file else None
                place = replace(place, function=frame(None, None, function).function)
                current = _Error(index, end, diagnostic["message"], [place, *required[:_MAX_NOTES]], includes)
                errors.append(current)
            includes = []
    return errors


def _annotate(error: _Error, place: Frame, message: str, end: int) -> None:
    error.end = end
    if _LEADS_HERE.match(message):
        if place not in error.frames[-_MAX_NOTES:]:
            error.frames.append(place)
    elif len(error.notes) < _MAX_NOTES and "reported only once" not in message:
        error.notes.append(Related(relation=Relation.CONTEXT, message=message.strip(), frames=(place,)))


def _frame(match: re.Match[str]) -> Frame:
    return frame(match["file"], match["line"], column=match["column"])


def _quoted(texts: Sequence[str], index: int, line: str) -> tuple[str | None, int]:
    """The line of code under a diagnostic, and the index after the excerpt."""
    if index + 2 < len(texts) and _CARET.match(texts[index + 2]) and not _GUTTER.match(texts[index + 1]):
        return texts[index + 1], index + 3
    source, end = None, index + 1
    while end < len(texts) and (gutter := _GUTTER.match(texts[end])):
        source = gutter[2].strip() if gutter[1] == line else source
        end += 1
    return source, end


def _failure(error: _Error) -> Failure:
    included = Related(relation=Relation.CONTEXT, message="included from", frames=tuple(error.includes))
    return Failure(
        language=language_of((*error.frames, *error.includes), "cpp" if "::" in error.message else "c"),
        kind=Kind.COMPILE,
        message=error.message.strip(),
        frames=tuple(error.frames),
        related=(*error.notes, included) if error.includes else tuple(error.notes),
    )
