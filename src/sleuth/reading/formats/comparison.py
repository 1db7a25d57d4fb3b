"""Expected and actual values, in the wordings that many assertion libraries share."""

import re
from itertools import takewhile

_MAX_CHARS = 2_000
_EXPECTED_LINE = re.compile(r"^[ \t]*+(?:expected|wanted|want)(?: \w{1,12})?[ \t]*+:[ \t]*+(\S.*)", re.I | re.M)
_ACTUAL_LINE = re.compile(
    r"^[ \t]*+(?:actual|received|got|but was|but got|but)(?: \w{1,12})?[ \t]*+:[ \t]*+(?:was )?(\S.*)", re.I | re.M
)
_DIFF_HEADER = re.compile(r"^--- expected\n\+\+\+ actual\n", re.I | re.M)
_EXPECTED = re.compile(r"\b(?:expected|wanted|want)\b:? ?", re.IGNORECASE)
_BUT = re.compile(r"(?:[,;.] ?| )(?:but (?:was|got|found|received)|got|actual)\b:? ?", re.IGNORECASE)
_GOT = re.compile(r"\bgot\b:? ?", re.IGNORECASE)
_WANT = re.compile(r"(?:[,;] ?| )(?:but )?(?:wanted|want|expected)\b:? ?", re.IGNORECASE)


def compared(message: str) -> tuple[str, str] | None:
    """The expected and the actual value, if `message` labels both: on lines of their own, or in one sentence."""
    message = message[:_MAX_CHARS]
    expected, actual = _EXPECTED_LINE.search(message), _ACTUAL_LINE.search(message)
    if expected and actual:
        return _bare(expected[1]), _bare(actual[1])
    for line in message.split("\n"):
        if pair := _between(line, _EXPECTED, _BUT):
            return pair
        if pair := _between(line, _GOT, _WANT):
            return pair[1], pair[0]
    return None


def diffed(message: str) -> tuple[str, str] | None:
    """The expected and the actual value, as far as a unified diff from the one to the other shows them."""
    header = _DIFF_HEADER.search(message[:_MAX_CHARS])
    if not header:
        return None
    rows = takewhile(lambda row: row.startswith(("-", "+", " ", "@@")), message[header.end() :].split("\n"))
    kept = [row for row in rows if not row.startswith("@@")]
    expected, actual = ("\n".join(row[1:] for row in kept if row[0] != other) for other in "+-")
    return (expected, actual) if kept else None


def _between(line: str, opening: re.Pattern[str], middle: re.Pattern[str]) -> tuple[str, str] | None:
    first = opening.search(line)
    second = first and middle.search(line, first.end())
    if not first or not second:
        return None
    values = _bare(line[first.end() : second.start()]), _bare(line[second.end() :])
    return values if all(values) else None


def _bare(value: str) -> str:
    """JUnit and its relatives put angle brackets around a value."""
    value = value.strip()
    bracketed = re.fullmatch(r"<(.*)>\.?", value)
    return bracketed[1] if bracketed and bracketed[1] else value
