"""The only place where markup is written. A string is always text; only `el` makes an element."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import LiteralString, TypeAlias

from sleuth.failure.inert import inert

# None of these elements and attributes can run, fetch or send anything, or changes how its content is parsed.
_TAGS = frozenset(
    """a article b bdi code dd del details div dl dt figcaption figure footer h1 h2 h3 header i ins li main nav ol p pre
    rect section span summary svg table tbody td th thead title tr ul""".split()
)
_ATTRIBUTES = frozenset(
    """aria-current aria-hidden aria-label class colspan height href id open preserveAspectRatio role scope tabindex
    title viewBox width x y""".split()
)
_OF_CODE = ("code", "ins", "del")
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_RIGHT_TO_LEFT_WORDS = re.compile(rf"({_RIGHT_TO_LEFT}(?>[ \d_]*+{_RIGHT_TO_LEFT})*+(?> ?\d++)?)")
_CODE_SPAN = re.compile(r"`([^`\n]++)`")


@dataclass(frozen=True, slots=True)
class Html:
    markup: str


Content: TypeAlias = "Html | str | Iterable[Content] | None"


def el(tag: LiteralString, *children: Content, **attributes: str | float | None) -> Html:
    """`el("p.note", …)` has the class `note`. In an attribute's name `_` stands for `-`; None leaves it out."""
    name, *classes = tag.split(".")
    classes += [str(extra)] if (extra := attributes.pop("class_", None)) else []
    given = {key.replace("_", "-"): str(value) for key, value in attributes.items() if value is not None}
    given |= {"class": " ".join(classes)} if classes else {}
    if name not in _TAGS or not _ATTRIBUTES.issuperset(given) or not given.get("href", "#").startswith("#"):
        raise ValueError(f"a page may not hold <{name}> with {sorted(given)}")
    written = "".join(f' {key}="{_escaped(value)}"' for key, value in given.items())
    if name in _OF_CODE:
        children = tuple(in_order(each) if isinstance(each, str) else each for each in children)
    return Html(f"<{name}{written}>{markup_of(children)}</{name}>")


def optional(tag: LiteralString, *children: Content, **attributes: str | float | None) -> Html | None:
    """As `el`, but None if there is nothing in it."""
    # A generator can be read only once, and `el` must get a string as a string.
    kept = [each if isinstance(each, str) else Html(markup_of(each)) for each in children]
    return el(tag, *kept, **attributes) if markup_of(kept) else None


def markup_of(content: Content) -> str:
    if content is None:
        return ""
    if isinstance(content, Html):
        return content.markup
    return _escaped(content) if isinstance(content, str) else "".join(map(markup_of, content))


def prose(text: str | None) -> list[Content]:
    """A sentence. What it sets in backticks becomes code."""
    parts = _CODE_SPAN.split(text) if text else []
    return [el("code", part) if index % 2 else part for index, part in enumerate(parts)]


def in_order(text: str) -> list[Content]:
    """Code keeps its order around Hebrew or Arabic words. Left alone, a browser shows `if x < 0` as `if 0 > x`."""
    parts = _RIGHT_TO_LEFT_WORDS.split(inert(text))
    return [el("bdi", part) if index % 2 else part for index, part in enumerate(parts)]


def heading(text: str) -> Content:
    """An error is code. A symptom that starts from the right is a sentence."""
    return el("bdi", text) if _RIGHT_TO_LEFT_WORDS.match(text) else in_order(text)


def _escaped(text: str) -> str:
    """Only ASCII is written, so that the page is right whatever the encoding of standard output."""
    return html.escape(inert(text)).encode("ascii", "xmlcharrefreplace").decode()
