"""A message as its fixed text and its values."""

import re
from functools import lru_cache

HOLE = "\x01"
"""Stands for a value in a shape. No text that was read holds it."""

_UNIT = r"(?:[nuµm]?s|secs?|seconds?|min|[kKMGT]i?B|%)"
_NUMBER = r"-?\d++(?:,\d{3}(?!\d))*(?:\.\d++)?(?:[eE][-+]?\d{1,3})?"
_VALUE = re.compile(
    # Most places are inside a word or on a space, and are passed over before any alternative is tried.
    rf"""(?=\S)(?<!\w(?=\w))(\[REDACTED-[A-Z]++-\d++\]
    | (?<=\w=) (?: "[^"]{{0,400}}+" | '[^']{{0,400}}+' | \[[^\[\]]{{0,400}}+\] | [^\s,;&()\[\]{{}}]++ )
    | (?<![\w'"]) (?: "[^"]{{0,400}}+" | '[^']{{0,400}}+' ) (?![\w:])
    | (?<![\w.]) (?:
        /(?:tmp|var/folders|private/var)/[^\s'",;)]++
        | (?:[A-Z][a-z]{{2}},?\ (?=\d|[A-Z][a-z]{{2}}\ +\d))?(?:\d\d?\ )?
          (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\ +\d++
        | (?=[\d-]) {_NUMBER} (?:\ ?{_UNIT})? (?![\w%]|[-.:+]\w)
        | (?=(?>[^\W\d]|-){{0,64}}+\d) \w++(?:(?:[-+]|[.:](?=\d)|(?<=\d):)\w++)*
        | (?:[a-f]{{8,}}+|[Nn]a[Nn]|-?[Ii]nf(?:inity)?|None|null|nil|undefined|[Tt]rue|[Ff]alse)\b
    ))""",
    re.VERBOSE,
)
_TOKEN = re.compile(rf"{HOLE}|[^\W_]++(?:['_-][^\W_]++)*|\s++|.")
_QUANTITY = re.compile(rf"({_NUMBER}) ?({_UNIT})?")
_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "min": 60}
_SECONDS |= dict.fromkeys(("sec", "secs", "second", "seconds"), 1)
_MAX_CHARS = 2_000
_LIST = re.compile(rf"{HOLE}(?:, ?{HOLE}){{3,}}")


def split(message: str) -> tuple[str, list[str]]:
    """The shape, which has a `HOLE` for each value, and the values."""
    parts = _VALUE.split(" ".join(message[:_MAX_CHARS].replace(HOLE, "").split()))
    shape, values = HOLE.join(parts[::2]), parts[1::2]
    # A list is one value, or each of its lengths would be another message.
    while len(values) > 3 and (found := _LIST.search(shape)):
        start = shape.count(HOLE, 0, found.start())
        end = start + found[0].count(HOLE)
        values[start:end] = [", ".join(values[start:end])]
        shape = shape[: found.start() + 1] + shape[found.end() :]
    return shape, values


def tokens(shape: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(shape))


def is_word(token: str) -> bool:
    return token[0].isalnum()


@lru_cache(1 << 16)
def quantity(value: str) -> tuple[float, bool] | None:
    """The number, and whether it is a duration, which is then in seconds."""
    found = _QUANTITY.fullmatch(value) if len(value) < 40 else None
    if not found:
        return None
    number, unit = float(found[1].replace(",", "")), found[2] or ""
    if unit.endswith("B"):
        number *= 1024 ** ("kmgt".index(unit[0].lower()) + 1)
    return (number * _SECONDS.get(unit, 1), unit in _SECONDS) if abs(number) < 1e100 else None
