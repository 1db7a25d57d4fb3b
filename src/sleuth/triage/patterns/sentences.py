"""A pattern's sentences: `{name}` stands for what a blank captured, and `{name|words}` has words to fall back on."""

import re
from collections.abc import Mapping

from sleuth.phrasing import cut
from sleuth.triage.patterns.ports import service_on

MAX_VALUE_CHARS = 120

_PLACE = re.compile(r"\{\{|\}\}|\{([a-z][a-z0-9_]*+)(?:\|([^{}]*+))?\}")


def places_in(sentence: str) -> list[tuple[str, bool]]:
    """Each name that the sentence uses, and whether it can do without. Raises ValueError for a stray brace."""
    if {"{", "}"} & set(_PLACE.sub("", sentence)):
        raise ValueError("has braces that hold neither a name nor name|words (write '{{' and '}}' for the characters)")
    return [(place[1], place[2] is not None) for place in _PLACE.finditer(sentence) if place[1]]


def names_given(captured: list[str]) -> set[str]:
    """The names that sentences may use when these were captured."""
    return {*captured, "service"} if "port" in captured else set(captured)


def fill(sentence: str, captures: Mapping[str, str]) -> str:
    values = {"service": service_on(captures["port"])} if "port" in captures else {}
    values |= {name: cut(value, MAX_VALUE_CHARS) for name, value in captures.items()}
    return _PLACE.sub(lambda place: values.get(place[1], place[2] or "") if place[1] else place[0][0], sentence)
