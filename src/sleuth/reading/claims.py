"""Lets every format read a stream, and settles who keeps which lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sleuth.failure.limits import MAX_LINE_CHARS
from sleuth.reading.contract import Claim, Format, Role
from sleuth.reading.formats import FORMATS
from sleuth.reading.stream import Stream


@dataclass(frozen=True, slots=True)
class Placed:
    """A claim that stands, and the stream whose lines it counts."""

    stream: Stream
    claim: Claim

    @property
    def numbers(self) -> list[int]:
        return self.stream.numbers[self.claim.start : self.claim.end]

    @property
    def first(self) -> int:
        return self.stream.numbers[self.claim.start]


def settle_streams(streams: Iterable[Stream]) -> list[Placed]:
    """The claims that stand in the streams of one input, in order of appearance.

    A trace inside one line belongs to a failure that is reported around that line. Otherwise it is a failure of its
    own, and a better reading of the line than any that took the line as it stood.
    """
    placed = [Placed(stream, claim) for stream in streams for claim in settle(stream.lines)]
    inner = [each for each in placed if each.stream.embedded]
    outer = [each for each in placed if not each.stream.embedded]
    hosts = {each.first for each in inner if each.claim.failure}
    if hosts:
        outer = [each for each in outer if not _is_misreading(each, hosts)]
        quoted = {number for each in outer for number in each.numbers}
        inner = [_captioned(each) for each in inner if each.first not in quoted]
    return sorted((*outer, *inner), key=lambda each: each.first)


def _is_misreading(placed: Placed, hosts: set[int]) -> bool:
    failure = placed.claim.failure
    if failure is None or failure.test:
        return False
    lines = placed.stream.lines[placed.claim.start : placed.claim.end]
    own_lines = sum(
        bool(line.strip()) and number not in hosts for number, line in zip(placed.numbers, lines, strict=True)
    )
    return not own_lines or (placed.first in hosts and not failure.frames)


def _captioned(placed: Placed) -> Placed:
    """A logged stack may have no heading that its format knows, but the record's message stands above it."""
    failure = placed.claim.failure
    if failure is None or failure.message or failure.error_type or placed.claim.start != 1:
        return placed
    return Placed(placed.stream, replace(placed.claim, failure=replace(failure, message=placed.stream.lines[0])))


def settle(lines: Sequence[str], formats: Iterable[Format] = FORMATS) -> list[Claim]:
    """The claims that stand, in order of appearance. A failure that touches an earlier format's lines is dropped."""
    cut = [line[:MAX_LINE_CHARS] for line in lines]
    whole_text, cut_text = "\n".join(lines), "\n".join(cut)
    taken = bytearray(len(lines))
    standing: list[Claim] = []
    for format_ in formats:
        own, text = (lines, whole_text) if format_.role is Role.REPORT else (cut, cut_text)
        if not any(cue in text for cue in format_.cues):
            continue
        claims = [
            _signed(claim, format_)
            for claim in format_.read(own)
            if not claim.failure or taken.find(1, claim.start, claim.end) < 0
        ]
        for claim in claims:
            taken[claim.start : claim.end] = b"\1" * (min(claim.end, len(lines)) - claim.start)
        standing += claims
    standing.sort(key=lambda claim: claim.start)
    first = next((claim for claim in standing if claim.failure), None)
    return [claim for claim in standing if claim is first or not claim.last_resort]


def _signed(claim: Claim, format_: Format) -> Claim:
    if claim.failure is None or claim.failure.format:
        return claim
    return replace(claim, failure=replace(claim.failure, format=format_.name))
