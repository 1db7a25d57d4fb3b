"""Learns a logger's prefix from the frames that it stands before. No list could hold every logger's layout."""

import re
from collections.abc import Iterator, Sequence

from sleuth.reading.unwrapping.frames import frame_in
from sleuth.reading.unwrapping.prefixes import Matches, Prefix, body

_MAX_PREFIX_CHARS = 240
_MAX_ATTEMPTS = 12
_NEIGHBOURHOOD = 12

_OWN_GUTTER = re.compile(
    r"[\W_]{0,40}(?:E|INTERNALERROR|\[(?:ERROR|INFO|WARNING|WARN)\]|\[xUnit\.net [^\]]*+\]"
    r"|PHP|\d++|stack|Error Trace)?[\W_]*+$"
)
_LEVEL = (
    r"TRACE|DEBUG|INFO|NOTICE|WARNING|WARN|ERROR|SEVERE|CRITICAL|FATAL|[Ii]nfo|[Ww]arn(?:ing)?|[Ee]rror|std(?:out|err)"
)
_PART = re.compile(
    rf"(?P<source>(?:(?<=rank)|(?<=pid[= ])|(?<=[Ww]orker[-_ ])|(?<=[Tt]hread-)|(?<=exec-))\d++|(?<=\[)\d++(?=\]))"
    rf"|(?P<level>\b(?:{_LEVEL})\b)|(?P<id>\b(?=[a-f]{{0,7}}\d)[0-9a-f]{{8,}}+(?>-[0-9a-f]{{4,}}+)*+\b)"
    r"|(?P<number>\d++)|(?P<space>[ \t]++)|.",
)
_ANY = {"level": rf"(?:{_LEVEL})", "id": r"[0-9a-f-]{8,64}+", "number": r"\d{1,20}+", "space": r"[ \t]{1,60}+"}


def learned_prefixes(lines: Sequence[str]) -> Iterator[Prefix]:
    """Each is on a frame and on a line near it that is none, such as the trace's heading."""
    tried: set[str] = set()
    for index, line in enumerate(lines):
        frame = frame_in(line)
        if not frame or not (text := line[: frame.start()].rstrip()) or not _may_be_prefix(text, frame):
            continue
        shape = _shape(text)
        if shape in tried:
            continue
        tried.add(shape)
        near = lines[max(index - _NEIGHBOURHOOD, 0) : index + _NEIGHBOURHOOD]
        found = [match for match in map(re.compile(shape).match, near) if match]
        if any(not frame_in(match.string) for match in found) and _has_neighbour(shape, lines, index):
            is_spaced = all(body(match)[0].isspace() for match in found if body(match))
            yield Prefix(re.compile(shape + (r"[ \t]?" if is_spaced else "")), _beside_a_frame)
        if len(tried) == _MAX_ATTEMPTS:
            return


def _may_be_prefix(text: str, frame: re.Match[str]) -> bool:
    if len(text) > _MAX_PREFIX_CHARS or _OWN_GUTTER.match(text) or '{"' in text or frame_in(text):
        return False
    gap = frame.string[len(text) : frame.start()]
    return gap not in ("", " ") or text.endswith((":", "]", "|", ">", "-", ")", "!"))


def _shape(text: str) -> str:
    """A pattern for the same prefix at another time and level. Its first process or thread number is the source."""
    parts, named = [], False
    for part in _PART.finditer(text):
        if part.lastgroup == "source":
            parts.append(_ANY["number"] if named else f"(?P<source>{_ANY['number']})")
            named = True
        else:
            parts.append(_ANY[part.lastgroup] if part.lastgroup else re.escape(part[0]))
    return "".join(parts) + ("" if named else "(?P<source>)")


def _has_neighbour(shape: str, lines: Sequence[str], index: int) -> bool:
    return sum(map(bool, map(re.compile(shape).match, lines[max(index - 3, 0) : index + 4]))) > 1


def _beside_a_frame(matches: Matches) -> Matches:
    """The logger's ordinary entries keep their prefix, which is what sets them apart from a trace's last line."""
    confirmed: list[re.Match[str] | None] = [None] * len(matches)
    done = 0
    for index, match in enumerate(matches):
        if match and (frame_in(match.string) or body(match).startswith(("  ", "\t"))):
            start, done = max(index - _NEIGHBOURHOOD, done), index + _NEIGHBOURHOOD
            confirmed[start:done] = matches[start:done]
    return confirmed
