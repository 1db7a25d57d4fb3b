"""Where an exception's message ends. Python prints nothing to mark it, so what follows has to tell."""

import re
from collections.abc import Sequence

from sleuth.reading.formats.layout import indent_of
from sleuth.reading.formats.python.errors import LINKS, names_error

LOG_LINE = re.compile(
    r"\W{0,2}(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d|\d\d/\w{3}/\d{4}|\d{1,3}(?:\.\d{1,3}){3}\b|[IWEF] ?\d{4}"
    r"|(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)\b)"
)
_OTHER_OUTPUT = re.compile(
    r"```|~~~|>>>|[$#>%] |##\[|In \[|PS \w:|\(\S{1,40}\) |\S{1,40}@\S{1,80}[:$ ]|[-=_*]{5}|</|\{\"|\[end of output"
    r"|make(?:\[\d++\])?: |npm |[Ee]rror: |Process (?:finished|exited|\w++-\d)|[Ee]xit (?:code|status)|Sentry is"
    r"|Exception (?:in|ignored) |Task exception |Fatal Python|Call stack:|panic: |\S{1,200}: line \d|\S{1,200}:\d++:"
)
_ELABORATION = re.compile(r"\[(?:SQL|parameters):|\(Background on|(?:DETAIL|HINT|LINE \d++):|For (?:more|further) info")
_PROSE = re.compile(
    r"(?:I|We|My|Our|This|The|It|Here|There|When|But|So|Any|What|Why|How|Thanks|Steps to|Expected [Bb]ehav)\b"
)
_NEXT_TRACE = re.compile(r'File "|\+[-+]{4}|\+-\+-')
_MAX_LINES = 60


def message_end(lines: Sequence[str], error: int, *, logged: bool = False) -> int:
    """The index after the message and notes that start at line `error`.

    After a trace that was `logged` the program goes on printing, so a line needs a sign that it belongs.
    """
    stop = _limit(lines, error)
    if stop < len(lines) and lines[stop].lstrip().startswith((*LINKS, "+-")):
        return stop
    end, depth = error + 1, indent_of(lines[error])
    first = lines[error].rstrip()
    unfinished = first.endswith(":") or "validation error" in first
    for index in range(end, stop):
        text = lines[index].strip()
        if not text:
            continue
        if not _ELABORATION.match(text):
            if LOG_LINE.match(text) or _OTHER_OUTPUT.match(text) or names_error(text):
                break
            if _PROSE.match(text) and not unfinished and indent_of(lines[index]) <= depth:
                break
            if index > end and not (unfinished and end == error + 1):
                break
            if logged and not unfinished and indent_of(lines[index]) <= depth:
                break
        end = index + 1
    return end


def message_text(first: str, rest: Sequence[str], depth: int) -> str:
    """The message, without the indentation of its error line or the quotes that close a worker process's trace."""
    following = (line[min(depth, indent_of(line)) :].rstrip() for line in rest if line.strip() != '"""')
    return "\n".join((first, *following)).strip()


def _limit(lines: Sequence[str], error: int) -> int:
    stop = min(len(lines), error + _MAX_LINES)
    for index in range(error + 1, stop):
        text = lines[index].lstrip()
        if text.startswith(LINKS) or _NEXT_TRACE.match(text) or "Traceback (most recent call last)" in text:
            return index
    return stop
