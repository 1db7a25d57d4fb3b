"""Whether the lines of a past fix are still in the code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sleuth.case.memory.model import Remains
from sleuth.codebase.changes.patch import unquoted
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import PLACEHOLDER

_HUNK = re.compile(r"@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
_CONTEXT = 2
_MOST_EDITS = 200


@dataclass(slots=True)
class _Edit:
    """Adjacent changed lines, with those around them. White space is left out, and so are blank lines."""

    path: str
    above: list[str]
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)


def remains_of(diff: str, repository: Repository) -> tuple[Remains, tuple[str, ...]]:
    """With the files in which it is not in place. Tests and documents count only if the fix changed nothing else."""
    edits = [each for each in _edits(diff) if each.old != each.new]
    edits = [each for each in edits if kind_of(each.path) not in (FileKind.TEST, FileKind.DOCS)] or edits
    edits = [each for each in edits if not PLACEHOLDER.search("".join((*each.old, *each.new)))][:_MOST_EDITS]
    texts = {path: _text(path, repository) for path in {each.path for each in edits}}
    found = [(each.path, _state(each, texts[each.path])) for each in edits]
    states = {state for _, state in found}
    files = tuple(dict.fromkeys(path for path, state in found if state is not Remains.IN_PLACE))
    if len(states) == 1:
        return states.pop(), files
    if Remains.UNDONE in states:
        return Remains.PARTLY_UNDONE, tuple(dict.fromkeys(path for path, state in found if state is Remains.UNDONE))
    return Remains.REWRITTEN if Remains.REWRITTEN in states else Remains.UNKNOWN, files


def _state(edit: _Edit, text: str) -> Remains:
    """The more lines around it agree, the surer. With fewer, a line that is in the file twice must not decide."""
    for above, below in ((_CONTEXT, _CONTEXT), (1, 1), (1, 0), (0, 1), (0, 0)):
        start, end = edit.above[-above:] if above else [], edit.below[:below]
        old, new = (_count([*start, *lines, *end], text) for lines in (edit.old, edit.new))
        is_whole = bool(start and end) or (above, below) == (_CONTEXT, _CONTEXT)
        # Beside a single neighbour, "nothing" is found wherever that neighbour is.
        old, new = old * bool(edit.old or (start and end)), new * bool(edit.new or (start and end))
        if bool(old) != bool(new) and (is_whole or old + new == 1):
            return Remains.IN_PLACE if new else Remains.UNDONE
        if old and new and is_whole:
            return Remains.UNKNOWN
    if old or new:
        return Remains.UNKNOWN
    is_near = any(_count([each], text) for each in (*edit.above, *edit.below))
    if not edit.old:
        is_partly_there = any(_count([each], text) for each in edit.new if len(each) > 8)
        at_an_end = is_near and not (edit.above and edit.below)
        return Remains.UNDONE if at_an_end and not is_partly_there else Remains.REWRITTEN
    return Remains.IN_PLACE if not edit.new and (is_near or not (edit.above or edit.below)) else Remains.REWRITTEN


def _count(lines: Sequence[str], text: str) -> int:
    return len(re.findall("(?=" + re.escape("\n".join(("", *lines, ""))) + ")", text)) if lines else 0


def _text(path: str, repository: Repository) -> str:
    """A file that has moved is followed, if its name tells where."""
    found = [path] if repository.has(path) else repository.named(path.rpartition("/")[2])
    lines = map(_bare, repository.lines(found[0])) if len(found) == 1 else ()
    return "\n".join(("", *filter(None, lines), ""))


def _bare(line: str) -> str:
    return "".join(line.removeprefix("\ufeff").split())


def _edits(diff: str) -> Iterator[_Edit]:
    lines, path = iter(diff.split("\n")), ""
    for line in lines:
        if line.startswith(("--- ", "+++ ")) and line[4:].rstrip() != "/dev/null":
            path = unquoted(line[4:].rstrip("\t\r").encode(errors="replace"))[2:]
        elif header := _HUNK.match(line):
            rows, left = [], int(header[1] or 1) + int(header[2] or 1)
            while left > 0 and (row := next(lines, None)) is not None and row[:1] in " +-\\":
                left -= {"+": 1, "-": 1, "\\": 0}.get(row[:1], 2)
                rows += [(row[0], _bare(row[1:]))] if row[:1] != "\\" and _bare(row[1:]) else []
            # A long diff was cut somewhere.
            yield from _in_hunk(path, rows) if left <= 0 else ()


def _in_hunk(path: str, rows: Sequence[tuple[str, str]]) -> list[_Edit]:
    edits: list[_Edit] = []
    context: list[str] = []
    for sign, text in rows:
        if sign == " ":
            context.append(text)
            continue
        if context or not edits:
            edits.append(_Edit(path, context))
            context = edits[-1].below
        (edits[-1].new if sign == "+" else edits[-1].old).append(text)
    return edits
