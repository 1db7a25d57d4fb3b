"""The manual: its commands parse, its links lead somewhere, and its generated pages are fresh."""

import re
from collections import Counter
from functools import cache
from urllib.parse import unquote

import pytest
from command_lines import refusal, sleuth_lines
from generators import references
from markdown_it import MarkdownIt
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them."""
    seen = Counter()
    for opening, inline in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            title = "".join(each.content for each in inline.children)
            slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def links(page):
    inner = (child for token in tokens(page) for child in token.children or ())
    targets = (each.attrs.get("href") or each.attrs.get("src") for each in inner)
    return [unquote(each) for each in targets if each and not re.match(r"[a-z]+:", each)]


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = (page.parent / path).resolve() if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_command_in_a_block_parses():
    blocks = [(page.name, each.content) for page in PAGES for each in tokens(page) if each.type == "fence"]
    lines = [(name, args) for name, block in blocks for args in sleuth_lines(block)]
    assert len(lines) > 100
    assert [(name, " ".join(args), why) for name, args in lines if (why := refusal(args))] == []


def test_every_link_leads_to_a_file_and_a_heading():
    found = [(page, link) for page in PAGES for link in links(page)]
    assert len(found) > 100
    assert [(page.name, link) for page, link in found if not leads_somewhere(page, link)] == []
    assert not any(leads_somewhere(PAGES[0], each) for each in ("docs/absent.md", "docs/run.md#absent", "#absent"))


@pytest.mark.parametrize("path", references.REFERENCES, ids=lambda path: path.name)
def test_a_generated_page_is_fresh(path):
    is_fresh = path.read_text(encoding="utf-8") == references.REFERENCES[path]()
    assert is_fresh, "Run: python tools/references.py"
