"""Reads what the code in `injected/python` wrote."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sleuth.failure.execution import Executed, Value
from sleuth.trials.runners.contract import Result, Site, TestOrder
from sleuth.trials.runners.python.copies import InstalledCopy, installed_copy


@dataclass(slots=True)
class Seen:
    """What was seen inside one run's tests, by test."""

    executed: dict[str | None, Executed] = field(default_factory=dict)
    seconds: dict[str | None, float] = field(default_factory=dict)
    values: dict[str | None, list[Value]] = field(default_factory=dict)
    entries: dict[str, set[int]] = field(default_factory=dict)
    """The functions that failing tests were traced in, as `Plan.wanted` takes them."""
    notes: list[str] = field(default_factory=list)


class Journals:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._paths: dict[str, str | None] = {}
        self.saw_overflow = False
        """Whether a test of any run that was listed reached the recursion limit."""

    def listing(self, folder: Path, status: int | None) -> TestOrder | None:
        heard = list(records(folder, "results"))
        kinds = {each["kind"] for each in heard}
        self.saw_overflow |= "overflow" in kinds
        if "start" not in kinds or "void" in kinds:
            return None
        results: dict[str, Result] = {}
        for each in heard:
            if each["kind"] == "result" and results.get(each["test"]) is not Result.FAILED:
                results[each["test"]] = Result(each["result"])
        unfinished = [each["test"] for each in heard if each["kind"] == "begin" and each["test"] not in results]
        obstacle = None
        if unfinished and "end" not in kinds and status:
            results[unfinished[-1]] = Result.FAILED
        elif unfinished and "end" not in kinds:
            obstacle = f"the process ended during {unfinished[-1]}"
        if unloadable := [each["name"] for each in heard if each["kind"] == "unloadable"]:
            obstacle = f"{unloadable[0] or 'the tests'} could not be loaded"
        copy = self._copy(heard)
        return TestOrder(results, obstacle or (copy.clause if copy and copy.differs else None))

    def was_attached(self, folder: Path) -> bool:
        return any(records(folder, "results"))

    def copy(self, folder: Path) -> InstalledCopy | None:
        return self._copy(list(records(folder, "results")))

    def seen(self, folder: Path, results: Mapping[str, Result]) -> Seen:
        """A script's run is taken to have failed. Skipped tests are left out."""
        seen = Seen()
        for each in records(folder, "seen"):
            test = each.get("test")
            result = Result.FAILED if test is None else results.get(test, Result.SKIPPED)
            if each["kind"] == "fault":
                seen.notes.append(f"Collecting coverage stopped early ({each['error'][:200]}).")
            elif each["kind"] == "full":
                seen.notes.append("The suite is large, so the coverage of its later passing tests was not kept.")
            elif each["kind"] == "values" and result is Result.FAILED:
                seen.values[test] = list(self._values(each))
            elif each["kind"] == "coverage" and result is not Result.SKIPPED:
                seen.executed[test] = self._executed(each, failed=result is Result.FAILED)
                seen.seconds[test] = each["seconds"]
                for file, lines in each.get("entries", {}).items():
                    seen.entries.setdefault(file, set()).update(lines)
        return seen

    def _copy(self, heard: list[dict[str, Any]]) -> InstalledCopy | None:
        modules = {name: file for each in heard for name, file in each.get("modules", {}).items()}
        return installed_copy(modules, self._site)

    def _executed(self, record: dict[str, Any], *, failed: bool) -> Executed:
        lines: dict[str, frozenset[int]] = {}
        for file, numbers in record["lines"].items():
            if path := self._path(file):
                lines[path] = lines.get(path, frozenset()).union(numbers)
        last = tuple((path, line) for file, line in record.get("last", ()) if (path := self._path(file)))
        return Executed(test=record["test"], failed=failed, lines=lines, by_line=record["by_line"], last=last)

    def _values(self, record: dict[str, Any]) -> Iterator[Value]:
        for frame in record["frames"]:
            if path := self._path(frame["file"]):
                place = {"path": path, "line": frame["line"], "function": frame["function"]}
                for name, text in frame["variables"].items():
                    yield Value(test=record["test"], name=name, text=text, **place)

    def _path(self, file: str) -> str | None:
        """The repository's name for a file, if it is one of its own."""
        if file not in self._paths:
            repository = self._site.repository
            try:
                path = (self._site.cwd / file).resolve().relative_to(repository.root).as_posix()
            except (OSError, ValueError, RuntimeError):
                path = ""
            self._paths[file] = path if repository.has(path) else None
        return self._paths[file]


def records_by_process(folder: Path) -> list[list[dict[str, Any]]]:
    return [list(_records_in(file)) for file in sorted(folder.glob("results-*.jsonl"))]


def records(folder: Path, kind: str) -> Iterator[dict[str, Any]]:
    """Each process writes its own file."""
    for file in sorted(folder.glob(f"{kind}-*.jsonl")):
        yield from _records_in(file)


def _records_in(file: Path) -> Iterator[dict[str, Any]]:
    """A process that was killed may have left half a line."""
    with file.open("rb") as lines:
        for line in lines:
            with contextlib.suppress(ValueError):
                yield json.loads(line)
