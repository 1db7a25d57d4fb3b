"""What a failed Go test logged: which entry is the failure, its place, and the values that it compared."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.formats.comparison import compared
from sleuth.reading.formats.go import crashes
from sleuth.reading.formats.layout import dedented, indent_of

# Go 1.14 alone put the test's name first.
_ENTRY = re.compile(r"\s*+(?:(?:Test|Benchmark)\S*+ )?((?:[A-Za-z]:)?[^\s:]{1,500}?\.(?:go|s)):(\d{1,9}):(?: (.*+))?$")
_TESTIFY_FIELD = re.compile(r"\s*+(Error Trace|Error|Test|Messages):\s*+(.*+)")
_TESTIFY_PLACE = re.compile(r"(.{1,500}\.go):(\d{1,9})$")
_CALL_WANT = re.compile(r" = (.{1,500}?)[,;]? (?:want|wanted|expected):? (.++)")
_EXAMPLE = re.compile(r"got:\n(.*?)\n?want(?: \(unordered\))?:\n(.*)", re.DOTALL)
_GOMEGA = re.compile(r"Expected\n\s++(?:<.{1,80}?>: )?(.++)\nto (?:equal|be .{1,24})\n\s++(?:<.{1,80}?>: )?(.++)")
# `t.Log` and `t.Error` print alike, so the wording has to tell them apart.
_CHECK = re.compile(r"Error Trace:|\b(?:want|wanted|expected|unexpected|mismatch|panic|panicked)\b|race detected", re.I)
_COMPLAINT = re.compile(r"\b(?:got|err|error|fail|failed|should|must|not|cannot|wrong|invalid|timed out)\b|!=", re.I)
_MAX_EXAMPLE_CHARS = 2_000
_MAX_SIBLINGS = 10


def logged_failure(output: Sequence[str]) -> Failure:
    """The first entry that reads as a failed check, or else the last one, since `t.Fatal` ends the test."""
    entries = _entries(output)
    if not entries:
        return _unplaced(dedented(output))
    failed = (
        [entry for entry in entries if _CHECK.search(entry[1])]
        or [entry for entry in entries if _COMPLAINT.search(entry[1])]
        or entries[-1:]
    )
    first, *rest = (_failure(*entry) for entry in failed[: _MAX_SIBLINGS + 1])
    siblings = (Related(relation=Relation.SIBLING, message=each.message, frames=each.frames) for each in rest)
    return replace(first, related=(*first.related, *siblings))


def has_failed_check(output: Sequence[str]) -> bool:
    return any(_CHECK.search(text) for _, text in _entries(output))


def _entries(output: Sequence[str]) -> list[tuple[Frame, str]]:
    blocks: list[tuple[re.Match[str], list[str]]] = []
    depth: int | None = None
    for line in output:
        if depth is not None and (indent_of(line) > depth or not line.strip() or _TESTIFY_FIELD.match(line)):
            blocks[-1][1].append(line)
        elif entry := _ENTRY.match(line):
            blocks.append((entry, []))
            depth = indent_of(line)
        else:
            depth = None
    return [
        (Frame(file=entry[1], line=int(entry[2])), f"{entry[3] or ''}\n{dedented(rest)}".strip())
        for entry, rest in blocks
    ]


def _unplaced(text: str) -> Failure:
    """An example prints its output and the wanted one, and no place."""
    example = _EXAMPLE.match(text[:_MAX_EXAMPLE_CHARS])
    expected, actual = (example[2], example[1]) if example else (None, None)
    return Failure(language="go", kind=Kind.TEST, message=text, expected=expected, actual=actual)


def _failure(place: Frame, text: str) -> Failure:
    lines = text.split("\n")
    crash = next((claim.failure for claim in crashes.read(lines) if claim.failure and claim.failure.frames), None)
    if crash and crash.error_type:
        return replace(crash, kind=Kind.TEST)
    frames: tuple[Frame, ...] = (place,)
    if "Error Trace:" in text:
        fields = _testify_fields(lines)
        places = (_TESTIFY_PLACE.match(line.strip()) for line in fields.get("Error Trace", []))
        frames = tuple(Frame(file=each[1], line=int(each[2])) for each in places if each) or frames
        said = (line.strip() for name in ("Error", "Messages") for line in fields.get(name, []))
        text = "\n".join(said).strip() or text
    expected, actual = _values(text) or (None, None)
    return Failure(language="go", kind=Kind.TEST, message=text, frames=frames, expected=expected, actual=actual)


def _testify_fields(lines: Sequence[str]) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines:
        field = _TESTIFY_FIELD.match(line)
        if field and field[1] not in fields:
            current = fields[field[1]] = [field[2]]
        else:
            current.append(line)
    return fields


def _values(text: str) -> tuple[str, str] | None:
    text = text[:_MAX_EXAMPLE_CHARS]
    if pair := compared(text):
        return pair
    reversed_pair = _CALL_WANT.search(text) or _GOMEGA.match(text)
    return (reversed_pair[2], reversed_pair[1]) if reversed_pair else None
