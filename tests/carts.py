"""A small project with one bug, for the commands that fix and verify. Its runner starts quickly."""

import sys

from support import commit

UNITTEST = (sys.executable, "-m", "unittest")
PYTEST = (sys.executable, "-m", "pytest", "-q")

RIGHT = """\
def total(prices):
    result = 0
    for index in range(len(prices)):
        result += prices[index]
    return result


def count(items):
    return len(items)
"""
WRONG = RIGHT.replace("len(prices))", "len(prices) - 1)")
TESTS = """\
import unittest

from cart import count, total


class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([1, 2, 3]), 6)

    def test_empty(self):
        self.assertEqual(total([]), 0)

    def test_count(self):
        self.assertEqual(count([7, 8]), 2)
"""


def cart(root, code=WRONG, tests=TESTS, **more):
    commit(root, "Add the cart", {"cart.py": code, "test_cart.py": tests, **more})
    return root


def edit(root, path, old, new):
    text = (root / path).read_text()
    assert old in text
    (root / path).write_text(text.replace(old, new))


def fails_at_times(counter, pattern):
    """A shell line that follows `pattern` of 1s and 0s, over and over, in whichever tree it runs."""
    return (
        f"echo >> {counter}; n=$(( ($(wc -l < {counter}) - 1) % {len(pattern)} + 1 )); "
        f'[ "$(echo {pattern} | cut -c$n)" = 0 ] || {{ echo "error: lost an update" >&2; exit 1; }}'
    )
