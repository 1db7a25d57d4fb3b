"""What of a failure, or of loose text, is an error to match, and what only mentions one."""

import re
from collections.abc import Iterator

from sleuth.failure.fingerprint import is_failed_check
from sleuth.failure.model import Failure, Related, Relation
from sleuth.triage.patterns.matching import Hit

MAX_WRAPPERS = 8
FRAMES_AROUND = 2
LINES_AROUND = 4

_PASSING = re.compile(r"\s{0,40}+(?:[✓✔√]|ok \d|--- (?:PASS|SKIP)|=== [A-Z]|PASS(?:ED)?\b)")
_PASSED = re.compile(r" (?:PASSED|SKIPPED|XFAIL)\b|\.\.\. ok$")
_CALM_LEVEL = re.compile(r"\b(?:INFO|DEBUG|TRACE)\b|level\W{1,4}(?:info|debug|trace)\b|\[(?:info|debug|trace)\]")
_ALARM = re.compile(r"(?:Error|Exception):|\b(?:ERROR|FATAL)\b")
_CODE = re.compile(
    r"\s{0,40}+(?:(?:raise|throw new|throw) [\w.\\]{1,80}+\(|(?:except|rescue) [A-Z(]|(?:it|test|describe)\(['\"`]"
    r"|(?:self\.)?assert\w{0,30}+[( ]|expect\(|with (?:pytest\.raises|self\.assert))"
)
_DIFF = re.compile(r"\s{0,40}+[-+?] ")
_QUOTED = re.compile(r"""(?<!\w)(?:'[^']{0,4000}+'|"[^"]{0,4000}+")""")
_OPEN_QUOTE = re.compile(r"""(?<!\w)['"]|\bb['"]|[ (]/""")


def errors_of(failure: Failure) -> Iterator[tuple[str, str]]:
    """The text of the root cause and then of each wrapper, each with its innermost frames."""
    wrappers = [other for other in failure.related if other.relation is Relation.WRAPPER]
    errors: list[Failure | Related] = [failure, *wrappers[:MAX_WRAPPERS]]
    for error in errors:
        frames = (
            f"{frame.file or ''} in {frame.function or ''}\n{frame.source or ''}"
            for frame in error.frames[:FRAMES_AROUND]
        )
        yield ": ".join(filter(None, (error.error_type, error.message))), "\n".join(frames)


def is_compared_value(hit: Hit, failure: Failure) -> bool:
    """Whether the match is only text that a test compared, as in a test of an error message."""
    if not is_failed_check(failure):
        return False
    in_quotes = _OPEN_QUOTE.search(_QUOTED.sub("", hit.lead))
    return bool(in_quotes or _DIFF.match(hit.lead) or hit.matched in (failure.expected or ""))


def loose_lines(prose: str) -> Iterator[tuple[str, str]]:
    """Each distinct line that could report an error, with the lines around it."""
    lines = prose.split("\n")
    seen = {""}
    for index, line in enumerate(lines):
        if line not in seen and not _is_calm(line):
            yield line, "\n".join(lines[max(index - LINES_AROUND, 0) : index + LINES_AROUND + 1])
        seen.add(line)


def _is_calm(line: str) -> bool:
    """A passing test's name, a routine log line and a line of code may all spell out an error that did not happen."""
    if _PASSING.match(line) or _CODE.match(line) or _PASSED.search(line):
        return True
    return bool(_CALM_LEVEL.search(line, 0, 120)) and not _ALARM.search(line)
