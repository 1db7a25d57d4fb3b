"""What closed cases remember. Without a case, `recall` imports nothing more and reads nothing."""

import os
from collections.abc import Iterator
from pathlib import Path

from sleuth.case.memory.model import Present, Recurrence
from sleuth.codebase.home import homes_of
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository


def recall(present: Present, repository: Repository, quoter: Quoter) -> tuple[tuple[Recurrence, ...], list[str]]:
    """The closed cases whose failure this is, the surest first, and notes on any that were left out."""
    files = list(_journals(repository.root))
    if not files:
        return (), []
    from sleuth.case.memory.search import search

    return search(present, files, repository, quoter)


def _journals(root: Path) -> Iterator[Path]:
    seen = set()
    for home in homes_of(root):
        try:
            with os.scandir(home / "cases") as folder:
                names = [each.name for each in folder if each.is_file(follow_symlinks=False)]
        except OSError:
            continue
        yield from (home / "cases" / each for each in sorted(names) if each.endswith(".jsonl") and each not in seen)
        seen.update(names)
