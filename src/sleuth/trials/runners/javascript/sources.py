"""Ties a script that V8 ran to its sources in the repository."""

import base64
import json
import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from urllib.request import url2pathname

from sleuth.codebase.repository import Repository
from sleuth.reading.anchoring.source_maps import MAX_MAP_BYTES, SourceMap
from sleuth.trials.runners.javascript.blocks import Blocks, mapped_points, unmapped_points


def repository_path(file: str, repository: Repository) -> str | None:
    """`file` is a path or a file URL. It may be one that git ignores, such as a build's output."""
    native = url2pathname(file.partition("?")[0].removeprefix("file://")) if file.startswith("file://") else file
    if not Path(native).is_absolute() or "\0" in native:
        return None
    real = Path(os.path.realpath(native))
    if not real.is_relative_to(repository.root) or "node_modules" in real.relative_to(repository.root).parts:
        return None
    return real.relative_to(repository.root).as_posix()


def blocks_of(
    path: str, lengths: Sequence[int], shift: int, source_map: str | Mapping[str, Any] | None, repository: Repository
) -> Blocks | None:
    """`source_map` is the map or its address. None if the script's lines cannot be found."""
    try:
        folder, document = _document(path, source_map, repository)
        parsed = SourceMap(dict(document), folder)
    except (ValueError, KeyError, TypeError):
        points = unmapped_points(path, lengths, repository)
        return None if points is None else Blocks(points, lengths, shift)
    paths = {source: found for source in parsed.sources if (found := _source(source, repository))}
    # Tools disagree on what a source's path is relative to, but a lone source of the script's name is the script.
    if len(parsed.sources) == 1 and _name(parsed.sources[0]) == _name(path):
        paths = paths if path not in paths.values() and not repository.has(path) else {parsed.sources[0]: path}
    return Blocks(mapped_points(parsed, paths, repository), lengths, shift)


def _document(path: str, source_map: str | Mapping[str, Any] | None, repository: Repository) -> tuple[str, Any]:
    folder = posixpath.dirname(path)
    if not isinstance(source_map, str):
        return folder, source_map
    if source_map.startswith("data:"):
        return folder, json.loads(base64.b64decode(source_map.partition(",")[2]))
    beside = posixpath.normpath(posixpath.join(folder, unquote(source_map)))
    return posixpath.dirname(beside), json.loads(repository.read_bytes(beside, MAX_MAP_BYTES) or b"")


def _source(source: str, repository: Repository) -> str | None:
    path = repository_path(source, repository) or source.partition("?")[0]
    return path if repository.has(path) else None


def _name(path: str) -> str:
    return re.split(r"[/\\]", path.partition("?")[0])[-1]
