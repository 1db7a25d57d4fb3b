import pytest

from sleuth.phrasing import counted, cut, shortened


@pytest.mark.parametrize(
    ("count", "noun", "words"),
    [(0, "run", "0 runs"), (1, "entry", "1 entry"), (1200, "more entry", "1,200 more entries"), (2, "key", "2 keys")],
)
def test_a_noun_agrees_with_its_count(count, noun, words):
    assert counted(count, noun) == words


def test_a_text_is_cut_to_its_limit_and_only_shortening_joins_its_lines():
    assert (cut("a\n  bc", 6), cut("a\n  bcd", 6)) == ("a\n  bc", "a\n  b…")
    assert (shortened("a\n  bcd", 5), shortened("a\n  bcd", 4)) == ("a bcd", "a b…")
