"""Collision's layout, in which Pest and `artisan test` report tests, and `artisan` reports an exception."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.chains import chained, link
from sleuth.reading.formats.layout import dedented
from sleuth.reading.formats.php.phpunit_report import frame, with_quoted_cause, with_values
from sleuth.reading.formats.php.stack import CLASS

_HEADING = re.compile(r"(?:FAILED {1,4}+|• )(?=[A-Z]\w*+\\|\w++Test > )(\S++(?> \S++)*+)(?: {2,}+(\w++))?")
_TYPE = re.compile(CLASS)
_CALLER = re.compile(r"\d++ {2,}+(\S.*)")
_MARKED = re.compile(r"(?:➜|>) ++\d++▕(.*)")
_CODE = re.compile(r"(?:(?:➜|>) ++)?\d++▕|\+\d++ vendor frames|\d++ {2,}+\[internal\]|[\w\\]++(?:::|\()")
_TOTALS = re.compile(r"Tests: ++(?>\d++ [a-z]++, )*+\d++ [a-z]++ \(\d++ assertions?\)")
_MAX_TYPE_GAP = 12


def read(lines: Sequence[str]) -> Iterator[Claim]:
    texts = [line.strip() for line in lines]
    index = floor = 0
    while index < len(texts):
        claim = None
        if heading := _HEADING.fullmatch(texts[index]):
            claim = _test(texts, index, heading)
        elif _place(texts[index]) and any("▕" in text for text in texts[index + 1 : index + 3]):
            claim = _exception(texts, index, floor)
        elif _TOTALS.fullmatch(texts[index]):
            claim = Claim(index, index + 1, passed="passed" in texts[index] and "failed" not in texts[index])
        if claim:
            yield claim
            floor = claim.end
        index = max(index + 1, floor)


def _place(text: str) -> Frame | None:
    return frame(text[3:]) if text.startswith("at ") else None


def _test(texts: Sequence[str], start: int, heading: re.Match[str]) -> Claim:
    stop = start + 1
    while stop < len(texts) and not (_place(texts[stop]) or _ends_report(texts[stop])):
        stop += 1
    frames, end = _stack(texts, stop)
    said, error_type = texts[start + 1 : stop], heading[2]
    if not frames and stop == len(texts):
        said = said[: next((index for index, text in enumerate(said) if not text), len(said))]
        end = start + 1 + len(said)
    # Before version 7 the type has a line of its own.
    if len(said) > 2 and not said[1] and _TYPE.fullmatch(said[0]):
        error_type, said = said[0], said[1:]
    failure = with_values(chained("php", with_quoted_cause(link(error_type, dedented(said), frames)), Kind.TEST))
    return Claim(start, end, replace(failure, test=heading[1]))


def _ends_report(text: str) -> bool:
    return text.startswith(("────", "Tests: ", "```")) or bool(_HEADING.fullmatch(text))


def _exception(texts: Sequence[str], place: int, floor: int) -> Claim:
    """The type stands alone between blank lines, above the message."""
    above = range(place - 2, max(place - _MAX_TYPE_GAP, floor - 1), -1)
    start = next((index for index in above if _TYPE.fullmatch(texts[index]) and not texts[index + 1]), None)
    frames, end = _stack(texts, place)
    if start is None:
        return Claim(place, end, Failure(language="php", kind=Kind.CRASH, frames=tuple(frames)))
    return Claim(start, end, chained("php", [link(texts[start], dedented(texts[start + 1 : place]), frames)]))


def _stack(texts: Sequence[str], start: int) -> tuple[list[Frame], int]:
    """The place at `start`, with the line that its excerpt marks, and the numbered callers."""
    place = _place(texts[start]) if start < len(texts) else None
    if not place:
        return [], start
    frames, end = [place], start + 1
    for index in range(end, len(texts)):
        text = texts[index]
        if marked := _MARKED.match(text):
            frames[0] = replace(place, source=marked[1].strip())
        elif (caller := _CALLER.match(text)) and (outer := frame(caller[1])):
            frames += [outer] if (outer.file, outer.line) != (frames[-1].file, frames[-1].line) else []
        elif not text:
            continue
        elif not _CODE.match(text):
            break
        end = index + 1
    return frames, end
