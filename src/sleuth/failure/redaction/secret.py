"""A secret's place in a text, and what tells one from a stand-in."""

import re
from typing import NamedTuple

PLACEHOLDER = re.compile(r"\[REDACTED-[A-Z]+-\d+\]")

WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\\u00[0-9a-f]{2}))"
"""An escaped character ends in a letter or a digit, but still separates two words."""

_STAND_IN = re.compile(
    r"""\[REDACTED- | [*•xX.…_?#-]++$ | \$[{(] | \$[A-Za-z_]++$ | \$[A-Z]++_ | \$\d$ | [#%]\{ | \{\{ | \{[\w.]*+[}\[(!:]
    | %[(] | %[a-z]$ | %[A-Z_]++%$ | <[^<>]*+>$ | &lt;
    | (?i: \W?(?:redacted|filtered|hidden|masked|removed|omitted|secure|none|null|nil|undefined|true|false)\W?$ )""",
    re.VERBOSE,
)
_LETTER, _DIGIT = re.compile(r"[A-Za-z]"), re.compile(r"\d")
_HUMP = re.compile(r"[a-z][A-Z]")


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    whole: str | None = None
    """The complete value, where this is one of its several lines."""


def is_stand_in(value: str) -> bool:
    """Whether `value` only marks a secret's place: it is empty, masked, a variable or a template's field."""
    return not value.strip() or bool(_STAND_IN.match(value))


def looks_generated(value: str, length: int) -> bool:
    """Whether `value` has at least `length` characters and is no word, name, number or sentence."""
    if len(value) < length or " " in value or not _LETTER.search(value):
        return False
    return bool(_DIGIT.search(value)) or (len(value) >= 16 and len(_HUMP.findall(value)) * 5 > len(value))
