"""Takes the wrapping off, layer by layer."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from sleuth.reading.stream import Stream
from sleuth.reading.unwrapping.embedded import extract
from sleuth.reading.unwrapping.known import KNOWN
from sleuth.reading.unwrapping.learned import learned_prefixes
from sleuth.reading.unwrapping.markup import unmarked
from sleuth.reading.unwrapping.prefixes import peel
from sleuth.reading.unwrapping.records import carried
from sleuth.reading.unwrapping.rendered import unrendered
from sleuth.reading.unwrapping.terminal import plain, redrawn

_MAX_LAYERS = 8
_XML_REPORT = re.compile(r"\s*+(?:<\?xml[^>]{0,200}+>\s*+)?<test(?:suite|case)")


def unwrap(text: str, numbers: Sequence[int]) -> list[Stream]:
    """The streams in `text`, whose lines have these numbers in the input."""
    lines = unrendered(plain(text)).split("\n")
    return list(_unwrapped(Stream(lines, list(numbers)), _MAX_LAYERS))


def _unwrapped(stream: Stream, layers: int) -> Iterator[Stream]:
    stream, reports = _without_xml(stream)
    yield from reports
    inner = _without_layer(stream) if layers else None
    if inner is None and "\r" in "".join(stream.lines):
        inner = [redrawn(stream)]
    if inner is not None:
        for each in inner:
            yield from _unwrapped(each, max(layers - 1, 0))
    elif stream.lines:
        stream = unmarked(stream)
        yield from (stream, *extract(stream))


def _without_layer(stream: Stream) -> list[Stream] | None:
    for prefix in chain(KNOWN.values(), learned_prefixes(stream.lines)):
        if (inner := peel(stream, prefix)) is not None:
            return inner
    return carried(stream)


def _without_xml(stream: Stream) -> tuple[Stream, list[Stream]]:
    """The text in an XML report may look wrapped, but only its format may touch it."""
    if not any("<test" in line for line in stream.lines):
        return stream, []
    rest, report, inside = stream.emptied(), stream.emptied(), False
    last = max((index for index, line in enumerate(stream.lines) if "</test" in line), default=len(stream.lines))
    for index, (number, line) in enumerate(stream.numbered()):
        inside = inside or bool(_XML_REPORT.match(line))
        is_cut_off = index > last and "</testsuite" not in stream.lines[last]
        if inside and (index <= last or is_cut_off):
            # XML reads a lone carriage return as a line's end.
            for part in line.split("\r"):
                report.add(number, part)
        else:
            rest.add(number, line)
    return rest, [report] if report.lines else []
