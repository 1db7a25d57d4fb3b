import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLES, commit, read_text, write

import sleuth
from sleuth.codebase.repository import Repository
from sleuth.locate.model import Basis, Evidence, Lead
from sleuth.locate.ranker import open_search, rank
from sleuth.locate.table import tabulate
from sleuth.locate.weights import load_weights

SHOP = {
    "shop/pricing.py": """
        RATES = {"VIP": 20}


        def discount(coupon):
            return RATES[coupon]


        def shipping(weight):
            return 5 if weight > 2 else 3
    """,
    "shop/cart.py": """
        from shop.pricing import discount, shipping
        from shop.store import Store


        class Cart(Store):
            limit = 10

            def total(self, coupon):
                return 100 - discount(coupon) + shipping(1)

            def add(self, item):
                if len(self.items) > self.limit:
                    raise ValueError("no room left in this basket")
    """,
    "shop/store.py": "class Store:\n    def save(self):\n        return self.disk.write(self.items)\n",
    "shop/mail.py": "def send_receipt(address):\n    return smtp.deliver(address)\n",
    "tests/test_pricing.py": """
        from shop.pricing import discount, shipping


        def test_heavy_parcels():
            assert discount("VIP") == 20
            assert shipping(2) == 5
    """,
    "README.md": "The cart sends a receipt to the address, and has no room left in this basket.\n",
}
CRASH = """\
Traceback (most recent call last):
  File "/app/shop/cart.py", line 9, in total
    return 100 - discount(coupon) + shipping(1)
  File "/app/shop/pricing.py", line 5, in discount
    return RATES[coupon]
KeyError: 'vip'
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return write(tmp_path_factory.mktemp("shop"), SHOP)


def ranked(root, text, leads=(), top=10):
    reading = read_text(text, root)
    evidence = Evidence(text=reading.text, prose=reading.prose, failures=reading.failures, leads=tuple(leads))
    return rank(Repository(root), evidence, top=top).candidates


def pytest_output(root):
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "tests"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout


def test_the_origin_of_a_crash_is_first_and_its_caller_next(shop):
    first, second, *_ = ranked(shop, CRASH)
    assert (first.symbol, first.start, first.end, first.line, first.confidence) == ("discount", 4, 5, 5, "HIGH")
    assert first.reason.startswith("raised here")
    assert (second.symbol, second.header, second.confidence, second.basis) == ("Cart.total", 5, "LOW", Basis.FRAME)
    assert second.reason.startswith("in the trace, calls discount")


@pytest.mark.parametrize(
    "name",
    "c-asan-use-after-free cpp-compile-error csharp-inner-exception go-nil-panic java-caused-by jest-thrown-error "
    "php-uncaught-error pytest-fixture-error python-syntax-error ruby-rspec rust-panic-backtrace "
    "shell-unbound-variable typescript-source-maps wrapped-markdown-report-rust".split(),
)
def test_in_every_language_the_origin_is_first(name):
    origin = json.loads((SAMPLES / name / "expected.json").read_text("utf-8"))["frame"]
    first = ranked(SAMPLES / name / "repo", (SAMPLES / name / "failure.txt").read_bytes())[0]
    assert (first.path, first.line) == (origin["path"], origin["line"])
    assert first.start <= first.line <= first.end


def test_a_trace_from_another_version_is_followed_by_name(shop):
    trace = 'Traceback (most recent call last):\n  File "/app/shop/pricing.py", line 5, in shipping\nTypeError: no\n'
    assert ranked(shop, trace)[0].symbol == "shipping"


def test_a_frame_in_a_script_without_an_extension_is_listed(tmp_path):
    write(tmp_path, {"bin/deploy": "import os\nos.environ['HOST']\n"})
    first = ranked(
        tmp_path, "Traceback (most recent call last):\n  File \"bin/deploy\", line 2, in <module>\nKeyError: 'HOST'\n"
    )[0]
    assert (first.path, first.line) == ("bin/deploy", 2)


def test_a_failed_assertion_blames_what_its_line_calls_and_not_the_test(shop):
    found = ranked(shop, pytest_output(shop))
    assert found[0].symbol == "shipping"
    assert "the failing test calls it" in found[0].reason
    test = next(each for each in found if each.symbol == "test_heavy_parcels")
    assert (test.confidence, test.basis, test.line) == ("LOW", Basis.TEST, 6)


def test_a_tested_function_that_only_delegates_is_not_high(tmp_path):
    test = "from shop.cart import Cart\n\ndef test_sum():\n    assert Cart().total('VIP') == 1\n"
    write(tmp_path, SHOP | {"tests/test_pricing.py": test})
    found = ranked(tmp_path, pytest_output(tmp_path))
    assert (found[0].symbol, found[0].confidence) == ("Cart.total", "MEDIUM")
    assert "through Cart.total" in next(each for each in found if each.symbol == "shipping").reason


def test_a_test_that_names_what_is_not_there_is_itself_the_suspect(tmp_path):
    write(tmp_path, SHOP | {"tests/test_pricing.py": "def test_parcel():\n    assert shipping(2) == 5\n"})
    assert ranked(tmp_path, pytest_output(tmp_path))[0].symbol == "test_parcel"


@pytest.mark.parametrize(
    ("text", "symbol", "clause"),
    [
        ("Receipts never arrive at the address", "send_receipt", "its name matches 'Receipts'"),
        ("Checkout says no room left in this basket", "Cart.add", "holds the text 'no room left in this basket'"),
        ("Wrong result\nI believe that `Cart.total` is off by one.", "Cart.total", "named in the text"),
        ("Typo\nSee https://example.com/shop/blob/main/shop/pricing.py#L9", "shipping", "the text points at line 9"),
        ("Cart loses its items on save", "Store.save", "inherited by Cart"),
    ],
)
def test_prose_finds_the_code_and_says_how(shop, text, symbol, clause):
    found = ranked(shop, text)
    assert found[0].symbol == symbol
    assert clause in found[0].reason
    assert not any(each.path.endswith(".md") or each.path.startswith("tests/") for each in found)


def test_a_class_is_listed_as_a_short_span_without_its_methods(shop):
    cart = next(each for each in ranked(shop, "The Cart limit is too low") if each.symbol == "Cart")
    assert (cart.start, cart.end, cart.line) == (5, 7, 6)


def test_a_commit_like_the_text_leads_to_its_file(tmp_path):
    commit(tmp_path, "Start", SHOP)
    fix = commit(tmp_path, "Stop garbling umlauts in Outlook", {"shop/mail.py": SHOP["shop/mail.py"] + "\n"})
    commit(tmp_path, "Raise the limit", {"shop/store.py": SHOP["shop/store.py"] + "\n"})
    for text, clause in (
        ("Outlook garbles umlauts again", "a commit about"),
        (f"Broken since {fix[:9]}", "text names"),
    ):
        first = ranked(tmp_path, text)[0]
        assert first.path == "shop/mail.py"
        assert fix[:7] in first.reason
        assert clause in first.reason


def test_a_lead_lifts_what_it_overlaps(shop):
    text = "Receipts never arrive at the address"
    assert "shipping" not in [each.symbol for each in ranked(shop, text)]
    first = ranked(
        shop, text, [Lead("shop/pricing.py", 9, 9, 1, "changed in 3f2a1c9", 9), Lead("gone.py", 1, 2, 1, "x")]
    )[0]
    assert (first.symbol, first.line) == ("shipping", 9)
    assert first.reason.startswith("changed in 3f2a1c9")
    weak = ranked(shop, text, [Lead("shop/cart.py", 9, 9, 0.1, "changed in 3f2a1c9")])
    assert weak[0].symbol == "send_receipt"
    assert [each.symbol for each in weak if "3f2a1c9" in each.reason] == ["Cart.total"]


def test_text_with_no_tie_to_the_code_finds_nothing(shop):
    assert ranked(shop, "xyzzy plugh qwfp zxcvb") == ()


def test_a_weak_match_is_low_even_without_rivals(tmp_path):
    write(tmp_path, {"only.py": "def send(address):\n    return address\n"})
    found = ranked(tmp_path, "The coffee machine at our new address leaks every morning")
    assert [(each.symbol, each.confidence) for each in found] == [("send", "LOW")]


def test_one_rare_word_is_not_enough_in_a_large_project_either(tmp_path):
    write(tmp_path, {f"m{number}.py": f"def f{number}():\n    return {number}\n" for number in range(30)} | SHOP)
    assert ranked(tmp_path, "xyzzy plugh smtp qwfp zxcvb")[0].confidence == "LOW"


@pytest.mark.parametrize("files", [{}, {"notes.md": "coupon\n"}, {"tests/test_a.py": "coupon = 1\n"}, {"a.py": ""}])
def test_a_project_without_code_has_no_suspects(tmp_path, files):
    assert ranked(write(tmp_path, files), CRASH) == ()


def test_every_weight_belongs_to_a_feature(shop):
    names = {each.name for each in tabulate(open_search(Repository(shop), Evidence(text="cart"))).features}
    assert {*load_weights().unit, *load_weights().file} <= names


@given(st.lists(st.sampled_from([*CRASH.split(" "), "\n", "```", "Cart.add", "shop/mail.py:99", "é\ud800", "<!--"])))
def test_any_text_gives_distinct_suspects_with_reasons(shop, words):
    found = rank(Repository(shop), Evidence(text=" ".join(words)), top=4).candidates
    assert len({(each.path, each.start) for each in found}) == len(found) <= 4
    assert all(each.reason and each.start <= each.line <= each.end for each in found)


def test_the_library_tells_a_report_with_a_trace_from_a_bare_trace(tmp_path):
    write(tmp_path, SHOP | {"shop/many.py": "".join(f"def f{number}():\n    pass\n" for number in range(600))})
    story = "Coupons break\nWhen I enter a coupon in lower case, the page fails, but it is fine in upper case.\n"

    def trust(text):
        first = sleuth.diagnose(text, tmp_path).suspects[0]
        return next(each.value for each in first.signals if each.signal == "frames.trusted")

    assert trust(story + CRASH) < trust(CRASH)


def test_the_crash_that_heads_the_report_has_the_first_suspect_however_often_another_shows(tmp_path):
    def trace(path, line, function, error):
        return f'Traceback (most recent call last):\n  File "{path}", line {line}, in {function}\n{error}\n\n'

    mail = trace("shop/mail.py", 2, "send_receipt", "NameError: name 'smtp' is not defined")
    store = trace("shop/store.py", 3, "save", "AttributeError: 'Store' object has no attribute 'disk'")
    root = write(tmp_path, SHOP)
    for text, order in (
        (mail + store * 5, ["send_receipt", "Store.save"]),
        (store + mail * 5, ["Store.save", "send_receipt"]),
    ):
        assert [each.symbol for each in sleuth.diagnose(text, repo=root).suspects[:2]] == order
