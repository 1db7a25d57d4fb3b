"""The notice that a shell or make prints when a signal has killed a program."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.signal_names import ENDED_BY, description, signal_of

_NOTICE = re.compile(
    r"\s*+(?P<shell>\S{1,200}: line \d++: ++\d++ |\[\d++\][+-]? ++(?:\d++ )?|zsh: "
    rf"|g?make(?:\[\d++\])?: \*\*\* \[.{{1,200}}\] )?{ENDED_BY}"
)
_PLACED = re.compile(r"(?<!bash): line \d|: \*\*\* \[")
_ORDINARY_WORDS = ("SIGABRT", "SIGKILL")
"""Alone, "Aborted" is also what a program says when its user declines."""


def read(lines: Sequence[str]) -> Iterator[Claim]:
    """A notice that names a script's line or a recipe is left to the formats that make a frame of it."""
    for index, line in enumerate(lines):
        if (failure := notice(line)) and not _PLACED.search(line):
            yield Claim(index, index + 1, failure, last_resort=True)


def notice(line: str) -> Failure | None:
    match = _NOTICE.match(line)
    # At a prompt, it is the user who terminates a job.
    if not match or (signal := signal_of(match)) == "SIGTERM":
        return None
    is_plain = signal not in _ORDINARY_WORDS and match["name"][0].isupper()
    alone = not match["rest"].strip() and (match["detail"] or is_plain)
    if not (match["shell"] or alone or (match["detail"] and match["rest"].startswith(" ./"))):
        return None
    return Failure(language="unknown", kind=Kind.CRASH, error_type=signal, message=description(match))
