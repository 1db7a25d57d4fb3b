"""Reads a cover profile as the lines that ran."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from sleuth.codebase.repository import Repository

_BLOCK = re.compile(r"(\d{1,9})\.\d++,(\d{1,9})\.\d++ \d++ [1-9]\d*+")
_TEST_HELPER = re.compile(r"\*testing\.[TBF]\b|\btesting\.TB\b|\bTestingT\b")
_NO_STATEMENT = re.compile(r"[\s{}(),]*+(?:else\s*+\{\s*+)?(?://.*+)?")


def lines_in(profile: Path, folders: Mapping[str, str], repository: Repository) -> dict[str, frozenset[int]] | None:
    """`folders` gives each import path's folder in the repository. None if no profile was written."""
    try:
        text = profile.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None
    blocks: dict[str, list[range]] = defaultdict(list)
    for row in text.split("\n"):
        file, _, numbers = row.rpartition(":")
        if block := _BLOCK.fullmatch(numbers):
            blocks[file].append(range(int(block[1]), int(block[2]) + 1))
    found = {path: spans for file, spans in blocks.items() if (path := _path(file, folders, repository))}
    return {path: _statements(spans, repository.lines(path)) for path, spans in found.items()} if text else None


def _path(file: str, folders: Mapping[str, str], repository: Repository) -> str | None:
    """A file is named by its package's import path, or by its absolute path where the package has none."""
    package, _, name = file.rpartition("/")
    if package in folders:
        path = f"{folders[package]}/{name}".removeprefix("./")
    elif Path(file).is_absolute() and (real := Path(file).resolve()).is_relative_to(repository.root):
        path = real.relative_to(repository.root).as_posix()
    else:
        return None
    # A helper that reports failures has lines that only failing tests run, and would always look guilty.
    return path if repository.has(path) and not _TEST_HELPER.search(repository.text(path)) else None


def _statements(spans: list[range], source: tuple[str, ...]) -> frozenset[int]:
    """A block spans its braces and comments too, and a report should never point at those."""
    numbers = {number for span in spans for number in range(max(span.start, 1), min(span.stop, len(source) + 1))}
    return frozenset(number for number in numbers if not _NO_STATEMENT.fullmatch(source[number - 1]))
