"""The line that names an exception, and how several exceptions make one failure."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind, Related
from sleuth.reading.formats.chains import chained, link
from sleuth.reading.formats.comparison import compared

LINKS = (
    "The above exception was the direct cause of the following exception",
    "During handling of the above exception, another exception occurred",
)

_ERROR = re.compile(r"((?>(?:[^\W\d]\w*+|<locals>)\.)*+[^\W\d]\w*+)(?::(?:\s++(.*))?)?")
_TELLING_NAME = re.compile(
    r"[A-Za-z](?:Error|Exception|Warning|Interrupt|Exit|Iteration|Group|Timeout|Failure|NotExist|NotFound)$"
    r"|^Exception$|\.(?:error|Error|Exception|timeout|gaierror)$"
)
_LOG_LEVELS = {"trace", "debug", "info", "notice", "warn", "warning", "error", "critical", "fatal", "note", "hint"}
_DIFFER = re.compile(r"(?:Lists|Tuples|Sequences) differ: ")
_MOCK_CALLS = re.compile(r"^Expected: (.*)\n *+Actual: (.*)", re.MULTILINE)


def error_line(text: str) -> tuple[str, str] | None:
    """The type and message, if `text` has the shape of a trace's last line. So do many other lines."""
    match = _ERROR.fullmatch(text)
    if not match or (match[1].lower() in _LOG_LEVELS and match[1] != "Error"):
        return None
    return match[1], match[2] or ""


def names_error(text: str) -> bool:
    """Whether `text` is an error line by its name alone, wherever it stands."""
    parts = error_line(text)
    return bool(parts and _TELLING_NAME.search(parts[0]))


def raised(error_type: str | None, message: str, outermost_first: Sequence[Frame] = ()) -> Related:
    return link(error_type, message, outermost_first[::-1])


def failure_of(chain: Sequence[Related], kind: Kind = Kind.CRASH) -> Failure:
    """One failure from the root cause and what follows it."""
    failure = chained("python", chain, kind)
    if failure.error_type == "AssertionError" and (values := _compared(failure.message)):
        return replace(failure, expected=values[0], actual=values[1])
    return failure


def _compared(message: str) -> tuple[str, str] | None:
    """By custom, the value under test comes first in both `assert a == b` and `assertEqual(a, b)`."""
    lines = message.split("\n")
    if calls := _MOCK_CALLS.search(message):
        return calls[1], calls[2]
    if statement := next((line for line in lines if line.startswith("assert ")), "").removeprefix("assert "):
        if statement.startswith("not ") or _split(statement, " and ") or _split(statement, " or "):
            return None
        sides = _split(statement, " == ") or (None if " is not " in statement else _split(statement, " is "))
    else:
        statement = _DIFFER.sub("", lines[0], count=1)
        sides = _split((_split(statement, " : ") or (statement,))[0], " != ")
        if not sides:
            return compared(message)
        sides = sides[0], (_split(sides[1], " within ") or sides[1:])[0]
    return (sides[1], sides[0]) if sides else None


def _split(text: str, operator: str) -> tuple[str, str] | None:
    """The two sides of the first `operator` that is in neither brackets nor quotes."""
    depth, quote, escaped = 0, "", False
    for index, char in enumerate(text):
        if quote:
            quote = "" if char == quote and not escaped else quote
            escaped = char == "\\" and not escaped
        elif char in "'\"":
            quote = char
        elif char in "([{)]}":
            depth += 1 if char in "([{" else -1
        elif depth <= 0 and text.startswith(operator, index):
            return text[:index], text[index + len(operator) :]
    # A shortened value can lose a bracket or a quote.
    if (depth or quote) and text.count(operator) == 1:
        left, _, right = text.partition(operator)
        return left, right
    return None
