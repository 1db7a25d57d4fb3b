"""Whoever has just written a test to show a bug is sent to the code, and is never told to take the test out."""

import pytest
from support import commit, write

import sleuth

CODE = "LIMIT = 10\n\n\ndef parse(text):\n    return min(int(text), LIMIT)\n"
TEST = """from num import parse

CASES = [
    "1",
]


def test_parse(text):
    parse(text)
"""
RAISES = f'{TEST}    with pytest.raises(ValueError):\n        parse("-1")\n'
CLAMPS = f'{TEST}    assert parse("99") == 10\n'


@pytest.fixture(autouse=True)
def in_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def output(line, error, test="test_parse", inner=""):
    return f"______________ {test} ______________\ntest_num.py:{line}: in test_parse\n    ...\n{inner}E   {error}\n"


UNRAISED = output(10, "Failed: DID NOT RAISE <class 'ValueError'>")
MISMATCH = output(10, "assert 20 == 10")


def crash(line, test="test_parse"):
    return output(
        line, "ValueError: invalid literal for int() with base 10: '1,0'", test, "num.py:5: in parse\n    ...\n"
    )


@pytest.fixture
def root(tmp_path):
    commit(tmp_path, "First", {"num.py": CODE, "test_num.py": TEST})
    return tmp_path


@pytest.mark.parametrize(
    ("test", "text", "line"),
    [
        (RAISES, UNRAISED, 10),
        (f'{TEST}    parse("1,0")\n', crash(10), 10),
        (TEST.replace('"1",\n', '"1",\n    "1,0",\n'), crash(10, "test_parse[1,0]"), 5),
    ],
)
def test_a_new_check_or_case_is_kept(root, test, text, line):
    found = sleuth.diagnose(text, write(root, {"test_num.py": test}))
    account = found.test_failure
    assert (account.fix, account.question, account.confidence) == (None, None, "low")
    assert (account.changes[0].start, found.suspects[0].symbol) == (line, "parse")
    assert "Keep the check" in account.next_step and account.command.startswith("sleuth run -- ")


def test_another_input_is_not_taken_back(root):
    account = sleuth.diagnose(
        crash(9), write(root, {"test_num.py": TEST.replace("    parse(text)", '    parse("1,0")')})
    )
    assert account.test_failure.fix is None and account.test_failure.question


def test_a_slip_in_the_test_is_still_undone(root):
    write(root, {"test_num.py": TEST.replace("    parse(", "    prase(")})
    account = sleuth.diagnose(output(9, "NameError: name 'prase' is not defined"), root).test_failure
    assert account.fix.change == "restore `parse(text)`"


def test_a_first_try_at_a_fix_is_not_blamed(root):
    write(root, {"test_num.py": RAISES, "num.py": CODE.replace("int(text)", "int(text.strip())")})
    account = sleuth.diagnose(UNRAISED, root).test_failure
    assert (account.mode, account.fix) == ("assertion-mismatch", None)
    assert [each.path for each in account.changes] == ["test_num.py", "num.py"]


def test_a_change_before_a_new_test_file_is_only_a_lead(tmp_path):
    commit(tmp_path, "First", {"num.py": CODE})
    commit(tmp_path, "Tidy up", {"num.py": CODE.replace("10", "20")})
    account = sleuth.diagnose(MISMATCH, write(tmp_path, {"test_num.py": CLAMPS})).test_failure
    assert (account.fix.path, account.confidence) == ("num.py", "low")
    assert "may never have passed" in account.hypothesis


def test_a_change_after_the_check_is_blamed_as_ever(root):
    commit(root, "Check the limit", {"test_num.py": CLAMPS})
    commit(root, "Tidy up", {"num.py": CODE.replace("10", "20")})
    account = sleuth.diagnose(MISMATCH, root).test_failure
    assert (account.fix.path, account.confidence) == ("num.py", "high")


def test_where_everything_is_new_no_check_is_singled_out(tmp_path):
    commit(tmp_path, "First", {"README.md": "Numbers\n"})
    commit(tmp_path, "Parse numbers", {"num.py": CODE, "test_num.py": CLAMPS})
    account = sleuth.diagnose(MISMATCH, tmp_path).test_failure
    assert (account.changes, account.fix) == ((), None)
