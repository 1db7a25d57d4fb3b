"""`patterns`: the known errors that apply to a project, and what is wrong with any of them."""

from dataclasses import dataclass, replace

from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.triage.model import FailureClass
from sleuth.triage.patterns.catalogue import built_in_patterns, in_effect, project_patterns
from sleuth.triage.patterns.checking import check
from sleuth.triage.patterns.pattern import Pattern, Problem


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """A pattern as it is written, under the names of the file's keys."""

    name: str
    topic: str
    """The built-in file's subject, or "project"."""
    class_: FailureClass
    match: tuple[str, ...]
    requires: tuple[str, ...]
    unless: tuple[str, ...]
    cause: str
    check: str
    fix: str
    prevention: str
    sample: tuple[str, ...]
    near_miss: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Catalogue:
    patterns: tuple[Entry, ...]
    """Those that were asked for, the project's first."""
    total: int
    checked: int
    """How many were tried on their samples and near misses."""
    problems: tuple[Problem, ...]


def list_patterns(repository: Repository, word: str = "", *, check_all: bool = False) -> Catalogue:
    """The pattern called `word`, else those that mention it. The project's are always checked."""
    quoter = Quoter(repository, Redactor())
    own, problems = project_patterns(repository)
    built_in = built_in_patterns()
    patterns = in_effect(own, built_in)
    problems += check(own) + (check(built_in) if check_all else [])
    entries = [_entry(pattern, quoter) for pattern in patterns]
    word = word.strip().lower()
    named = [entry for entry in entries if entry.name == word]
    return Catalogue(
        patterns=tuple(named or (entry for entry in entries if _mentions(entry, word))),
        total=len(patterns),
        checked=len(own) + (len(built_in) if check_all else 0),
        problems=tuple(
            replace(each, pattern=each.pattern and quoter.text(each.pattern), cause=quoter.text(each.cause))
            for each in problems
        ),
    )


def _entry(pattern: Pattern, quoter: Quoter) -> Entry:
    shown = str if pattern.built_in else quoter.text
    return Entry(
        name=pattern.name,
        topic=pattern.file.removesuffix(".toml") if pattern.built_in else "project",
        class_=pattern.class_,
        match=tuple(shown(each.source) for each in pattern.match),
        requires=tuple(shown(each.source) for each in pattern.requires),
        unless=tuple(shown(each.source) for each in pattern.unless),
        cause=shown(pattern.cause),
        check=shown(pattern.check),
        fix=shown(pattern.fix),
        prevention=shown(pattern.prevention),
        sample=tuple(map(shown, pattern.samples)),
        near_miss=tuple(map(shown, pattern.near_misses)),
    )


def _mentions(entry: Entry, word: str) -> bool:
    texts = (entry.name, entry.topic, entry.class_, entry.cause, *entry.match, *entry.sample)
    return any(word in text.lower() for text in texts)
