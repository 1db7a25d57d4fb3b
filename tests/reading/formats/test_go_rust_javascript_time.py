"""The formats of these families stay linear on input that repeats a piece of their own samples."""

import random
import time

import pytest
from support import SAMPLES

from sleuth.failure.limits import MAX_LINE_CHARS
from sleuth.reading.formats import go, javascript, rust

TEXTS = [path.read_text(encoding="utf-8", errors="replace") for path in sorted(SAMPLES.glob("*/failure.txt"))]
FORMATS = (*go.FORMATS, *rust.FORMATS, *javascript.FORMATS)
# A linear reader takes a tenth of this at most, a quadratic one several times as much.
SECONDS = 1.0


def seconds(format_, lines):
    started = time.process_time()
    list(format_.read(lines))
    return time.process_time() - started


@pytest.mark.parametrize("format_", FORMATS, ids=lambda format_: format_.name)
def test_repeated_lines_and_long_lines(format_):
    cued = [text.split("\n") for text in TEXTS if any(cue in text for cue in format_.cues)]
    own = [lines for lines in cued if any(claim.failure for claim in format_.read(lines))]
    chance = random.Random(format_.name)
    for _ in range(12):
        lines = chance.choice(own)
        at = chance.randrange(len(lines))
        size = chance.choice((1, 2, 3))
        assert seconds(format_, lines[:at] + lines[at : at + size] * (1_500 // size)) < SECONDS, lines[at]
        cut = chance.randrange(len(lines[at]) + 1)
        long = (lines[at][:cut] + (lines[at][cut : cut + size] or " ") * MAX_LINE_CHARS)[:MAX_LINE_CHARS]
        assert seconds(format_, lines[:at] + [long] * 20 + lines[at:]) < SECONDS, long[:200]


@pytest.mark.parametrize("line", ["    at new Promise (<anonymous>)", "\t/app/main.go:3 +0x1", "   1: shop::main"])
def test_long_runs_of_half_frames(line):
    assert max(seconds(format_, [line] * 3_000) for format_ in FORMATS) < SECONDS
