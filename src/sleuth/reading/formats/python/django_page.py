"""Django's debug page: its copy-and-paste view, its plain text (which it also mails), and its table of facts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Frame, Related
from sleuth.reading.contract import Claim
from sleuth.reading.formats.python.errors import failure_of, raised

_FRAME = re.compile(r'File "([^"]++)"(?:, line (\d{1,9}),)? in (\S++)')
_OLD_SOURCE = re.compile(r"(\d{1,9})\.(?:\s++(.*))?")
_LINK = re.compile(r"(?:During handling of the|The) above exception \((.*)")
_LINK_END = re.compile(r"\)(?:, another exception occurred| was the direct cause of the following exception):$")
_TYPE = re.compile(r"Exception Type:\s*+([\w.]++)")
_LOCATION = re.compile(r"Exception Location:\s*+(.{1,400}?)(?: in (\S{1,200}?))?, line (\d{1,9})(?:, in (\S++))?")
_AFTER_VALUE = ("Exception Location:", "Request information:", "Raised during:", "Python Executable:", "```")
_MAX_GAP = 8
_MAX_VALUE_LINES = 20


def read(lines: Sequence[str]) -> Iterator[Claim]:
    texts = [line.strip() for line in lines]
    pages: list[Claim] = []
    start = 0
    for index, text in enumerate(texts[:-1]):
        if (error_type := _TYPE.match(text)) and texts[index + 1].startswith("Exception Value:"):
            first, causes, frames = _stack(texts, start, index)
            message, location, start = _value(texts, index + 1)
            error = raised(error_type[1], message, frames or location)
            # People paste the table, and then the trace of the same error.
            earlier = pages[-1].failure if pages else None
            if frames and earlier and len(earlier.frames) <= 1 and earlier.error_type == error.error_type:
                pages[-1] = replace(pages[-1], failure=None)
            pages.append(Claim(first, start, failure_of([*causes, error])))
    yield from pages


def _stack(texts: Sequence[str], start: int, stop: int) -> tuple[int, list[Related], list[Frame]]:
    """Where the trace that ends at `stop` starts, its causes, and the last error's frames. Causes have no type."""
    causes: list[Related] = []
    frames: list[Frame] = []
    first = last = start
    for index in range(start, stop):
        text = texts[index]
        frame = _FRAME.fullmatch(text)
        if text in ("Traceback:", "Traceback (most recent call last):") or (frame and index - last > _MAX_GAP):
            first, last, causes, frames = index, index, [], []
        if frame:
            frames.append(Frame(file=frame[1], line=int(frame[2]) if frame[2] else None, function=frame[3]))
        elif link := _LINK.match(text):
            causes.append(raised(None, _LINK_END.sub("", link[1]), frames))
            frames = []
        elif frames and index == last + 1 and text and not frames[-1].source:
            old = None if frames[-1].line else _OLD_SOURCE.fullmatch(text)
            frames[-1] = (
                replace(frames[-1], line=int(old[1]), source=old[2]) if old else replace(frames[-1], source=text)
            )
        else:
            continue
        last = index
    return (first, causes, frames) if frames and stop - last <= _MAX_GAP else (stop, [], [])


def _value(texts: Sequence[str], start: int) -> tuple[str, list[Frame], int]:
    """The message, the place if the table gives one, and the index after them."""
    parts = [texts[start].removeprefix("Exception Value:").strip()]
    end = start + 1
    while end < min(len(texts), start + _MAX_VALUE_LINES) and not texts[end].startswith(_AFTER_VALUE):
        if any(parts) and (not texts[end] or _TYPE.match(texts[end])):
            break
        parts.append(texts[end])
        end += 1
    message = "\n".join(parts)
    for index in range(end, min(end + 2, len(texts))):
        if place := _LOCATION.fullmatch(texts[index]):
            return message, [Frame(file=place[1], line=int(place[3]), function=place[2] or place[4])], index + 1
    return message, [], end
