"""Secrets that nothing marks where they first appear."""

from support import sleuth_json, write

VALUE = "vT9x" + "Lm42Rw"


def test_a_secret_that_only_the_source_names_leaves_the_whole_report(tmp_path):
    write(tmp_path, {"db.py": f'DB_PASSWORD = "{VALUE}"\n\n\ndef connect():\n    return int(DB_PASSWORD)\n'})
    trace = f"Traceback (most recent call last):\n  File \"db.py\", line 5, in connect\nValueError: bad '{VALUE}'"
    result = sleuth_json("diagnose", stdin=trace, cwd=tmp_path)
    assert VALUE.lower() not in str(result).lower()
    assert result["redacted"] == {"password": 1}


def test_what_is_compared_with_a_secret_is_one(tmp_path):
    output = (
        "______ test_login ______\ntest_a.py:5: in test_login\n    assert password == 'old4Word9'\n"
        f"E   AssertionError: assert '{VALUE}' == 'old4Word9'\n1 failed in 0.01s\n"
    )
    (failure,) = sleuth_json("diagnose", stdin=output, cwd=tmp_path)["failures"]
    assert (failure["expected"], failure["actual"]) == ("'[REDACTED-PASSWORD-1]'", "'[REDACTED-PASSWORD-2]'")
