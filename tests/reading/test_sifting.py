"""A long log gives the failures that its parts would give alone, at their true lines."""

import io
import json
import random
import tracemalloc

import pytest
from support import SAMPLES, read_text

from sleuth.codebase.repository import Repository
from sleuth.failure.limits import MAX_FAILURES, MAX_RECORD_BYTES, MAX_WHOLE_BYTES
from sleuth.failure.redaction import Redactor
from sleuth.reading.reader import Input, read
from sleuth.reading.sifting.cues import CueFinder
from sleuth.reading.unpacking import CHUNK_BYTES

SECRET = "Zq7" + "vT9x" + "Lm42" + "Rw8k"
TRACE = "Traceback (most recent call last):\n  File \"tax.py\", line 5, in with_tax\nKeyError: 'NO'\n"
KINDS = [
    "python-chained-cause",
    "pytest-long",
    "java-caused-by",
    "go-nil-panic",
    "go-test-json",
    "rust-compile-error",
    "wrapped-ansi-jest",
    "wrapped-docker-compose-python",
    "wrapped-json-log-python",
]


def healthy(size):
    line = "2026-03-01 10:00:00,000 INFO batch {:06} done: 250 ok, 0 failed, errors=0 exception=None\n"
    return "".join(map(line.format, range(size // len(line))))


HALF = healthy(MAX_WHOLE_BYTES * 2 // 3)


def places(reading, offset=0):
    return [(each.fingerprint, each.test, each.input.line + offset) for each in reading.failures]


def test_finder_agrees_with_a_plain_search():
    chance = random.Random(0)
    for _ in range(200):
        cues = list({bytes(chance.choices(b"abc\xe2", k=chance.randint(1, 9))) for _ in range(12)} | {b"abcd"})
        block = bytes(chance.choices(b"abc\xe2\n", k=chance.randrange(1, 400)))
        positions = {cue: [at for at in range(len(block)) if block.startswith(cue, at)] for cue in cues}
        assert dict(CueFinder(cues).find(block)) == {cue: found for cue, found in positions.items() if found}


@pytest.mark.parametrize("name", KINDS)
def test_sample_deep_in_a_log_reads_as_it_does_alone(name, tmp_path):
    text = (SAMPLES / name / "failure.txt").read_text(encoding="utf-8")
    alone, reading = read_text(text, tmp_path), read_text(HALF + text + HALF, tmp_path)
    assert alone.failures
    assert places(reading) == places(alone, HALF.count("\n"))
    assert len(reading.text) < len(text) + 5000
    assert "is long" in reading.notes[0]


@pytest.mark.parametrize("shift", [-60, -20, 0, 20])
def test_trace_across_two_blocks(shift, tmp_path):
    before = healthy(6 * CHUNK_BYTES)[: 5 * CHUNK_BYTES + shift - 1] + "\n"
    assert [each.input.line for each in read_text(before + TRACE + HALF, tmp_path).failures] == [before.count("\n") + 1]


def test_trace_in_container_records_of_a_utf16_log(tmp_path):
    lines = (HALF + TRACE + HALF).splitlines(keepends=True)
    log = "".join(json.dumps({"log": line, "stream": "stderr"}) + "\n" for line in lines)
    assert places(read_text(log.encode("utf-16"), tmp_path)) == places(read_text(TRACE, tmp_path), HALF.count("\n"))


def test_log_without_a_failure_is_searched_with_its_error_lines(tmp_path):
    errors = "".join(f"2026-03-01 10:00:00,000 ERROR no rate for order {number}\n" for number in range(50))
    reading = read_text(HALF + errors + HALF, tmp_path)
    assert reading.failures == ()
    assert reading.text == reading.prose == errors.partition("\n")[0]


def test_cue_in_endless_wordings_is_given_up_with_a_note(tmp_path):
    chance = random.Random(0)
    noise = "".join(
        f"10:00:00 INFO {''.join(chance.choices('ghijklmnop', k=90))} failed, retrying\n" for _ in range(9000)
    )
    reading = read_text(noise + TRACE + noise, tmp_path)
    assert len(reading.failures) == 1
    assert any("' failed, ' came too often" in note for note in reading.notes)


def test_trace_in_a_log_whose_every_line_names_a_source_file(tmp_path):
    chance = random.Random(0)
    names = ("".join(chance.choices("ghijklmnop", k=8)) for _ in range(8000))
    noise = "".join(f"10:00:00 INFO ({name}.java:12) {'served ' * 8}\n" for name in names)
    trace = "java.lang.IllegalStateException: no rate\n\tat com.acme.Tax.rate(Tax.java:12)\n"
    assert [each.input.line for each in read_text(noise + trace + noise, tmp_path).failures] == [8001]


def test_very_many_short_lines_are_sifted_too(tmp_path):
    reading = read_text("\n" * 500_000 + TRACE, tmp_path)
    assert [each.input.line for each in reading.failures] == [500_001]
    assert "is long" in reading.notes[0]


def test_flood_is_counted_exactly_and_hides_no_other_failure(tmp_path):
    def flood(copies):
        return "".join(f"10:00:00 ERROR request {n} failed\n" + TRACE.replace("'NO'", f"{n}") for n in range(copies))

    wrapper = "\nDuring handling of the above exception, another exception occurred:\n\n" + TRACE.replace("Key", "OS")
    chain = "10:00:00 ERROR request 1 failed\n" + TRACE.replace("'NO'", "7") + wrapper
    reading = read_text(flood(25_000) + TRACE.replace("Key", "Index") + flood(2_500) + chain + flood(2_500), tmp_path)
    assert [each.error_type for each in reading.failures] == ["KeyError"] * MAX_FAILURES + ["IndexError"]
    assert reading.failures[-1].input.line == 4 * 25_000 + 1
    assert reading.unlisted == {reading.failures[0].fingerprint: 30_001 - MAX_FAILURES}


def test_enormous_line_keeps_its_ends_and_leaks_no_half_secret(tmp_path):
    head = "x " * (MAX_RECORD_BYTES // 4 - 8) + f"token={SECRET}"
    reading = read_text(head + " 1%\r" + "." * 3 * MAX_RECORD_BYTES + "\r" + TRACE, tmp_path)
    assert [(each.error_type, each.input.line) for each in reading.failures] == [("KeyError", 1)]
    assert any("lost their middle: 1." in note for note in reading.notes)
    assert SECRET[:4] not in repr(reading)


def test_memory_does_not_grow_with_the_log_and_progress_is_told(tmp_path):
    content, told = io.BytesIO(HALF.replace(" failed,", "").encode() * 60 + TRACE.encode()), []
    tracemalloc.start()
    reading = read([Input("log", content)], Repository(tmp_path), Redactor(), lambda *state: told.append(state))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    megabytes = len(content.getvalue()) // 1024**2
    assert len(reading.failures) == 1
    assert peak < len(content.getvalue()) / 2
    assert told[-1] == ("reading megabytes", megabytes, megabytes)
