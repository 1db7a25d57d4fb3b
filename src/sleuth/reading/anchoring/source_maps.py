"""Takes a frame in generated JavaScript back to its source, where the map is in the repository."""

import base64
import json
import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Frame
from sleuth.reading.anchoring.printed import Printed, parse_printed

MAX_MAP_BYTES = 32 * 1024**2

_DIGITS = {
    digit: value for value, digit in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
}
_MAP_COMMENT = b"# sourceMappingURL="
_SERVED_FROM = ("dist", "build", "out", "public", "static")

Segment = tuple[int, int, int, int]
"""The generated column, then the source's index, line and column; all from 0."""


class SourceMap:
    """A version 3 map, decoded only as far as it is asked about."""

    def __init__(self, document: dict[str, Any], folder: str) -> None:
        root = str(document.get("sourceRoot") or "")
        self.sources = [_source_path(folder, root, str(source)) for source in document["sources"]]
        self._pending = _decode(str(document["mappings"]))
        self._lines: list[list[Segment]] = []

    def original(self, line: int, column: int | None) -> tuple[str, int, int] | None:
        """The source, line and column of a generated position; all from 1."""
        while len(self._lines) < line and (segments := next(self._pending, None)) is not None:
            self._lines.append(segments)
        if not 0 < line <= len(self._lines) or not (segments := self._lines[line - 1]):
            return None
        _, source, original_line, original_column = segments[max(bisect_right(segments, (column or 1,)) - 1, 0)]
        if not 0 <= source < len(self.sources) or original_line < 0:
            return None
        return self.sources[source], original_line + 1, original_column + 1

    def positions(self) -> Iterator[tuple[int, int, str, int, int]]:
        """Each generated line and column, then its source and the line and column there; all from 0."""
        self._lines += self._pending
        for line, segments in enumerate(self._lines):
            for column, source, original_line, original_column in segments:
                if 0 <= source < len(self.sources):
                    yield line, column, self.sources[source], original_line, original_column


class SourceMaps:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._maps: dict[tuple[str, str | None], SourceMap | None] = {}

    def original(self, frame: Frame, package_folder: str | None) -> Frame | None:
        """The frame as it would have been printed for the source, or None if no map applies."""
        printed = parse_printed(frame.file or "")
        if not printed or not frame.line or printed.installed or not printed.path.endswith((".js", ".mjs", ".cjs")):
            return None
        key = (printed.path, package_folder)
        if key not in self._maps:
            self._maps[key] = next(filter(None, map(self._load, self._places(printed, package_folder))), None)
        source_map = self._maps[key]
        position = source_map and source_map.original(frame.line, frame.column)
        if not position:
            return None
        return replace(frame, file=position[0], line=position[1], column=position[2], source=None, function=None)

    def _places(self, printed: Printed, package_folder: str | None) -> Iterator[str]:
        """Where the generated file may be. Build output is usually ignored, so the list of files cannot tell."""
        parts = printed.parts[-12:]
        tails = ["/".join(parts[start:]) for start in range(len(parts))] if printed.absolute else ["/".join(parts)]
        if package_folder:
            yield posixpath.join(package_folder, tails[0])
        for tail in tails:
            yield tail
            if self._repository.has(tail):
                return
        if not printed.absolute:
            yield from (posixpath.join(package_folder or "", folder, tails[0]) for folder in _SERVED_FROM)
        listed = self._repository.named(f"{parts[-1]}.map")
        if len(listed) == 1 and not self._repository.named(parts[-1]):
            yield listed[0].removesuffix(".map")

    def _load(self, generated: str) -> SourceMap | None:
        try:
            path, content = self._content(generated)
            if content is None:
                return None
            return SourceMap(json.loads(content.removeprefix(b")]}'")), posixpath.dirname(path))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return None

    def _content(self, generated: str) -> tuple[str, bytes | None]:
        _, found, rest = (self._repository.read_bytes(generated, MAX_MAP_BYTES) or b"").rpartition(_MAP_COMMENT)
        address = rest.partition(b"\n")[0].strip().decode(errors="replace") if found else ""
        if address.startswith("data:"):
            return generated, base64.b64decode(address.partition(",")[2])
        named = posixpath.join(posixpath.dirname(generated), unquote(address))
        path = posixpath.normpath(named) if address and "://" not in address else f"{generated}.map"
        return path, self._repository.read_bytes(path, MAX_MAP_BYTES)


def _source_path(folder: str, root: str, source: str) -> str:
    source = posixpath.join(root, source)
    return source if re.match(r"/|[\w-]+:", source) else posixpath.normpath(posixpath.join(folder, source))


def _decode(mappings: str) -> Iterator[list[Segment]]:
    source = line = column = 0
    for group in mappings.split(";"):
        generated, segments = 0, []
        for numbers in map(_numbers, group.split(",")):
            generated += numbers[0] if numbers else 0
            if len(numbers) >= 4:
                source, line, column = source + numbers[1], line + numbers[2], column + numbers[3]
                segments.append((generated, source, line, column))
        yield sorted(segments)


def _numbers(segment: str) -> list[int]:
    """Base64 variable-length quantities: five bits to a digit, the sixth continues, and the lowest is the sign."""
    numbers, value, shift = [], 0, 0
    for digit in segment[:64]:
        bits = _DIGITS.get(digit, 0)
        value |= (bits & 31) << shift
        shift += 5
        if not bits & 32:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return numbers
