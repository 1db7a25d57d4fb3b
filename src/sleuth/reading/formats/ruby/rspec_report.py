"""What RSpec prints under one failed example's name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.formats.chains import chained
from sleuth.reading.formats.comparison import compared
from sleuth.reading.formats.layout import block_end, dedented
from sleuth.reading.formats.ruby import stack

_PART = re.compile(r"^\s*+\d++(?>\.\d++)++\) ")
_LABEL = "Failure/Error:"
_CAUSE = "# --- Caused by: ---"
_UNWANTED = re.compile(rf"expected .{{1,300}}?, got #<({stack.CONSTANT}):\s?(.*)> with backtrace:$", re.DOTALL)
_COLLECTIONS = re.compile(r"(?m)^ *+expected collection contained: ++(.+)\n *+actual collection contained: ++(.+)")


def read_report(lines: Sequence[str]) -> Failure:
    """With `aggregate_failures`, or errors in several hooks, the first part is the failure and the rest siblings."""
    starts = [index for index, line in enumerate(lines) if _PART.match(line)]
    parts: list[Sequence[str]] = [
        [_PART.sub(lambda number: " " * len(number[0]), lines[start], count=1), *lines[start + 1 : stop]]
        for start, stop in pairwise([*starts, len(lines)])
        if "from failure aggregation block" not in lines[start]
    ]
    chain, *others = (_chain(part) for part in parts or [lines])
    siblings = (replace(other[0], relation=Relation.SIBLING) for other in others)
    failure = chained("ruby", [*chain, *siblings], Kind.TEST)
    if failure.error_type:
        return failure
    collections = _COLLECTIONS.search(failure.message)
    values = (collections[1], collections[2]) if collections else compared(failure.message)
    return replace(failure, expected=values[0], actual=values[1]) if values else failure


def _chain(lines: Sequence[str]) -> list[Related]:
    """The root cause first."""
    causes = [index for index, line in enumerate(lines) if line.strip() == _CAUSE]
    own = lines[: causes[0]] if causes else lines
    source, rest = _source(own)
    chain = _errors(rest, source)
    for start, stop in pairwise([*causes, len(lines)]):
        chain = [*_errors([line.strip()[1:] for line in lines[start + 1 : stop]], None), *chain]
    return chain


def _source(lines: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """The failing code that follows the label, where it takes one line, and the lines after it."""
    label = next((index for index, line in enumerate(lines) if line.lstrip().startswith(_LABEL)), None)
    if label is None:
        return None, lines
    if code := lines[label].strip().removeprefix(_LABEL).strip():
        return None if code.startswith("Unable to ") else code, lines[label + 1 :]
    # Code of several lines ends at a blank one. Without that, a one-line message follows at the same depth.
    end = block_end(lines, label)
    blank = next((index for index in range(label + 1, end) if not lines[index].strip()), None)
    return None, lines[blank or max(end - 1, label + 1) :]


def _errors(lines: Sequence[str], source: str | None) -> list[Related]:
    """One error. Two when a matcher quotes the error that it did not want, which is then the root cause."""
    frames = [stack.frame(line) for line in lines]
    first = next((index for index, frame in enumerate(frames) if frame), len(lines))
    said = [line for line in lines[:first] if not line.lstrip().startswith(("Shared Example Group: ", "# ------"))]
    message, found = dedented(said), [frame for frame in frames if frame]
    if unwanted := _UNWANTED.match(message):
        return [
            stack.raised(unwanted[1], unwanted[2], found),
            stack.raised(None, message, _quoting(found[-1:], source)),
        ]
    heading, _, rest = message.partition("\n")
    named = stack.named_error(heading)
    if named and not named[1] and named[0] not in ("Diff", "Expected"):
        return [stack.raised(named[0], dedented(rest.split("\n")), _quoting(found, source))]
    return [stack.raised(None, message, _quoting(found, source))]


def _quoting(frames: list[Frame], source: str | None) -> list[Frame]:
    """RSpec quotes the innermost line in the project, whose path it prints as relative."""
    own = next((frame for frame in frames if (frame.file or "").startswith("./")), None)
    place = own and (own.file, own.line)
    return [replace(frame, source=source) if (frame.file, frame.line) == place else frame for frame in frames]
