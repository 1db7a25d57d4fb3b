"""Files and lines that the text names: as paths, in links, or in a trace that no format could read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from sleuth.codebase.index.arrays import among
from sleuth.codebase.index.words import name_hashes
from sleuth.codebase.kinds import FileKind, module_name
from sleuth.locate.query import is_frame
from sleuth.locate.search import Feature, Search

_MAX_MENTIONS = 300
_MAX_NAMESAKES = 8
_FEW_LINES = 4
_PATH = re.compile(r"(?<![\w./\\-])([\w./\\-]{3,400}+)(?:(?:#L|:|\"?,? line )(\d{1,7}))?")
_WORD = re.compile(r"\w+")


def features(search: Search) -> Iterator[Feature]:
    index = search.index
    anywhere, written = np.zeros((2, len(index.paths)), np.float32)
    lines, loose = np.zeros((2, len(index)), np.float32)
    numbers: dict[int, int] = {}
    framed: dict[int, int] = {}
    # A frame or two that someone pasted alone were chosen by them, unlike those of a trace in a long report.
    is_bare = not search.evidence.failures and search.query.raw.strip().count("\n") < _FEW_LINES
    for text, files, number in islice(_mentions(search), _MAX_MENTIONS):
        share = 1 / len(files)
        anywhere[files] = np.maximum(anywhere[files], share)
        units = index.units_in(files)
        words = set(_WORD.findall(text)) - {module_name(index.paths[files[0]])}
        named = units[among(index["unit.name"][units], name_hashes(words)) & index.is_function[units]]
        loose[named] = np.maximum(loose[named], 1 / max(len(named), 1))
        if is_frame(text) and not _is_sentence(text) and not is_bare:
            unit = index.unit_at(files[0], number) if number and not search.stops else None
            if unit is not None and unit in named:
                framed[unit] = number
            continue
        written[files] = np.maximum(written[files], share)
        for file in files if number else ():
            if (unit := index.unit_at(file, number)) is not None:
                lines[unit], numbers[unit] = share, number

    def explain(unit: int) -> str | None:
        return "the text names its file" if written[index.file[unit]] > 0.4 and unit not in numbers else None

    yield Feature("paths.anywhere", anywhere, of_files=True)
    yield Feature("paths.written", written / max(1, written.sum()) ** 0.5, explain, of_files=True)
    yield Feature(
        "paths.line", lines, lambda unit: f"the text points at line {numbers[unit]}", firm_from=1, lines=numbers
    )
    yield Feature(
        "paths.with_function",
        loose,
        lambda unit: None if search.stops else "named in the text, with its file",
        lines=framed,
    )


def _is_sentence(line: str) -> bool:
    return "://" in line or "`" in line or sum(word.isalpha() for word in line.split()) > 5


def _mentions(search: Search) -> Iterator[tuple[str, list[int], int]]:
    """Each line that names a file, the files that fit best, and the line number after the name, or 0."""
    index = search.index
    by_name = defaultdict(list)
    for file in np.flatnonzero(~index.files_of_kind(FileKind.TEST)).tolist():
        by_name[index.paths[file].rpartition("/")[2]].append(file)
    for line in search.query.raw.split("\n"):
        for match in _PATH.finditer(line):
            parts = match[1].rstrip(".").replace("\\", "/").split("/")
            fits = {file: _shared_tail(index.paths[file].split("/"), parts) for file in by_name.get(parts[-1], ())}
            files = [file for file, fit in fits.items() if fit == max(fits.values())] if len(fits) < 500 else []
            # Another package's file of the same name shares no folder with ours.
            foreign = files and len(parts) > 1 and fits[files[0]] == 1 and "/" in index.paths[files[0]]
            if 0 < len(files) <= _MAX_NAMESAKES and not foreign:
                yield line[:500], files, int(match[2] or 0)


def _shared_tail(first: list[str], second: list[str]) -> int:
    pairs = list(zip(reversed(first), reversed(second), strict=False))
    return next((depth for depth, (one, other) in enumerate(pairs) if one != other), len(pairs))
