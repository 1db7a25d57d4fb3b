"""Changes to code. A changed line keeps its sign, so colour only repeats it."""

import re
from collections.abc import Iterator, Sequence

from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.phrasing import counted
from sleuth.render.html.builder import Content, Html, el, in_order
from sleuth.render.html.parts import code, fold, joined, muted, scrolling
from sleuth.render.view import View

_NEXT_FILE = re.compile(r"\n(?=diff --git )")
_PATH = re.compile(r'^(?:--- "?a|\+\+\+ "?b)/([^\t"\n]++)', re.MULTILINE)
_SAYS_NO_MORE = ("diff --git ", "index ", "--- ", "+++ ")
_OPEN_LINES = 80


def patch(text: str, view: View) -> Iterator[Content]:
    """File by file: the product's code first and open, then its tests and the rest."""
    files = []
    for section in _NEXT_FILE.split(text.removesuffix("\n")) if text else ():
        header, mark, body = section.partition("\n@@")
        path = next(reversed(_PATH.findall(header)), None)
        told = [each for each in header.split("\n") if not (path and each.startswith(_SAYS_NO_MORE))]
        files.append((path, [*told, *(f"@@{body}".split("\n") if mark else ())]))
    for at, (path, rows) in enumerate(sorted(files, key=lambda each: _is_beside(each[0]))):
        added, removed = (sum(each.startswith(sign) for each in rows) for sign in "+-")
        is_open = view.full or not at or (not _is_beside(path) and len(rows) <= _OPEN_LINES)
        title = joined([code(path), muted(f"+{added:,} -{removed:,}")])
        yield fold(title, diff(rows), is_open=is_open) if path else diff(rows)


def diff(rows: Sequence[str]) -> Html | None:
    return scrolling("Diff", el("pre.diff", map(_row, rows))) if rows else None


def hunk(removed: Sequence[str], added: Sequence[str], omitted: int) -> Content:
    rows = [*(f"-{each}" for each in removed), *(f"+{each}" for each in added)]
    return diff(rows), el("p.muted", f"{counted(omitted, 'more line')} not quoted") if omitted else None


def _is_beside(path: str | None) -> bool:
    return path is None or language_of(path) is None or kind_of(path) is FileKind.TEST


def _row(text: str) -> Html:
    if text.startswith(("+", "-")):
        return el("ins" if text[0] == "+" else "del", text)
    return el("span" if text[:1] in ("", " ") else "span.muted", in_order(text or " "))
