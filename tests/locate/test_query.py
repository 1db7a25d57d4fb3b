import time

import pytest
from support import write

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Kind
from sleuth.locate.model import Evidence
from sleuth.locate.query import MAX_CHARS, Part, Query
from sleuth.locate.ranker import rank

REPORT = """\
[Bug]: Coupons are lost at checkout
<!-- Please search
for duplicates first -->
### What happened?
The discount is gone after `Cart.merge` runs, see https://example.com/forum/thread.
```python
cart = make_cart(coupon="VIP")
```
  File "shop/cart.py", line 3, in merge
    return other.items
numpy: 1.26.4
"""


def test_a_report_is_taken_apart_and_its_template_dropped():
    assert Query(Evidence(text=REPORT)).parts == {
        Part.TITLE: " Coupons are lost at checkout",
        Part.PROSE: "The discount is gone after `Cart.merge` runs, see thread.",
        Part.CODE: 'cart = make_cart(coupon="VIP")',
        Part.TRACE: 'File "shop/cart.py", line 3, in merge\nreturn other.items',
    }


def test_words_that_look_like_code_count_as_names():
    names = Query(Evidence(text=REPORT)).names[Part.PROSE]
    assert {name for name, likeness in names.items() if likeness == 1} == {"Cart", "merge"}


def test_a_tools_output_is_titled_by_its_failures():
    failures = (Failure(language="python", kind=Kind.TEST, test="tests/test_cart.py::test_merge[eur]"),)
    printed = Query(Evidence(text="==== test session starts ====", failures=failures))
    assert (printed.is_output, printed.parts[Part.TITLE]) == (True, "test_merge")
    story = "When I merge two carts the coupon is gone, but it is there again after a reload."
    assert not Query(Evidence(text=story, prose=story, failures=failures)).is_output


@pytest.mark.parametrize(
    "piece", ["a", "A", " ", "-", "a.", "a/", "a:", "<!--", "1.", "'", "at ", "http://", "*", "f0"]
)
def test_hostile_text_takes_linear_time(tmp_path, piece):
    repository = Repository(write(tmp_path, {"a.py": "def a():\n    pass\n"}))
    rank(repository, Evidence(text="warm up"), top=1)
    started = time.process_time()
    rank(repository, Evidence(text="title\nx" + piece * (MAX_CHARS // len(piece) - 9) + "!"), top=1)
    assert time.process_time() - started < 1
