"""A lone script under Node, and `node --test`. Each runs once, so that run is the one that is measured."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sleuth.failure.execution import Executed, Observed
from sleuth.trials.runners.contract import Extra, Invocation, Record, Runner
from sleuth.trials.runners.javascript.blocks import Blocks, Place
from sleuth.trials.runners.javascript.coverage import by_path, unmapped_note
from sleuth.trials.runners.javascript.plans import all_saved
from sleuth.trials.runners.javascript.sources import blocks_of, repository_path
from sleuth.trials.runners.javascript.suites import MOST_FILES_MEASURED

_Report = dict[str, Any]

_VARIABLE = "NODE_V8_COVERAGE"
_TRACED = re.compile(r"(?<![^\s/\\('])([^\s/\\(':]++):\d++:\d")
"""The name of a file, before a line and a column."""


class Script(Runner):
    name = "node"

    def whole(self, folder: Path, *, measure: bool) -> Invocation:
        is_measured = measure and not self.site.env.get(_VARIABLE)
        return Invocation(self.command, {_VARIABLE: str(folder)} if is_measured else {})

    def observe(self, first: Record, narrowed: Record | None, extra: Extra) -> Observed:
        executed = []
        unmapped: set[str] = set()
        for failed, reports in self._parts(all_saved(first.folder, "coverage"), first):
            places: set[Place] = set()
            for report, script in ((each, script) for each in reports for script in each.get("result", ())):
                if not (path := repository_path(script["url"], self.site.repository)):
                    continue
                if blocks := self._blocks(path, script, report.get("source-map-cache", {}).get(script["url"])):
                    places |= blocks.executed(script["functions"])
                else:
                    unmapped.add(path)
            executed.append(Executed(test=None, failed=failed, lines=by_path(places)))
        if any(each.failed and each.lines for each in executed):
            return Observed(executed=tuple(executed), notes=unmapped_note(unmapped))
        why = f"{_VARIABLE} is already in use" if self.site.env.get(_VARIABLE) else "Node wrote none for this project"
        return Observed(notes=unmapped_note(unmapped) or (f"There is no coverage, since {why}.",))

    def _parts(self, reports: list[_Report], record: Record) -> list[tuple[bool, list[_Report]]]:
        """The parts of the run that have an outcome of their own: whether each failed, and its processes' reports."""
        return [(True, reports)]

    def _blocks(self, path: str, script: Mapping[str, Any], cached: Mapping[str, Any] | None) -> Blocks | None:
        repository = self.site.repository
        if cached and cached.get("data") and cached.get("lineLengths"):
            return blocks_of(path, cached["lineLengths"], 0, cached["data"], repository)
        text = (repository.read_bytes(path) or b"").decode(errors="replace")
        lengths = [len(line.encode("utf-16-le")) // 2 for line in text.split("\n")]
        ran = max((each["ranges"][0]["endOffset"] for each in script["functions"]), default=0)
        # Any other length shows that a loader changed the code. One less is a byte order mark, which Node drops.
        is_as_written = sum(lengths) + len(lengths) - 1 - ran in (0, 1)
        return blocks_of(path, lengths, 0, None, repository) if is_as_written else None


class NodeTest(Script):
    """Node gives each test file a process, and so a report, of its own."""

    def _parts(self, reports: list[_Report], record: Record) -> list[tuple[bool, list[_Report]]]:
        """A process failed if a trace names a file that no other ran. What a test starts has no known owner."""
        traced = set(_TRACED.findall(record.finished.output.decode(errors="replace")))
        ran = [{each["url"] for each in report.get("result", ())} for report in reports]
        runs = Counter(url for urls in ran for url in urls)
        paths = (repository_path(url, self.site.repository) for url, count in runs.items() if count == 1)
        telling = {path for path in paths if path and path.rpartition("/")[2] in traced}
        parts = []
        for report, urls in zip(reports, ran, strict=True):
            own = {repository_path(url, self.site.repository) for url in urls} - {None}
            if own and "node:test" in urls:
                parts.append((not telling.isdisjoint(own), [report]))
        if not any(failed for failed, _ in parts):
            return super()._parts(reports, record)
        return sorted(parts, key=lambda part: not part[0])[:MOST_FILES_MEASURED]
