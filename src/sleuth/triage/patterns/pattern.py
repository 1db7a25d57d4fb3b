"""One pattern, and how a TOML table becomes one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from sleuth.triage.model import FailureClass
from sleuth.triage.patterns.sentences import names_given, places_in
from sleuth.triage.patterns.wording import Wording

MAX_SENTENCE_CHARS = 500

SENTENCES = ("cause", "check", "fix", "prevention")
_REQUIRED = ("class", "match", *SENTENCES, "sample", "near_miss")
_OPTIONAL = ("requires", "unless")
_BUILT_IN_ONLY = ("inspect", "command")
_CLASSES = [each.value for each in FailureClass if each is not FailureClass.UNCLASSIFIED]
_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,59}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Pattern:
    name: str
    file: str
    built_in: bool
    class_: FailureClass
    match: tuple[Wording, ...]
    """One of these must be in the error."""
    requires: tuple[Wording, ...]
    """If there are any, one must be in the error or around it."""
    unless: tuple[Wording, ...]
    """None may be in the error or around it."""
    cause: str
    check: str
    fix: str
    prevention: str
    samples: tuple[str, ...]
    near_misses: tuple[str, ...]
    inspect: tuple[str, ...]
    """The inspectors to ask for findings."""
    command: str | None
    """The name of the command that makes the first check."""


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    pattern: str | None
    """None if the whole file is at fault."""
    cause: str

    def __str__(self) -> str:
        return f"{self.file}: {f'pattern {self.pattern}: ' if self.pattern else ''}{self.cause}"


def pattern_from(name: str, table: object, file: str, *, built_in: bool) -> Pattern:
    """Raises ValueError, with the cause as a sentence."""
    if not _NAME.fullmatch(name):
        raise ValueError("A name is up to 60 lower-case letters, digits and hyphens.")
    if not isinstance(table, dict):
        raise ValueError(f"It is not a table. Start it with [patterns.{name}].")
    known = _REQUIRED + _OPTIONAL + (_BUILT_IN_ONLY if built_in else ())
    if unknown := [key for key in table if key not in known]:
        raise ValueError(f"{unknown[0][:40]!r} is not a key. The keys are {', '.join(known)}.")
    if missing := [key for key in _REQUIRED if table.get(key, []) == []]:
        raise ValueError(f"It lacks {', '.join(missing)}.")
    if table["class"] not in _CLASSES:
        raise ValueError(f"'class' is {str(table['class'])[:40]!r}. Give one of {', '.join(_CLASSES)}.")
    match = _wordings(table, "match")
    cause, check, fix, prevention = (_sentence(table, key, match) for key in SENTENCES)
    return Pattern(
        name=name,
        file=file,
        built_in=built_in,
        class_=FailureClass(table["class"]),
        match=match,
        requires=_wordings(table, "requires"),
        unless=_wordings(table, "unless"),
        cause=cause,
        check=check,
        fix=fix,
        prevention=prevention,
        samples=_texts(table, "sample"),
        near_misses=_texts(table, "near_miss"),
        inspect=_texts(table, "inspect"),
        command=table.get("command"),
    )


def _texts(table: Mapping[str, object], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    listed = value if isinstance(value, list) else [value]
    texts = tuple(text.strip() for text in listed if isinstance(text, str) and text.strip())
    if len(texts) < len(listed):
        raise ValueError(f"'{key}' must be a string or a list of strings, none of them empty.")
    return texts


def _wordings(table: Mapping[str, object], key: str) -> tuple[Wording, ...]:
    wordings = []
    for source in _texts(table, key):
        try:
            wordings.append(Wording(source))
        except ValueError as error:
            raise ValueError(f"In '{key}', {source[:60]!r} {error}.") from None
    return tuple(wordings)


def _sentence(table: Mapping[str, object], key: str, match: tuple[Wording, ...]) -> str:
    sentence = table[key]
    if not isinstance(sentence, str) or not sentence.strip() or len(sentence) > MAX_SENTENCE_CHARS:
        raise ValueError(f"'{key}' must be a string of 1 to {MAX_SENTENCE_CHARS} characters.")
    try:
        places = places_in(sentence)
    except ValueError as error:
        raise ValueError(f"'{key}' {error}.") from None
    for name, optional in places:
        lacking = [wording for wording in match if name not in names_given(wording.names)]
        if len(lacking) == len(match):
            raise ValueError(f"'{key}' uses {{{name}}}, which no wording in 'match' captures.")
        if lacking and not optional:
            raise ValueError(
                f"'{key}' uses {{{name}}}, which {lacking[0].source[:60]!r} does not capture. "
                f"Write {{{name}|words to use without it}}."
            )
    return " ".join(sentence.split())
