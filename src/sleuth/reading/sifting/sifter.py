"""Gathers the lines around each hit into excerpts of a size that can be read at once."""

import re
from collections.abc import Iterator

from sleuth.failure.limits import MAX_RECORD_BYTES, MAX_WHOLE_BYTES
from sleuth.reading.claims import settle_streams
from sleuth.reading.decoding import decode
from sleuth.reading.excerpt import Passages
from sleuth.reading.formats import FORMATS
from sleuth.reading.sifting.blocks import blocks
from sleuth.reading.sifting.cues import count_lines
from sleuth.reading.sifting.hits import WIDE, Hits
from sleuth.reading.sifting.repeats import Repeats
from sleuth.reading.unpacking import Chunks
from sleuth.reading.unwrapping.unwrap import unwrap

_TRIAL_BEFORE, _TRIAL_AFTER = 600, 1200
# A logger that prints its caller makes `.java:` or `js:` useless, but does not indent its lines as a stack does.
_FRAME_CUES = ("\tat ", "   at ")
_CUE_DISTANCE = 3
_BLANK_RUN = re.compile(rb"(?<=\n)(\n{8,}+)")
_EXCERPT_BYTES = MAX_WHOLE_BYTES // 2


class Sifter:
    """For one long input."""

    def __init__(self, name: str, repeats: Repeats, notes: list[str]) -> None:
        self._name = name
        self._repeats = repeats
        self._notes = notes
        self._hits = Hits({*_FRAME_CUES, *(cue for each in FORMATS for cue in each.cues)}, _is_read)
        self._cut_lines = 0

    def excerpts(self, chunks: Chunks) -> Iterator[Passages]:
        """An excerpt ends at a gap, or failing that where no cue is near, so that a failure is not cut in two."""
        excerpt, kept = Passages(), 0
        for number, lines in self._passages(chunks):
            if excerpt.size >= _EXCERPT_BYTES and number != excerpt.next_number:
                yield excerpt
                excerpt = Passages()
            elif excerpt.size >= 2 * _EXCERPT_BYTES:
                following = excerpt.hand_over()
                yield excerpt
                excerpt = following
            excerpt.add(number, lines)
            kept += lines.count(b"\n")
        yield excerpt
        self._note(kept, excerpt.next_number - 1)

    def _passages(self, chunks: Chunks) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines, each with its first line's number. A log's two ends say what ran and how it ended."""
        unread, number, owed = b"", 1, WIDE
        for block in map(self._repeats.remove, blocks(chunks, self._count_cut)):
            data, start = unread + block, len(unread)
            spans = [(start + hit - margin, start + hit + margin + 1) for hit, margin in self._hits.find(block)]
            position = 0
            for first, last in _merged([*spans, (0, owed)] if owed > 0 else spans):
                first = max(_line_start(data, first), position)
                end, owed = _line_end(data, last), last - len(data)
                if end > first:
                    number += count_lines(data, position, first)
                    yield from _without_blank_runs(number, data[first:end])
                    number += count_lines(data, first, end)
                    position = end
            rest = max(_line_start(data, len(data) - WIDE), position)
            number += count_lines(data, position, rest)
            unread = data[rest:]
        if unread:
            yield number, unread

    def _count_cut(self) -> None:
        self._cut_lines += 1

    def _note(self, kept: int, total: int) -> None:
        if kept < total:
            self._notes.append(
                f"'{self._name}' is long: of its {total:,} lines, the {kept:,} that might hold a failure were read."
            )
        if self._cut_lines:
            megabytes = MAX_RECORD_BYTES // 1024**2
            self._notes.append(f"Lines over {megabytes} MB in '{self._name}' lost their middle: {self._cut_lines:,}.")
        if abandoned := self._hits.abandoned:
            self._notes.append(
                f"{', '.join(map(repr, abandoned))} came too often in '{self._name}' to be followed up everywhere; "
                "a failure with no other mark may have been missed."
            )


def _is_read(block: bytes, position: int) -> bool:
    """Whether a failure or a passed run is reported at that position. Nothing of this trial reading is kept."""
    start = _line_start(block, position - _TRIAL_BEFORE)
    text = decode(block[start : _line_end(block, position + _TRIAL_AFTER)])[0]
    number = block.count(b"\n", start, position)
    return any(
        each.numbers[0] - _CUE_DISTANCE <= number <= each.numbers[-1] + _CUE_DISTANCE
        for each in settle_streams(unwrap(text, range(text.count("\n") + 1)))
        if each.claim.failure or each.claim.passed
    )


def _without_blank_runs(number: int, lines: bytes) -> Iterator[tuple[int, bytes]]:
    """The copies of a trace that were counted have left such runs."""
    for index, part in enumerate(_BLANK_RUN.split(lines)):
        if part and index % 2 == 0:
            yield number, part
        number += part.count(b"\n")


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _line_start(data: bytes, position: int) -> int:
    return data.rfind(b"\n", 0, max(position, 0)) + 1


def _line_end(data: bytes, position: int) -> int:
    return data.find(b"\n", position - 1) + 1 or len(data)
