"""Recurrences: what is the failure of a closed case, what only looks like it, and what became of the fix."""

import difflib
import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest
from journals import DIFF, SHOP, START, closed_case, reading_of, trace
from markdown_it import MarkdownIt
from support import commit, write

import sleuth
from sleuth.case.entries import GONE, Check, Closed, Code, Noted, Opened, StoredCommand, Topic
from sleuth.case.journal import Journal
from sleuth.case.memory import past, recall
from sleuth.case.memory.model import Present
from sleuth.case.remains import remains_of
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.render.report import render
from sleuth.render.view import View
from sleuth.trials.recipe import Recipe

RATE = ("shop.py", 3, "discount", "return RATES[coupon]")
BOOK = ("shop.py", 7, "book", SHOP.split("\n")[6].strip())
SETTING = ("shop.py", 11, "setting", "return SETTINGS[key]")
NAMES = ("shop.py", 17, "total", "return cart.user.name + cart.shop.title")
VIP, LEDGER = trace("KeyError: 'vip'", RATE), trace("LedgerError: ledger sales is closed for period 7", BOOK)
NONE = "AttributeError: 'NoneType' object has no attribute "
FILES = {"shop.py": SHOP, "web.py": "def mail():\n    setting('a')\ndef save():\n    setting('b')\n"}
JS = "function greet(user) {\n  const a = user.profile.name;\n  return user.address.city;\n}\n"


def node(name, line):
    error = f"TypeError: Cannot read properties of undefined (reading '{name}')"
    return f"{error}\n    at greet (/srv/app/greet.js:{line}:9)\n"


def check(test, line, code, error):
    return (
        f"=== FAILURES ===\n___ {test} ___\n\n>       {code}\nE       {error}\n\nshop.py:{line}: AssertionError\n"
        f"=== short test summary info ===\nFAILED shop.py::{test} - {error}\n=== 1 failed in 0.1s ===\n"
    )


def recalled(root, text, **more):
    repository, found = Repository(root), reading_of(text, root)
    present = Present(failures=found.failures, prose=found.prose, **more)
    return recall(present, repository, Quoter(repository, Redactor()))


def match(root, text, **more):
    return next((each.match for each in recalled(root, text, **more)[0]), None)


TOTAL = "assert cart.total == 180"
MOVED = {"shop.py": "from prices import discount\ndef other(): ...\n", "prices.py": SHOP}
PAIRS = {
    "again": (VIP, VIP, {}, "same"),
    "lines moved": (VIP, trace("KeyError: 'vip'", ("shop.py", 5, *RATE[2:])), {"shop.py": f"\n\n{SHOP}"}, "same"),
    "other value": (VIP, trace("KeyError: 'gold'", RATE), {}, "similar"),
    "on the fixed line": (VIP, trace("KeyError: 'X'", (*RATE[:3], "return RATES[coupon.upper()]")), {}, "similar"),
    "file renamed": (VIP, trace("KeyError: 'vip'", ("prices.py", *RATE[1:])), MOVED, "similar"),
    "function renamed": (VIP, VIP.replace("discount", "cut"), {"shop.py": SHOP.replace("discount", "cut")}, "similar"),
    "a copy elsewhere": (VIP, trace("KeyError: 'vip'", ("prices.py", *RATE[1:])), {"prices.py": SHOP}, None),
    "other line": (VIP, trace("KeyError: 'eu'", ("shop.py", 2, "discount", "tax = TAXES[region]")), {}, None),
    "other function": (VIP, trace("KeyError: 'vip'", SETTING), {}, None),
    "other type": (VIP, trace("TypeError: unhashable type: 'list'", RATE), {}, None),
    "own message, other words": (LEDGER, LEDGER.replace("ledger sales", "ledger rent"), {}, "similar"),
    "other attribute": (trace(f"{NONE}'name'", NAMES), trace(f"{NONE}'title'", NAMES), {}, None),
    "other status": (trace("HTTPError: status 404", SETTING), trace("HTTPError: status 500", SETTING), {}, None),
    "shared helper": (
        trace("KeyError: 'smtp'", ("web.py", 2, "mail", "setting('a')"), SETTING),
        trace("KeyError: 'db'", ("web.py", 4, "save", "setting('b')"), SETTING),
        {},
        None,
    ),
    "other bare assertion": (
        trace("AssertionError", ("shop.py", 15, "total", TOTAL)),
        trace("AssertionError", ("shop.py", 16, "total", "assert cart.items")),
        {},
        None,
    ),
    "same check": (
        check("test_a", 15, TOTAL, "assert 2 == 180"),
        check("test_a", 15, TOTAL, "assert None == 180"),
        {},
        "same",
    ),
    "other test": (
        check("test_a", 15, TOTAL, "assert 2 == 180"),
        check("test_b", 15, TOTAL, "assert 2 == 180"),
        {},
        None,
    ),
    "only a library": (
        trace("ValueError: bad", ("a.py", 1, "load", "x"), ("lib/json.py", 9, "decode", "raise")),
        trace("ValueError: bad", ("b.py", 1, "fetch", "y"), ("lib/json.py", 9, "decode", "raise")),
        {},
        None,
    ),
    "node, lines moved": (node("name", 2), node("name", 3), {"greet.js": f"// Greets.\n{JS}"}, "same"),
    "node, from other code": (node("name", 2), node("name", 3), {}, "same"),
    "node, other line": (node("name", 2), node("city", 3), {}, None),
    "own message in prose": (LEDGER, "Support says: ledger sales is closed for period 12, again.", {}, "similar"),
    "denied": (LEDGER, "It is slow now, but we no longer get ledger sales is closed for period 7", {}, None),
    "common error in prose": (VIP, "Login breaks with KeyError: 'vip' since Monday.", {}, None),
    "with its place": (VIP, "Checkout breaks with KeyError: 'vip' in discount() since Monday.", {}, "similar"),
    "its name as a word": (VIP, "The discount page is slow. Login gives KeyError: 'vip'.", {}, None),
    "a trace for a report": ("We get: ledger sales is closed for period 3", LEDGER, {}, "similar"),
    "retold": ("Export to CSV drops the last row", "Hi. The CSV export drops the last rows again!", {}, "similar"),
    "other subject": ("Export to CSV drops the last row", "Export to PDF drops the last row", {}, None),
    "negated": ("Export to CSV drops the last row", "Export to CSV doesn't drop the last row", {}, None),
    "vague": ("The build fails with an error", "The build fails with an error", {}, None),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_recurrence_needs_more_than_a_common_error(tmp_path, name):
    then, now, edits, expected = PAIRS[name]
    write(tmp_path, {**FILES, "greet.js": JS})
    closed_case(tmp_path, then)
    write(tmp_path, edits)
    assert match(tmp_path, now) == expected


def test_a_run_without_a_trace_is_known_by_its_command_and_its_words(tmp_path):
    wrong, line = "its output matches --fails-if: total 0", "it exited with status 1 after printing: "
    closed_case(tmp_path, "", ending=wrong, options={"fails_if": "total 0"})
    closed_case(tmp_path, "", ending=f"{line}make: *** [all] Error 1", name="make")
    closed_case(tmp_path, "", ending=f"{line}manifest lacks the tenant 41", name="tenant")

    def run(ending, word="x", **options):
        return match(tmp_path, "output", recipe=Recipe(command=(word,), **options), symptom=ending)

    assert (run(wrong, fails_if="total 0"), run(wrong, "y", fails_if="total 0")) == ("same", None)
    assert (run(f"{line}make: *** [all] Error 1"), run(f"{line}manifest lacks the tenant 7")) == (None, "same")
    assert match(tmp_path, "12:00 ERROR manifest lacks the tenant 9") == "similar"


@pytest.fixture
def root(tmp_path):
    write(tmp_path, FILES)
    return tmp_path


def test_every_format_leads_with_it_and_its_text_stays_text(root):
    secret = "ghp_" + "a1B2" * 9
    closed_case(root, VIP, Noted(text=f"<b>Keys</b>\x1b[2J are upper case. {secret}", topic=Topic.WHY))
    found = sleuth.diagnose(VIP, root)
    terminal, markdown, fields = (render(found, each, View()) for each in ("text", "markdown", "json"))
    assert terminal.startswith("recurrence: the same failure as case old") and "Its fix was undone" in terminal
    assert markdown.split("\n\n")[1] == "## Recurrence" and "<b>" not in MarkdownIt().render(markdown)
    (first,) = json.loads(fields)["recurrences"]
    assert (first["fix_state"], first["files"], first["regression_test"]) == ("undone", ["shop.py"], "test_coupon")
    assert "fix then: In shop.py, `return RATES[coupon]` became `return RATES[coupon.upper()]`." in terminal
    assert secret not in fields and "\x1b" not in first["cause"] and first["cause"].endswith("(noted, not tested)")


def test_only_a_case_that_was_closed_on_a_cure_is_remembered(root):
    closed_case(root, VIP)
    entries = [each.entry for each in Journal(root, "old").read()][:3]
    Journal(root, "open").append(*entries)
    Journal(root, "given-up").append(*entries, Closed(checks=(Check(GONE, False, ""),)))
    Journal(root, "old").append(Opened(), *START[1:])
    assert [each.case for each in recalled(root, VIP)[0]] == ["old"]


def test_a_fingerprint_of_another_version_is_computed_again(root, monkeypatch):
    closed_case(root, VIP)
    for module in (past, sys.modules["sleuth.failure.fingerprint"]):
        monkeypatch.setattr(module, "VERSION", "v2")
    assert recalled(root, VIP)[0][0].reason == "it has the same fingerprint"


def test_no_journal_breaks_a_diagnosis(root):
    closed_case(root, VIP)
    folder, dice = root / ".sleuth" / "cases", random.Random(1)
    whole = (folder / "old.jsonl").read_bytes()
    (folder / "newer.jsonl").write_bytes(whole.replace(b'"format":1', b'"format":2'))
    (folder / "folder.jsonl").mkdir()
    (folder / "deep.jsonl").write_bytes(b'{"kind":"closed","time":1,"entry":' + b"[" * 100_000)
    assert "newer, whose journal cannot be read" in recalled(root, VIP)[1][0]
    for number in range(15):
        at = dice.randrange(len(whole))
        (folder / f"d{number}.jsonl").write_bytes(whole[:at] + dice.randbytes(3) + whole[at + dice.randrange(40) :])
    assert [each.case for each in recalled(root, VIP)[0]] == ["old"]


def test_without_a_case_nothing_of_the_journal_is_imported(root):
    code = (
        "import sys\nfrom sleuth.case.memory import Present, Repository, Path, recall\n"
        "print(recall(Present(), Repository(Path()), None), {'msgspec', 'filelock'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True) == "((), []) set()\n"


def diff_of(old, new):
    return "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), "a/shop.py", "b/shop.py"))


FIXES = {
    "changed": SHOP.replace("[coupon]", "[coupon.upper()]"),
    "added": SHOP.replace("    tax =", "    if not coupon:\n        return 0\n    tax ="),
    "removed": SHOP.replace("    assert cart.items\n", ""),
    "added first": f"import prices\n{SHOP}",
    "added last": f"{SHOP}CACHE.clear()\n",
    "removed last": SHOP[: SHOP.index("    return cart.user")],
    "a line that is there twice": SHOP.replace("(key):\n", "(key):\n    tax = TAXES[region]\n"),
}


@pytest.mark.parametrize("name", FIXES)
def test_whether_a_fix_is_still_in_the_code(tmp_path, name):
    def state(text):
        (tmp_path / "shop.py").write_bytes(text.encode())
        return remains_of(diff_of(SHOP, FIXES[name]), Repository(tmp_path))[0]

    for saved in (str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n").replace("    ", "\t")):
        assert (state(saved(FIXES[name])), state(saved(SHOP))) == ("in-place", "undone")
    assert state("something = 'else'\n") == "rewritten"


def test_a_fix_that_is_half_undone_moved_or_cut(tmp_path):
    both = diff_of(SHOP, FIXES["changed"].replace("== 180", "== 170"))
    write(tmp_path, {"src/shop.py": FIXES["changed"]})
    repository = Repository(tmp_path)
    assert remains_of(both, repository) == ("partly-undone", ("shop.py",))
    assert (remains_of(DIFF, repository)[0], remains_of(DIFF[:-40], repository)[0]) == ("in-place", "unknown")


@pytest.mark.parametrize(
    ("listed", "code", "expected"),
    [
        ("shop.py::test_a", SHOP, "similar"),
        ("x.py::test_b, api/shop.py::test_a and y.py::test_c", SHOP, "similar"),
        ("shop.py::test_a", FIXES["changed"], None),
        ("shop.py::test_all and workshop.py::test_a", SHOP, None),
    ],
)
def test_its_regression_test_tells_of_a_case_once_its_fix_is_gone(root, listed, code, expected):
    closed_case(root, VIP)
    Journal(root, "old").append(Closed(checks=(Check(GONE, True, ""),), regression_test=listed))
    write(root, {"shop.py": code})
    assert match(root, check("test_a", 15, TOTAL, "assert 2 == 180")) == expected


@pytest.mark.parametrize(("words", "then"), [(("python", "./show.py"), "edited since"), (("make",), "same")])
def test_what_only_showed_the_failure_is_no_part_of_its_fix(root, words, then):
    script = "diff --git a/show.py b/show.py\n--- /dev/null\n+++ b/show.py\n@@ -0,0 +1 @@\n+discount('vip', 'eu')\n"
    write(root, {"show.py": "discount('vip', 'eu')\n"})
    closed_case(root, VIP, name="model")
    opened, reproduced, diagnosed, fix, closed = (each.entry for each in Journal(root, "model").read())
    Journal(root, "mine").append(
        replace(opened, code=Code(files={"show.py": then})),
        replace(reproduced, command=StoredCommand(words=words)),
        diagnosed,
        replace(
            fix,
            diff=f"diff --git a/shop.py b/shop.py\n{DIFF}{script}",
            files=("shop.py", "show.py"),
            code=Code(files={"shop.py": "new", "show.py": "same"}),
        ),
        closed,
    )
    (found,) = (each for each in recalled(root, VIP)[0] if each.case == "mine")
    assert (found.fix_state, found.files) == ("undone", ("shop.py",)) and "became" in found.fix


def test_a_test_that_caught_an_undone_fix_is_not_proposed_for_removal(root):
    tests = "def period():\n    return {}\ndef test_a():\n    with raises(ValueError):\n        book('a', period())\n"
    commit(root, "Start", {"test_shop.py": tests.format(1), ".gitignore": ".sleuth\n", **FILES})
    commit(root, "Guard", {"test_shop.py": tests.format(2)})
    output = check("test_a", 4, "with raises(ValueError):", "Failed: DID NOT RAISE").replace("shop.py", "test_shop.py")
    assert sleuth.diagnose(output, root).test_failure.fix.path == "test_shop.py"
    closed_case(root, VIP)
    Journal(root, "old").append(Closed(checks=(Check(GONE, True, ""),), regression_test="test_shop.py::test_a"))
    assert sleuth.diagnose(output, root).test_failure.fix is None
