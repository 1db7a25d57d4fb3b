"""The runs behind each verdict. What an edit of a test amounts to is tested in `audit`."""

import random
import shlex
import sys

import pytest
from carts import PYTEST, RIGHT, TESTS, UNITTEST, WRONG, cart, edit, fails_at_times
from preloaded import sleuth, sleuth_json
from support import commit, git, require, write

from sleuth.trials.statistics import chance_of_excess, passes_to_trust

TOTAL = "test_cart.Cart.test_total"
WITHOUT_TOTAL = TESTS.replace("test_total(self)", "helper(self)")


def verify(root, *options, command=UNITTEST):
    return sleuth_json("verify", *options, "--", *command, cwd=root)


def test_a_real_fix_is_verified_and_the_checkout_is_left_alone(tmp_path):
    write(cart(tmp_path), {"cart.py": RIGHT})
    before = git(tmp_path, "status", "--porcelain", "--ignored")
    found = verify(tmp_path)
    assert (found["verdict"], found["cured"], found["others_passed"]) == ("verified", [TOTAL], 2)
    assert (found["without"], found["with"]) == ({"failed": 5, "runs": 5}, {"failed": 0, "runs": 4})
    assert found["confidence"] > 0.99 and "+    for index in range(len(prices)):" in found["diff"]
    assert git(tmp_path, "status", "--porcelain", "--ignored") == before


def test_a_committed_fix_is_verified_by_the_command_that_it_suggests(tmp_path):
    commit(cart(tmp_path), "Mend it", {"cart.py": RIGHT})
    found = verify(tmp_path, "--repeat", "1")
    assert found["verdict"] == "not-reproduced"
    done = sleuth(*shlex.split(found["next"]["command"])[1:], cwd=tmp_path)
    assert done.returncode == 0 and done.stdout.startswith(b"Verified")


@pytest.mark.parametrize(
    ("code", "verdict", "field", "test"),
    [
        (WRONG.replace("result = 0", "result = 0  # checked"), "still-fails", "still_failing", TOTAL),
        (RIGHT.replace("len(items)", "1"), "regression", "regressions", "test_cart.Cart.test_count"),
    ],
)
def test_what_fails_with_the_change_is_named(tmp_path, code, verdict, field, test):
    found = verify(write(cart(tmp_path), {"cart.py": code}))
    assert (found["verdict"], [each["test"] for each in found[field]]) == (verdict, [test])
    assert found["next"]["command"].split()[1] == ("bisect" if verdict == "regression" else "run")


def test_only_verified_exits_with_0(tmp_path):
    assert sleuth("verify", "--", *UNITTEST, cwd=cart(tmp_path)).returncode == 1


@pytest.mark.parametrize("code", ["def total(:\n", "import os\nos._exit(0)\n"])
def test_a_change_that_keeps_the_tests_from_running_proves_nothing(tmp_path, code):
    found = verify(write(cart(tmp_path), {"cart.py": code}), command=PYTEST)
    assert found["verdict"] == "nothing-ran"


def test_a_broken_import_can_be_the_failure(tmp_path):
    write(cart(tmp_path, "import nothing_of_the_kind\n" + RIGHT), {"cart.py": RIGHT})
    assert verify(tmp_path)["verdict"] == "verified"


def test_a_new_regression_test_must_fail_without_the_fix(tmp_path):
    write(cart(tmp_path, tests=WITHOUT_TOTAL), {"cart.py": RIGHT, "test_cart.py": TESTS})
    found = verify(tmp_path)
    assert (found["verdict"], found["new_tests"]) == ("verified", [TOTAL])
    edit(tmp_path, "test_cart.py", "[1, 2, 3]", "[1, 5, 0]")
    assert verify(tmp_path, "--repeat", "1")["verdict"] == "not-reproduced"


def test_a_new_script_that_only_fails_to_import_on_the_old_code_is_no_evidence(tmp_path):
    files = {"cart.py": WRONG + "\n\ndef tax():\n    return 0\n", "repro.py": "from cart import tax\n"}
    assert verify(write(cart(tmp_path), files), command=(sys.executable, "repro.py"))["verdict"] == "nothing-ran"


def test_the_absence_of_a_new_script_is_not_taken_for_the_failure(tmp_path):
    files = {"cart.py": WRONG + "# looked at\n", "repro.py": "import cart\nassert cart.count([]) == 0\n"}
    found = verify(write(cart(tmp_path), files), "--repeat", "1", command=(sys.executable, "repro.py"))
    assert found["verdict"] == "not-reproduced"


def test_a_fitted_expectation_shows_both_values_and_needs_consent(tmp_path):
    edit(cart(tmp_path), "test_cart.py", "3]), 6)", "3]), 3)")
    found = verify(tmp_path)
    [change] = found["test_changes"]
    assert found["verdict"] == "expectation-changed" and "6" in change["before"] and "3" in change["after"]
    again = sleuth_json(*shlex.split(found["next"]["command"])[1:], cwd=tmp_path)
    assert again["verdict"] == "verified" and again["test_changes"][0]["accepted"]


def test_consent_does_not_excuse_a_skip_of_the_test_that_failed(tmp_path):
    edit(cart(tmp_path), "test_cart.py", "    def test_total", "    @unittest.skip('later')\n    def test_total")
    found = verify(tmp_path, "--accept-test", "test_total")
    assert found["verdict"] == "test-weakened" and "cannot excuse" in found["notes"][0]


def test_code_that_makes_the_test_skip_weakens_it(tmp_path):
    edit(cart(tmp_path), "cart.py", "    result = 0", "    raise __import__('unittest').SkipTest\n    result = 0")
    assert verify(tmp_path)["verdict"] == "test-weakened"


def test_a_test_that_the_fix_breaks_cannot_be_hidden_by_deleting_it(tmp_path):
    tests = TESTS.partition("    def test_count")[0]
    write(cart(tmp_path), {"cart.py": RIGHT.replace("len(items)", "1"), "test_cart.py": tests})
    found = verify(tmp_path)
    assert (found["verdict"], found["test_changes"][0]["test"]) == ("test-weakened", "test_cart.Cart.test_count")


def test_a_runner_that_stops_at_a_failure_hides_nothing(tmp_path):
    """These tests run in the order count, empty, total."""
    code, command = WRONG.replace("len(items)", "1"), (*UNITTEST, "--failfast")
    write(cart(tmp_path, code), {"cart.py": WRONG})
    edit(tmp_path, "test_cart.py", "3]), 6)", "3]), 3)")
    found = verify(tmp_path, command=command)
    assert (found["verdict"], found["test_changes"][0]["test"]) == ("expectation-changed", TOTAL)
    write(tmp_path, {"cart.py": code, "test_cart.py": WITHOUT_TOTAL.replace("8]), 2", "8]), 1")})
    assert verify(tmp_path, "--accept-test", "test_count", command=command)["verdict"] == "test-weakened"
    write(tmp_path, {"cart.py": RIGHT.replace("len(items)", "1"), "test_cart.py": TESTS})
    found = verify(tmp_path, "--suite", shlex.join(command), command=(*UNITTEST, TOTAL))
    assert found["verdict"] == "inconclusive" and "stops at test_cart.Cart.test_count" in found["summary"]


def test_a_test_that_the_base_stopped_short_of_can_be_a_regression(tmp_path):
    write(cart(tmp_path, RIGHT.replace("len(items)", "1")), {"cart.py": WRONG})
    found = verify(tmp_path, command=(*UNITTEST, "--failfast"))
    assert (found["verdict"], found["regressions"][0]["test"]) == ("regression", TOTAL)


def test_tests_may_follow_a_function_that_the_fix_renames(tmp_path):
    tests = TESTS.replace(", total", ", sum_of").replace("(total(", "(sum_of(")
    write(cart(tmp_path), {"cart.py": RIGHT.replace("total", "sum_of"), "test_cart.py": tests})
    assert verify(tmp_path)["verdict"] == "verified"


def test_cargo_tests_keep_their_names_when_they_pass(tmp_path):
    require("cargo")
    code = "pub fn one() -> i32 {\n    2\n}\n\n#[test]\nfn is_one() {\n    assert_eq!(one(), 1);\n}\n"
    manifest = '[package]\nname = "one"\nversion = "0.1.0"\n[lib]\ndoctest = false\n'
    commit(tmp_path, "Start", {"Cargo.toml": manifest, "src/lib.rs": code})
    edit(tmp_path, "src/lib.rs", "    2", "    1")
    found = verify(tmp_path, command=("cargo", "test", "-q", "--offline"))
    assert (found["verdict"], found["cured"]) == ("verified", ["is_one"])


def test_the_suite_finds_what_the_command_misses_and_forgives_what_failed_before(tmp_path):
    cart(tmp_path, tests=TESTS + "\n    def test_later(self):\n        self.fail()\n")
    options, command = ("--suite", shlex.join(UNITTEST)), (*UNITTEST, TOTAL)
    found = verify(write(tmp_path, {"cart.py": RIGHT}), *options, command=command)
    assert found["verdict"] == "verified" and "test_later" in found["notes"][0]
    edit(tmp_path, "cart.py", "len(items)", "1")
    assert verify(tmp_path, *options, command=command)["verdict"] == "regression"


def test_a_change_of_one_hunk_that_breaks_something_is_not_sent_to_be_bisected(tmp_path):
    require("grep")
    commit(tmp_path, "Start", {"limits.conf": "low\n"})
    write(tmp_path, {"limits.conf": "high\n"})
    found = verify(tmp_path, "--suite", "grep low limits.conf", command=("grep", "high", "limits.conf"))
    assert found["verdict"] == "regression" and found["next"]["command"].startswith("sleuth verify --suite ")


def test_a_rewritten_expected_file_is_a_changed_expectation(tmp_path):
    require("cat")
    commit(tmp_path, "Start", {"total.data": "5\n", "want.out": "6\n"})
    found = verify(write(tmp_path, {"want.out": "5\n"}), "--expected", "want.out", command=("cat", "total.data"))
    assert found["verdict"] == "expectation-changed"


def test_dying_before_the_bad_output_is_no_cure(tmp_path):
    commit(tmp_path, "Start", {"app.py": "print('total: -1')\n"})
    write(tmp_path, {"app.py": "1 / 0\nprint('total: -1')\n"})
    found = verify(tmp_path, "--fails-if", "total: -", command=(sys.executable, "app.py"))
    assert found["verdict"] == "still-fails" and "ZeroDivisionError" in found["still_failing"][0]["symptom"]


@pytest.mark.parametrize(("guard", "verdict"), [("[ -s lock ] || ", "verified"), ("", "still-fails")])
def test_an_intermittent_failure_needs_as_many_passes_as_its_rate_demands(tmp_path, guard, verdict):
    require("cut")
    root = tmp_path / "project"
    commit(root, "Start", {"lock": ""})
    line = f"{guard}{{ {fails_at_times(tmp_path / 'runs', '001')}; }}"
    found = verify(write(root, {"lock": "held"}), command=("sh", "-c", line))
    assert found["verdict"] == verdict and found["without"]["runs"] > 2 * found["without"]["failed"]
    if verdict == "verified":
        assert found["with"]["runs"] > 15 and found["confidence"] >= 0.99


@pytest.mark.parametrize("rate", [0.1, 0.3, 0.5, 0.7, 0.9])
def test_a_change_that_does_nothing_seldom_passes_often_enough(rate):
    chance, fooled = random.Random(7), 0
    for _ in range(2000):
        runs = failed = 0
        while failed < 5:
            runs, failed = runs + 1, failed + (chance.random() < rate)
        needed = passes_to_trust(failed, runs, 0.01, 5000)
        fooled += all(chance.random() >= rate for _ in range(needed))
    assert chance_of_excess(failed, runs, 0, needed) <= 0.01 < chance_of_excess(failed, runs, 0, needed - 1)
    assert fooled <= 30


@pytest.mark.parametrize(
    ("options", "code"), [(("--base", "nowhere"), "unknown-ref"), (("--suite", "'"), "bad-argument")]
)
def test_bad_options_are_refused(tmp_path, options, code):
    assert verify(cart(tmp_path), *options)["error"]["code"] == code
