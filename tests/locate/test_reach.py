from support import write

from sleuth.codebase.repository import Repository
from sleuth.locate.reach import reached_from

PROJECT = {
    "shop/cart.py": """
        from shop.tax import rate
        class Cart:
            def __init__(self):
                self.items = []
            def total(self):
                return rate()
            def clear(self):
                pass
    """,
    "shop/tax.py": "def rate():\n    return table()\ndef table():\n    return rate\n",
    "shop/loans.py": "def rate():\n    return 3\n",
    "web/total.js": "function total() {}\n",
    "tests/conftest.py": "def basket():\n    return Cart()\n",
    "tests/test_cart.py": """
        def test_total(basket):
            assert basket.total() == 1
        def test_clear():
            Cart().clear()
    """,
}


def reached(root, path="tests/test_cart.py", **test):
    found = reached_from(Repository(write(root, PROJECT)), path, **test)
    return [(each.distance, each.path, each.symbol) for each in found]


def test_calls_are_followed_through_imports_fixtures_and_constructors(tmp_path):
    assert reached(tmp_path, line=2) == [
        (1, "shop/cart.py", "Cart.total"),
        (1, "tests/conftest.py", "basket"),
        (2, "shop/cart.py", "Cart.__init__"),
        (2, "shop/tax.py", "rate"),
        (3, "shop/tax.py", "table"),
    ]


def test_only_the_test_at_the_line_is_followed(tmp_path):
    assert [symbol for _, _, symbol in reached(tmp_path, line=4)] == ["Cart.__init__", "Cart.clear"]


def test_an_unknown_test_is_its_whole_file_and_an_unknown_file_nothing(tmp_path):
    assert {"Cart.total", "Cart.clear"} <= {symbol for _, _, symbol in reached(tmp_path, line=None)}
    assert reached(tmp_path, "tests/gone.py", line=1) == []
