"""Reads patches in the forms that models write them: JSON, SEARCH/REPLACE blocks and unified diffs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sleuth.repair.llm.answers import Answer, objects_in

_PATH = ("path", "file", "filename", "file_path")
_SEARCH = ("search", "find", "old", "old_string", "old_str", "original", "before")
_REPLACE = ("replace", "replacement", "new", "new_string", "new_str", "after")
_WHY = ("why", "explanation", "reason", "description")
_DEEPEST = 4
_OPENS, _DIVIDES, _CLOSES = (re.compile(rf"\s*{each}\s*") for each in ("<{4,9} ?SEARCH", "={4,9}", ">{4,9} ?REPLACE"))
_NEXT_OPTION = re.compile(r"^(?=(?>#{2,4} )?\**+(?:(?:Option|Patch|Alternative) #?\d|Alternatively\b))", re.MULTILINE)
_FILE_LINE = re.compile(r"(?i)[#*` ]*+(?>(?:file|path):)?[*` ]*+([^\s*`]+\.\w{1,8})[*`: ]*+")


@dataclass(frozen=True, slots=True)
class Replacement:
    path: str | None
    """As the model wrote it, if it did."""
    search: str
    replace: str


@dataclass(frozen=True, slots=True)
class Patch:
    replacements: tuple[Replacement, ...]
    why: str = ""
    flaw: str | None = None
    """A clause, where a part of it could not be read. Half a patch is never tried."""


def patches_in(answer: Answer) -> list[Patch]:
    """Of an answer that was cut short, only the patches that are certainly whole."""
    if _written(answer.text):
        options = _NEXT_OPTION.split(answer.text)
        return [patch for each in (options[:-1] if answer.is_cut else options) for patch in _written(each)]
    found = list(objects_in(answer.text))
    patches = [patch for each in found for patch in _in_json(each, 0)]
    # Edits that stand alone after a broken `"edits": [` are the rest of a patch whose other edits are lost.
    loose = [] if answer.is_cut or '"edits"' in answer.text else [each for each in found if _is_an_edit(each)]
    return patches or ([_patch(loose, loose[0])] if loose else [])


def _written(text: str) -> list[Patch]:
    lines = text.split("\n")
    return _blocks(lines) or _diffs(lines)


def _in_json(value: Any, depth: int) -> Iterator[Patch]:
    if depth > _DEEPEST:
        return
    if isinstance(value, list):
        is_edits = any(map(_is_an_edit, value))
        yield from [_patch(value, value[0])] if is_edits else (p for each in value for p in _in_json(each, depth + 1))
    elif isinstance(value, str):
        yield from _written(value)
    elif isinstance(value, dict) and _is_an_edit(value):
        yield from [_patch([value], value)] if depth else ()
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key == "patches" and isinstance(inner, list):
                yield from (patch for each in inner for patch in _in_json(each, depth + 1))
            elif isinstance(inner, list) and any(map(_is_an_edit, inner)):
                yield _patch(inner, value)
            else:
                why = _text(value, _WHY) or ""
                yield from (Patch(each.replacements, each.why or why, each.flaw) for each in _in_json(inner, depth + 1))


def _is_an_edit(value: Any) -> bool:
    return isinstance(value, dict) and any(key in value for key in _SEARCH)


def _patch(edits: list[Any], holder: Any) -> Patch:
    replacements = []
    for edit in edits:
        search, replace = _text(edit, _SEARCH), _text(edit, _REPLACE)
        if search is None or replace is None:
            return Patch((), flaw="an edit lacks the text of `search` or `replace`")
        replacements.append(Replacement(_text(edit, _PATH) or _text(holder, _PATH), search, replace))
    return Patch(tuple(replacements), _text(holder, _WHY) or "")


def _text(row: Any, keys: tuple[str, ...]) -> str | None:
    value = next((row[key] for key in keys if key in row), None) if isinstance(row, Mapping) else None
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return "\n".join(value)
    return value.replace("\r\n", "\n") if isinstance(value, str) else None


def _blocks(lines: list[str]) -> list[Patch]:
    """All the blocks are one patch. Each is for the file that was last named on a line of its own."""
    replacements, prose, path = [], [], None
    sides: list[list[str]] = []
    for line in lines:
        if not sides and _OPENS.fullmatch(line):
            sides = [[]]
        elif not sides:
            named = _FILE_LINE.fullmatch(line[:500])
            path = named[1] if named else path
            prose += [] if named or line.lstrip().startswith("```") else [line]
        elif len(sides) == 1 and _DIVIDES.fullmatch(line):
            sides.append([])
        elif len(sides) == 2 and _CLOSES.fullmatch(line):
            replacements.append(Replacement(path, *map("\n".join, sides)))
            sides = []
        else:
            sides[-1].append(line)
    flaw = "a SEARCH block is not closed" if sides else None
    return [Patch(tuple(replacements), " ".join(prose), flaw)] if replacements or flaw else []


def _diffs(lines: list[str]) -> list[Patch]:
    """One patch. Line numbers and counts are ignored, since models cannot count."""
    hunks: list[tuple[str | None, list[str]]] = []
    prose, path, flaw, is_inside = [], None, None, False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith("--- ") and following.startswith("+++ "):
            old, path = (re.sub(r"^[ab]/", "", each[4:].partition("\t")[0].strip()) for each in (line, following))
            flaw = flaw if old.removesuffix(".orig") == path else "it makes, removes or renames a file"
            is_inside = False
        elif line.startswith("@@") or (not is_inside and line.startswith("+++ ")) or line.strip() == "```diff":
            hunks.append((path, []))
            is_inside = True
        elif is_inside and line[:1] in ("", " ", "\t", "+", "-"):
            hunks[-1][1].append(line)
        elif is_inside and line.startswith("\\"):
            continue
        elif is_inside and not line.startswith(("```", "diff ")) and following.startswith((" ", "\t", "+", "-")):
            # A line of context at the margin has lost its leading space.
            hunks[-1][1].append(f" {line}")
        else:
            is_inside = False
            prose += [] if line.startswith(("```", "diff ", "index ")) else [line]
    replacements = [_of_hunk(*each) for each in hunks if any(line.startswith(("+", "-")) for line in each[1])]
    return [Patch(tuple(replacements), " ".join(prose), flaw)] if replacements else []


def _of_hunk(path: str | None, lines: list[str]) -> Replacement:
    def side(without: str) -> str:
        return "\n".join(each if each[:1] == "\t" else each[1:] for each in lines if not each.startswith(without))

    return Replacement(path, side("+"), side("-"))
