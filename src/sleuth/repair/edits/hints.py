"""What the failure itself says about the kind of slip."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from sleuth.failure.model import Failure
from sleuth.repair.clues import Clues
from sleuth.repair.edits.slip import Effect, Slip

MOST_FAILURES = 8
LONGEST_VALUE = 2_000
NUMBER = re.compile(r"(?<![\w.])-?\d{1,18}+(?:\.\d{1,18}+)?(?![\w.])")

_ASSERTION = re.compile(r"(?i)assert|expect|^Failed$")
_COMPARED = re.compile(
    r"^(?:assert )?(-?[\d.]{1,30}) (?:[<>]=?|not (?:less|greater) than(?: or equal to)?) (-?[\d.]{1,30})$"
)
_OUT_OF_RANGE = re.compile(r"^(?:IndexError|RangeError: (?!Maximum call))|out of (?:range|bounds)")
_ENDLESS = re.compile(r"^(?:Hang|RecursionError)|Maximum call stack|[Tt]imed? ?out")
_NOTHING = re.compile(r"NoneType|\b(?:undefined|null)\b")
_BLAMED = re.compile(
    r"(?:no attribute|local variable|name) '(\w{1,60})'|\b(\w{1,60}) is not (?:a function|defined|iterable)"
    r"|operand type\(s\) for ([^\s:]{1,3})[: ]|KeyError: '(\w{1,60})'"
)
_ABSENT = ("None", "undefined", "null")
_TOKEN = re.compile(r"\w++|[^\w\s]++")


@dataclass(frozen=True, slots=True)
class Hint:
    factor: float
    finding: str = ""
    """A sentence, where the hint is worth telling."""


class Hints:
    def __init__(self, clues: Clues) -> None:
        failures = clues.failures[:MOST_FAILURES]
        self._effects: dict[Effect, Hint] = {}
        for place, failure in enumerate(failures):
            for effect, factor, finding in (*_of_error(failure), *_of_values(*compared(failure))):
                earlier = self._effects.get(effect, Hint(1))
                self._effects[effect] = Hint(
                    earlier.factor * factor ** (1 / len(failures)), earlier.finding or finding * (place == 0)
                )
        found = (match for each in failures for match in _BLAMED.findall(each.headline()[:LONGEST_VALUE]))
        self._blamed = {"".join(groups) for groups in found}

    def of(self, slip: Slip, old: str) -> Hint:
        """`old` is the text that the slip's correction replaces."""
        hint = self._effects.get(slip.effect, Hint(1))
        if slip.kind == "added-call" and hint.finding:
            hint = Hint(hint.factor * 4, hint.finding)
        if gone := self._blamed.intersection(_TOKEN.findall(old)) - {*_TOKEN.findall(slip.rewrite.text)}:
            return Hint(hint.factor * (1 if slip.disables else 8), f"The error names {min(gone)}.")
        return hint


def is_crash(failure: Failure) -> bool:
    return bool(failure.error_type) and failure.expected is None and not _ASSERTION.search(failure.error_type or "")


def compared(failure: Failure) -> tuple[str, str]:
    """The actual and the expected value, as printed. Empty where they are not known."""
    if failure.actual is not None and failure.expected is not None:
        return failure.actual[:LONGEST_VALUE], failure.expected[:LONGEST_VALUE]
    return "", ""


def differing_numbers(actual: str, expected: str) -> list[tuple[float, float]]:
    """Where two values differ in nothing but numbers."""
    if NUMBER.sub("0", actual) != NUMBER.sub("0", expected):
        return []
    pairs = zip(map(float, NUMBER.findall(actual)), map(float, NUMBER.findall(expected)), strict=False)
    return [(one, other) for one, other in pairs if one != other]


def _of_error(failure: Failure) -> Iterator[tuple[Effect, float, str]]:
    headline = failure.headline()[:LONGEST_VALUE]
    if _OUT_OF_RANGE.search(headline):
        yield Effect.STEP, 2.5, "The error is a value out of range."
    elif _ENDLESS.search(headline):
        yield from ((effect, 1.5, "") for effect in (Effect.STEP, Effect.TRUTH))
    elif is_crash(failure) and _NOTHING.search(headline):
        yield Effect.RESULT, 4, "The error is about a missing value."
        yield Effect.TRUTH, 1.5, ""
    elif "DID NOT RAISE" in headline or "not raised" in headline or "to throw" in failure.message[:LONGEST_VALUE]:
        yield from ((effect, 1.5, "") for effect in (Effect.STEP, Effect.TRUTH))
    elif failure.error_type in ("TypeError", "AttributeError"):
        yield Effect.ORDER, 2, ""
        yield Effect.STEP, 0.5, ""
    elif (limit := _COMPARED.match(failure.message.partition("\n")[0])) and (
        pairs := differing_numbers(*limit.groups())
    ):
        yield Effect.STEP, 2.5 if abs(pairs[0][0] - pairs[0][1]) == 1 else 1, ""


def _of_values(actual: str, expected: str) -> Iterator[tuple[Effect, float, str]]:
    if actual == expected:
        return
    pairs = differing_numbers(actual, expected)
    if actual in _ABSENT:
        yield Effect.RESULT, 6, f"The test got {actual}."
    elif {actual.lower(), expected.lower()} == {"true", "false"}:
        yield Effect.TRUTH, 1.5, ""
    elif actual.lower() == expected.lower():
        yield Effect.CASE, 12, "The result differs from the expected one only in case."
    elif actual.replace("\\n", "").replace(" ", "") == expected.replace("\\n", "").replace(" ", ""):
        yield Effect.SPACE, 12, "The result differs from the expected one only in white space."
    elif pairs and all(one == -other for one, other in pairs):
        yield Effect.SIGN, 8, "The result has the opposite sign of the expected one."
    elif sorted(re.findall(r"\w++|\S", actual)) == sorted(re.findall(r"\w++|\S", expected)):
        yield Effect.ORDER, 6, "The result has the expected parts in another order."
    elif pairs and all(math.isclose(abs(one - other), 1) for one, other in pairs):
        yield Effect.STEP, 3, "The result is off by one."
    elif pairs:
        yield from ((effect, 1.5, "") for effect in (Effect.SIGN, Effect.SCALE))
    elif abs(len(actual) - len(expected)) == 1 or abs(actual.count(",") - expected.count(",")) == 1:
        yield Effect.STEP, 1.8, ""
    if expected in ("0", "0.0", "''", '""', "[]", "False", "false") or actual in _ABSENT:
        yield Effect.ABSENCE, 2, ""
