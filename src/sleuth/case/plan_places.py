"""The plan files beside a case's journal, which are numbered in the order that they were written."""

import os
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path

from sleuth.case.entries import Closed, Planned
from sleuth.case.journal import Journal
from sleuth.case.state import Case


def free_file(journal: Journal) -> Path:
    return next(each for each in _files(journal) if not os.path.lexists(each))


def unfrozen(case: Case, journal: Journal) -> Path | None:
    """The latest, which someone may be at work on. Not one that the case has passed by, with a plan or a closing."""
    last = next(reversed([*takewhile(os.path.lexists, _files(journal))]), None)
    if last is None or not last.is_file() or any(Path(each.file).name == last.name for each in case.all(Planned)):
        return None
    passed = (each.time for each in case.records if isinstance(each.entry, Planned | Closed))
    return last if last.stat().st_mtime >= max(passed, default=0) else None


def _files(journal: Journal) -> Iterator[Path]:
    return (journal.beside(f".plan-{number}.toml") for number in count(1))
