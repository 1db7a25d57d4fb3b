"""Lets every format read a stream, and settles who keeps which lines."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sleuth.failure.limits import MAX_LINE_CHARS
from sleuth.reading.contract import Claim, Format, Role
from sleuth.reading.formats import FORMATS


def settle(lines: Sequence[str], formats: Iterable[Format] = FORMATS) -> list[Claim]:
    """The claims that stand, in order of appearance. A failure that touches an earlier format's lines is dropped."""
    text = "\n".join(lines)
    cut = [line[:MAX_LINE_CHARS] for line in lines]
    taken = bytearray(len(lines))
    standing: list[Claim] = []
    for format_ in formats:
        if not any(cue in text for cue in format_.cues):
            continue
        claims = [
            _signed(claim, format_)
            for claim in format_.read(lines if format_.role is Role.REPORT else cut)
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
