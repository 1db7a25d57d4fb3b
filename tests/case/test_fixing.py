"""A real case from its failure to its closing, and back."""

import sys

from investigating import FIXED, RUN, SHOP
from journals import START, case_of
from preloaded import sleuth_json
from support import commit, write

from sleuth.case.cleanup import weakened
from sleuth.case.code import code_of
from sleuth.case.entries import Opened
from sleuth.codebase.repository import Repository

CHECK = 'import shop\nassert shop.rate("gold") == 10\n'


def verify(shop, *words):
    return sleuth_json("verify", "--case", "gold", *words, cwd=shop.root)


def met(report):
    return [each["is_met"] for each in report["cleanup"]]


def test_a_committed_fix_is_verified_by_the_reproduction_and_closed_with_a_real_test(shop):
    shop("open", *RUN)
    found = verify(shop, "--", "true")
    assert (found["verdict"], shop("show")["level"]) == ("still-fails", 2)

    commit(shop.root, "Clear the cache", {"shop.py": FIXED, "check.py": CHECK})
    found = verify(shop)
    assert found["verdict"] == "verified" and "the commit that the case was opened at" in found["notes"][1]
    shown = shop("show")
    assert (shown["level"], shown["cause"], shown["fix"]["files"]) == (4, None, ["check.py", "shop.py"])
    assert "+TABLE.update(gold=10, basic=0); CACHE.clear()" in shop.text("report")

    refused = shop("close", "--", "true")
    assert met(refused) == [True, False, True, True] and "not-reproduced" in refused["cleanup"][1]["detail"]
    closed = shop("close", "--", sys.executable, "check.py")
    assert closed["closed"] and closed["fix"]["regression_test"].endswith("check.py")
    assert sum("Checked a fix (" in each["text"] for each in closed["timeline"]) == 2, "closing repeated none"


def test_a_removed_assertion_does_not_close_a_case(shop):
    shop("open", *RUN)
    write(shop.root, {"shop.py": SHOP[: SHOP.index("assert total")]})
    refused = shop("close", "--no-seam", "It is a script.")
    assert not refused["closed"] and not met(refused)[0]


def test_without_the_old_code_an_edited_test_is_no_cure(tmp_path):
    write(tmp_path, {"shop.py": "RATE = 0\n", "test_shop.py": "assert RATE == 10\n"})
    repository = Repository(tmp_path)
    case = case_of(Opened(code=code_of(repository, (), ())), *START[1:])
    write(tmp_path, {"shop.py": "RATE = 10\n"})
    assert weakened(case, repository) is None
    write(tmp_path, {"test_shop.py": "assert RATE >= 0\n"})
    assert weakened(case, repository) == "test_shop.py changed since the case was opened"
