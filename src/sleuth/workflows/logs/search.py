"""What the user asked `sleuth logs` for, and where. A query must start fast, so this imports next to nothing."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from sleuth.codebase.root import root_of
from sleuth.errors import SleuthError
from sleuth.telemetry.model import Kind, Level, Query, level_named
from sleuth.telemetry.store.reading import Reader

LATEST = "latest"
_PAGE, _PAGES = 2000, 25
"""The index holds whole trace ids, so their first digits are looked for among this many of the newest events."""


@dataclass(frozen=True, slots=True)
class Search:
    root: Path
    query: Query

    @property
    def is_whole_trace(self) -> bool:
        """Whether it names a trace and narrows it no further, so that it can be shown as a tree."""
        return self.query.trace_id is not None and replace(self.query, project=None, run=None, trace_id=None) == Query()

    def command(self, *words: str) -> str | None:
        """A `sleuth logs` line for the same project."""
        line = ["sleuth", "logs", *words, *(() if self.root == root_of(None) else ("--repo", str(self.root)))]
        if all(re.fullmatch(r"[\w./:=-]+", word, re.ASCII) for word in line):
            return " ".join(line)
        from sleuth.triage.shell import command  # It brings the redactor's patterns, which plain words do not need.

        return command(*line)


def query_from(
    *,
    project: str | None = None,
    run: str | None = None,
    trace: str | None = None,
    tag: str | None = None,
    kind: str | None = None,
    level: str | None = None,
    since: str | None = None,
    until: str | None = None,
    text: str | None = None,
    where: Sequence[str] = (),
    after: int | None = None,
    before: int | None = None,
) -> Query:
    """From the options as they were typed."""
    for name, value in {"project": project, "run": run, "trace": trace, "tag": tag, "text": text}.items():
        if value is not None and not value.strip():
            raise SleuthError("bad-argument", f"--{name} is empty.", "Give it a value, or leave it out.")
    start, end = _moment(since), _moment(until)
    if start is not None and end is not None and start > end:
        raise SleuthError("bad-argument", "--since is later than --until.", "Swap them. An age such as 2h counts back.")
    return Query(
        project=_storable(project),
        run=_storable(run),
        trace_id=_storable(trace and trace.strip()),
        tag=_storable(tag),
        kind=Kind(kind) if kind else None,
        level=None if level is None else _level(level),
        since=start,
        until=end,
        text=_storable(text),
        where=tuple(dict.fromkeys(map(_pair, where))),
        after_id=after,
        before_id=before,
    )


@contextmanager
def opened(search: Search) -> Iterator[tuple[Reader | None, Query]]:
    """The store, if there is one, and the query with `latest` and a trace's short forms spelled out."""
    reader = Reader.open(search.root)
    if reader is None:
        yield None, search.query
        return
    with reader, reader.snapshot():
        yield reader, _with_trace(reader, _with_run(reader, search.query))


def _with_run(reader: Reader, query: Query) -> Query:
    return query if query.run is None else replace(query, run=run_meant(reader, query.run))


def run_meant(reader: Reader, name: str) -> str:
    """`latest` is the run that was heard from last, unless one has that name."""
    if name != LATEST or reader.run(LATEST):
        return name
    return next((each.run for each in reader.runs(1)), name)


def _with_trace(reader: Reader, query: Query) -> Query:
    given = query.trace_id
    if given is None or reader.events(Query(trace_id=given), 1):
        return query
    in_header = re.fullmatch(r"(?:00-)?([0-9a-f]{32})-[0-9a-f]{16}(?:-[0-9a-f]{1,2})?", given.lower())
    digits = in_header[1] if in_header else given.lower().replace("-", "")
    for spelling in (digits, digits.zfill(32)):
        if reader.events(Query(trace_id=spelling), 1):
            return replace(query, trace_id=spelling)
    if not re.fullmatch(r"[0-9a-f]{6,31}", digits):
        return query
    found = _traces_starting(reader, Query(run=query.run, after_id=query.after_id), digits)
    if len(found) > 1:
        message = f"{len(found):,} traces begin with {digits}."
        raise SleuthError("bad-argument", message, "Give more digits; 'sleuth logs show ID' has an event's whole id.")
    return replace(query, trace_id=found[0]) if found else query


def _traces_starting(reader: Reader, query: Query, digits: str) -> list[str]:
    for _ in range(_PAGES):
        page = reader.events(query, _PAGE, newest=True)
        found = {each.trace_id for each in page if each.trace_id and each.trace_id.startswith(digits)}
        if found or len(page) < _PAGE:
            return sorted(found)
        query = replace(query, before_id=page[0].id)
    return []


def _moment(text: str | None) -> float | None:
    if text is None:
        return None
    from sleuth.telemetry.times import parse_moment

    return parse_moment(text, time.time())


def _level(name: str) -> Level:
    return level_named(name) or _refuse(name, "is not a level", f"Give one of {', '.join(Level)}.")


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.encode(errors="replace").decode().partition("=")
    if not (equals and key.strip()) or key.endswith(("!", "<", ">", "~")):
        _refuse(text, "is not KEY=VALUE", "--where tests equality, as in --where order.id=7. --text searches messages.")
    return key.strip(), value


def _storable(text: str | None) -> str | None:
    """An argument may hold bytes that are not UTF-8, which SQLite refuses."""
    return text and text.encode(errors="replace").decode()


def _refuse(value: str, fault: str, remedy: str) -> NoReturn:
    from sleuth.failure.redaction import Redactor
    from sleuth.phrasing import shortened

    raise SleuthError("bad-argument", f"'{shortened(Redactor().redact(value), 60)}' {fault}.", remedy)
