"""The terminal and Markdown reports."""

import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import commit, write

import sleuth
from sleuth.render import markup, wording
from sleuth.render.report import render
from sleuth.render.view import View
from sleuth.workflows.inputs import EXAMPLE_FAILURE, EXAMPLE_REPOSITORY

FAILURE = EXAMPLE_FAILURE.read_text()
MARKUP = "<img src=x onerror=y> ![a](http://example.com/a.png) ``` **b** @team \x1b]0;title\x07\x1b[2J\x9b1m\u202e"
PLAIN_TAGS = {"h1", "h2", "h3", "p", "ul", "ol", "li", "code", "pre", "strong"}


def html(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


@pytest.fixture
def shop(tmp_path, monkeypatch):
    root = shutil.copytree(EXAMPLE_REPOSITORY, tmp_path / "shop")
    commit(root, "Open the shop")
    monkeypatch.chdir(root)
    return root


def test_the_terminal_report_leads_with_what_failed_and_where(shop):
    rows = render(sleuth.diagnose(FAILURE, shop), "text", View()).split("\n")
    assert rows[0] == "KeyError: 'vip'  ·  runtime crash  ·  2 tests, one cause  ·  level 2 of 4: localized"
    first = rows.index("1  HIGH    shop/pricing.py:4-7  discount")
    assert rows[first + 1] == "   7 │     return RATES[coupon]"
    assert any(row.startswith("help: RATES") and "'VIP'" in row for row in rows)
    assert any(row.startswith("next: ") for row in rows)


@pytest.mark.parametrize(
    ("endings", "tally"),
    [
        ([" - KeyError: 'vip'"] * 2, "2 tests, one message"),
        ([" - KeyError: 'vip'", " - ValueError: no", " - KeyError: 'vip'"], "3 tests, 2 distinct"),
        ([" - KeyError: 'v..."] * 2, "2 tests"),
        ([""] * 2, "2 tests"),
    ],
)
def test_summary_lines_that_read_alike_are_called_neither_distinct_nor_one_cause(tmp_path, endings, tally):
    text = "".join(f"FAILED tests/test_cart.py::test_{'abc'[at]}{each}\n" for at, each in enumerate(endings))
    assert wording.tally(sleuth.diagnose(text, tmp_path)) == tally


@pytest.mark.parametrize("width", [80, 120])
def test_many_failures_fit_one_screen_and_full_shows_what_was_counted(shop, width):
    names = [first + second for first in "abcdef" for second in "uvwxyz"]
    trace = 'Traceback (most recent call last):\n  File "shop/cart.py", line 9, in add\nValueError: bad {}\n'
    diagnosis = sleuth.diagnose("".join(map(trace.format, names)), shop)
    short = render(diagnosis, "text", View(width=width))
    assert len(short.split("\n")) <= 24
    assert max(map(len, short.split("\n"))) <= width
    assert int(re.search(r"(\d+) more\sfailures", short)[1]) + short.count("also:") == len(names) - 1
    full = render(diagnosis, "text", View(width=width, full=True))
    assert all(f"bad {name}" in full for name in names)
    assert "--full" not in full


def test_colour_changes_nothing_but_the_colour(shop):
    diagnosis = sleuth.diagnose(FAILURE, shop)
    coloured, plain = (render(diagnosis, "text", View(colour=on, width=50, full=True)) for on in (True, False))
    assert coloured != plain == re.sub(r"\x1b\[[\d;]*m", "", coloured)


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_explain_gives_each_signals_numbers(shop, output_format):
    diagnosis = sleuth.diagnose(FAILURE, shop)
    signal = diagnosis.suspects[0].signals[0]
    numbers = f"{signal.value:.2f} × {signal.weight:.2f}"
    assert numbers in render(diagnosis, output_format, View(explain=True))
    assert numbers not in render(diagnosis, output_format, View())


def test_markdown_has_the_four_sections_and_lists_what_the_budget_dropped(shop):
    report = render(sleuth.diagnose(FAILURE, shop, budget=30), "markdown", View())
    sections = dict(part.split("\n", 1) for part in report.split("\n## ")[1:])
    assert "return RATES[coupon]" in sections["Top Candidates"]
    assert "Cart.total" in sections["Alternative Locations"]
    assert "Candidates retained: 1" in sections["Context Budget"]
    assert len(sections["Strategy Coverage"].strip().split("\n")) == 4


def test_markup_and_escapes_in_the_input_the_code_and_the_history_stay_text(shop):
    source = (shop / "shop/pricing.py").read_text().replace("RATES[coupon]", f"RATES[coupon + '']  # {MARKUP}")
    commit(write(shop, {"shop/pricing.py": source}), MARKUP)
    text = f"Production is down {MARKUP}\n" + FAILURE.replace("'vip'", f"'{MARKUP}'")
    diagnosis = sleuth.diagnose(text, shop)
    assert "onerror" in diagnosis.test_failure.changes[0].subject
    for output_format in ("text", "markdown", "json"):
        assert render(diagnosis, output_format, View(full=True)).replace("\n", "").isprintable()
    assert set(re.findall(r"<(\w+)", html(render(diagnosis, "markdown", View(full=True))))) <= PLAIN_TAGS


PIECES = [
    "`",
    "``",
    "*",
    "_",
    "[a](b)",
    "<b>",
    "\\",
    " ",
    "\n",
    "a",
    "#",
    "@a",
    "http://a",
    "1.",
    "-",
    "~~",
    "&lt;",
    "!",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_stays_text_in_markdown(value):
    for written in (f"x {markup.text(value)}", markup.text(value), f"x {markup.code(value)}", markup.fenced(value)):
        assert set(re.findall(r"<(\w+)", html(written))) <= {"p", "code", "pre"}
