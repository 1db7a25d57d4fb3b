"""Each kind of fault, from the command to the last screen."""

import shlex

import pytest
from carts import RIGHT, TESTS, UNITTEST, WRONG, cart
from debugging import CHECK, PYTHON, cases, debug, follow, investigate, regressed, results, screen, state_of, steps
from support import commit, git, shell, write


def test_a_regression_is_fixed_verified_closed_and_remembered(tmp_path):
    culprit = regressed(tmp_path, later=1)
    write(tmp_path, {"notes.txt": "stashed\n"})
    git(tmp_path, "stash")
    write(tmp_path, {"staged.txt": "staged\n", "notes.txt": "edited\n", "new.txt": "new\n"})
    git(tmp_path, "add", "staged.txt")
    before = state_of(tmp_path)
    found = debug(tmp_path, "--", *CHECK)
    assert (found["level"], found["culprit"]["commit"], state_of(tmp_path)) == (4, culprit, before)
    assert "+limit=3" in found["options"][0]["diff"]

    first, second, *_ = (text := screen(tmp_path, "--", *CHECK)).splitlines()
    assert "level 4" in first and second.startswith(f"cause: The failure began with {culprit[:7]}")
    assert found["next"]["command"] in text and "0 runs in" in text

    assert follow(tmp_path, found).returncode == 0 and (tmp_path / "limits.sh").read_text() == "limit=3\n"
    verified = debug(tmp_path, "--", *CHECK)
    assert (verified["case"], verified["level"], results(verified)["verify"]) == (found["case"], 4, "found")
    assert follow(tmp_path, verified).returncode == 0
    assert verified["next"]["command"].startswith("sleuth case close")

    write(tmp_path, {"limits.sh": "limit=4\n"})
    back = investigate(tmp_path, *CHECK)
    assert back["case"] != found["case"] and back["recurrences"][0]["case"] == found["case"]


def test_order_dependence_names_the_polluter_and_resumes_with_it(tmp_path):
    tests = """
        import unittest
        SEEN = []
        class Seen(unittest.TestCase):
            def test_a(self): SEEN.append(1)
            def test_b(self): pass
            def test_c(self): self.assertEqual(SEEN, [])
            def test_d(self): self.assertFalse(SEEN)
    """
    write(tmp_path, {"test_seen.py": tests})
    for is_resumed in (False, True):
        found = investigate(tmp_path, *UNITTEST)
        assert (found["level"], found["cause"], found["polluters"]) == (3, "order", ["test_seen.Seen.test_a"])
        assert (found["runs"] == 0) == is_resumed and len(found["findings"]) == 1
    assert "FAILED" in shell(found["next"]["command"], tmp_path).stdout


def test_a_hash_seed_that_the_command_pins(tmp_path):
    write(tmp_path, {"first.py": "assert hash('a') % 2 == 2 - int(open('parity').read())\n"})
    parity = shell(f"PYTHONHASHSEED=1 {shlex.join(PYTHON)} -c \"print(hash('a') % 2 + 1)\"", tmp_path).stdout
    write(tmp_path, {"parity": parity})
    found = investigate(tmp_path, "env", "PYTHONHASHSEED=1", *PYTHON, "first.py")
    assert (found["level"], found["cause"]) == (3, "hash-seed")


@pytest.mark.parametrize(
    ("env", "lead", "check"),
    [
        ({"SHOP_MODE": "strict"}, (), '[ -z "$SHOP_MODE" ] || { echo "error: too strict"; exit 1; }'),
        ({}, ("env", "SHOP_MODE=strict"), '[ -z "$SHOP_MODE" ] || { echo "error: too strict"; exit 1; }'),
        ({}, (), '[ -n "$SHOP_MODE" ] || { echo "error: SHOP_MODE is not set"; exit 1; }'),
    ],
    ids=["inherited", "set-by-env", "missing"],
)
def test_a_variable_is_found_without_git(tmp_path, env, lead, check):
    write(tmp_path, {"check.sh": check})
    found = debug(tmp_path, "--", *lead, *CHECK, env=env)
    assert (found["level"], found["variables"], found["options"]) == (3, ["SHOP_MODE"], [])
    assert "bisect" not in steps(found)
    assert shell(found["next"]["command"], tmp_path, env).returncode == 0


def test_a_slow_script_is_profiled_and_bisected(tmp_path):
    code = "import time\n\n\ndef load():\n    time.sleep({})\n\n\nload()\n"
    commit(tmp_path, "Load", {"load.py": code.format(0)})
    culprit = commit(tmp_path, "Wait", {"load.py": code.format(0.4)})
    found = investigate(tmp_path, UNITTEST[0], "load.py", slower_than=0.3)
    assert found["level"] >= 3 and found["culprit"]["commit"] == culprit
    assert results(found)["profile"] in ("narrowed", "found")


def test_a_large_input_is_reduced_and_a_change_of_it_is_noticed(tmp_path):
    rows = "".join(f"{number},{'x' * 100}\n" for number in range(12))
    check = 'if grep -q "!" "$1"; then echo "error: bad row"; exit 1; fi\n'
    commit(tmp_path, "Check", {"check.sh": check, ".gitignore": "rows.csv\n", "rows.csv": f"{rows}12,late!\n"})
    found = investigate(tmp_path, *CHECK, "rows.csv")
    (reduced,) = tmp_path.glob(".sleuth/cases/*.reduced.csv")
    assert (reduced.read_text().strip(), results(found)["reduce"]) == ("late!", "narrowed")
    assert any(f"{reduced.name}, which holds: late!" in each for each in found["findings"][0]["evidence"])
    assert found["level"] < 3
    write(tmp_path, {"rows.csv": "!\n"})
    assert not any(each["reused"] for each in steps(investigate(tmp_path, *CHECK, "rows.csv")).values())


def test_a_stricter_test_is_no_cause_and_leaves_values_a_plan_and_a_question(tmp_path):
    code = "def label(name):\n    text = name\n    return text\n"
    tests = "import unittest\nfrom cart import label\n\n\nclass Label(unittest.TestCase):\n    def test_it(self):\n"
    cart(tmp_path, code, f"{tests}        self.assertTrue(label('a'))\n")
    commit(tmp_path, "Ask more", {"test_cart.py": f"{tests}        self.assertEqual(label('a'), 'item no. 1')\n"})
    found = investigate(tmp_path, *UNITTEST, repeat=2)
    (finding,) = found["findings"]
    assert (found["level"], found["summary"], found["options"]) == (2, "No cause is confirmed.", [])
    assert any("text = 'a'" in each for each in finding["evidence"])
    assert finding["question"] and "[hypotheses." in (tmp_path / finding["plan"]).read_text()
    assert "cause:" not in found["screen"] and "question:" in found["screen"]
    assert b"error:" not in follow(tmp_path, found).stderr


def test_an_import_error_at_collection_is_followed(tmp_path):
    cart(tmp_path, RIGHT)
    culprit = commit(tmp_path, "Rename", {"cart.py": RIGHT.replace("def count", "def size")})
    found = investigate(tmp_path, *UNITTEST, repeat=2)
    assert (found["level"], found["culprit"]["commit"]) == (3, culprit)


BOTH_WRONG = WRONG.replace("len(items)", "items.size")


def test_two_unrelated_failures_get_two_cases(tmp_path):
    cart(tmp_path, RIGHT)
    culprits = {commit(tmp_path, "Skip", {"cart.py": WRONG}), commit(tmp_path, "Size", {"cart.py": BOTH_WRONG})}
    found = investigate(tmp_path, *UNITTEST, repeat=2)
    assert {each["culprit"]["commit"] for each in found["findings"]} == culprits
    assert [each["level"] for each in found["findings"]] == [3, 3] and len(cases(tmp_path)) == 2


def test_a_cascade_gets_one_case(tmp_path):
    cart(tmp_path, RIGHT, f"{TESTS}\n    def test_share(self):\n        self.assertEqual(2 / total([2]), 1)\n")
    commit(tmp_path, "Skip", {"cart.py": WRONG})
    found = investigate(tmp_path, *UNITTEST, repeat=2)
    assert (len(found["failures"]), len(found["findings"]), found["level"], len(cases(tmp_path))) == (2, 1, 3, 1)


def test_a_report_picks_the_second_failure_and_refuses_a_lookalike(tmp_path):
    root = cart(tmp_path / "shop", RIGHT)
    culprit = commit(root, "Skip", {"cart.py": WRONG})
    report = shell(shlex.join(UNITTEST), root).stdout
    commit(root, "Size", {"cart.py": BOTH_WRONG})
    for is_resumed in (False, True):
        found = investigate(root, *UNITTEST, symptom=report, repeat=2)
        assert [each["culprit"]["commit"] for each in found["findings"]] == [culprit]
        assert (found["runs"] == 0) == is_resumed
        assert any("Only" in each and "test_total" in each for each in found["notes"])
    write(tmp_path, {"report.txt": report.encode()})
    found = debug(
        root, "--repeat", "1", "--report", tmp_path / "report.txt", "--", *UNITTEST, "test_cart.Cart.test_count"
    )
    assert found["level"] < 2 and [*steps(found)] == ["reproduce"] and "not as the report says" in found["summary"]


def test_an_input_that_is_an_options_value_is_reduced(tmp_path):
    check = """! grep -q '!' "${1#--input=}" || { echo "error: bad row"; exit 1; }\n"""
    write(tmp_path, {"check.sh": check, "rows.csv": "1,fine\n" * 600 + "late!\n"})
    investigate(tmp_path, *CHECK, "--input=rows.csv")
    (reduced,) = tmp_path.glob(".sleuth/cases/*.reduced.csv")
    assert reduced.read_text().strip() == "late!"
