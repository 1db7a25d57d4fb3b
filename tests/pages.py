"""Results with markup in every string, made from their types so that a new field is covered; and a page's text."""

import dataclasses
import enum
import re
import types
import typing
from html.parser import HTMLParser

from sleuth.telemetry.capture import CaptureSummary

MARKUP = "\"'><img src=x onerror=p()></pre><script>p()</script>&lt;é名😀"
CONTROLS = "\x1b[31m\x00\x85\u202e\u2066\ud800"
# These name one another.
SHARED = {
    ("Card", "name"): "card",
    ("Cause", "hypotheses"): "card",
    ("Sought", "hypotheses"): "card",
    ("Sought", "name"): "observation",
    ("Card", "present"): "observation",
    ("Quote", "observation"): "observation",
    ("CaseReport", "control"): "observation",
    ("Suspect", "path"): "path",
    ("Value", "path"): "path",
}
POSITIONS = ("failure", "failures")
VARIANTS = range(8)


def marked(name):
    return f"«{name}»{CONTROLS}{MARKUP}"


def marks_in(text):
    return set(re.findall(r"«([\w.]+)»", text.replace("\\", "")))


def filled(kind, variant, name="", *, is_bare=False):
    """`variant` picks the flags, the level and the members of enums. A bare one lacks all that it may."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if is_bare else filled(arguments[0], variant, name)
    if origin is tuple:
        return () if is_bare else (filled(arguments[0], variant, name),)
    if origin is dict:
        return {} if is_bare else {marked(name): filled(arguments[1], variant, name)}
    if dataclasses.is_dataclass(kind):
        hints, own = typing.get_type_hints(kind, localns={"CaptureSummary": CaptureSummary}), kind.__name__
        names = {each: SHARED.get((own, each), f"{name}.{each}".lstrip(".")) for each in hints}
        return kind(**{each: filled(hints[each], variant, names[each], is_bare=is_bare) for each in hints})
    if issubclass(kind, enum.Enum):
        return list(kind)[variant % len(kind)]
    field = name.rpartition(".")[2]
    if kind is bool:
        return field != "passed" and variant % 4 != 2
    if kind in (str, typing.Any):
        return marked(name)
    return 0 if field in POSITIONS else 4 - variant % 5 if field.startswith("level") else kind(1)


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.text, self.elements = "", []
        self.feed(re.sub(r"<style>.*?</style>", "", page, count=1, flags=re.DOTALL))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def text_of(page):
    return Parsed(page).text


def headings(page):
    return re.findall("<h2>(.*?)</h2>", page)


def listing(page):
    """The cells of each line of code."""
    rows = re.findall(r'<tr[^>]*><th scope="row">.*?</tr>', page)
    return [[text_of(cell) for cell in re.findall(r"<t[hd][ >].*?</t[hd]>", row)] for row in rows]
