"""The text of the page that Rails shows for an error in development."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Frame
from sleuth.reading.contract import Claim
from sleuth.reading.formats.chains import chained
from sleuth.reading.formats.ruby import stack

_TITLE = re.compile(rf"({stack.CONSTANT}) in {stack.CONSTANT}#\w++")
_TEMPLATE = re.compile(r"Showing (.{1,400}) where line #(\d{1,9}) raised:")
_AFTER_MESSAGE = ("Extracted source", "Rails.root:", "Application Trace")
_MAX_MESSAGE_LINES = 12
_MAX_LINES_BEFORE_TRACE = 50


def read(lines: Sequence[str]) -> Iterator[Claim]:
    texts = [line.strip() for line in lines]
    end = 0
    for index, text in enumerate(texts):
        if index >= end and (title := _TITLE.fullmatch(text)) and (claim := _page(texts, index, title[1])):
            yield claim
            end = claim.end


def _page(texts: Sequence[str], start: int, error_type: str) -> Claim | None:
    below = range(start + 1, min(start + _MAX_MESSAGE_LINES, len(texts)))
    stop = next((index for index in below if texts[index].startswith(_AFTER_MESSAGE)), None)
    if stop is None:
        return None
    said = texts[start + 1 : stop]
    template = next(filter(None, map(_TEMPLATE.fullmatch, said)), None)
    frames, end = _trace(texts, stop)
    if template and not frames:
        frames = [Frame(file=template[1], line=int(template[2]))]
    message = "\n".join(text for text in said if not _TEMPLATE.fullmatch(text))
    return Claim(start, end, chained("ruby", [stack.raised(error_type, message, frames)]))


def _trace(texts: Sequence[str], start: int) -> tuple[list[Frame], int]:
    """The frames that follow the excerpt of source, if they were copied too."""
    frames: list[Frame] = []
    end = start + 1
    for index in range(end, len(texts)):
        if frame := stack.frame(texts[index]):
            frames.append(frame)
            end = index + 1
        elif frames or index - start > _MAX_LINES_BEFORE_TRACE or _TITLE.fullmatch(texts[index]):
            break
    return frames, end
