"""Finds the lines that a model quoted, and replaces them in the file's own bytes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from sleuth.codebase.encoding import encoding_of
from sleuth.failure.inert import inert
from sleuth.repair.llm.forms import Replacement
from sleuth.repair.llm.indentation import margin, reindented

_STAND_IN = re.compile(r"REDACTED-[A-Z]+-\d")


class UnfitError(Exception):
    """Its text is a clause on why a patch is refused."""


@dataclass(frozen=True, slots=True, order=True)
class Splice:
    """Lines from `start` to before `end`, counted from 0, and what takes their place."""

    start: int
    end: int
    lines: tuple[str, ...]


def splices(replacement: Replacement, seen: Sequence[str]) -> list[Splice]:
    """Only what differs. `seen` is the file as the model saw it, so a line of context may hold a placeholder."""
    old, new = _trimmed(replacement.search.split("\n"), replacement.replace.split("\n"))
    if not old:
        raise UnfitError("an edit quotes no code to replace")
    rows = _rows(old, seen, str.rstrip) or _rows(old, seen, str.strip)
    if not rows:
        rows, old, new = _widened("\n".join(old).strip(), "\n".join(new).strip(), seen)
    placed = _placed(old, new, rows, seen)
    # A model that leaves blank lines out of both texts does not mean to remove them.
    if not all(line.strip() for line in (*old, *new)):
        rows = list(range(rows[0], rows[-1] + 1))
    found = []
    for step, start, end, first, last in _steps([seen[row].rstrip() for row in rows], [*map(str.rstrip, placed)]):
        if step != "equal":
            top = rows[start] if start < len(rows) else rows[-1] + 1
            found.append(
                Splice(top, rows[end - 1] + 1 if end > start else top, tuple(map(_checked, placed[first:last])))
            )
    return found


def spliced(path: str, content: bytes, changes: Sequence[Splice]) -> bytes:
    """The encoding, the mark, the line ends and every other line stay as they are."""
    encoding = encoding_of(path, content)
    if encoding.is_damaged:
        raise UnfitError("the file's encoding is damaged")
    text = encoding.decode(content)
    usual = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
    is_open = not text.endswith("\n")
    lines = re.findall(r"[^\n]*+\n", text + usual * is_open)
    ordered = sorted(set(changes))
    if any(one.end > other.start or one.start == other.end for one, other in pairwise(ordered)):
        raise UnfitError("two of its edits overlap")
    for change in reversed(ordered):
        lines[change.start : change.end] = [line + usual for line in change.lines]
    text = "".join(lines)
    try:
        return encoding.mark + encoding.encode(text.removesuffix("\n").removesuffix("\r") if is_open else text)
    except UnicodeError:
        raise UnfitError(f"it writes a character that the file's encoding, {encoding.codec}, lacks") from None


def _placed(old: Sequence[str], new: Sequence[str], rows: Sequence[int], seen: Sequence[str]) -> list[str]:
    """A line that is repeated, or changed where it stands, keeps its place however the quotation was indented."""
    real = dict(zip((at for at, line in enumerate(old) if line.strip()), (seen[row] for row in rows), strict=True))
    placed = reindented(new, [old[at] for at in real], list(real.values()), seen)
    for _, start, end, first, last in _steps(old, new):
        for at, to in zip(range(start, end), range(first, last), strict=False) if end - start == last - first else ():
            if at in real and new[to].strip() and margin(old[at]) == margin(new[to]):
                placed[to] = margin(real[at]) + new[to].lstrip(" \t")
    return placed


def _steps(old: Sequence[str], new: Sequence[str]) -> Sequence[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, old, new, autojunk=False).get_opcodes()


def _trimmed(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """Without the blank lines around the quotation, and as many around what replaces it."""
    for end in (0, -1):
        while old and not old[end].strip():
            del old[end]
            if new and not new[end].strip():
                del new[end]
    return old, [] if new == [""] else new


def _rows(old: Sequence[str], seen: Sequence[str], plain: Callable[[str], str]) -> list[int]:
    """The one place that has these lines, blank ones aside."""
    wanted = [plain(line) for line in old if line.strip()]
    rows = [row for row, line in enumerate(seen) if line.strip()]
    texts = [plain(seen[row]) for row in rows]
    starts = [at for at, text in enumerate(texts) if text == wanted[0] and texts[at : at + len(wanted)] == wanted]
    # At the margin, a quotation may just have lost its indentation, and then fits an indented twin as well.
    if starts and plain is str.rstrip and not margin(old[0]):
        return _rows(old, seen, str.strip)
    _require_one(len(starts) or 1, wanted[0])
    return rows[starts[0] : starts[0] + len(wanted)] if starts else []


def _widened(old: str, new: str, seen: Sequence[str]) -> tuple[list[int], list[str], list[str]]:
    """A quotation that starts or ends within a line, as whole lines."""
    text = "\n".join(seen)
    before, after = (r"(?<!\w)" if re.match(r"\w", old) else ""), (r"(?!\w)" if re.match(r"\w", old[-1]) else "")
    starts = [each.start() for each in re.finditer(f"{before}(?={re.escape(old)}{after})", text)]
    _require_one(len(starts), old)
    head, tail = text[: starts[0]].rpartition("\n")[2], text[starts[0] + len(old) :].partition("\n")[0]
    lines, first = (head + old + tail).split("\n"), text.count("\n", 0, starts[0])
    return [first + at for at, line in enumerate(lines) if line.strip()], lines, (head + new + tail).split("\n")


def _require_one(count: int, quoted: str) -> None:
    first = quoted.strip().partition("\n")[0]
    if count != 1:
        where = f"is in {count:,} places; more of the lines around it must be quoted" if count else "is not in the file"
        raise UnfitError(f"the code that starts `{first if len(first) <= 120 else first.split()[0][:40]}` {where}")


def _checked(line: str) -> str:
    if _STAND_IN.search(line):
        raise UnfitError("it would write a redaction placeholder into the code")
    if inert(line) != line:
        raise UnfitError("it would write control characters or hidden text")
    return line
