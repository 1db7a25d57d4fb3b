import pytest

from sleuth.reading.formats.comparison import compared, diffed


@pytest.mark.parametrize(
    ("message", "values"),
    [
        ("expected: <34> but was: <33>", ("34", "33")),
        ("share expected:<34> but was:<33>", ("34", "33")),
        ("Assert.AreEqual failed. Expected:<34>. Actual:<33>.", ("34", "33")),
        ("expected [34] but found [33]", ("[34]", "[33]")),
        ('Expected: "$2.50"\nReceived: "$2.5"', ('"$2.50"', '"$2.5"')),
        ("expected: true\n     got: false", ("true", "false")),
        ("total: got 2, want 3", ("3", "2")),
        ("expected 3, got 2", ("3", "2")),
        ("unexpected token, got lost", None),
        ("expected an indented block", None),
    ],
)
def test_values_are_found_in_each_wording(message, values):
    assert compared(message) == values


def test_a_unified_diff_gives_both_sides():
    message = "They differ.\n--- Expected\n+++ Actual\n@@ @@\n [\n-  1\n+  2\n ]\n\n- not a part of it"
    assert diffed(message) == ("[\n  1\n]", "[\n  2\n]")
    assert diffed("--- a/cart.rb\n+++ b/cart.rb\n-1\n+2") is None
