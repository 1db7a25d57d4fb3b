"""What each test executed, from the files that the injected recorder wrote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Executed, Observed
from sleuth.trials.runners.contract import Record, Result
from sleuth.trials.runners.javascript.blocks import Blocks, Place
from sleuth.trials.runners.javascript.names import Names
from sleuth.trials.runners.javascript.plans import all_saved
from sleuth.trials.runners.javascript.sources import blocks_of, repository_path

_CODE_SUFFIXES = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx", ".vue", ".svelte")


def executed_by_tests(
    records: Sequence[Record], expected: Mapping[str, Result], names: Names, repository: Repository
) -> Observed:
    """A test counts only from a run in which it did as `expected`, since another outcome took another way."""
    reader = _Reader(names, repository)
    executed: dict[str, Executed] = {}
    for record in records:
        results = record.listing.results if record.listing else {}
        ran = {name for name, result in results.items() if result is not Result.SKIPPED}
        wanted = {name for name in ran - executed.keys() if results[name] is expected.get(name)}
        if wanted:
            for name, places in reader.read(record, wanted).items():
                executed[name] = Executed(test=name, failed=results[name] is Result.FAILED, lines=by_path(places))
    if not any(each.failed for each in executed.values()):
        failed_again = any(each.listing and Result.FAILED in each.listing.results.values() for each in records)
        why = "the runner recorded none for the failing test" if failed_again else "no measured rerun failed"
        return Observed(notes=(f"There is no coverage, since {reader.error or why}.",))
    return Observed(executed=tuple(executed.values()), notes=unmapped_note(reader.unmapped))


def executed_by_title(folder: Path, failed: Mapping[str, bool], repository: Repository) -> list[Executed]:
    """For a recording whose parts have one title each. `failed` has the outcome of each title that is wanted."""
    reader = _Reader(Names(repository.root, "\0"), repository)
    found = ((name.partition("\0")[2], places) for name, places in reader.tests_in(folder))
    return [
        Executed(test=title, failed=failed[title], lines=by_path(places)) for title, places in found if title in failed
    ]


def by_path(places: Iterable[Place]) -> dict[str, frozenset[int]]:
    lines = defaultdict(set)
    for path, line in places:
        lines[path].add(line)
    return {path: frozenset(numbers) for path, numbers in sorted(lines.items())}


def unmapped_note(paths: set[str]) -> tuple[str, ...]:
    more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return (f"Coverage leaves out {min(paths)}{more}, transformed without a source map.",) if paths else ()


class _Reader:
    def __init__(self, names: Names, repository: Repository) -> None:
        self._names = names
        self._repository = repository
        self._blocks: dict[tuple[object, ...], Blocks | None] = {}
        self.unmapped: set[str] = set()
        self.error: str | None = None

    def read(self, record: Record, wanted: set[str]) -> dict[str, set[Place]]:
        found: dict[str, set[Place]] = defaultdict(set)
        for name, places in self.tests_in(record.folder):
            if name in wanted:
                found[name] |= places
        return found

    def tests_in(self, folder: Path) -> Iterator[tuple[str, set[Place]]]:
        for recording in all_saved(folder, "coverage"):
            if recording["error"]:
                self.error = f"the inspector refused: {recording['error'][:200].rstrip('.')}"
            else:
                yield from self._tests(recording)

    def _tests(self, recording: Mapping[str, Any]) -> Iterator[tuple[str, set[Place]]]:
        """What ran outside any test, as in imports and beforeAll, counts for the file's tests that come after it."""
        scripts = {key: blocks for key, script in recording["scripts"].items() if (blocks := self._script(script))}
        shared: set[Place] = set()
        for take in recording["takes"]:
            counted = (scripts[key].executed(functions) for key, functions in take["counts"].items() if key in scripts)
            places = set[Place]().union(*counted)
            if not take["tests"]:
                shared |= places
            for titles in take["tests"]:
                yield self._names.of(recording["file"], titles), places | shared

    def _script(self, script: Mapping[str, Any]) -> Blocks | None:
        """Every test file loads its modules anew, so the same script comes many times."""
        key = (script["file"], script["shift"], script["map"], *script["lengths"])
        if key not in self._blocks:
            path = repository_path(script["file"], self._repository)
            details = (script["lengths"], script["shift"], script["map"], self._repository)
            self._blocks[key] = blocks_of(path, *details) if path else None
            if path and self._blocks[key] is None and path.endswith(_CODE_SUFFIXES):
                self.unmapped.add(path)
        return self._blocks[key]
