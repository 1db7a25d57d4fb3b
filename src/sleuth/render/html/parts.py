"""The pieces that the sections are made of. Each is None if it would be empty."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from sleuth.phrasing import counted
from sleuth.render.html.builder import Content, Html, el, markup_of, optional, prose

Row = tuple[str, Content]


class Tone(StrEnum):
    """A colour. Whatever has one says the same in words."""

    PLAIN = "plain"
    GOOD = "good"
    BAD = "bad"
    WARN = "warn"


def code(text: str | None) -> Html | None:
    return optional("code", text)


def place(path: str, line: int | str | None) -> Html:
    return el("code.place", f"{path}:{line}" if line else path)


def muted(*content: Content) -> Html | None:
    return optional("span.muted", *content)


def badge(text: str, tone: Tone = Tone.PLAIN) -> Html:
    return el("span.badge", text, class_=tone)


def joined(items: Iterable[Content], separator: str = " ") -> Html:
    return Html(markup_of(separator).join(filter(None, map(markup_of, items))))


def lines(*items: Content) -> list[Content]:
    return [optional("div", each) for each in items]


def paragraph(text: str | None) -> Html | None:
    return optional("p", prose(text))


def bullets(items: Iterable[Content]) -> Html | None:
    return optional("ul", (optional("li", each) for each in items))


def sentences(texts: Iterable[str]) -> Content:
    """One stands alone; more are a list."""
    found = [prose(each) for each in texts]
    return found[0] if len(found) == 1 else bullets(found)


def facts(rows: Iterable[Row]) -> Html | None:
    values = ((name, optional("dd", value)) for name, value in rows)
    return optional("dl", ((el("dt", name), value) for name, value in values if value))


def titled(title: Content, *content: Content) -> Content:
    return (el("h3", title), Html(body)) if (body := markup_of(content)) else None


def table(headings: Sequence[str], rows: Iterable[Sequence[Content]]) -> Html | None:
    """Without its empty columns. On a narrow screen each row is a block, in which each cell shows its heading."""
    cells = [[markup_of(cell) for cell in row] for row in rows]
    used = [at for at in range(len(headings)) if any(row[at] for row in cells)]

    def cell(at: int, markup: str) -> Html:
        return el("td", (el("span.heading", headings[at]), el("div", Html(markup))) if markup else None)

    head = el("thead", el("tr", (el("th", headings[at], scope="col") for at in used)))
    body = el("tbody", (el("tr", (cell(at, row[at]) for at in used)) for row in cells))
    return el("table.rows", head, body) if used else None


def fold(summary: Content, *content: Content, is_open: bool = False) -> Html | None:
    body = markup_of(content)
    return el("details", el("summary", summary), Html(body), open="" if is_open else None) if body else None


def first_of(items: Sequence[Content], most: int, noun: str, *, is_open: bool) -> Content:
    """The rest are there too, behind a count."""
    if len(items) <= most + 1:
        return items
    return items[:most], fold(counted(len(items) - most, f"more {noun}"), items[most:], is_open=is_open)


def verbatim(text: str | None) -> Html | None:
    return optional("pre", code(text))


def command(line: str | None) -> Html | None:
    return optional("pre.command", code(line))


def step(action: str, line: str | None) -> Content:
    return prose(action), command(line)


def scrolling(label: str, *content: Content) -> Html:
    """It takes the focus, so that the arrow keys can scroll it."""
    return el("div.scroll", *content, tabindex=0, role="group", aria_label=label)


def event(when: Content, *what: Content, tone: Tone = Tone.PLAIN) -> Html:
    return el("li", el("div.when", when), el("div.what", *what), class_=tone)


def timeline(events: Iterable[Content]) -> Html | None:
    return optional("ol.timeline", events)
