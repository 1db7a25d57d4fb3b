"""Reads V8's tree of calls, and takes each position back to its source."""

import base64
import json
import os
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from sleuth.reading.anchoring.source_maps import MAX_MAP_BYTES, SourceMap
from sleuth.techniques.profile.samples import Profiler, SampledFrame, Samples, Stack, Thread

_NOT_WORK = ("(root)", "(idle)")
_END_OF_LINE = 10**9


def read_v8(readings: dict[str, Any], name: str, samples: Samples) -> None:
    samples.profilers.add(Profiler.V8)
    sources = _Sources(readings["maps"])
    for *place, count in readings.get("counts", ()):
        # A callback's calls are not those of the function around it.
        if place[0] and count:
            samples.calls[sources.frame(*place)] += count
    if "nodes" in readings:
        samples.threads.append(_working(readings["nodes"], Thread(name), sources))
    if readings.get("waits"):
        waiting = Thread(f"{name}, awaiting")
        for places, seconds in readings["waits"]:
            frames = (sources.frame(*place) for place in places)
            waiting.add(tuple(each._replace(at=each.line) for each in frames), seconds)
        samples.threads.append(waiting)


def _working(nodes: list[Any], thread: Thread, sources: "_Sources") -> Thread:
    by_id = {node["id"]: node for node in nodes}
    pending: list[tuple[Any, Stack]] = [(nodes[0], ())]
    while pending:
        node, stack = pending.pop()
        call = node["callFrame"]
        if call["functionName"] not in _NOT_WORK:
            frame = sources.frame(call["functionName"], call["url"], call["lineNumber"], call["columnNumber"])
            ticks = {each["line"]: each["ticks"] for each in node.get("positionTicks", ())} or {0: 1}
            for line, count in ticks.items():
                at = sources.line(call["url"], line, frame.file)
                thread.add((*stack, frame._replace(at=at)), node["seconds"] * count / sum(ticks.values()))
            stack = (*stack, frame)
        pending += ((by_id[child], stack) for child in node.get("children", ()))
    return thread


class _Sources:
    def __init__(self, maps: dict[str, str]) -> None:
        self._addresses = {_file(url): address for url, address in maps.items()}
        self._maps: dict[str, SourceMap | None] = {}

    def frame(self, name: str, url: str, line: int, column: int) -> SampledFrame:
        """The position counts from 0."""
        file = _file(url)
        if not name and not line and not column:
            original = self._original(file, 1, 1)
            return SampledFrame("<module>", original[0] if original else self._only_source(file), 1)
        found = self._original(file, line + 1, column + 1)
        if found is None and self._map(file):
            return SampledFrame(name or "<module>", self._only_source(file), 0)
        return SampledFrame(name or "(anonymous)", *(found or (file, line + 1)))

    def line(self, url: str, line: int, source: str) -> int:
        """V8 gives no column for the line that was running, so in a minified file it tells nothing."""
        file = _file(url)
        if not line or not self._map(file):
            return line
        first, last = (self._original(file, line, column) for column in (1, _END_OF_LINE))
        return first[1] if first and last and first[0] == source and abs(last[1] - first[1]) < 5 else 0

    def _only_source(self, file: str) -> str:
        source_map = self._map(file)
        return _file(source_map.sources[0]) if source_map and len(source_map.sources) == 1 else file

    def _original(self, file: str, line: int, column: int) -> tuple[str, int] | None:
        source_map = self._map(file)
        position = source_map and source_map.original(line, column)
        return (_file(position[0]), position[1]) if position else None

    def _map(self, file: str) -> SourceMap | None:
        if file not in self._maps:
            self._maps[file] = _load(self._addresses[file], Path(file)) if file in self._addresses else None
        return self._maps[file]


def _load(address: str, script: Path) -> SourceMap | None:
    try:
        if address.startswith("data:"):
            folder, content = script.parent, base64.b64decode(address.partition(",")[2])
        else:
            file = script.parent / unquote(_file(address))
            if not file.is_file() or file.stat().st_size > MAX_MAP_BYTES:
                return None
            folder, content = file.parent, file.read_bytes()
        document = json.loads(content)
        source_map = SourceMap(document, "")
        base = folder / _file(str(document.get("sourceRoot") or ""))
        named = [os.path.normpath(base / _file(str(each))) for each in document["sources"]]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    # Code that was transformed in memory may name its source relative to the project, or by an address.
    is_own = len(named) == 1 and Path(named[0]).name == script.name and not Path(named[0]).exists()
    source_map.sources = [str(script)] if is_own else named
    return source_map


@lru_cache(maxsize=1 << 14)
def _file(url: str) -> str:
    return url2pathname(urlsplit(url).path) if url.startswith("file:") else url
