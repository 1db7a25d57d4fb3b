"""Errors from `go build` and `go vet`."""

import re
from collections.abc import Iterator, Sequence

from sleuth.failure.model import Failure, Frame, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.layout import indent_of

PACKAGE_HEADING = re.compile(r"\s*+# \[?([\w./~-]++)\]?(?: \[\S++\])?\s*+$")
_ERROR = re.compile(
    r"\s*+(?:vet(?:\.exe)?: |Error: )?(?P<file>(?:[A-Za-z]:)?[^\s:\"']{1,500}?\.go):(?P<line>\d{1,9})"
    r"(?::(?P<column>\d{1,9}))?: ++(?P<message>\S.*+)"
)
_NO_ERROR = re.compile(
    r"too many errors|(?:can|cannot) inline |inlining call to |moved to heap: |leaking param|warning: |note: "
    r"|.{1,200} (?:escapes to heap|does not escape)$"
)


def read(lines: Sequence[str]) -> Iterator[Claim]:
    seen: set[tuple[Frame, str]] = set()
    package, index = None, 0
    while index < len(lines):
        start, index = index, index + 1
        error = _ERROR.match(lines[start]) if ".go:" in lines[start] else None
        # The log package prints `file.go:12: text` too, so with no column only a package's heading vouches for it.
        if not error or not (error["column"] or package):
            heading = PACKAGE_HEADING.match(lines[start])
            package = heading[1] if heading else None
            continue
        while index < len(lines) and _continues(lines[index], lines[start]):
            index += 1
        key = _frame(error, None), error["message"]
        repeated = key in seen or _NO_ERROR.match(error["message"])
        seen.add(key)
        yield Claim(start, index, None if repeated else _failure(error, lines[start + 1 : index], package))


def _continues(line: str, error: str) -> bool:
    other = _ERROR.match(line)
    if other and not other["message"].startswith(("other ", "previous ", "first ")) and "refers to" not in line:
        return False
    return bool(line.strip()) and indent_of(line) > indent_of(error)


def _failure(error: re.Match[str], details: Sequence[str], package: str | None) -> Failure:
    notes = [note for line in details if (note := _ERROR.match(line))]
    return Failure(
        language="go",
        kind=Kind.COMPILE,
        message="\n".join(line.strip() for line in (error["message"], *details)),
        frames=(_frame(error, package),),
        related=tuple(
            Related(relation=Relation.CONTEXT, message=note["message"], frames=(_frame(note, package),))
            for note in notes
        ),
    )


def _frame(error: re.Match[str], package: str | None) -> Frame:
    """A path starts from where the command ran, which is the package's folder only when it names no other."""
    bare = not re.search(r"[/\\]", error["file"].removeprefix("./").removeprefix(".\\"))
    return Frame(
        file=error["file"],
        line=int(error["line"]),
        column=int(error["column"]) if error["column"] else None,
        package=package if bare and package != "command-line-arguments" else None,
    )
