"""PHP's stacks, and the text that it makes of an exception."""

import re

from sleuth.failure.model import Frame, Related
from sleuth.reading.formats.chains import link

CLASS = r"\\?+[A-Za-z_]\w*+(?>\\[A-Za-z_]\w*+)*+(?>@anonymous)?+"
FILE = r"(?P<file>(?:[A-Za-z]:|phar:)?[^\s:\"][^:\"\n]{0,400}+)"

_TYPED = re.compile(rf"(?:Uncaught )?(?:exception '({CLASS})'(?: with message ')?|({CLASS})(?:: |:?$|(?= in )))")
_AT = re.compile(r"\s(?:in|at) ")
_LAST_PLACE = re.compile(rf"{FILE}:(?P<line>\d{{1,9}})")
_TRACE = re.compile(r"\s(?:Stack trace:|\[stacktrace\]|PHP Stack trace:|Call Stack:?|(?=#0 ))")
_NEXT = re.compile(r"\{main\}\s++Next ")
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


def thrown(text: str) -> list[Related]:
    """An exception as PHP turns it to text: the root cause, then `Next` and each wrapper."""
    chain = []
    for part in _NEXT.split(text):
        typed, (head, trace) = _TYPED.match(part), head_and_trace(part)
        if not typed or not (placed := split_place(head[typed.end() :])):
            break
        message = placed[0].removesuffix("'") if typed[1] else placed[0].removesuffix(" and defined")
        chain.append(link(typed[1] or typed[2], message, frames_of(*placed[1:], trace)))
    return chain


def head_and_trace(text: str) -> tuple[str, str]:
    trace = _TRACE.search(text)
    return (text[: trace.start()], text[trace.end() :]) if trace else (text, "")


def split_place(head: str) -> tuple[str, str, int] | None:
    """The message, and the file and line that end it. The message may name other places."""
    for word in reversed(list(_AT.finditer(head))):
        if place := _LAST_PLACE.match(head, word.end()):
            return head[: word.start()], place["file"], int(place["line"])
    return None
