"""Lays text out for a terminal: colour, wrapping, and what to leave out so that it fits one screen."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from sleuth.failure.inert import inert
from sleuth.phrasing import counted
from sleuth.render.view import View

ROWS = 23
"""A 24-row screen, less the prompt."""
_ASSUMED_WIDTH = 120
_COLOURS = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "1;33", "cyan": "1;36", "removed": "31"}


class Fit(Enum):
    """What happens to a line that is wider than the terminal."""

    WRAP = auto()
    CUT = auto()
    KEEP = auto()
    """A command must stay whole to be copied."""


class Need(IntEnum):
    """When space runs out, the highest number goes first."""

    ALWAYS = 0
    HIGH = 1
    MEDIUM = 2
    LOW = 3
    FULL_ONLY = 4


Span = tuple[str, str]
"""Text, and the name of its colour or an empty string."""


@dataclass(frozen=True, slots=True)
class Line:
    spans: tuple[Span, ...]
    fit: Fit = Fit.WRAP
    hang: int = 3


@dataclass(frozen=True, slots=True)
class Block:
    """Lines that stay or go together. `noun` names one such block in the count of omissions."""

    lines: Sequence[Line]
    need: Need = Need.ALWAYS
    noun: str = "detail"


def line(*spans: Span | str, fit: Fit = Fit.WRAP, hang: int = 3) -> Line:
    return Line(tuple((span, "") if isinstance(span, str) else span for span in spans), fit, hang)


def labelled(label: str, text: str, colour: str = "bold", fit: Fit = Fit.WRAP) -> Line:
    return line((f"{label}:", colour), f" {text}", fit=fit, hang=min(len(label) + 2, 7))


def diff_lines(removed: Sequence[str], added: Sequence[str]) -> list[Line]:
    """Without the indentation that they share."""
    margin = min((len(text) - len(text.lstrip()) for text in (*removed, *added) if text.strip()), default=0)
    return [
        *(line((f"   - {text[margin:]}", "removed"), fit=Fit.CUT) for text in removed),
        *(line((f"   + {text[margin:]}", "green"), fit=Fit.CUT) for text in added),
    ]


def lay_out(sections: Sequence[Sequence[Block]], view: View, footnotes: Sequence[str | None] = ()) -> str:
    """Sections are set apart by a blank line. The last line counts what was left out."""
    kept = [[block for block in section if view.full or block.need < Need.FULL_ONLY] for section in sections]
    while not view.full and _height(kept, view) >= ROWS and _drop_one(kept):
        pass
    omitted = Counter(block.noun for section in sections for block in section)
    omitted -= Counter(block.noun for section in kept for block in section)
    nouns = ", ".join(counted(count, f"more {noun}") for noun, count in omitted.items())
    last = " · ".join(filter(None, [*footnotes, nouns and f"--full shows {nouns}"]))
    rows = [[row for block in section for each in block.lines for row in _rows(each, view)] for section in kept]
    footer = _rows(line((last, "dim"), hang=0), view) if last else []
    return "\n".join(["\n\n".join("\n".join(section) for section in rows if section), *footer])


def _height(sections: Sequence[Sequence[Block]], view: View) -> int:
    measured = View(width=view.width or _ASSUMED_WIDTH)
    rows = sum(len(_rows(each, measured)) for section in sections for block in section for each in block.lines)
    return rows + sum(map(bool, sections)) - 1


def _drop_one(sections: Sequence[list[Block]]) -> bool:
    places = ((block.need, at, index) for at, section in enumerate(sections) for index, block in enumerate(section))
    need, at, index = max(places, default=(Need.ALWAYS, 0, 0))
    if need:
        del sections[at][index]
    return bool(need)


def _rows(each: Line, view: View) -> list[str]:
    spans = [(inert(text).replace("\n", " ").expandtabs(4), colour) for text, colour in each.spans]
    plain = "".join(text for text, _ in spans).rstrip()
    colours = [colour for text, colour in spans for _ in text]
    if view.width is None or len(plain) <= view.width or each.fit is Fit.KEEP:
        return [_painted(plain, colours, view)]
    if each.fit is Fit.CUT and not view.full:
        return [_painted(f"{plain[: view.width - 1]}…", colours, view)]
    rows: list[str] = []
    done = 0
    indent = " " * each.hang
    for row in textwrap.wrap(
        plain, view.width, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    ):
        text = row.removeprefix(indent) if rows else row
        done = max(plain.find(text, done), 0)
        rows.append((indent if rows else "") + _painted(text, colours[done:], view))
        done += len(text)
    return rows


def _painted(text: str, colours: Sequence[str], view: View) -> str:
    if not view.colour:
        return text
    starts = [index for index in range(len(text)) if not index or colours[index] != colours[index - 1]]
    runs = ((text[start:end], colours[start]) for start, end in zip(starts, [*starts[1:], len(text)], strict=False))
    return "".join(f"\x1b[{_COLOURS[colour]}m{run}\x1b[0m" if colour else run for run, colour in runs)
