"""Where patterns come from: the files beside this one, and the project's own."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from sleuth.codebase.repository import Repository, decode_source
from sleuth.triage.patterns.pattern import Pattern, Problem, pattern_from
from sleuth.triage.patterns.wording import Vocabulary
from sleuth.untrusted_toml import parse_toml

PROJECT_FILE = "sleuth-patterns.toml"
MAX_PROJECT_BYTES = 256 * 1024

DATA = Path(__file__).with_name("data")

_HEADER = "\n[patterns."
_MATCH = re.compile(r'^match = (".*+|\[\n(?> .*+\n)++)', re.MULTILINE)
_STRING = re.compile(r'"(.*)"')


def built_in_patterns() -> list[Pattern]:
    return [_parse_block(file, block) for file, block, _ in _skimmed()]


def built_in_candidates(vocabulary: Vocabulary) -> list[Pattern]:
    """The patterns that could match the text. Parsing all of them would take ten times as long."""
    return [_parse_block(file, block) for file, block, wordings in _skimmed() if any(map(vocabulary.admits, wordings))]


def in_effect(own: list[Pattern], built_in: list[Pattern]) -> list[Pattern]:
    """The project's patterns, then the built-in ones whose names it has not taken."""
    taken = {pattern.name for pattern in own}
    return [*own, *(pattern for pattern in built_in if pattern.name not in taken)]


def project_patterns(repository: Repository) -> tuple[list[Pattern], list[Problem]]:
    """The well-formed patterns of the project's file, and what is wrong with the rest."""
    if not os.path.lexists(repository.root / PROJECT_FILE):
        return [], []
    try:
        tables = _project_tables(repository)
    except ValueError as error:
        return [], [Problem(PROJECT_FILE, None, str(error))]
    patterns, problems = [], []
    for name, table in tables.items():
        try:
            patterns.append(pattern_from(name, table, PROJECT_FILE, built_in=False))
        except ValueError as error:
            problems.append(Problem(PROJECT_FILE, " ".join(name.split())[:60], str(error)))
    return patterns, problems


def _project_tables(repository: Repository) -> dict[str, object]:
    content = repository.read_bytes(PROJECT_FILE, MAX_PROJECT_BYTES)
    text = decode_source(content or b"")
    if content is None or (b"\0" in content and not text):
        raise ValueError(
            f"It must be a readable text file inside the project, of {MAX_PROJECT_BYTES // 1024} KB at most."
        )
    document = parse_toml(text)
    tables = document.pop("patterns", {})
    if document or not isinstance(tables, dict):
        raise ValueError("Each pattern is a table that starts with [patterns.NAME], and the file holds nothing else.")
    return tables


@cache
def _skimmed() -> list[tuple[str, str, list[str]]]:
    """Each built-in table's file, its text, and its wordings, which stand one to a line."""
    return [
        (file, block, [source for listed in _MATCH.findall(block) for source in _STRING.findall(listed)])
        for file, block in _blocks()
    ]


def _blocks() -> Iterator[tuple[str, str]]:
    for path in sorted(DATA.glob("*.toml")):
        for block in path.read_text("utf-8").split(_HEADER)[1:]:
            yield path.name, block


@cache
def _parse_block(file: str, block: str) -> Pattern:
    ((name, table),) = parse_toml(_HEADER + block)["patterns"].items()
    return pattern_from(name, table, file, built_in=True)
