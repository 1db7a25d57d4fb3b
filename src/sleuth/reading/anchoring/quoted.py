"""Checks what a frame says about its code (the quoted line, the function's name) against a file."""

import re
from collections.abc import Sequence

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Frame
from sleuth.failure.redaction import PLACEHOLDER

_NAME = re.compile(r"[A-Za-z_]\w+")
_MADE_UP = re.compile(
    r"(?:module|anonymous|lambda|genexpr|(?:list|dict|set)comp|locals|closure|cl?init|ctor|cctor|block|in|levels?|top"
    r"|required|rescue|ensure|async|new|as|exports|default|Object|Context|TestContext|Module|Timeout|eval|global|code"
    r"|MoveNext|invoke|invokeSuspend|TestBody|init|main|Main|func\d+|gowrap\d+|deferwrap\d+|[a-z]__\w*|h[0-9a-f]{16})"
)
_SHORTEST_PREFIX = 16


def bare_name(function: str | None) -> str | None:
    """The last name in a printed function that its author wrote, as opposed to one that the runtime made up."""
    if function and function.endswith(".<anonymous>"):
        # V8 puts the type of `this` there, which is the caller's and need not be in the file.
        return None
    text = re.sub(r"\((?!\*).*|\[.*", "", (function or "")[:300])
    names = [name for name in _NAME.findall(text.rpartition("/")[2]) if not _MADE_UP.fullmatch(name)]
    return names[-1] if names else None


def is_quoted(source: str, line: str) -> bool:
    """Whether `line` is the code that a frame quotes, allowing for spacing, a cut-off end and redaction."""
    wanted, line = "".join(source.strip().partition("\n")[0].split()), "".join(line.split())
    if wanted == line:
        return bool(wanted)
    start, *rest = PLACEHOLDER.split(wanted.removesuffix("…").removesuffix("..."))
    if rest:
        return bool(start) and line.startswith(start) and all(piece in line for piece in rest)
    return len(start) >= _SHORTEST_PREFIX and line.startswith(start)


def stands_at(frame: Frame, lines: Sequence[str]) -> bool:
    """Whether the quoted code is at the frame's line. Some runners quote only a part of it."""
    if not frame.source or not frame.line or not 0 < frame.line <= len(lines):
        return False
    line = lines[frame.line - 1]
    return is_quoted(frame.source, line) or (len(frame.source.strip()) > 8 and frame.source.strip() in line)


def places_of(source: str, lines: Sequence[str]) -> list[int]:
    """The numbers of the lines that hold the quoted code."""
    word = max(re.findall(r"\w+", PLACEHOLDER.split(source)[0].strip().partition("\n")[0]), key=len, default="")
    return [number for number, line in enumerate(lines, 1) if word in line and is_quoted(source, line)]


def moved_to(frame: Frame, path: str, repository: Repository) -> int | None:
    """The line where the quoted code is now, if it has left the printed one and there is no doubt where it went."""
    lines = repository.lines(path)
    if not frame.source or not frame.line or stands_at(frame, lines):
        return None
    places = places_of(frame.source, lines)
    if places and (name := bare_name(frame.function)):
        from sleuth.codebase.symbols import symbols_in

        spans = [each for each in symbols_in(path, repository.text(path)) if each.name.rpartition(".")[2] == name]
        inside = [place for place in places if any(span.start <= place <= span.end for span in spans)]
        if inside or spans:
            printed = frame.line
            return min(inside, key=lambda place: abs(place - printed), default=None)
    return places[0] if len(places) == 1 else None
