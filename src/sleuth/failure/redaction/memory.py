"""Finds secrets again where nothing marks them, in time that does not grow with their number."""

import html
import json
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from sleuth.failure.redaction.secret import Secret

_SHORTEST, _LONGEST = 6, 4096
_FORMS_PER_WORD = 16
_WORD = re.compile(r"\\[nrt]|\\u00[0-9a-f]{2}|%[0-9A-F]{2}|([^\W_]++)")
_PLAIN = re.compile(r"[A-Za-z_ -]{1,19}$|[a-z_ -]++$|[\d.]++$")
# Defaults and dummies are also the names of users, packages and tests, which have to stay readable.
_COMMONPLACE = re.compile(
    r"(?i)pass|secret|token|key|test|example|dummy|admin|postgres|mysql|redis|mongo|rabbit|docker|default|local|develop"
)
_JOINED_BEFORE = re.compile(r"(?<=[\w/.-])(?<!\\[nrt])|(?<=\\)")
_JOINED_AFTER = re.compile(r"[\w/(-]|\.\w|\\(?![nrt\"'])")


class Memory:
    def __init__(self) -> None:
        self._values: dict[str, tuple[str, str]] = {}
        """For each way to write a value, its kind and the value."""
        self._places: dict[str, set[tuple[int, int]]] = {}
        """For a value's longest word, where in the value it starts and how long the value is."""

    def __len__(self) -> int:
        return len(self._values)

    def add(self, value: str, kind: str) -> None:
        if value in self._values or not _SHORTEST <= len(value) <= _LONGEST:
            return
        if _PLAIN.match(value) and (kind == "cookie" or _COMMONPLACE.search(value)):
            return
        for form in _forms(value):
            word = max(_WORD.finditer(form), key=lambda match: len(match[1] or ""), default=None)
            if word and word[1] and len(form) >= _SHORTEST:
                self._values.setdefault(form, (kind, value))
                places = self._places.setdefault(word[1], set())
                if len(places) < _FORMS_PER_WORD:
                    places.add((word.start(), len(form)))

    def find(self, text: str) -> Iterator[Secret]:
        if not self._places or self._places.keys().isdisjoint(_WORD.findall(text)):
            return
        for word in _WORD.finditer(text):
            for offset, length in self._places.get(word[1], ()):
                start = word.start() - offset
                form = text[start : start + length]
                if start >= 0 and form in self._values and not _is_part_of_a_name(text, start, form):
                    yield Secret(start, start + len(form), *self._values[form])


def _forms(value: str) -> set[str]:
    forms = {
        value,
        unquote(value),
        quote(value, safe="", errors="replace"),
        html.escape(value),
        json.dumps(value)[1:-1],
    }
    if "\\" in value:
        forms.add(re.sub(r"""\\([\\"'/])""", r"\1", value))
    return forms


def _is_part_of_a_name(text: str, start: int, form: str) -> bool:
    """A password that is a plain word or number may also be a folder, a module or a part of a time."""
    return bool(
        _PLAIN.match(form) and (_JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, start + len(form)))
    )
