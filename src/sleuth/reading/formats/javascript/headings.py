"""The line that names an error, and the quoted source that Node prints above an uncaught one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sleuth.failure.model import Frame

_KNOWN = r"(?:[A-Z_$][\w$]{0,80}?)?(?:Error|Exception|Rejection)\d?"
_CUSTOM = r"(?>[A-Z][a-z\d]{1,30}+){2,8}+"
# The brackets hold Node's code for the error, or its name where that differs from its class.
_REST = r"(?: \[(?P<code>[\w .-]{1,80})\])?(?:: ?(?P<message>.*+)|\]?(?: \{)?$)"
_LEADING = re.compile(rf"(?:Uncaught:? (?:\(in promise\):? )?)?(?P<bracket>\[)?(?P<type>{_KNOWN}|{_CUSTOM}){_REST}")
_KNOWN_WITHIN = re.compile(rf"(?<![\w$./-])(?P<bracket>\[)?(?P<type>{_KNOWN})(?=:| \[|$){_REST}")
_CUSTOM_WITHIN = re.compile(rf"(?<=[:\]] )(?P<bracket>\[)?(?P<type>{_CUSTOM})(?=:| \[){_REST}")
_ANY_NAME = re.compile(rf"(?P<bracket>\[)?(?P<type>[A-Z][a-z]\w{{0,80}}+|error)(?=:| \[){_REST}")
_NAMES_AN_ERROR = re.compile(rf"{_KNOWN}$")
_BANNER = re.compile(r"\s*+(?:Exception during run: )?(\S.{0,1000}):(\d{1,9})\s*+$")
_CARET = re.compile(r"\s*+\^++\s*+$")
_MAX_SOURCE_CHARS = 300


@dataclass(frozen=True, slots=True)
class Heading:
    type: str
    message: str
    code: str | None
    stackless: bool
    """Node puts brackets around an error that has no frames."""

    @property
    def is_certain(self) -> bool:
        """Its name says that it is an error. `OutOfStock: …` might as well be a label."""
        return bool(_NAMES_AN_ERROR.match(self.type))


def heading_of(line: str) -> Heading | None:
    found = _LEADING.match(line.strip())
    return _heading(found) if found else None


def heading_within(line: str) -> Heading | None:
    """Also after a logger's or a browser's prefix."""
    leading = heading_of(line)
    if leading and leading.is_certain:
        return leading
    found = _KNOWN_WITHIN.search(line.rstrip()) or _CUSTOM_WITHIN.search(line.rstrip())
    return _heading(found) if found and not leading else leading


def first_heading(line: str) -> Heading | None:
    """Of a line that is known to begin a stack, where any name will do: `Unauthorized`, or node-postgres's `error`."""
    found = _ANY_NAME.match(line.strip())
    return heading_within(line) or (_heading(found) if found else None)


def _heading(found: re.Match[str]) -> Heading:
    message, code = (found["message"] or "").strip(), found["code"]
    if found["type"] == "Error" and (inner := _LEADING.match(message)) and inner["message"]:
        # `console.error("Error:", error)` and `new Error(error)` both put this in front of the real type.
        found, message, code = inner, inner["message"].strip(), inner["code"]
    if found["bracket"]:
        message = message.removesuffix(" {").removesuffix(",").removesuffix("]")
    return Heading(found["type"], message, code if code and code.isupper() else None, bool(found["bracket"]))


def banner_at(lines: Sequence[str], index: int) -> Frame | None:
    """The three lines `file:line`, the source, and carets under it."""
    if index + 2 >= len(lines) or not _CARET.match(lines[index + 2]):
        return None
    place = _BANNER.match(lines[index])
    if not place:
        return None
    frame, source = Frame(file=place[1], line=int(place[2])), lines[index + 1].strip()
    return replace(frame, source=source) if 0 < len(source) < _MAX_SOURCE_CHARS else frame
