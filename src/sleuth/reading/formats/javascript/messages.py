"""JavaScript's failures that come with no stack: running out of memory, and one line from a console."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.javascript.failures import language_of
from sleuth.reading.formats.javascript.headings import heading_of
from sleuth.reading.formats.javascript.stack import place_of

_OUT_OF_MEMORY = re.compile(r"FATAL ERROR: (.{0,200}JavaScript heap out of memory)")
_UNCAUGHT = re.compile(
    r"\s*+(?:(?P<before>\S{1,500}?:\d++) |\[Error\] |error: )?"
    r"(?:Uncaught (?:\(in promise\) )?|Unhandled Promise Rejection: )(?P<error>.++)"
)
_OLD_REJECTION = re.compile(
    r"\s*+\(node:\d++\) UnhandledPromiseRejectionWarning: (?!Unhandled promise rejection\.)(.++)"
)
_NATIVE_FRAME = re.compile(r"\s*+(?:\d{1,3}: (?:0x)?[0-9A-Fa-f]{4,}+ |-++ Native stack trace|$)")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    for index, line in enumerate(lines):
        if memory := _OUT_OF_MEMORY.search(line):
            end = next((at for at in range(index + 1, len(lines)) if not _NATIVE_FRAME.match(lines[at])), len(lines))
            yield Claim(index, end, Failure(language="javascript", kind=Kind.CRASH, message=memory[1]))
        elif rejection := _OLD_REJECTION.match(line):
            yield Claim(index, index + 1, _failure(rejection[1], ""))
        elif (uncaught := _UNCAUGHT.match(line)) and _is_error(uncaught):
            yield Claim(index, index + 1, _failure(uncaught["error"], uncaught["before"] or ""))


def _is_error(uncaught: re.Match[str]) -> bool:
    """Prose begins with "Uncaught" too, so it takes a type or a place."""
    heading = heading_of(uncaught["error"])
    return bool((heading and heading.is_certain and heading.message) or place_of(uncaught["before"] or ""))


def _failure(text: str, before: str) -> Failure:
    """Chrome puts the place before the error; Firefox after it, and Chrome too for a syntax error."""
    said, _, after = text.rstrip().rpartition(" ")
    behind = place_of(after.removesuffix(")"))
    if behind and behind.line:
        text = said.removesuffix(" (at")
    frame = behind if behind and behind.line else place_of(before)
    heading = heading_of(text)
    return Failure(
        language=language_of([frame.file if frame else None]),
        kind=Kind.CRASH,
        error_type=heading.type if heading else None,
        message=heading.message if heading else text,
        frames=(frame,) if frame else (),
    )
