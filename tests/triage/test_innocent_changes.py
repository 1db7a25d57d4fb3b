"""A test may fail for a reason that is in no hunk. A harmless change nearby must not take the blame."""

import pytest
from support import commit, git, write

import sleuth
from sleuth.codebase.changes.patch import Hunk
from sleuth.codebase.changes.variables import without_renamed_variables

TEST = "from stock import level\n\n\ndef test_level():\n    assert level(2) == 7\n"
CODE = """import os


def level(count):
    base = int(os.environ["STOCK_BASE"])
    spare = 1
    return report(base + count, spare=spare)
"""
MISMATCH = """_______________________ test_level _______________________
test_stock.py:5: in test_level
    assert level(2) == 7
E   assert 9 == 7
1 failed in 0.01s
"""
UNSET = """_______________________ test_level _______________________
test_stock.py:5: in test_level
    assert level(2) == 7
stock.py:5: in level
    base = int(os.environ["STOCK_BASE"])
E   KeyError: 'STOCK_BASE'
1 failed in 0.01s
"""


def account_after(root, code, output=MISMATCH, test=TEST):
    commit(root, "First", {"stock.py": CODE, "test_stock.py": test})
    commit(root, "Tidy up", {"stock.py": code})
    return sleuth.diagnose(output, root).test_failure


@pytest.mark.parametrize(
    "code",
    [
        CODE.replace("base", "start"),
        CODE.replace("(count):\n", '(count):\n    """How many are left."""\n    print("counting", count)\n'),
    ],
)
def test_a_renamed_variable_or_a_print_is_not_blamed(tmp_path, code):
    account = account_after(tmp_path, code)
    assert (account.fix, account.confidence) == (None, "low")


@pytest.mark.parametrize(
    "code",
    [
        CODE.replace("base =", "start ="),
        CODE.replace("base", "count"),
        CODE.replace("base +", "spare +"),
        CODE.replace("spare", "extra"),
        CODE.replace("    spare = 1\n", "    spare = 1\n    print(take(count))\n"),
    ],
)
def test_what_only_looks_like_one_is(tmp_path, code):
    assert account_after(tmp_path, code).fix.path == "stock.py"


def test_a_print_counts_where_the_test_reads_the_output(tmp_path):
    code = CODE.replace("(count):\n", '(count):\n    # For now.\n    print("counting")\n')
    account = account_after(tmp_path, code, test=TEST.replace("test_level()", "test_level(capsys)"))
    assert (account.fix.line, account.changes[0].added) == (6, ('    print("counting")',))


def test_a_change_that_is_only_near_a_missing_variable_is_a_mere_lead(tmp_path):
    account = account_after(tmp_path, CODE.replace("spare = 1", "spare = 2"), UNSET)
    assert (account.mode, account.confidence) == ("environmental", "low")
    assert "should pass" not in account.next_step


def test_a_submodules_history_is_said_to_be_unread(tmp_path):
    commit(tmp_path / "inner", "First", {"stock.py": CODE, "test_stock.py": TEST})
    commit(write(tmp_path / "outer", {"a.txt": "a"}), "First")
    git(tmp_path / "outer", "-c", "protocol.file.allow=always", "submodule", "add", "../inner", "parts/inner")
    notes = sleuth.diagnose(UNSET, tmp_path / "outer").notes
    assert any("'parts/inner' has a history of its own" in note for note in notes)


@pytest.mark.parametrize(
    ("body", "is_harmless"),
    [
        (("  const sum = 1;", "  return round(sum, 2);"), True),
        (("  sum = 1;", "  return sum;"), False),
        (("  const sum = 1;", "  return { sum };"), False),
        (("  const sum = 1;", "  return cart.sum;"), False),
    ],
)
def test_an_outer_variable_a_key_or_a_member_is_no_local(body, is_harmless):
    added = tuple(line.replace("sum", "total") for line in body)
    hunk = Hunk(path="a.js", old_path="a.js", start=2, old_start=2, removed=body, added=added)
    assert (not without_renamed_variables([hunk], ["function f() {", *added, "}"])) == is_harmless


def test_a_later_renaming_takes_no_blame_and_the_fix_uses_the_new_name(tmp_path):
    code = "def level(count):\n    base = 5\n    count = abs(count)\n    return base + count\n"
    commit(tmp_path, "First", {"stock.py": code, "test_stock.py": TEST})
    culprit = commit(tmp_path, "Tidy up", {"stock.py": code.replace("5", "7")})
    commit(tmp_path, "Rename", {"stock.py": code.replace("5", "7").replace("base", "start")})
    account = sleuth.diagnose(MISMATCH, tmp_path).test_failure
    assert (account.changes[0].commit, account.fix.change) == (culprit, "restore `start = 5`")
