"""`case watch`: whether a case's failure is in the logs after its fix."""

import time
from collections.abc import Sequence
from typing import BinaryIO

from sleuth.case.guidance import reopening, verification
from sleuth.case.memory.past import past_of
from sleuth.case.memory.quotations import can_be_seen
from sleuth.case.memory.watching import Finding, Watch, Watcher, fixed_at
from sleuth.case.state import Case
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.progress import Progress, silent
from sleuth.techniques.report import Step
from sleuth.telemetry.files.grouping import iso
from sleuth.telemetry.files.reader import LogReader
from sleuth.telemetry.files.sources import find_sources, rotation_notes
from sleuth.telemetry.model import Query
from sleuth.telemetry.store.reading import Reader
from sleuth.telemetry.times import parse_moment
from sleuth.telemetry.views.drops import drop_warnings
from sleuth.workflows.case.folder import Folder


def watch_case(
    name: str,
    files: Sequence[str],
    stdin: BinaryIO,
    repository: Repository,
    since: str | None = None,
    progress: Progress = silent,
) -> Watch:
    """In the sink's store, if no file is named. It reads once, and records nothing."""
    case = Folder(name, repository).read()
    past, (start, event) = past_of(case.entries), _start(case, since, repository)
    if not can_be_seen(past):
        message = f"The failure of '{name}' has no trace and no message of its own that a log could show."
        raise SleuthError("nothing-to-watch", message, "Run its reproduction instead, or search with 'sleuth logs'.")
    sources, reader = find_sources(files), LogReader(repository, progress, errors_only=past.failure is not None)
    watcher = Watcher(past, start, repository, Quoter(repository, reader.lines.redactor))
    notes = rotation_notes(sources)
    for entry in reader.of_files(sources, stdin):
        watcher.add(entry, lambda each: "date" not in reader.guessed[each.source])
    if not sources:
        with _store(repository) as store, store.snapshot():
            for entry in reader.of_store(store.events, Query()):
                watcher.add(entry, lambda _: True)
            notes += drop_warnings(store, Query(), [])
    verdict, summary = watcher.verdict()
    step = None
    if verdict is Finding.RECURRED and event:
        notes.insert(0, f"That counts from when {event}. If it was deployed later, give that time with --since.")
    if verdict is Finding.RECURRED and case.is_closed:
        action = "Open the case again. If it then passes here, compare this place with that one by `sleuth env`."
        step = Step(action, reopening(case, repository))
    if watcher.undated.log.count and verdict is Finding.QUIET:
        notes.append(f"Entries without a date, none of which is this failure: {watcher.undated.log.count:,}.")
    found = Watch(
        case=name,
        verdict=verdict,
        summary=summary,
        since=iso(start),
        before=watcher.before.period(),
        after=watcher.after.period(),
        undated=watcher.undated.period(),
        sources=tuple(reader.guessed) if sources else ("the store",),
        notes=(*notes, *reader.notes(), *reader.time_notes()),
        next=step,
        redacted=reader.lines.redacted,
    )
    return reader.finished(found)


def _start(case: Case, since: str | None, repository: Repository) -> tuple[float, str | None]:
    found = fixed_at(case) if since is None else (parse_moment(since, time.time()), None)
    if found is None:
        proof = verification(case, repository) or "sleuth verify"
        remedy = f"Give the time of the fix with --since, or prove it with: {proof}"
        raise SleuthError("no-fix", f"'{case.name}' has no verified fix, and is not closed.", remedy)
    return found


def _store(repository: Repository) -> Reader:
    store = Reader.open(repository.root)
    if store is None:
        remedy = "Name log files, give - for standard input, or collect events with 'sleuth sink'."
        raise SleuthError("no-store", "No file is named, and the sink has stored nothing for this repository.", remedy)
    return store
