"""make's own errors, and a recipe that failed without saying why."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.reading.contract import Claim

_MAKE = r"\S{0,200}?make(?:\.exe)?(?:\[\d++\])?"
_PLACE = r"(?P<file>(?:[A-Za-z]:)?[^\s:]{1,400}+):(?P<line>\d{1,9}): "
_RECIPE = re.compile(rf"{_MAKE}: \*\*\* \[(?:{_PLACE}|<builtin>: )?(?P<target>[^\]]{{1,400}}+)\] (?P<status>\S.*)")
_FATAL = re.compile(rf"(?:{_PLACE}|{_MAKE}: )\*\*\* (?P<message>[^\[\s].*?)\.(?:  ?Stop\.)?")
_OLD_PLACE = re.compile(rf"{_PLACE}recipe for target ")
_CANNOT_RUN = re.compile(rf"{_MAKE}: (\S++ (?:Command not found|No such file or directory|Permission denied))")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    """Each outer make fails because its child did, so as a last resort only the first recipe stands."""
    for index, line in enumerate(lines):
        text, above = line.strip(), lines[index - 1].strip() if index else ""
        if recipe := _RECIPE.fullmatch(text):
            reason = _CANNOT_RUN.fullmatch(above)
            message = f"{reason[1] if reason else recipe['status']} (making {recipe['target']})"
            failure = _failure(message, _OLD_PLACE.match(above) or recipe)
            yield Claim(index, index + 1, failure, last_resort=not reason)
        elif (fatal := _FATAL.fullmatch(text)) and not fatal["message"].startswith(("Waiting for", "Deleting")):
            yield Claim(index, index + 1, _failure(fatal["message"], fatal))


def _failure(message: str, place: re.Match[str]) -> Failure:
    frames = (Frame(file=place["file"], line=int(place["line"])),) if place["file"] else ()
    return Failure(language="shell", kind=Kind.CRASH, message=message, frames=frames)
