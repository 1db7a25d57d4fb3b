"""Real regressions, hidden among unrelated commits, read from the output of real runners."""

import pytest
from shops import SHOPS, edit, open_shop, unrelated_commits
from support import commit, git, shell, write

import sleuth

ASSERTION, SETUP, ENVIRONMENT = "assertion-mismatch", "setup-error", "environmental"
SELECTOR, TIMING = "selector-breakage", "timing-logic"

JAVASCRIPT = [
    (ASSERTION, "src/pricing.js", 3, "SHIPPING = 5", "SHIPPING = 6"),
    (ASSERTION, "data/rates.json", 2, "20", "25"),
    (SETUP, "src/store.js", 5, "{ openStore }", "{ open: openStore }"),
    (ENVIRONMENT, "src/pricing.js", 6, "data/rates.json", "/etc/shop/rates.json"),
    (TIMING, "src/jobs.js", 1, "POLL_MS = 10", "POLL_MS = 1500"),
]
REGRESSIONS = [
    ("pytest", ASSERTION, "shop/pricing.py", 2, "'VIP': 20", "'VIP': 25"),
    ("pytest", ASSERTION, "shop/pricing.py", 12, "weight <= 10", "weight < 10"),
    (
        "pytest",
        SETUP,
        "shop/cart.py",
        5,
        "(self, price):\n        self.price = price",
        "(self, net):\n        self.price = net",
    ),
    ("pytest", SETUP, "tests/conftest.py", 7, "def cart()", "def full_cart()"),
    ("pytest", SETUP, "shop/jobs.py", 6, "def wait_for_job", "def await_job"),
    ("pytest", ENVIRONMENT, "shop/export.py", 5, ".get('EXPORT_BUCKET', 'local')", "['EXPORT_BUCKET']"),
    ("pytest", TIMING, "shop/jobs.py", 3, "= 0.01", "= 1.5"),
    ("pytest", "unclassified", "shop/pricing.py", 8, "coupon.upper()", "coupon"),
    *(("jest", *each) for each in JAVASCRIPT),
    *(("vitest", *each) for each in JAVASCRIPT),
    ("go", ASSERTION, "cart/pricing.go", 6, "price / 5", "price / 4"),
    ("go", SETUP, "cart/store.go", 16, "size > 100", "size > 10"),
    ("go", ENVIRONMENT, "cart/store.go", 12, '"rates.json"', '"/etc/shop/rates.json"'),
    ("go", TIMING, "cart/store.go", 9, "10 * time", "1500 * time"),
    ("playwright", SELECTOR, "public/cart.html", 3, '"checkout"', '"pay-now"'),
    ("playwright", SELECTOR, "public/cart.html", 2, 'id="total"', 'id="sum"'),
]


@pytest.fixture(autouse=True)
def in_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def diagnose_run(root, runner="pytest", env=None, **options):
    done = shell(SHOPS[runner].command, root, env)
    assert done.returncode, done.stdout
    return sleuth.diagnose(done.stdout, root, **options)


@pytest.mark.parametrize(("runner", "mode", "path", "line", "old", "new"), REGRESSIONS)
def test_the_mode_the_line_and_a_rerun_that_works(tmp_path, runner, mode, path, line, old, new):
    _, env = open_shop(tmp_path, runner)
    unrelated_commits(tmp_path, runner, 85, 1000)
    edit(tmp_path, path, old, new)
    culprit = commit(tmp_path, "Tidy up")
    unrelated_commits(tmp_path, runner, 86, 80)

    account = diagnose_run(tmp_path, runner, env).test_failure
    assert (account.mode, account.refusal) == (mode, None)
    assert (account.fix.path, account.fix.line) == (path, line)
    assert account.changes[0].commit == culprit
    assert culprit[:7] in account.hypothesis
    assert (account.confidence == "low") == (mode == "unclassified")

    # test_rerun.py runs the commands of every runner; here the quick ones show that the fix mends the test.
    if runner in ("pytest", "go"):
        assert shell(account.rerun, tmp_path, env).returncode != 0
        git(tmp_path, "revert", "--no-edit", culprit)
        assert shell(account.rerun, tmp_path, env).returncode == 0


@pytest.fixture
def shop(tmp_path):
    open_shop(tmp_path, "pytest")
    unrelated_commits(tmp_path, "pytest", 1, 2)
    return tmp_path


def test_the_changed_function_leads_the_suspects(shop):
    edit(shop, "shop/pricing.py", "weight <= 10", "weight < 10")
    commit(shop, "Tidy up")
    first = diagnose_run(shop).suspects[0]
    assert first.symbol == "shipping"
    assert '"Tidy up"' in first.reason


def test_unchanged_code_is_not_blamed_with_confidence(shop):
    edit(shop, "shop/pricing.py", "'VIP': 20", "'VIP': 25")
    commit(shop, "Tidy up")
    first, *others = diagnose_run(shop).suspects
    assert (first.path, first.line) == ("shop/pricing.py", 2)
    assert all(each.confidence != "HIGH" for each in others)


def test_a_reformat_and_a_rename_do_not_take_the_blame(shop):
    edit(shop, "shop/pricing.py", "'VIP': 20", "'VIP': 25")
    culprit = commit(shop, "Tidy up")
    for path in ("shop/pricing.py", "tests/test_shop.py"):
        edit(shop, path, "'", '"')
    commit(shop, "Reformat")
    git(shop, "mv", "shop/pricing.py", "shop/prices.py")
    edit(shop, "shop/cart.py", "shop.pricing", "shop.prices")
    commit(shop, "Rename")
    account = diagnose_run(shop).test_failure
    assert (account.fix.path, account.fix.line, account.changes[0].commit) == ("shop/prices.py", 2, culprit)


def test_after_a_move_the_fix_is_where_the_old_name_is_still_used(shop):
    git(shop, "mv", "shop/jobs.py", "shop/tasks.py")
    commit(shop, "Rename")
    account = diagnose_run(shop).test_failure
    assert (account.mode, account.fix.path, account.fix.line) == (SETUP, "tests/test_shop.py", 4)
    assert "shop/tasks.py" in account.fix.change


def test_a_check_on_elapsed_time_is_about_timing(shop):
    body = (
        "    started = time.time()\n    wait_for_job()\n    elapsed = time.time() - started\n    assert elapsed < 0.3\n"
    )
    good = commit(
        shop, "Time it", {"tests/test_a.py": f"import time\nfrom shop.jobs import *\ndef test_quick():\n{body}"}
    )
    edit(shop, "shop/jobs.py", "= 0.01", "= 0.4")
    account = diagnose_run(shop, good=good).test_failure
    assert (account.mode, account.fix.path) == (TIMING, "shop/jobs.py")


def test_uncommitted_work_is_examined_but_does_not_hide_the_culprit(shop):
    edit(shop, "shop/pricing.py", "'VIP': 20", "'VIP': 25")
    assert diagnose_run(shop).test_failure.changes[0].commit is None
    culprit = commit(shop, "Tidy up")
    write(shop, {"README.md": "Being written\n"})
    assert diagnose_run(shop).test_failure.changes[0].commit == culprit


def test_with_no_relevant_hunk_confidence_is_low_and_it_says_so(shop):
    edit(shop, "shop/pricing.py", "'VIP': 20", "'VIP': 25")
    already_broken = commit(shop, "Tidy up")
    unrelated_commits(shop, "pytest", 80, 85)
    account = diagnose_run(shop, good=already_broken).test_failure
    assert (account.mode, account.confidence, account.fix) == (ASSERTION, "low", None)
    assert "No relevant hunk" in account.hypothesis
    assert "deterministic" in shell(account.command, shop).stdout


def test_an_intended_change_shows_both_values_and_asks(shop):
    edit(shop, "shop/pricing.py", "'VIP': 20", "'VIP': 25")
    commit(shop, "Raise the VIP discount to 25")
    account = diagnose_run(shop).test_failure
    assert "expects 85 and the code gives 80" in account.question
    assert account.fix.path == "shop/pricing.py"


def test_a_slip_raises_no_question(shop):
    edit(shop, "shop/pricing.py", "weight <= 10", "weight < 10")
    commit(shop, "Update the shipping code")
    assert diagnose_run(shop).test_failure.question is None


def test_an_assertion_is_never_edited_to_fit_the_output(shop):
    edit(shop, "tests/test_shop.py", "== 85", "== 84")
    commit(shop, "Tidy up")
    account = diagnose_run(shop).test_failure
    assert account.fix is None
    assert "expects 84 and the code gives 85" in account.question


def test_a_fix_that_spans_files_gets_a_draft_bug_report(shop):
    edit(shop, "shop/pricing.py", "'VIP': 20", "'VIP': 25")
    edit(shop, "shop/cart.py", "+ shipping(weight)", "- shipping(weight)")
    commit(shop, "Tidy up")
    account = diagnose_run(shop).test_failure
    assert account.confidence == "medium"
    assert all(each in account.bug_report for each in ("shop/pricing.py:2", "shop/cart.py:9", "Expected: 85"))


def test_secrets_in_a_hunk_and_its_subject_are_redacted(shop):
    old, new = ("ghp_" + letter * 18 + "1b" * 9 for letter in "Aa")
    edit(shop, "shop/pricing.py", "'VIP': 20,", f"'VIP': 20,  # {old}")
    good = commit(shop, "Note the token")
    edit(shop, "shop/pricing.py", f"20,  # {old}", f"25,  # {new}")
    commit(shop, f"Rotate {new}")
    diagnosis = diagnose_run(shop, good=good)
    assert "REDACTED" in diagnosis.test_failure.changes[0].removed[0]
    assert "ghp_" not in repr(diagnosis)


def test_a_test_said_to_fail_is_refused_with_a_command_that_gets_its_output(shop):
    refusals = {
        "test_total has been failing since this morning.": "INSUFFICIENT_SIGNAL",
        "The cart tests are red on main.": "INSUFFICIENT_SIGNAL",
        "The checkout test fails about 1 in 5 runs.": "INTERMITTENT",
        "The parser tests crash with a segmentation fault.": "CRASH",
    }
    accounts = {text: sleuth.diagnose(text, shop).test_failure for text in refusals}
    for text, account in accounts.items():
        assert (account.refusal, account.fix, account.confidence) == (refusals[text], None, "low"), text
    edit(shop, "shop/pricing.py", "'VIP': 20", "'VIP': 25")
    # What `flaky` makes of a suite is tested with it; its own last step for a steady failure is the other command.
    commands = {each.command for each in accounts.values()}
    assert "sleuth flaky -- python -m pytest" in commands
    for command in commands - {"sleuth flaky -- python -m pytest"}:
        assert "shop/pricing.py:2" in shell(command, shop).stdout, command


@pytest.mark.parametrize("text", ["The total is wrong.", "No tests fail, but the total is wrong."])
def test_without_a_failing_test_there_is_no_account(shop, text):
    assert sleuth.diagnose(text, shop).test_failure is None


def test_a_crash_is_refused_and_still_localized(shop):
    edit(shop, "shop/pricing.py", "return RATES[coupon.upper()]", "return __import__('ctypes').string_at(0)")
    diagnosis = diagnose_run(shop)
    assert diagnosis.test_failure.refusal == "CRASH"
    assert diagnosis.suspects[0].symbol == "discount"


def test_a_go_panic_is_a_crash(tmp_path):
    open_shop(tmp_path, "go")
    edit(tmp_path, "cart/pricing.go", "price / 5", "5 / (price - 100)")
    account = diagnose_run(tmp_path, "go").test_failure
    assert account.refusal == "CRASH"
    assert "divide by zero" in shell(account.command, tmp_path).stdout


def test_mixed_results_or_the_users_word_make_it_intermittent(shop):
    passing = shell("python -m pytest -v -k total", shop).stdout
    edit(shop, "shop/pricing.py", "'VIP': 20", "'VIP': 25")
    failing = shell("python -m pytest -v", shop).stdout
    assert sleuth.diagnose(failing, shop).test_failure.refusal is None
    assert sleuth.diagnose(f"It is not flaky.\n{failing}", shop).test_failure.refusal is None
    for text in (passing + failing, f"This passed on retry.\n{failing}"):
        diagnosis = sleuth.diagnose(text, shop)
        assert (diagnosis.test_failure.refusal, diagnosis.triage.class_) == ("INTERMITTENT", "timing-race")
    assert diagnosis.test_failure.command.startswith("sleuth flaky -- python -m pytest")
