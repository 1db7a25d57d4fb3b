"""rustc's errors, in its human and short forms, and the errors of Cargo that stop a build."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.layout import indent_of
from sleuth.reading.formats.rust.backtrace import PLACE, frame_of

_ERROR = r"error(?:\[(?P<code>E\d{4})\])?: (?P<message>.++)"
_HUMAN = re.compile(rf"\s*+{_ERROR}")
_SHORT = re.compile(rf"\s*+(?P<file>\S{{1,500}}?\.rs):(?P<line>\d{{1,9}}):(?P<column>\d{{1,9}}): {_ERROR}")
_ARROW = re.compile(rf"\s*+(?:-->|:::) {PLACE}\s*+$")
_NOTE = re.compile(r"\s*+(?:note|help): (.*+)")
_BODY = re.compile(r"\s*+(?:\d*+ *+\||\d++ [-+~]|= |\.\.\.|--> |::: |note: |help: )")
_SOURCE = re.compile(r"\s*+(\d{1,9}) *+\| (?:[|/] )?(.*+)")
_LABEL = re.compile(r"\s*+\|[ |_-]*+\^++[ ^-]*+(\S.*+)")
_REMARK = re.compile(r"\s*+= (?:note|help): (.*+)")
_TOOLING = re.compile(
    r"linking with `|linker `|failed to (?:select a version|parse (?:manifest|lock file)|load manifest|get `)"
    r"|failed to load source|no matching package|could not find `Cargo\.toml`|package `.{1,200}` cannot be built"
    r"|rustc [\d.]{1,12} is not supported|internal compiler error"
)
_SUMMARY = re.compile(r"[Cc]ould not compile `|failed to run custom build command")
_RUST_FILES = (".rs", "Cargo.toml")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    seen: set[Failure] = set()
    summaries: list[Claim] = []
    index = 0
    while index < len(lines):
        claim = _error_at(lines, index) if "error" in lines[index] else None
        index = claim.end if claim else index + 1
        if not claim or not claim.failure:
            continue
        if _SUMMARY.match(claim.failure.message):
            summaries.append(claim)
        else:
            # A file is compiled once for each target, and so is each of its errors.
            yield replace(claim, failure=None) if claim.failure in seen else claim
            seen.add(claim.failure)
    if summaries and not seen and not any("panicked at " in line for line in lines):
        yield from summaries


def _error_at(lines: Sequence[str], start: int) -> Claim | None:
    if short := _SHORT.match(lines[start]):
        return Claim(start, start + 1, _failure(short["code"], short["message"], (frame_of(short),)))
    heading = _HUMAN.match(lines[start])
    if not heading:
        return None
    if _TOOLING.match(heading["message"]) or _SUMMARY.match(heading["message"]):
        return _tooling(lines, start, heading["message"])
    end = start + 1
    while end < len(lines) and _is_body(lines[end], lines[start]):
        end += 1
    (_, own), *notes = _parts(lines[start + 1 : end])
    frames = _frames(own)
    if not heading["code"] and not (frames and (frames[0].file or "").endswith(_RUST_FILES)):
        return None
    labels = (found[1] for line in own if (found := _LABEL.match(line) or _REMARK.match(line)))
    failure = _failure(heading["code"], "\n".join([heading["message"], *labels]), frames)
    context = (Related(relation=Relation.CONTEXT, message=text, frames=_frames(body)) for text, body in notes)
    return Claim(start, end, replace(failure, related=tuple(context)))


def _is_body(line: str, heading: str) -> bool:
    deeper = bool(line.strip()) and indent_of(line) > indent_of(heading)
    return bool(_BODY.match(line)) or (deeper and not _HUMAN.match(line))


def _parts(body: Sequence[str]) -> list[tuple[str, list[str]]]:
    """The error's own lines, then each note's."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    for line in body:
        if note := _NOTE.match(line):
            parts.append((note[1], []))
        else:
            parts[-1][1].append(line)
    return parts


def _frames(body: Sequence[str]) -> tuple[Frame, ...]:
    """The place of the error, then those of the macro calls that led there."""
    frames: list[Frame] = []
    for line in body:
        if arrow := _ARROW.match(line):
            frames.append(frame_of(arrow))
        elif frames and not frames[-1].source and (source := _SOURCE.match(line)) and int(source[1]) == frames[-1].line:
            frames[-1] = replace(frames[-1], source=source[2].strip())
    return tuple(frames)


def _tooling(lines: Sequence[str], start: int, message: str) -> Claim:
    """Cargo lists an error's causes under it, the root cause last."""
    said, end = [message], start + 1
    while not _SUMMARY.match(message) and end < len(lines):
        if _is_body(lines[end], lines[start]):
            said.append(lines[end].strip())
        elif not lines[end].strip() and end + 1 < len(lines) and lines[end + 1].strip() == "Caused by:":
            end += 1
        else:
            break
        end += 1
    return Claim(start, end, _failure(None, "\n".join(said), ()))


def _failure(code: str | None, message: str, frames: tuple[Frame, ...]) -> Failure:
    return Failure(language="rust", kind=Kind.COMPILE, error_type=code, message=message, frames=frames)
