"""The differences between two runs as a terminal report. A quoted line is never cut or broken."""

import math
from collections.abc import Iterator

from sleuth.phrasing import counted, shortened
from sleuth.render import wording
from sleuth.render.logs.summary import place
from sleuth.render.screen import ROWS, Block, Fit, Line, Need, labelled, lay_out, line
from sleuth.render.view import View
from sleuth.telemetry.comparing.model import Comparison, Difference, Quote

_ASSUMED_WIDTH = 120
_QUOTED_ROWS = 8
"""A difference whose lines would take more rows leaves out the passing run's."""
_LONGEST_QUOTE = 2_000
_FIRST = 3


def render_comparison(comparison: Comparison, view: View) -> str:
    good, bad = comparison.good, comparison.bad
    sizes = f"good: {good.name}, {counted(good.entries, 'entry')} · bad: {bad.name}, {counted(bad.entries, 'entry')}"
    heading = [_verdict(comparison), line((f"{sizes} · {counted(comparison.templates, 'template')}", "dim"), hang=0)]
    sections, height = [], len(heading) + 2 * len(comparison.notes)
    for rank, difference in enumerate(comparison.differences, 1):
        rows = _rows(rank, difference, view)
        # The terminal itself wraps a quoted line, so the rows that it takes are counted here.
        if not view.full and 1 < rank <= _FIRST and height + _height(rows, view) >= ROWS:
            rows = _rows(rank, difference, view, is_brief=True)
        height += _height(rows, view)
        fits = height < ROWS and (difference.clear or rank <= _FIRST)
        sections.append([Block(rows, Need.ALWAYS if fits or rank == 1 else Need.FULL_ONLY, "difference")])
    notes = [Block([labelled("note", note)], Need.ALWAYS, "note") for note in comparison.notes]
    footnotes = [wording.redaction_tally(comparison.redacted)]
    return lay_out([[Block(heading)], *sections, notes], view, footnotes)


def _verdict(comparison: Comparison) -> Line:
    others = comparison.total - comparison.clear
    chance = f"  ·  {others:,}{' more' * bool(comparison.clear)} that may be chance" if others else ""
    if not comparison.clear:
        return line(("No clear difference" if others else "No difference but ids, times and counters", "green"), chance)
    order = ", the earliest first" if comparison.clear > 1 else ""
    return line((counted(comparison.clear, "clear difference"), "bold"), order, chance)


def _height(rows: list[Line], view: View) -> int:
    """With the blank row above them."""
    lengths = (1 if row.fit is Fit.CUT else sum(len(text) for text, _ in row.spans) for row in rows)
    return 1 + sum(math.ceil(length / (view.width or _ASSUMED_WIDTH)) for length in lengths)


def _rows(rank: int, difference: Difference, view: View, *, is_brief: bool = False) -> list[Line]:
    """`is_brief` gives the place of one line, and not its text, so that long records leave room for the first few."""
    label = f"{difference.kind}{'' if difference.clear else '?'}"
    title = ("span " if difference.span else "") + shortened(difference.template, 1000 if view.full else 160)
    rows = [
        line(f"{rank:<2} ", (label, "red" if difference.clear else "dim"), "  ", (title, "bold"), fit=Fit.CUT),
        line(f"   {difference.detail}"),
    ]
    quotes = [(side, quote) for side, quote in (("bad", difference.bad), ("good", difference.good)) if quote]
    height = sum(len(quote.text) // (view.width or _ASSUMED_WIDTH) + 1 for _, quote in quotes)
    for number, (side, quote) in enumerate(quotes[:1] if is_brief else quotes):
        is_shown = view.full or (len(quote.text) <= _LONGEST_QUOTE and (not number or height <= _QUOTED_ROWS))
        rows += _quoted(side, quote, is_shown and not is_brief)
    if difference.code:
        rows.append(line(("   logged at ", "dim"), (place(difference.code), "cyan")))
    elif difference.candidates:
        rows.append(line((f"   perhaps logged at {' or '.join(map(place, difference.candidates))}", "dim")))
    if difference.origin:
        rows.append(line(("   raised at ", "dim"), (place(difference.origin), "cyan")))
    return rows


def _quoted(side: str, quote: Quote, is_shown: bool) -> Iterator[Line]:
    name = quote.source.rpartition("/")[2]
    where = f"{side} #{quote.line}" if quote.source.startswith("run ") else f"{name}:{quote.line}"
    where = where if side in where else f"{side} {where}"
    if not is_shown:
        yield line((f"   {where} │ {len(quote.text):,} characters, which --full shows", "dim"))
        return
    for number, text in enumerate(quote.text.split("\n")):
        yield line((f"   {' ' * len(where) if number else where} │ ", "dim"), text, fit=Fit.KEEP)
