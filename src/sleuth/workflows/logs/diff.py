"""`logs diff`: what sets a failing run's log apart from a passing run's."""

import os
from typing import BinaryIO

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.progress import Progress, silent
from sleuth.telemetry.comparing.comparison import findings_in, linked
from sleuth.telemetry.comparing.linking import MAX_SECONDS, Linker
from sleuth.telemetry.comparing.model import Comparison, Side
from sleuth.telemetry.comparing.runs import MAX_ENTRIES, Runs, Seen, filed, gathered, too_long
from sleuth.telemetry.files.reader import LogReader
from sleuth.telemetry.files.sources import Source, find_sources, has_more_lines, shown
from sleuth.telemetry.model import Query
from sleuth.telemetry.store.reading import Reader
from sleuth.workflows.logs.search import run_meant

MAX_LISTED = 50


def compare(good: str, bad: str, stdin: BinaryIO, repository: Repository, progress: Progress = silent) -> Comparison:
    """Each is a file, a folder, `-`, or else a run of the store."""
    if good == bad == "-":
        raise SleuthError("bad-argument", "Only one of the two can be standard input.", "Name a file for the other.")
    reader, notes = LogReader(repository, progress), list[str]()
    sides = [_side(name, repository, notes) for name in (good, bad)]
    (good, _), (bad, _) = sides
    for name, sources in sides:
        if has_more_lines(sources, MAX_ENTRIES):
            raise too_long(shown(name), "lines")
    passing, failing = (_read(name, sources, stdin, reader, repository) for name, sources in sides)
    progress("comparing entries", len(passing) + len(failing), None)
    runs = filed(passing, failing)
    findings = findings_in(runs)
    linker = Linker(repository, progress)
    differences = linked(findings[:MAX_LISTED], linker)
    notes += [*_doubts(runs), *reader.notes()]
    if len(findings) > MAX_LISTED:
        notes.append(f"Only the first {MAX_LISTED} of {len(findings):,} differences are listed.")
    if not linker.is_complete:
        notes.append(f"The search for the code that logs them was stopped after {MAX_SECONDS} s.")
    comparison = Comparison(
        good=Side(shown(good), len(passing)),
        bad=Side(shown(bad), len(failing)),
        templates=len(runs.templates),
        total=len(findings),
        clear=sum(each.is_clear for each in findings),
        differences=differences,
        redacted=reader.lines.redacted,
        notes=tuple(notes),
    )
    return reader.finished(comparison)


def _side(name: str, repository: Repository, notes: list[str]) -> tuple[str, list[Source]]:
    """Its name, with `latest` spelled out, and its files. A run of the store has none."""
    if name == "-" or os.path.lexists(name):
        return name, find_sources([name])
    remedy = "Check the path."
    if store := Reader.open(repository.root):
        with store:
            if run := store.run(name := run_meant(store, name)):
                if run.drops:
                    notes.append(
                        f"The clients of run {shown(name)} dropped {run.drops:,} items, which may seem missing."
                    )
                return name, []
            if latest := ", ".join(each.run for each in store.runs(3)):
                remedy = f"Check the path. The latest runs are: {shown(latest)}."
    raise SleuthError("missing-file", f"'{shown(name)}' is neither a file nor a run of the sink's store.", remedy)


def _read(name: str, sources: list[Source], stdin: BinaryIO, reader: LogReader, repository: Repository) -> list[Seen]:
    store = None if sources else Reader.open(repository.root)
    if store is None:
        is_mixed = len({each.series for each in sources}) > 1
        return gathered(shown(name), reader.of_files(sources, stdin), by_time=is_mixed)
    with store, store.snapshot():
        return gathered(shown(name), reader.of_store(store.events, Query(run=name)), by_time=True)


def _doubts(runs: Runs) -> list[str]:
    shared = sum(len(each.good) + len(each.bad) for each in runs.templates if each.good and each.bad)
    if shared * 5 < len(runs.good) + len(runs.bad):
        return ["The two have few messages in common. Are they of the same program, at the same log level?"]
    return []
