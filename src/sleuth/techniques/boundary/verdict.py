"""What one difference is, and the list of all that were found."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from sleuth.techniques.boundary.model import Difference, Kind, Relevance
from sleuth.techniques.boundary.veil import WITHHELD, Veil

ABSENT: Any = object()
MOST_DIFFERENCES = 2000
"""Of one relevance. More are counted, but not kept."""


@dataclass(frozen=True, slots=True)
class Ruling:
    kind: Kind
    reason: str
    """It never quotes a value."""
    relevance: Relevance


VOLATILE = Ruling(Kind.VALUE, "", Relevance.VOLATILE)


@dataclass(frozen=True, slots=True)
class Place:
    part: str
    """As in `request body`."""
    steps: tuple[str | int, ...] = ()
    secret: bool = False

    def down(self, step: str | int, *, secret: bool = False) -> "Place":
        return Place(self.part, (*self.steps, step), self.secret or secret)

    @property
    def name(self) -> str:
        return next((each for each in reversed(self.steps) if isinstance(each, str)), "")

    @property
    def pattern(self) -> tuple[str, tuple[str | None, ...]]:
        """The same for every item of a list."""
        return self.part, tuple(each if isinstance(each, str) else None for each in self.steps)

    @property
    def path(self) -> str:
        return "".join(map(_step, self.steps)).removeprefix(".")

    def __str__(self) -> str:
        return f"{self.part} {self.path}".strip()


class Findings:
    """Raw values go in; redacted differences come out."""

    def __init__(self, veil: Veil) -> None:
        self.veil = veil
        self.notes: list[str] = []
        self.left_out = 0
        self._found: dict[Relevance, dict[object, Difference]] = {each: {} for each in Relevance}

    def add(self, place: Place, verdict: Ruling, one: Any, other: Any) -> None:
        if self._is_new(place, verdict):
            a, b = (None if each is ABSENT else self.veil.value(each, secret=place.secret) for each in (one, other))
            if verdict.kind in (Kind.ENCODING, Kind.PRECISION, Kind.FORMAT, Kind.UNIT) and _is_hidden(a) != _is_hidden(
                b
            ):
                # The one is the other in disguise, which the redactor would not recognise.
                a, b = (each if _is_hidden(each) else WITHHELD for each in (a, b))
            self._keep(place, verdict, a, b)

    def add_words(self, place: Place, verdict: Ruling, one: str | None, other: str | None) -> None:
        """For what is no value of a document, and so stands without quotes."""
        if self._is_new(place, verdict):
            self._keep(place, verdict, one and self.veil.text(one), other and self.veil.text(other))

    def ranked(self) -> tuple[Difference, ...]:
        """What was sent comes before what was answered, since it is the nearer to the cause."""
        kinds = list(Kind)

        def order(each: Difference) -> tuple[bool, int]:
            return each.where.startswith("response"), kinds.index(each.kind)

        return tuple(each for found in self._found.values() for each in sorted(found.values(), key=order))

    def _is_new(self, place: Place, verdict: Ruling) -> bool:
        found, key = self._found[verdict.relevance], (place.pattern, verdict)
        if known := found.get(key):
            found[key] = replace(known, count=known.count + 1)
        elif len(found) >= MOST_DIFFERENCES:
            self.left_out += 1
        return not known and len(found) < MOST_DIFFERENCES

    def _keep(self, place: Place, verdict: Ruling, a: str | None, b: str | None) -> None:
        where, reason = self.veil.text(str(place)), self.veil.text(verdict.reason)
        difference = Difference(relevance=verdict.relevance, kind=verdict.kind, where=where, a=a, b=b, reason=reason)
        self._found[verdict.relevance][place.pattern, verdict] = difference


def _is_hidden(shown: str | None) -> bool:
    return bool(shown and (WITHHELD in shown or "[REDACTED-" in shown))


def _step(step: str | int) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    return f".{step}" if re.fullmatch(r"[\w$@\[\]-]+", step) else f"[{json.dumps(step, ensure_ascii=False)}]"
