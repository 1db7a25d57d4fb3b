"""A proposed fix comes with the command that would show it right."""

from support import commit

import sleuth
from sleuth.render.markdown import render_markdown
from sleuth.render.view import View

TEST = "from shop import total\n\n\ndef test_total():\n    assert total(2) == 4\n"
OUTPUT = """_______________________ test_total _______________________
test_shop.py:5: in test_total
    assert total(2) == 4
E   assert 6 == 4
1 failed in 0.01s
"""


def test_the_report_names_the_test_that_should_then_pass(tmp_path):
    commit(tmp_path, "Start", {"shop.py": "def total(n):\n    return n * 2\n", "test_shop.py": TEST})
    commit(tmp_path, "Triple", {"shop.py": "def total(n):\n    return n * 3\n"})
    report = render_markdown(sleuth.diagnose(OUTPUT, tmp_path), View())
    (step,) = (each for each in report.split("\n") if each.startswith("- **Verification:**"))
    assert step.endswith("pytest test_shop.py::test_total` should pass")
