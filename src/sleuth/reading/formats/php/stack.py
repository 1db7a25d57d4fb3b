"""PHP's stacks, and how a chain of errors makes one failure."""

import re
from collections.abc import Sequence

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation

CLASS = r"\\?+[A-Za-z_]\w*+(?:\\[A-Za-z_]\w*+)*+(?:@anonymous)?+"
FILE = r"(?P<file>(?:[A-Za-z]:|phar:)?[^\s:\"][^:\"\n]{0,400}+)"

_NUMBER = re.compile(r"(?<!\S)#\d++ (?=\S)")
_CALL = re.compile(r"(?:(\[internal function\]|unknown file)|([^\n]{1,400}?)\((\d{1,9})\)): ([^(\n]*+)")
_XDEBUG_CALL = re.compile(r"(?<!\S)\d++\. (\S[^(\n]{0,200}+)[^\n]{0,1000}? (\S{1,400}?):(\d{1,9})$", re.MULTILINE)


def frames_of(file: str, line: int, trace: str) -> list[Frame]:
    """The frames from the place of an error outwards, given the text of its trace.

    Each entry of a trace names a place and the function called there, so a place's own function is in the entry after.
    """
    places: list[tuple[str, int] | None] = [(file, line)]
    functions: list[str | None] = []
    for function, place in _calls(trace):
        functions.append(function)
        places.append(place)
    # A built-in function throws at the place from which it was called.
    if places[1:2] == places[:1]:
        del places[0], functions[0]
    return [
        Frame(file=place[0], line=place[1], function=function)
        for place, function in zip(places, [*functions, None], strict=True)
        if place and place[1]
    ]


def _calls(trace: str) -> list[tuple[str | None, tuple[str, int] | None]]:
    """Innermost first, which is not how Xdebug lists them."""
    calls = filter(None, map(_CALL.match, _NUMBER.split(trace)[1:]))
    own = [(call[4].strip() or None, None if call[1] else (call[2], int(call[3]))) for call in calls]
    return own or [(call[1], (call[2], int(call[3]))) for call in reversed(list(_XDEBUG_CALL.finditer(trace)))]


def raised(error_type: str | None, message: str, frames: Sequence[Frame] = ()) -> Related:
    return Related(relation=Relation.WRAPPER, error_type=error_type, message=message.strip(), frames=tuple(frames))


def failure_of(chain: Sequence[Related], kind: Kind = Kind.CRASH) -> Failure:
    """One failure from the root cause and its wrappers."""
    root, *related = chain
    return Failure(
        language="php",
        kind=kind,
        error_type=root.error_type,
        message=root.message,
        frames=root.frames,
        related=tuple(related),
    )
