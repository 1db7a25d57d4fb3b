"""TypeScript's errors from tsc, plain or pretty, and as webpack's loaders and Next.js relay them."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.layout import indent_of

_PLACE = r"(?P<file>\S.{0,500}?)[(:](?P<line>\d{1,9})[,:](?P<column>\d{1,9})\)?"
_ERROR = re.compile(
    rf"\s*+(?:(?:Error|ERROR in):? )?(?:{_PLACE}(?:: | - ))?error (?P<code>TS\d{{3,6}}): ?(?P<message>.*+)"
)
_PLACE_ABOVE = re.compile(rf"\s*+(?:(?:\[tsl\] )?ERROR in )?{_PLACE}\s*+$")
_RELAYED = re.compile(r"\s*+(?:(?P<code>TS\d{3,6})|Type error): (?P<message>.*+)")
_EXCERPT = re.compile(r"\s*+(?:> )?(\d{1,9})(?: \|)? (.*+)")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    seen: set[Failure] = set()
    index = 0
    while index < len(lines):
        start, line = index, lines[index]
        place = error = _ERROR.match(line) if "error TS" in line else None
        if not error and index and (error := _RELAYED.match(line)):
            place = _PLACE_ABOVE.match(lines[index - 1])
        index += 1
        if not error or not place:
            continue
        while index < len(lines) and _elaborates(lines[index], line):
            index += 1
        failure = Failure(
            language="typescript",
            kind=Kind.COMPILE,
            error_type=error["code"],
            message="\n".join(each.strip() for each in (error["message"], *lines[start + 1 : index])),
            frames=(_frame(place, lines[index : index + 2]),) if place["file"] else (),
        )
        yield Claim(start, index, None if failure in seen else failure)
        seen.add(failure)


def _elaborates(line: str, error: str) -> bool:
    deeper = bool(line.strip()) and indent_of(line) > indent_of(error)
    return deeper and "error TS" not in line and not _EXCERPT.match(line) and not line.lstrip().startswith("at ")


def _frame(place: re.Match[str], below: Sequence[str]) -> Frame:
    quoted = (found[2].strip() for found in map(_EXCERPT.match, below) if found and found[1] == place["line"])
    return Frame(file=place["file"], line=int(place["line"]), column=int(place["column"]), source=next(quoted, None))
