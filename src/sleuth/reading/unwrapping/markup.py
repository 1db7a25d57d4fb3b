"""What issue trackers and web pages do to a paste: fences, tags, entities and lost line breaks."""

import html
import re

from sleuth.reading.stream import Stream
from sleuth.reading.unwrapping.frames import AT_FRAME, PYTHON_FRAME

_FENCE = "```"
_BLOCK_TAG = r"</?(?:pre|code|details|blockquote)>|\{noformat\}|\{code(?::[\w=|.]{1,40}+)?\}"
_OPENING = re.compile(
    rf" {{0,3}}+(?:(?>{_BLOCK_TAG})++|`{{3,}}+(?![\w+#-]{{0,20}}+\s*+$)"
    r"|`{1,2}+(?=[^`]*+$)(?=Traceback |panic: |thread '|Exception in |Uncaught |[\w.]{0,100}(?:Error|Exception)\b))"
)
_CLOSING = re.compile(rf"(?:(?:{_BLOCK_TAG}){{1,4}}|(?<![`\s])```)$")
_ESCAPED = re.compile(
    r"File &(?:quot|#34);|&lt;(?:module|anonymous|init|lambda)&gt;|&nbsp; ?(?:&nbsp;)?(?:at|File) "
    r"|<br ?/?>\s{0,8}+(?:&nbsp;|at |File |#\d)|</b> on line <b>"
)
_BREAK = re.compile(r"<br ?/?>")
_EMPHASIS = re.compile(r"</?b>")
_ENTITY = re.compile(r"&(?:lt|gt|quot|apos|amp|nbsp|#\d{2,4}|#x[0-9a-fA-F]{2,4});")

_TWO_AT_FRAMES = re.compile(rf"\s{AT_FRAME}(?: ~?\[[^\]]{{0,120}}+\])?\s{{1,40}}+at \S")
_BEFORE_AT_LINE = re.compile(rf"(?<=\S)[ \t]++(?={AT_FRAME}|\.\.\. \d++ (?:more|common)|(Caused by: ))")
_PYTHON_FRAME = re.compile(rf"[ \t]{PYTHON_FRAME}")
_PYTHON_BREAK = re.compile(
    rf"(?<=\S)[ \t]++(?:(?P<frame>{PYTHON_FRAME}(?:, in \S++)?)"
    r"|(?<!raise )(?<!except )(?P<margin>Traceback \(most recent call last\):|During handling of the above |The above "
    r"exception was |[\w.]{0,100}(?:Error|Exception|Exit|Interrupt|DoesNotExist)(?::|$)))"
)
_TRACEBACK = "Traceback (most recent call last):"


def unmarked(stream: Stream) -> Stream:
    """A fence that shares its line with the output gets a line of its own, where it still ends a message."""
    text = "\n".join(stream.lines)
    escaped = bool(("&" in text or "<b" in text) and _ESCAPED.search(text))
    if not (escaped or "`" in text or "</" in text or "{code" in text or "{noformat" in text):
        return stream
    result, inline = stream.emptied(), False
    for number, line in stream.numbered():
        if opening := _OPENING.match(line):
            result.add(number, _FENCE)
            line, inline = line[opening.end() :], opening[0].count("`") in (1, 2)
        if inline and line.endswith("`"):
            line, inline = line.rstrip("`") + _FENCE, False
        closing = _CLOSING.search(line, max(len(line) - 60, 0))
        is_closed = closing and (closing.start() or not line.startswith("`"))
        line = line[: closing.start()] if closing and is_closed else line
        if line or not (opening or is_closed):
            for part in _unescaped(line) if escaped else [line]:
                result.add(number, part)
        if is_closed:
            result.add(number, _FENCE)
    return result


def _unescaped(line: str) -> list[str]:
    parts = _BREAK.split(_EMPHASIS.sub("", line))
    if len(parts) > 1 and not parts[-1].strip():
        parts.pop()
    return [_ENTITY.sub(_character, part) for part in parts]


def _character(entity: re.Match[str]) -> str:
    character = html.unescape(entity[0])
    return character if character.isprintable() else " "


def unflattened(line: str) -> list[str] | None:
    """The lines of a trace that a chat, a form or a log shipper joined with spaces."""
    if _TRACEBACK in line and _PYTHON_FRAME.search(line):
        return _PYTHON_BREAK.sub(_python_break, line).split("\n")
    if line.count("at ") > 1 and _TWO_AT_FRAMES.search(line):
        return _BEFORE_AT_LINE.sub(lambda match: "\n" if match[1] else "\n    ", line).split("\n")
    return None


def _python_break(match: re.Match[str]) -> str:
    if match["frame"]:
        follows = _PYTHON_BREAK.match(match.string, match.end()) or match.end() == len(match.string)
        return f"\n  {match['frame']}" + ("" if follows else "\n   ")
    return f"\n{match['margin']}"
