"""What of a failure, or of loose text, is an error to match, and what only mentions one."""

import re
from collections.abc import Iterator

from sleuth.codebase.repository import Repository
from sleuth.failure.fingerprint import is_failed_check
from sleuth.failure.model import Failure, Related, Relation
from sleuth.triage.model import FailureClass
from sleuth.triage.patterns.matching import Hit
from sleuth.triage.unraised import is_unraised

MAX_WRAPPERS = 8
FRAMES_AROUND = 2
LINES_AROUND = 4
MAX_CODE_CHARS = 300
SHELL_LEAD = "sh: "

_PASSING = re.compile(r"\s{0,40}+(?:[✓✔√]|ok \d|--- (?:PASS|SKIP)|=== [A-Z]|PASS(?:ED)?\b)")
_PASSED = re.compile(r" (?:PASSED|SKIPPED|XFAIL)\b|\.\.\. ok$")
_CALM_LEVEL = re.compile(r"\b(?:INFO|DEBUG|TRACE)\b|level\W{1,4}(?:info|debug|trace)\b|\[(?:info|debug|trace)\]")
_ALARM = re.compile(r"(?:Error|Exception):|\b(?:ERROR|FATAL)\b")
_CODE = re.compile(
    r"\s{0,40}+(?:(?:raise|throw new|throw) [\w.\\]{1,80}+\(|(?:except|rescue) [A-Z(]|(?:it|test|describe)\(['\"`]"
    r"|(?:self\.)?assert\w{0,30}+[( ]|expect\(|with (?:pytest\.raises|self\.assert))"
)
_DENIAL = re.compile(
    r"(?:(?<!should )\b(?:no|not|never|without|nor|zero)|(?<!should)n't|\b(?:should|must|expect(?:s|ed)?|supposed to)"
    r"|\binstead of(?= raising| throwing)|\bfails to)"
    r"(?: (?:an?|any|the|more|longer|see|get|gets|it|to|throw|throws|throwing|raise|raises|raising)){0,4} [`'\"]?$",
    re.IGNORECASE,
)
_NONE_COUNTED = re.compile(r"""["']?[=:] {0,40}+(?:0|false)(?:[,;}]| \w{1,40}+=|$)""", re.IGNORECASE)
_DIFF = re.compile(r"\s{0,40}+[-+?] ")
_QUOTED = re.compile(r"""(?<!\w)(?:'[^']{0,4000}+'|"[^"]{0,4000}+")""")
_OPEN_QUOTE = re.compile(r"""(?<!\w)['"]|\bb['"]|[ (]/""")


def errors_of(failure: Failure) -> list[Failure | Related]:
    """The root cause, then each wrapper."""
    return [failure, *[other for other in failure.related if other.relation is Relation.WRAPPER][:MAX_WRAPPERS]]


def text_of(error: Failure | Related, language: str) -> str:
    """The error as its runtime prints it."""
    kind = error.error_type or ""
    if kind in error.message.partition("\n")[0] and not kind.endswith(("Error", "Exception")):
        # "vite: not found" is too little to go by, unless it is known that a shell said it.
        return SHELL_LEAD + error.message if language == "shell" else error.message
    return f"{kind}: {error.message}" if error.message else kind


def frames_of(error: Failure | Related, repository: Repository) -> str:
    """The innermost frames, each as `file in function` and its line of code."""
    lines = []
    for frame in error.frames[:FRAMES_AROUND]:
        code = repository.lines(frame.path)[frame.line - 1 : frame.line] if frame.path and frame.line else ()
        lines += [f"{frame.file or ''} in {frame.function or ''}", (frame.source or "".join(code))[:MAX_CODE_CHARS]]
    return "\n".join(lines)


def is_denied(hit: Hit) -> bool:
    """Whether loose text names the error only to say that it did not happen, or that it should have."""
    return bool(_DENIAL.search(hit.lead[-60:]) or _NONE_COUNTED.match(hit.text, hit.end))


def is_compared_value(hit: Hit, failure: Failure) -> bool:
    """Whether the match is only text that a test compared, or an error that it waited for in vain."""
    if is_unraised(failure):
        return hit.pattern.built_in and hit.pattern.class_ is not FailureClass.LOGIC_ERROR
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
