"""The frame of every page: the answer, links to the evidence, then its sections."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sleuth import __version__
from sleuth.phrasing import shortened
from sleuth.render.html.builder import Content, Html, el, heading, markup_of, optional
from sleuth.render.html.parts import joined
from sleuth.render.html.style import STYLE
from sleuth.render.wording import LEVELS, level_name

_HEADLINE_CHARS = 200
_LINKED_FROM = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Article:
    """The account of one failure."""

    kind: str
    headline: str
    facts: Sequence[str | None] = ()
    level: int | None = None
    answer: Content = None
    sections: Mapping[str, Content]
    """Those that are empty are left out."""


def page(articles: Sequence[Article], footnotes: Sequence[str | None] = ()) -> str:
    digest = base64.b64encode(hashlib.sha256(STYLE.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    main = el("main", _contents(articles), (_article(each, f"f{at}") for at, each in enumerate(articles, 1)))
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            el("title", f"{shortened(articles[0].headline, 100)} · Sleuth").markup,
            f"<style>{STYLE}</style>\n</head>\n<body>",
            main.markup,
            el("footer", joined([f"Sleuth {__version__}", *footnotes], " · ")).markup,
            "</body>\n</html>",
        ]
    )


def _contents(articles: Sequence[Article]) -> Html | None:
    if len(articles) < 2:
        return None
    links = (
        el("li", el("a", heading(shortened(each.headline, _HEADLINE_CHARS)), href=f"#f{at}"))
        for at, each in enumerate(articles, 1)
    )
    return el("nav.failures", el("b", f"{len(articles)} failures, each with a case of its own"), el("ol", links))


def _article(article: Article, name: str) -> Html:
    bodies = {title: markup for title, content in article.sections.items() if (markup := markup_of(content))}
    anchors = {title: "-".join([name, *title.lower().split()]) for title in bodies}
    links = (el("a", title, href=f"#{anchor}") for title, anchor in anchors.items())
    header = el(
        "header",
        el("p.kind", article.kind),
        el("h1", heading(shortened(article.headline, _HEADLINE_CHARS))),
        optional("p.muted", joined(article.facts, " · ")),
        None if article.level is None else _ladder(article.level),
        optional("div.answer", article.answer),
    )
    return el(
        "article",
        header,
        el("nav.sections", links, aria_label="Sections") if len(bodies) >= _LINKED_FROM else None,
        (el("section", el("h2", title), Html(body), id=anchors[title]) for title, body in bodies.items()),
        id=name,
    )


def _ladder(level: int) -> Html:
    rungs = (el("i", class_="reached" * (at <= level)) for at in range(1, len(LEVELS)))
    return el("p.ladder", el("span", rungs, aria_hidden="true"), el("b", level_name(level).capitalize()))
