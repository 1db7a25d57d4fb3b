"""The contract that every format is held to, over every captured sample."""

import json
import random
import shutil

import pytest
from support import SAMPLES, read_text

from sleuth.codebase.repository import Repository
from sleuth.reading.formats import FORMATS

NAMES = sorted(path.parent.name for path in SAMPLES.glob("*/expected.json"))


def load(name, tmp_path):
    if (SAMPLES / name / "repo").is_dir():
        shutil.copytree(SAMPLES / name / "repo", tmp_path, dirs_exist_ok=True)
    expected = json.loads((SAMPLES / name / "expected.json").read_text(encoding="utf-8"))
    return (SAMPLES / name / "failure.txt").read_bytes(), expected


def essence(reading):
    return [(each.test, each.error_type, each.origin, each.fingerprint) for each in reading.failures]


def check(failure, wanted):
    """A key that is absent or null leaves its field open."""
    for key in ("error_type", "expected", "actual", "phase", "kind", "format", "test_file"):
        if wanted.get(key) is not None:
            assert getattr(failure, key) == wanted[key], key
    assert (wanted.get("message_contains") or "") in failure.message
    assert (wanted.get("test") or "") in (failure.test or "")
    if wanted.get("frame"):
        assert failure.origin, failure.frames
        assert {"path": failure.origin.path, "line": failure.origin.line} == wanted["frame"]


@pytest.mark.parametrize("name", NAMES)
def test_sample_reads_as_labelled(name, tmp_path):
    content, expected = load(name, tmp_path)
    failures = read_text(content, tmp_path).failures
    assert len(failures) == expected["failures"], failures
    if failures:
        assert failures[0].language == expected["language"]
        for failure, wanted in zip(failures, [expected, *expected.get("others", [])], strict=False):
            check(failure, wanted)


PLAIN = [name for name in NAMES if not name.startswith("wrapped-")]
NOISE = "2026-03-01 10:00:00,000 INFO request served, 0 errors\n" * 3
PASTES = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "indented": lambda text: "".join("    " + line for line in text.splitlines(keepends=True)),
    "trimmed": lambda text: "\n".join(line.rstrip() for line in text.strip("\n").split("\n")),
    "tabs as spaces": lambda text: text.replace("\t", "    "),
    "markdown": lambda text: f"It broke after the upgrade:\n\n```\n{text}\n```\n\nAny idea why?\n",
    "inside a log": lambda text: f"{NOISE}{text.rstrip()}\n{NOISE}",
}


@pytest.mark.parametrize("name", PLAIN)
def test_sample_reads_the_same_however_it_is_pasted(name, tmp_path):
    content, _ = load(name, tmp_path)
    repository = Repository(tmp_path)
    clean = essence(read_text(content, repository))
    for paste, change in PASTES.items():
        assert essence(read_text(change(content.decode()), repository)) == clean, paste


@pytest.mark.parametrize("format_", FORMATS, ids=lambda format_: format_.name)
def test_format_makes_sound_claims_on_damaged_input(format_):
    """Lines cut, dropped, repeated and mixed with other tools' never raise, and claims stay within the input."""
    texts = [(SAMPLES / name / "failure.txt").read_text(encoding="utf-8") for name in PLAIN]
    own = [text.split("\n") for text in texts if any(cue in text for cue in format_.cues)]
    assert any(claim.failure for lines in own for claim in format_.read(lines)), "it needs a sample of its own"
    chance = random.Random(format_.name)
    for _ in range(150):
        lines = chance.choice(own)
        start = chance.randrange(len(lines))
        lines = [*lines[start:], *chance.choice(texts).split("\n")[:10], *lines[: chance.randrange(len(lines))]]
        lines = [
            line[: chance.randrange(len(line) + 1)] if chance.random() < 0.1 else line
            for line in lines
            for _ in range(chance.choice((0, 1, 1, 1, 1, 1, 1, 2)))
        ]
        for claim in format_.read(lines):
            assert 0 <= claim.start < claim.end <= len(lines)
