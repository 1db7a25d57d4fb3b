"""Entries from log files and from the sink's store, one at a time."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import BinaryIO, TypeVar

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.redaction import rewritten
from sleuth.phrasing import listed
from sleuth.progress import Progress, silent
from sleuth.reading.decoding import as_utf8
from sleuth.reading.unpacking import Chunks, Unpacker
from sleuth.telemetry.files.carriers import Unwrapper
from sleuth.telemetry.files.model import SEVERE, Entry
from sleuth.telemetry.files.passages import Assembler
from sleuth.telemetry.files.sources import Source, shown, unreadable
from sleuth.telemetry.files.spread import one_to_a_line
from sleuth.telemetry.files.stamps import Clock
from sleuth.telemetry.files.text import Lines
from sleuth.telemetry.files.traces import Traces
from sleuth.telemetry.model import Event, Kind, Query
from sleuth.telemetry.views.context import without_echoes

Result = TypeVar("Result")

_PAGE = 5_000
_GUESSES = {
    "zone": "Times without a zone were read as local time; set TZ if they were written elsewhere.",
    "year": "Times without a year were dated by when their file was last written.",
    "date": "Times without a date were dated by when their file was last written, so their day may be wrong.",
    "order": "Some dates can be read with day and month either way round.",
}


class LogReader:
    def __init__(self, repository: Repository, progress: Progress = silent, *, errors_only: bool = False) -> None:
        """With `errors_only`, an entry that is no error may have nothing but its time and place."""
        self._errors_only = errors_only
        self.lines = Lines()
        self.guessed: dict[str, set[str]] = {}
        """For each file, what its times left out."""
        self.has_levels = False
        self._traces = Traces(repository)
        self._progress = progress
        self._notes: list[str] = []
        self._skipped: list[str] = []

    def of_files(self, sources: Sequence[Source], stdin: BinaryIO) -> Iterator[Entry]:
        """A file that was only found in a folder is skipped if it cannot be read."""
        for source in sources:
            try:
                yield from self._of_source(source, stdin)
            except SleuthError as error:
                if source.named or error.code == "input-too-large":
                    raise
                self._skipped.append(source.name)

    def of_store(self, events: Callable[[Query, int], list[Event]], query: Query) -> Iterator[Entry]:
        """An exception that arrived both as an error and as the line that logged it is one error."""
        done, previous, page = 0, list[Event](), events(query, _PAGE)
        while page:
            done += len(page)
            self._progress("reading events", done, None)
            following = events(replace(query, after_id=page[-1].id), _PAGE)
            failures = [each for each in (*previous, *page, *following) if each.kind is Kind.ERROR or _is_severe(each)]
            errors = {each.id for each in without_echoes(failures)}
            yield from (self._of_event(each, errors) for each in page if each.kind is not Kind.DROP)
            previous, page = page, following

    def finished(self, result: Result) -> Result:
        """A secret may be recognised only after a line that also holds it."""
        return rewritten(result, self.lines.redactor.recall)

    def notes(self) -> list[str]:
        notes = [*self._notes, *self.lines.notes()]
        if self._skipped:
            notes.append(f"Skipped, as binary or unreadable: {listed(self._skipped)}.")
        return notes

    def time_notes(self) -> list[str]:
        guessed = set().union(*self.guessed.values())
        return [note for missing, note in _GUESSES.items() if missing in guessed]

    def _of_source(self, source: Source, stdin: BinaryIO) -> Iterator[Entry]:
        try:
            written = source.path.stat().st_mtime if source.path else time.time()
            opened = source.path.open("rb") if source.path else nullcontext(stdin)
        except OSError as error:
            raise unreadable(source.name, error) from None
        with opened as content:
            for name, chunks in Unpacker(source.name, content, self._notes, self._progress).files():
                is_member = name != source.name
                try:
                    text = as_utf8(name, chunks)
                except SleuthError as error:
                    if not is_member or error.code != "binary-input":
                        raise
                    self._skipped.append(shown(name))
                    continue
                yield from self._of_text(shown(name), name if is_member else source.series, text, written)

    def _of_text(self, name: str, series: str, chunks: Chunks, written: float) -> Iterator[Entry]:
        clock = Clock(written)
        self.guessed[name] = clock.guessed
        unwrapper = Unwrapper(clock, skim=self._errors_only)
        numbered = one_to_a_line(enumerate(self.lines.of(name, chunks, self._notes), 1))
        lines = (line for number, text in numbered for line in unwrapper.lines(text, number))
        assembler = Assembler(name, series, self._traces)
        yield from assembler.entries(lines)
        self.has_levels |= assembler.has_levels

    def _of_event(self, event: Event, errors: set[int | None]) -> Entry:
        text = event.stack or (event.message if "\n" in event.message else "")
        traces = self._traces.in_lines(text.split("\n"), event.attributes) if text else []
        failure = traces[0].failure if traces else None
        is_error = event.id in errors or bool(failure and event.kind is Kind.LOG and not _is_severe(event))
        event = replace(event, kind=Kind.ERROR) if failure and event.kind is Kind.LOG else event
        source = f"run {event.run}" if event.run else "the store"
        place = source, event.id or 0, event.service or ""
        return Entry(event, event.message, *place, failure, is_record=True, time=event.time or None, is_error=is_error)


def _is_severe(event: Event) -> bool:
    return event.kind is Kind.LOG and event.level in SEVERE
