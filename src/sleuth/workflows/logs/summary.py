"""`logs summary`: the errors of log files, or of the sink's store, grouped by fingerprint."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.progress import Progress, silent
from sleuth.telemetry.files.grouping import MAX_GROUPS, Tally, iso
from sleuth.telemetry.files.model import Entry
from sleuth.telemetry.files.reader import LogReader
from sleuth.telemetry.files.results import ErrorGroup, Summary
from sleuth.telemetry.files.sources import Source, find_sources, rotation_notes, shown
from sleuth.telemetry.model import Query
from sleuth.telemetry.store.reading import Reader
from sleuth.telemetry.times import parse_moment
from sleuth.triage import shell
from sleuth.workflows.logs.search import run_meant


def summarize(
    names: Sequence[str],
    stdin: BinaryIO,
    repository: Repository,
    *,
    run: str | None = None,
    since: str | None = None,
    until: str | None = None,
    progress: Progress = silent,
) -> Summary:
    """Of the store, if no file is named."""
    if names and run is not None:
        raise SleuthError(
            "bad-argument", "--run picks a run of the sink's store, not of files.", "Give one or the other."
        )
    start, end = (None if text is None else parse_moment(text, time.time()) for text in (since, until))
    if start is not None and end is not None and start > end:
        raise SleuthError("bad-argument", "--since is later than --until.", "Swap them. An age such as 2h counts back.")
    sources = find_sources(names)
    reader, tally, window = LogReader(repository, progress, errors_only=True), Tally(), _Window(start, end)
    if sources:
        tally.add(window.within(reader.of_files(sources, stdin)))
    else:
        run = _add_store(tally, reader, repository, Query(run=run, since=start, until=end))
    ordered = sorted(tally.groups.values(), key=lambda each: (-each.extent.count, each.extent.first))
    groups = tuple(each.summary(tally.log) for each in ordered)
    notes = [*window.notes(), *rotation_notes(sources), *reader.notes(), *reader.time_notes()]
    if sources and tally.log.count and not reader.has_levels:
        notes.append("No line has a level that Sleuth knows, so only traces and lines that name an error are counted.")
    if tally.ungrouped:
        notes.insert(0, f"Errors that are in no group, past the first {MAX_GROUPS:,} groups: {tally.ungrouped:,}.")
    summary = Summary(
        entries=tally.log.count,
        first=iso(tally.log.first),
        last=iso(tally.log.last),
        errors=tally.errors,
        groups=groups,
        sources=tuple(reader.guessed) if sources else (f"run {shown(run)}" if run else "the store",),
        next=_next(groups, names, sources, repository),
        redacted=reader.lines.redacted,
        notes=tuple(notes),
    )
    return reader.finished(summary)


def _add_store(tally: Tally, reader: LogReader, repository: Repository, query: Query) -> str | None:
    """Returns the run, with `latest` spelled out."""
    store = Reader.open(repository.root)
    if store is None:
        remedy = "Name log files, give - for standard input, or collect events with 'sleuth run --capture'."
        raise SleuthError("no-store", "No file is named, and the sink has stored nothing for this repository.", remedy)
    with store, store.snapshot():
        query = replace(query, run=query.run and run_meant(store, query.run))
        if query.run is not None and store.run(query.run) is None:
            latest = ", ".join(each.run for each in store.runs(3))
            remedy = f"The latest are: {shown(latest)}." if latest else "Leave --run out: no event names a run."
            raise SleuthError("no-such-run", f"The store has no run '{shown(query.run)}'.", remedy)
        tally.add(reader.of_store(store.events, query))
    return query.run


class _Window:
    def __init__(self, start: float | None, end: float | None) -> None:
        self._is_open = start is None and end is None
        self._start = -math.inf if start is None else start
        self._end = math.inf if end is None else end
        self._outside = self._undated = 0

    def within(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            if self._is_open or (entry.time and self._start <= entry.time <= self._end):
                yield entry
            elif entry.time:
                self._outside += 1
            else:
                self._undated += 1

    def notes(self) -> Iterator[str]:
        if self._outside:
            yield f"Entries outside the times asked for: {self._outside:,}."
        if self._undated:
            yield f"Entries that were left out since they have no time: {self._undated:,}."


def _next(
    groups: Sequence[ErrorGroup], names: Sequence[str], sources: Sequence[Source], repository: Repository
) -> str | None:
    traced = next((each for each in groups if each.has_trace), None)
    if traced and not sources:
        return shell.command("sleuth", "logs", "diagnose", str(traced.input.line), *repository.option())
    path = next((each.path for each in sources if traced and each.name == traced.input.path), None)
    if path is None or not path.is_file() or "-" in names or len(names) > 3:
        return None
    logs = (word for name in names for word in ("--logs", shell.as_path(name)))
    return shell.command("sleuth", "diagnose", shell.as_path(str(path)), *logs, *repository.option())
