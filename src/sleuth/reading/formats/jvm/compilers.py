"""Errors of javac and kotlinc, as they print them and as Maven, Gradle and Ant pass them on."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Frame, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.layout import indent_of

_PREFIX = re.compile(r"\s*+(?:\[(?P<level>ERROR|error|javac)\] ?|(?P<kotlin>e): |(?::[\w-]++)*:compile\w++(?=/))?")
_ERROR = re.compile(
    r"\s*+(?P<file>(?:file:/{1,3})?/?(?:[A-Za-z]:)?[^:*?\"<>|]{1,500}?\.(?:java|kts?)): ?"
    r"[\[(]?(?P<line>\d{1,9})(?:[,:] ?(?P<column>\d{1,9}))?[\])]?:? ++"
    r"(?P<severity>(?:error|Fehler|错误|エラー|warning|note|info) ?: )?(?P<message>\S.*)"
)
_CARET = re.compile(r"\s*+\^[\^~]*+\s*+$")
_DETAIL = re.compile(r"\s*+(?:symbol|location|required|found|reason|where \w++(?>,\w++)*+ (?:is|are)[ \w-]*+) *+:")
_MAX_DETAILS = 12


def read(lines: Sequence[str]) -> Iterator[Claim]:
    """Maven and Gradle repeat every error in their closing report."""
    seen = set()
    for index, line in enumerate(lines):
        if error := _error(line):
            end, failure = _diagnostic(lines, index, error)
            frame = failure.frames[0]
            key = frame.file, frame.line, frame.column, error["message"].strip()
            yield Claim(index, end, None if key in seen else failure)
            seen.add(key)


def _error(line: str) -> re.Match[str] | None:
    prefix = _PREFIX.match(line) if ".java:" in line or ".kt" in line else None
    error = prefix and _ERROR.match(line, prefix.end())
    if not prefix or not error:
        return None
    if severity := error["severity"]:
        return None if severity.startswith(("warning", "note", "info")) else error
    return error if (prefix["kotlin"] or prefix["level"] in ("ERROR", "error")) and error["column"] else None


def _diagnostic(lines: Sequence[str], index: int, error: re.Match[str]) -> tuple[int, Failure]:
    depth = indent_of(lines[index])
    following = [_unprefixed(line, depth) for line in lines[index + 1 : index + 1 + _MAX_DETAILS]]
    following = following[: next((at for at, text in enumerate(following) if _error(lines[index + 1 + at])), None)]
    caret = next((at for at, text in enumerate(following[:6]) if at and _CARET.match(text)), None)
    source, column, details, used = None, error["column"], [], 0
    if caret is not None:
        source, details, used = following[caret - 1].strip(), following[: caret - 1], caret + 1
        column = column or str(max(following[caret].index("^") + 1, 1))
    for text in following[used:]:
        if not (_DETAIL.match(text) or (text.startswith("  ") and text.strip())):
            break
        details.append(text)
        used += 1
    frame = Frame(file=error["file"], line=int(error["line"]), column=int(column) if column else None, source=source)
    return index + 1 + used, Failure(
        language="java" if error["file"].endswith(".java") else "kotlin",
        kind=Kind.COMPILE,
        message="\n".join(text.strip() for text in (error["message"], *details)),
        frames=(frame,),
    )


def _unprefixed(line: str, depth: int) -> str:
    return re.sub(r"^\[(?:ERROR|javac)\] ?", "", line[min(depth, indent_of(line)) :])
