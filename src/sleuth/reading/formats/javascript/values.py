"""The expected and the actual value in the messages of `expect`, `assert` and Chai."""

import re
from collections.abc import Mapping

from sleuth.reading.formats.comparison import compared, diffed

_MAX_CHARS = 4_000
_LEGEND = re.compile(
    r"^ *+(?:([-+]) (expected|snapshot|actual|received)\b[^\n]{0,40}?\s++[-+] (?:expected|actual|received)\b.*+)",
    re.IGNORECASE | re.MULTILINE,
)
_LABELLED = re.compile(
    r"^ *+(?:(?P<expected>Expected|Snapshot(?! name))|Received)(?: [\w ]{1,60}+)?:(?: ++|\n *+)(?P<value>\S.*+)", re.M
)
_NOT_EQUAL = re.compile(r"^(.{1,500}?) !==? (.++)", re.MULTILINE)
_CHAI = re.compile(r"expected (.{1,500}?) to (?:(?:deeply |strictly )?equal|be(?= [^a-z]| true| false| null)) (.++)")


def values(error_type: str | None, message: str, properties: Mapping[str, str]) -> tuple[str, str] | None:
    """The expected value, then the actual one."""
    message = message[:_MAX_CHARS]
    expected, actual = properties.get("expected"), properties.get("actual")
    if expected and actual and not any(value.endswith(("{", "[", "+", "]")) for value in (expected, actual)):
        return expected, actual
    # A parser says "expected … but found …" too, and compares nothing.
    is_check = "Assertion" in (error_type or "")
    return (
        diffed(message)
        or _from_diff(message)
        or _from_labels(message)
        or (_from_sentence(message) if is_check else None)
    )


def _from_diff(message: str) -> tuple[str, str] | None:
    """The legend says which sign is whose: Jest takes away the expected value, Mocha adds it."""
    legend = _LEGEND.search(message)
    if not legend:
        return None
    wanted = (legend[1] == "-") == (legend[2].lower() in ("expected", "snapshot"))
    minus, plus = [], []
    for line in message[legend.end() :].strip("\n").split("\n"):
        text = line.strip()
        if not text:
            continue
        if text == "^" or _LEGEND.match(line) or not line.startswith(("+", "-", " ")):
            break
        if not text.startswith("+"):
            minus.append(text.removeprefix("-").strip())
        if not text.startswith("-"):
            plus.append(text.removeprefix("+").strip())
    sides = " ".join(minus), " ".join(plus)
    if sides[0] == sides[1]:
        return None
    return sides if wanted else (sides[1], sides[0])


def _from_labels(message: str) -> tuple[str, str] | None:
    found: dict[bool, str] = {}
    for label in _LABELLED.finditer(message):
        found.setdefault(bool(label["expected"]), label["value"].strip())
    return (found[True], found[False]) if len(found) == 2 else None


def _from_sentence(message: str) -> tuple[str, str] | None:
    """Both `assert` and Chai name the actual value first."""
    if message.startswith("Expected values to be") and (pair := _NOT_EQUAL.search(message)):
        return pair[2], pair[1]
    if pair := _CHAI.search(message.partition("\n")[0]):
        return pair[2].partition(" // ")[0], pair[1]
    return compared(message)
