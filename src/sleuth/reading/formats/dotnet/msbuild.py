"""Errors in MSBuild's form: those of the C# compiler, of Visual C++ and its linker, and of the build itself."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim

_NODE = re.compile(r"^\s*+(?:\d{1,4}(?::\d{1,4})?>\s*+)?")
_SEVERITY = re.compile(r" ?: (?:fatal )?error ([A-Z]{1,10}+\d{3,5}) ?: ")
_NOTE = re.compile(r" ?: (?:note|message) ?: ")
_PLACE = re.compile(r"(.{1,600})\((\d{1,9})(?:,(\d{1,9}))?(?:,\d++,\d++)?\)")
_PROJECT = re.compile(r" \[([^\[\]]{1,600}proj)(?:::[^\[\]]*+)?\]$")
_NATIVE_CODE = re.compile(r"(?:C|LNK|D|U)\d")
# These only say that an earlier step failed.
_VERDICTS = ("U1077", "LNK1120", "LNK1169", "MSB3073", "MSB4181", "MSB6006", "MSB8066")
_OTHER_LANGUAGES = {"FS": "unknown", "BC": "unknown"}
_MAX_NOTES = 20


def read(lines: Sequence[str]) -> Iterator[Claim]:
    """MSBuild repeats every error in its summary, and once more for each target framework."""
    texts = [_NODE.sub("", line, count=1).rstrip() for line in lines]
    seen: set[object] = set()
    for index, text in enumerate(texts):
        severity = _SEVERITY.search(text)
        # TypeScript's compiler has the same form, and a format of its own.
        if not severity or severity[1].startswith("TS"):
            continue
        code = severity[1]
        frames, message = _parts(text, severity)
        notes = _notes(texts[index + 1 : index + 1 + _MAX_NOTES])
        key = code, message, tuple((PureWindowsPath(each.file or "").name, each.line, each.column) for each in frames)
        failure = Failure(
            language=_language(code, frames),
            kind=Kind.COMPILE,
            error_type=code,
            message=message,
            frames=frames,
            related=notes,
        )
        yield Claim(index, index + 1 + len(notes), None if key in seen or (seen and code in _VERDICTS) else failure)
        seen.add(key)


def _parts(text: str, severity: re.Match[str]) -> tuple[tuple[Frame, ...], str]:
    project = _PROJECT.search(text, severity.end())
    message = text[severity.end() : project.start() if project else None].strip()
    origin = text[: severity.start()]
    if place := _PLACE.fullmatch(origin):
        folder = PureWindowsPath(project[1]).parent.as_posix() if project else None
        return (Frame(file=place[1], line=int(place[2]), column=int(place[3] or 0) or None, package=folder),), message
    return (Frame(file=origin),) if origin.endswith("proj") else (), message


def _notes(texts: Sequence[str]) -> tuple[Related, ...]:
    notes = []
    for text in texts:
        note = _NOTE.search(text)
        if not note:
            break
        frames, message = _parts(text, note)
        # Where a template was used leads to the caller's code when the error itself is in a library's header.
        relation = Relation.WRAPPER if "template instantiation" in message else Relation.CONTEXT
        notes.append(Related(relation=relation, message=message, frames=frames))
    return tuple(sorted(notes, key=lambda note: note.relation is Relation.CONTEXT))


def _language(code: str, frames: Sequence[Frame]) -> str:
    file = (frames[0].file or "") if frames else ""
    if _NATIVE_CODE.match(code) or file.endswith(".vcxproj"):
        return "c" if file.endswith(".c") else "cpp"
    return _OTHER_LANGUAGES.get(code[:2], "csharp")
