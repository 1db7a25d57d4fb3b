"""The notice that a shell or make prints when a signal has killed a program."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim

_SIGNALS = {
    "segmentation fault": "SIGSEGV",
    "bus error": "SIGBUS",
    "floating point exception": "SIGFPE",
    "illegal instruction": "SIGILL",
    "illegal hardware instruction": "SIGILL",
    "aborted": "SIGABRT",
    "abort trap": "SIGABRT",
    "abort": "SIGABRT",
    "iot instruction": "SIGABRT",
}
_NOTICE = re.compile(
    r"\s*+(?P<shell>\S{1,200}: line \d++: ++\d++ |\[\d++\][+-]? ++(?:\d++ )?|zsh: "
    r"|g?make(?:\[\d++\])?: \*\*\* \[.{1,200}\] )?"
    rf"(?P<name>{'|'.join(_SIGNALS)})(?P<detail>(?:: \d++)?(?: *+\(core dumped\))?)(?P<rest>.*)",
    re.IGNORECASE,
)
_PLACED = re.compile(r"(?<!bash): line \d|: \*\*\* \[")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    """A notice that names a script's line or a recipe is left to the formats that make a frame of it."""
    for index, line in enumerate(lines):
        if (failure := notice(line)) and not _PLACED.search(line):
            yield Claim(index, index + 1, failure, last_resort=True)


def notice(line: str) -> Failure | None:
    match = _NOTICE.match(line)
    if not match:
        return None
    signal = _SIGNALS[match["name"].lower()] if match["name"].isascii() else None
    # Alone, "Aborted" is also what a program says when its user declines.
    alone = not match["rest"].strip() and (match["detail"] or (signal != "SIGABRT" and match["name"][0].isupper()))
    if not signal or not (match["shell"] or alone or (match["detail"] and match["rest"].startswith(" ./"))):
        return None
    message = " ".join((match["name"] + match["detail"]).split())
    return Failure(language="unknown", kind=Kind.CRASH, error_type=signal, message=message)
