"""Journals of every released format keep opening. The files beside this are real ones, and must never be rewritten."""

import json
import shutil
from pathlib import Path

from investigating import RIGHT, Shop

from sleuth.case.entries import KINDS
from sleuth.case.memory.past import skimmed
from sleuth.codebase.repository import Repository
from sleuth.workflows.case.folder import Folder


def test_format_1_still_opens_and_takes_more_entries(tmp_path):
    cases = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / ".sleuth" / "cases")
    kinds = {json.loads(each)["kind"] for each in (cases / "gold.jsonl").read_text().splitlines()}
    assert kinds == set("opened reproduced diagnosed noted reclassified planned tested applied closed".split())
    found = Shop(tmp_path)("note", "It came\rback.\r\n")
    assert found["ledger"][-1]["text"] == "It came\nback.\n"
    assert [each["level"] for each in found["timeline"]] == [0, 0, 2, 2, 1, 1, 1, 3, 3, 3, 3, 3, 3, 3]
    assert (found["verdicts"], found["closed"], found["class"]) == (RIGHT, True, "logic-error")
    assert found["reproduction"]["command"] == "--timeout=60.0 -- python3 shop.py"
    assert [each["gate"] for each in found["skipped_gates"]] == ["separation"]
    assert found["techniques"][0]["intervention"].startswith("Reverting shop.py")
    assert "The table was blamed first." in Shop(tmp_path).text("report")


def test_format_1_with_a_fix_still_opens_and_is_remembered(tmp_path):
    cases = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / ".sleuth" / "cases")
    lines = (line for each in cases.glob("*.jsonl") for line in each.read_text().splitlines())
    assert {json.loads(each)["kind"] for each in lines} == set(KINDS), "every kind of entry has a frozen sample"
    found = Folder("coupon", Repository(tmp_path)).report()
    assert [each.level for each in found.timeline] == [0, 0, 2, 2, 4, 4, 4]
    assert (found.fix.files, found.fix.regression_test) == (("shop.py",), "test_shop.py::test_coupon")
    assert [skimmed(cases / f"{each}.jsonl")[0].failure.error_type for each in ("coupon", "gold")] == [
        "KeyError",
        "AssertionError",
    ]
