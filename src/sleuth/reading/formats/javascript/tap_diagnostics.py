"""What follows a failed TAP test: a YAML block, comments, or indented text. Each producer has its own keys."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sleuth.failure.model import Failure, Frame, Kind, Phase
from sleuth.reading.formats.comparison import compared
from sleuth.reading.formats.javascript.failures import failed_test, failure_of
from sleuth.reading.formats.javascript.headings import heading_of
from sleuth.reading.formats.javascript.stack import frame_in, place_of
from sleuth.reading.formats.javascript.thrown import Thrown
from sleuth.reading.formats.layout import dedented, indent_of

_KEY = re.compile(r"\s*+([\w-]{1,40}):(?: ++(.*+))?$")
_NEXT = re.compile(r"\s*+(?:(?:not )?ok \d|1\.\.\d|# (?:Subtest: |tests \d))")
_COMMENT_PLACE = re.compile(r"(?:\bat|in (?:test )?file) (\S{1,500}?),? line (\d{1,9})")


@dataclass(frozen=True, slots=True)
class Diagnostics:
    end: int
    failure: Failure
    place: Frame | None = None
    is_assertion: bool = False
    """The test point is one assertion of a test, as with tape."""


def diagnostics_at(lines: Sequence[str], start: int, name: str) -> Diagnostics:
    if start < len(lines) and lines[start].strip() == "---":
        end = _yaml_end(lines, start)
        return _from_yaml(_fields(lines[start + 1 : end]), end, name)
    commented = start < len(lines) and lines[start].lstrip().startswith("#")
    end = start
    while end < len(lines) and not _NEXT.match(lines[end]):
        indented = indent_of(lines[end]) > indent_of(lines[start - 1])
        if not (lines[end].lstrip().startswith("#") if commented else indented or not lines[end].strip()):
            break
        end += 1
    if commented:
        return Diagnostics(end, _from_comments([line.lstrip()[1:] for line in lines[start:end]]))
    # Mocha prints the message, and then the stack, which begins with it again.
    stack = next((index for index in range(start, end) if heading_of(lines[index])), start)
    return Diagnostics(end, failed_test(lines[stack:end], name, None))


def _yaml_end(lines: Sequence[str], start: int) -> int:
    depth = indent_of(lines[start])
    for index in range(start + 1, len(lines)):
        if lines[index].strip() == "..." and indent_of(lines[index]) <= depth:
            return index + 1
        if lines[index].strip() and (indent_of(lines[index]) < depth or _NEXT.match(lines[index])):
            return index
    return len(lines)


def _fields(block: Sequence[str]) -> dict[str, str]:
    """The outermost keys, each with its text. Nested values stay text: they are shown, not computed with."""
    depth = indent_of(block[0]) if block else 0
    found: dict[str, list[str]] = {}
    value: list[str] = []
    for line in block:
        key = _KEY.match(line.rstrip())
        if key and indent_of(line) <= depth:
            value = found[key[1]] = [] if (key[2] or "|") in ("|", "|-", "|+", ">", ">-") else [key[2]]
        elif line.strip() != "..." or indent_of(line) > depth:
            value.append(line)
    return {key: dedented(value) for key, value in found.items()}


def _unquoted(text: str) -> str:
    return text[1:-1].replace("\\'", "'") if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`" else text


def _from_yaml(fields: dict[str, str], end: int, name: str) -> Diagnostics:
    stack = _unquoted(fields.get("stack", "")).split("\n")
    frames = [frame for line in stack if (frame := _frame(line))]
    at = _at(fields.get("at", ""))
    is_assertion = "operator" in fields and "failureType" not in fields
    heading = heading_of(stack[0]) if not is_assertion or fields["operator"] == "error" else None
    error_type = fields.get("name") or (fields.get("type") if fields.get("type", "").endswith("Error") else None)
    message = _unquoted(fields.get("error") or fields.get("message") or (heading.message if heading else name))
    thrown = Thrown(
        type=_unquoted(error_type) if error_type else heading.type if heading else None,
        lines=message.split("\n") if not fields.get("diff") else [message, *fields["diff"].split("\n")],
        frames=frames or ([at] if at else []),
        properties={"code": fields.get("code", "")},
    )
    failure = failure_of([thrown])
    expected, actual = fields.get("expected", fields.get("wanted")), fields.get("actual", fields.get("found"))
    if expected is not None and actual is not None:
        failure = replace(failure, expected=expected, actual=actual)
    if "hookFailed" in fields.get("failureType", ""):
        failure = replace(failure, phase=Phase.SETUP)
    return Diagnostics(end, failure, place_of(_unquoted(fields.get("location", ""))) or at, is_assertion)


def _frame(line: str) -> Frame | None:
    return frame_in(line) or frame_in(f"at {line.strip()}")


def _at(text: str) -> Frame | None:
    nested = _fields(text.split("\n"))
    file, line = nested.get("fileName") or nested.get("file"), nested.get("lineNumber") or nested.get("line") or ""
    if file and line.isdecimal() and len(line) < 10:
        return Frame(file=_unquoted(file), line=int(line))
    return _frame(_unquoted(text))


def _from_comments(comments: Sequence[str]) -> Failure:
    message = "\n".join(line.strip() for line in comments).strip()
    places = (place for line in comments if (place := _COMMENT_PLACE.search(line)))
    expected, actual = compared(message) or (None, None)
    return Failure(
        language="unknown",
        kind=Kind.TEST,
        message=message,
        frames=tuple(Frame(file=place[1], line=int(place[2])) for place in places),
        expected=expected,
        actual=actual,
    )
