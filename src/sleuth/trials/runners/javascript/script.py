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

_VARIABLE = "NODE_V8_COVERAGE"
_TRACED = re.compile(r"(?<![^\s/\\('])([^\s/\\(':]++):\d++:\d")
"""The name of a file, before a line and a column."""


class Script(Runner):
    name = "node"

    def whole(self, folder: Path, *, measure: bool) -> Invocation:
        is_measured = measure and not self.site.env.get(_VARIABLE)
        return Invocation(self.command, {_VARIABLE: str(folder)} if is_measured else {})

    def observe(self, first: Record, narrowed: Record | None, extra: Extra) -> Observed:
        places: set[Place] = set()
        unmapped: set[str] = set()
        for report in self._reports(first):
            for script in report.get("result", ()):
                if not (path := repository_path(script["url"], self.site.repository)):
                    continue
                if blocks := self._blocks(path, script, report.get("source-map-cache", {}).get(script["url"])):
                    places |= blocks.executed(script["functions"])
                else:
                    unmapped.add(path)
        if places:
            return Observed(
                executed=(Executed(test=None, failed=True, lines=by_path(places)),), notes=unmapped_note(unmapped)
            )
        why = f"{_VARIABLE} is already in use" if self.site.env.get(_VARIABLE) else "Node wrote none for this project"
        return Observed(notes=unmapped_note(unmapped) or (f"There is no coverage, since {why}.",))

    def _reports(self, record: Record) -> list[dict[str, Any]]:
        """One for each process that counts."""
        return all_saved(record.folder, "coverage")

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

    def _reports(self, record: Record) -> list[dict[str, Any]]:
        """Those of the files that failed, if that shows: a file that only one process ran is in a trace."""
        reports = super()._reports(record)
        repository = self.site.repository
        ran = [{repository_path(each["url"], repository) for each in report.get("result", ())} for report in reports]
        runs = Counter(path for paths in ran for path in paths)
        traced = set(_TRACED.findall(record.finished.output.decode(errors="replace")))
        own = {path for path, count in runs.items() if path and count == 1 and path.rpartition("/")[2] in traced}
        return [report for report, paths in zip(reports, ran, strict=True) if paths & own] or reports
