"""Reports of the address, leak, memory, thread and undefined-behaviour sanitizers, from gcc and clang."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.native.frames import SOURCE_SUFFIX, frame, language_of

_HEADING = re.compile(r"(?:ERROR|WARNING): (\w{1,30}Sanitizer|libFuzzer): (\S.*)")
_UNDEFINED = re.compile(rf"(?<!\S)(\S{{1,400}}{SOURCE_SUFFIX}):(\d{{1,9}})(?::(\d{{1,9}}))?: runtime error: (.*)")
_SUMMARY = re.compile(r"SUMMARY: (\w{1,30}Sanitizer|libFuzzer): (\S.*)")
_FRAME = re.compile(r"\s*+#(\d{1,4}) ++(?:0x[0-9a-f]++ ++)?(?:in )?(\S.*)")
_MODULE = re.compile(r"(?:(?:^| )\((?:BuildId: \w++|[^()]{1,400}\+0x[0-9a-f]++|<unknown module>)\)){1,2}$")
_PLACE = re.compile(r"(?:^| )((?:[A-Za-z]:)?[^\s:()<>]{1,400}+):(\d{1,9})(?::(\d{1,9}))?$")
_FILE = re.compile(r" (?:<null>|\S{0,400}[/.]\w++)$")
_PROCESS = re.compile(r"^\s*+(?:==\d++==)?")
_KIND = re.compile(r"(?:attempting |detected )?(data race|memory leaks|thread leak|deadly signal|free|[\w-]++)")
_EPILOGUE = re.compile(
    r"\s*+(?:Shadow byte|(?:=>)?0x\w++:|[A-Z][A-Za-z ]{3,30}+: ++[0-9a-f]{2}\b|==\d++==(?:ABORTING|HINT)|={18}$"
    r"|Exiting$|\w++Sanitizer: reported)"
)
_MAX_GAP = 14


def read(lines: Sequence[str]) -> Iterator[Claim]:
    index = 0
    while index < len(lines):
        line, end = lines[index], index + 1
        if heading := _opening(line):
            end = _report_end(lines, index, brief=heading.re is _UNDEFINED)
            yield Claim(index, end, _failure(heading, lines[index + 1 : end]))
        elif summary := _SUMMARY.search(line):
            end = _after_epilogue(lines, end)
            yield Claim(index, end, _summarised(summary))
        index = end


def _opening(line: str) -> re.Match[str] | None:
    return _UNDEFINED.search(line) if ": runtime error: " in line else _HEADING.search(line)


def _report_end(lines: Sequence[str], start: int, *, brief: bool) -> int:
    end = start + 1
    for index in range(end, len(lines)):
        line = lines[index]
        if _SUMMARY.search(line):
            return _after_epilogue(lines, index + 1)
        if _opening(line) or index - end > (5 if brief else _MAX_GAP):
            break
        if _FRAME.match(line):
            end = index + 1
    return end


def _after_epilogue(lines: Sequence[str], start: int) -> int:
    return next((index for index in range(start, len(lines)) if not _EPILOGUE.match(lines[index])), len(lines))


def _failure(heading: re.Match[str], body: Sequence[str]) -> Failure:
    first_frame = next((at for at, line in enumerate(body) if _FRAME.match(line)), 0)
    details = [text for line in body[:first_frame] if (text := _PROCESS.sub("", line).strip())]
    root, *others = _stacks(body) or [Related(relation=Relation.CONTEXT)]
    kind: str | None
    if heading.re is _UNDEFINED:
        kind, message = "runtime error", heading[4]
        frames = root.frames or (frame(heading[1], heading[2], column=heading[3]),)
    else:
        description = re.sub(r" \(pid=\d++\)| (?:at |\()pc 0x.*", "", heading[2])
        kind, message = _kind(description), "\n".join((f"{heading[1]}: {description}", *details))
        summary = next(filter(None, map(_SUMMARY.search, body)), None)
        if summary:
            closing = _summarised(summary)
            kind = closing.error_type or kind
        frames = root.frames or (closing.frames if summary else ())
    failure = Failure(
        language="", kind=Kind.CRASH, error_type=kind, message=message, frames=frames, related=tuple(others)
    )
    return replace(failure, language=language_of(failure.all_frames()))


def _kind(description: str) -> str | None:
    kind = _KIND.match(description)
    return None if not kind or kind[1].isdigit() else kind[1]


def _stacks(body: Sequence[str]) -> list[Related]:
    """Each stack, under the line before it. A further direct leak is an error of its own; the rest explain."""
    stacks: list[tuple[str, list[Frame]]] = []
    title = ""
    for line in body:
        if match := _FRAME.match(line):
            if not stacks or not int(match[1]):
                stacks.append((title, []))
            stacks[-1][1].append(_frame(match[2]))
        elif line.strip():
            title = line.strip().removesuffix(":")
    return [
        Related(
            relation=Relation.SIBLING if title.startswith("Direct leak") else Relation.CONTEXT,
            message=title,
            frames=tuple(frames),
        )
        for title, frames in stacks
    ]


def _frame(text: str) -> Frame:
    text = _MODULE.sub("", text.rstrip(), count=1)
    if place := _PLACE.search(text):
        return frame(place[1], place[2], text[: place.start()], place[3])
    return frame(None, None, _FILE.sub("", text, count=1))


def _summarised(summary: re.Match[str]) -> Failure:
    """What is left of a report whose head is cut off."""
    text, _, function = summary[2].partition(" in ")
    place = _PLACE.search(text)
    frames = (frame(place[1], place[2], function, place[3]),) if place else ()
    message = f"{summary[1]}: {text[: place.start()] if place else summary[2]}"
    return Failure(
        language=language_of(frames), kind=Kind.CRASH, error_type=_kind(text), message=message, frames=frames
    )
