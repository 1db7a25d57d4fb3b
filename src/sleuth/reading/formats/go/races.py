"""The race detector's reports: the access that was caught, then the earlier one and where each goroutine began."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.go.stack import frames_at

_STACK_HEADING = re.compile(
    r"\s*+((?:Previous )?(?:[Aa]tomic )?(?:[Rr]ead|[Ww]rite) (?:at|by) .*|Goroutine \d.*):\s*+$"
)


def read(lines: Sequence[str]) -> Iterator[Claim]:
    for start, line in enumerate(lines):
        if line.strip() == "WARNING: DATA RACE":
            yield _report(lines, start)


def _report(lines: Sequence[str], start: int) -> Claim:
    stacks, index, end = [], start + 1, start + 1
    while index < len(lines):
        if heading := _STACK_HEADING.match(lines[index]):
            frames, index = frames_at(lines, index + 1)
            stacks.append(Related(relation=Relation.CONTEXT, message=heading[1], frames=frames))
            end = index
        elif lines[index].strip() in ("", "[failed to restore the stack]"):
            index += 1
        else:
            break
    # Which access comes second is chance, so it stays out of the first line, which identifies the failure.
    message = "\n".join(["DATA RACE", *(stack.message for stack in stacks[:2])])
    frames = stacks[0].frames if stacks else ()
    return Claim(
        start, end, Failure(language="go", kind=Kind.CRASH, message=message, frames=frames, related=tuple(stacks[1:]))
    )
