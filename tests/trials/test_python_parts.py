"""The parts of Python's adapter that need no process: command lines and the text of values."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleuth.codebase.repository import Repository
from sleuth.injected.python.describe import describe
from sleuth.trials.runners import runner_for
from sleuth.trials.runners.contract import Site


@pytest.mark.parametrize(
    ("line", "name", "repeatable"),
    [
        ("pytest -x", "pytest", True),
        ("uv run --with rich pytest", "pytest", True),
        ("uv run -m unittest discover", "unittest", True),
        ("poetry run python3.12 -W ignore -Xdev -Bmpytest", "pytest", True),
        ("py -3.11 -m unittest", "unittest", True),
        (r"C:\venv\Scripts\pytest.exe", "pytest", True),
        ("python -m coverage run --source shop -m pytest", "pytest", True),
        ("python -X pytest manage.py -m pytest", "python", False),
        ("python -m shop.migrate", "python", False),
        ("uv run migrate.py", "python", False),
        ("coverage run migrate.py", "python", False),
        ("coverage report", None, False),
        ("pytest --pdb", None, False),
        ("pytest -f", None, False),
        ("python -m pdb migrate.py", None, False),
        ("python -c pytest", None, False),
        ("python -m", None, False),
        ("python", None, False),
    ],
)
def test_only_a_command_that_just_runs_tests_may_be_repeated(tmp_path, line, name, repeatable):
    runner = runner_for(line.split(), Site(Repository(tmp_path), tmp_path, {}))
    assert (runner.name, runner.repeatable) == (name, repeatable)


def nested(leaves, size):
    def around(inner):
        items = st.lists(inner, max_size=size)
        return items | items.map(tuple) | st.dictionaries(leaves, inner, max_size=size)

    return st.recursive(leaves, around)


@given(nested(st.none() | st.integers() | st.text(max_size=400) | st.binary(max_size=400), 20))
def test_a_text_is_bounded_and_is_the_value_itself_unless_it_says_otherwise(value):
    text = describe(value)
    assert len(text) < 2_000
    assert "…" in text or "<" in text or ast.literal_eval(text) == value


@given(st.lists(st.text("abcXYZ019_-/:@", min_size=1, max_size=200), min_size=1, max_size=20))
def test_a_long_string_is_cut_only_between_words(words):
    text = describe(" ".join(words))
    shown = [] if text.startswith("<") else text.split("'")[1].split()
    assert shown == words[: len(shown)]


def test_a_value_that_holds_itself_ends():
    loop = []
    loop.append(loop)
    assert describe(loop) == "[[[[… 1 more]]]]"
