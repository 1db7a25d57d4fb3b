"""Secrets that no name marks where they first appear."""

import pytest
from preloaded import sleuth_json
from support import write

from sleuth.failure.redaction import Redactor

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


@pytest.mark.parametrize(
    "place",
    [
        'requests.get(url, auth=("ana", "§"))',
        "HTTPBasicAuth('ana', '§')",
        "[('user', 'ana'), ('password', '§')]",
        'await page.fill("#password", "§")',
        "await page.getByLabel('Password').fill('§')",
        'login(user="ana", pw="§")',
        "machine example.com login ana password §",
        "password: |\n  §\nport: 1",
    ],
)
def test_a_password_that_is_known_by_its_position(place):
    assert Redactor().redact(place.replace("§", VALUE)) == place.replace("§", "[REDACTED-PASSWORD-1]")


@pytest.mark.parametrize("text", ["fields = ('password', 'email')", "('password', 'password2')", 'pw = "weak"'])
def test_a_fields_name_in_that_position_stays(text):
    assert Redactor().redact(text) == text
