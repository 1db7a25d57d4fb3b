"""`verify --case` with a regression test that the case's own command does not name."""

import shlex
import sys

from carts import RIGHT, TESTS, cart
from preloaded import sleuth, sleuth_json
from support import write

UNITTEST = (sys.executable, "-S", "-m", "unittest")
WEAK = TESTS.replace("total([1, 2, 3]), 6", "total([0]), 0")
ADDED = WEAK + "\n    def test_last(self):\n        self.assertEqual(total([4]), 4)\n"
SCRIPT = "from cart import total\nassert total([1, 2]) == 3\n"


def test_a_test_that_the_change_adds_is_named_and_then_proved_by_the_suite(tmp_path):
    cart(tmp_path, tests=WEAK, **{"show.py": SCRIPT})
    sleuth("case", "open", "sum", "--", sys.executable, "-S", "show.py", cwd=tmp_path)
    write(tmp_path, {"cart.py": RIGHT, "test_cart.py": ADDED})
    step = sleuth_json("verify", "--case", "sum", cwd=tmp_path)["next"]
    assert "test_cart.py" in step["action"] and step["command"].endswith("--suite 'python -m pytest'")
    found = sleuth_json(*shlex.split(step["command"])[1:-1], shlex.join(UNITTEST), cwd=tmp_path)
    assert [each.rpartition(".")[2] for each in found["new_tests"]] == ["test_last"]
    assert found["next"]["command"] == "sleuth case close sum"


def test_a_new_test_counts_where_the_output_is_what_is_judged(tmp_path):
    write(cart(tmp_path), {"cart.py": RIGHT, "test_cart.py": ADDED.replace("total([0]), 0", "total([1, 2, 3]), 6")})
    found = sleuth_json("verify", "--fails-if", "3 != 6", "--", *UNITTEST, cwd=tmp_path)
    assert found["verdict"] == "verified" and [each.rpartition(".")[2] for each in found["new_tests"]] == ["test_last"]
