"""JSON records that are not one to a line, as jq prints them and as cloud consoles export them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from sleuth.failure.limits import MAX_RECORD_BYTES

Numbered = Iterator[tuple[int, str]]

_SPREAD = re.compile(r'(?:\[\s*+)?\{ *+\n\s*+"')


def one_to_a_line(lines: Numbered) -> Numbered:
    """Each record gets the number of its first line. A file that does not open in such a way is left as it is."""
    head = list(islice(lines, 3))
    opening, lines = "\n".join(text for _, text in head).lstrip(), chain(head, lines)
    if _SPREAD.match(opening):
        return _joined(lines)
    return _listed(lines) if opening.startswith('[{"') else lines


def _joined(lines: Numbered) -> Numbered:
    held: list[tuple[int, str]] = []
    closing, size = "", 0
    for number, text in lines:
        if not held:
            if text.strip() != "{":
                yield number, text
                continue
            closing, size = text.rstrip().replace("{", "}"), 0
        held.append((number, text))
        size += len(text)
        if text.rstrip(", ") == closing:
            yield held[0][0], "".join(each.strip() for _, each in held).rstrip(",")
            held = []
        elif size > MAX_RECORD_BYTES:
            yield from held
            held = []
    yield from held


def _listed(lines: Numbered) -> Numbered:
    for number, text in lines:
        records = [text]
        if text.startswith('[{"'):
            with suppress(ValueError, RecursionError):
                records = [json.dumps(each) for each in json.loads(text)]
        yield from ((number, each) for each in records)
