"""A pass that the scratch tree makes possible is warned of."""

import pytest
from carts import RIGHT, UNITTEST, WRONG, cart
from preloaded import sleuth_json
from support import write

IGNORES = {".gitignore": "*.local\nlocal_*\n.env\n__pycache__\n"}
FROM_DOTENV = "dict(line.split('=') for line in open('.' + 'env').read().split())['LEFT_OUT']"


def warned(root, files):
    found = sleuth_json("verify", "--", *UNITTEST, cwd=write(root, files))
    assert found["verdict"] == "verified"
    return {(each["concern"], each["path"]): each["message"] for each in found["warnings"]}


def leaving_out(count, above=""):
    return above + WRONG.replace("- 1)", f"- int({count}))")


@pytest.mark.parametrize(
    ("code", "path", "content"),
    [
        (leaving_out("open('bound.local').read()"), "bound.local", "0"),
        (leaving_out("BOUND", "from local_bound import BOUND\n"), "local_bound.py", "BOUND = 0\n"),
        (leaving_out(FROM_DOTENV), ".env", "LEFT_OUT=0\n"),
    ],
)
def test_a_fix_that_needs_an_ignored_file(tmp_path, code, path, content):
    found = warned(cart(tmp_path, **IGNORES), {"cart.py": code, path: content, "other.local": "1"})
    assert list(found) == [("ignored-file", path)] and "does not pass without" in found["ignored-file", path]
    assert (tmp_path / path).read_text() == content


def test_an_ignored_file_that_is_named_and_not_needed(tmp_path):
    assert not warned(cart(tmp_path, **IGNORES), {"cart.py": RIGHT + "NOTES = 'notes.local'\n", "notes.local": "1"})


def test_a_file_that_chooses_a_database_is_in_every_run(tmp_path):
    lacked = tmp_path / "lacked"
    code = f"import os\nif not os.path.exists('db.local'):\n    open({str(lacked)!r}, 'w')\n" + RIGHT
    found = warned(cart(tmp_path / "shop", **IGNORES), {"cart.py": code, "db.local": "url = sqlite:///test.db\n"})
    assert "may read" in found["ignored-file", "db.local"] and not lacked.exists()


@pytest.mark.parametrize(("mode", "expected"), [("x", [("second-run", "totals.txt")]), ("w", [])])
def test_a_fix_that_leaves_a_file_is_run_again_beside_it(tmp_path, mode, expected):
    found = warned(cart(tmp_path), {"cart.py": f"open('totals.txt', {mode!r}).close()\n" + RIGHT})
    assert list(found) == expected and all("FileExistsError" in each for each in found.values())
