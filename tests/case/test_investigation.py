"""Whole investigations through the command, starting from the manual's worked example."""

import json
import re
import shlex
import sys

import pytest
from investigating import BLOCKS, BY_HAND, FIXED, PLAN, RIGHT, RUN, SHOP, VOID
from markdown_it import MarkdownIt
from preloaded import sleuth
from support import commit, shell, write


def test_the_worked_example_from_the_symptom_to_a_closed_case(shop):
    write(shop.root, {"plan.toml": PLAN})
    outputs = [sleuth(*shlex.split(line)[1:], cwd=shop.root) for line in BLOCKS["sh"].splitlines()]
    assert [each.returncode for each in outputs] == [0, 0, 0]
    assert re.sub(r"\br[0-9a-f]{10}\b", "ID", outputs[-1].stdout.decode()) == re.sub(
        r"\br[0-9a-f]{10}\b", "ID", BLOCKS["text"]
    )
    assert "separated from H1 by stale; from H3 by stale" in outputs[1].stdout.decode()
    found = shop("show")
    assert (found["level"], found["verdicts"], found["cause"]["proof"]) == (3, RIGHT, "experiment")

    shop("note", "<img src=x> | [a](http://b)\n# The banner is built at import.", "--as", "why")
    shop("note", "It is | zero <b>", "--source", "`a|b`", "--contradicts", "configuration")
    analysis, record = shop.text("report"), shop.text("show", "--format", "markdown")
    assert all(run in analysis for run in found["hypotheses"][1]["runs"]) and "Not known yet" in analysis
    assert "before the table was loaded" in shop.text("report", "--pull-request")
    pages = MarkdownIt("commonmark").enable("table").render(f"{analysis}\n\n{record}")
    assert not re.search("<img|<a |<b>|<h1>The", pages) and "<td><code>a|b</code></td>" in pages

    assert [each["is_met"] for each in shop("close")["cleanup"]] == [False, False, True, True] and shop.status == 1
    write(shop.root, {"shop.py": FIXED})
    assert (shop("test")["verdicts"], shop("show")["level"]) == (VOID, 3)
    assert shop("close", "--misfire", "I blamed the table.", *RUN)["closed"]
    assert "I blamed the table" in (shop.root / ".sleuth/cases/gold.md").read_text()
    assert shop("test")["error"]["code"] == "case-closed"
    assert "level 4  closed" in sleuth("case", "list", cwd=shop.root).stdout.decode()
    assert shell("git status --short", shop.root).stdout.split() == ["M", "shop.py", "??", "plan.toml"]


@pytest.mark.parametrize(
    ("code", "plan", "reason"),
    [
        (
            SHOP + "def unused():\n    return 1\n",
            PLAN.replace('l = "shop.py:13"', 'l = "shop.py:21"'),
            "control was silent",
        ),
        (SHOP, PLAN.replace("percent > 0", "precent > 0"), "precent"),
        (
            SHOP.replace('assert total(200, "gold") == 180,', 'total(200, "gold"); __import__("os")._exit(1) #'),
            PLAN,
            "lost",
        ),
    ],
    ids=["a silent control", "a misspelt probe", "a hard exit"],
)
def test_spoilt_evidence_decides_nothing(shop, code, plan, reason):
    found = shop.ready(code, plan)("test")
    assert (found["verdicts"], shop.status) == (VOID, 1) and found["level"] < 3
    assert reason in found["hypotheses"][0]["reason"]


def test_an_edit_blocks_the_run_and_a_comment_or_a_commit_does_not(shop):
    shop.ready()
    write(shop.root, {"shop.py": SHOP.replace("200", "201")})
    found = shop("test")
    assert (found["verdicts"], found["runs"]) == (VOID, [])
    assert shop("test", "--skip", "additive")["error"]["code"] == "bad-argument"
    found = shop("test", "--skip", "additive", "--reason", "Only a number.")
    assert (found["verdicts"], len(found["runs"]), found["skipped_gates"][0]["gate"]) == (VOID, 2, "additive")
    commit(shop.root, "Comment", {"shop.py": "# one\n# two\n\n" + SHOP, "README.md": "Shop"})
    assert shop("test")["verdicts"] == RIGHT


def test_a_failure_that_does_not_occur_decides_nothing(shop):
    shop.ready(SHOP.replace("== 180,", '== 180 or "CALM" in __import__("os").environ,'))
    assert shop("test", env={"CALM": "1"})["verdicts"] == VOID


def test_runs_that_disagree_are_inconclusive(shop):
    toggle = (
        "import os; odd = os.path.exists('odd'); os.remove('odd') if odd else open('odd', 'w'); TABLE['gold'] *= odd; "
    )
    found = shop.ready(SHOP.replace("assert total", toggle + "assert total"))("test")
    assert found["verdicts"] == {"H1": "INCONCLUSIVE", "H2": "INCONCLUSIVE", "H3": "FALSIFIED"}


LATER = """
    [observations.warm]
    set = { COLD = "1" }
    outcome = "passes"

    [hypotheses.H2]
    mechanism = "The cache holds a rate from before the table was loaded."
    present = ["stale"]
    absent = ["zero_in_table", "rate_arrives"]
    confounds = ["H1", "H4"]

    [hypotheses.H4]
    mechanism = "A flag turns discounts off."
    present = ["zero_in_table", "warm"]
    absent = ["stale"]
    confounds = ["H2"]
"""
CHILD = """
    [hypotheses.banner]
    parent = "H2"
    mechanism = "The banner asks for the rate at import."
    present = ["stale", "warm"]
    absent = ["zero_in_table"]
    confounds = ["H1"]
"""


def test_a_new_rival_brings_the_level_down_until_a_later_run_and_a_child_refines(shop):
    shop.ready(SHOP.replace("banner = f", "banner = 'COLD' in __import__('os').environ or f"))("test")
    found = shop.plan(LATER)
    assert found["level"] < 3 and set(found["verdicts"]) == {"H1", "H3"}
    found = shop("test")
    assert (found["level"], found["verdicts"]["H4"]) == (3, "FALSIFIED")
    assert shop.plan(CHILD)["cause"]["hypotheses"] == ["H2"]
    found = shop("test")
    assert found["cause"]["hypotheses"] == ["H2", "banner"] and found["runs"][0]["seen"]["warm"]["present"]


def test_without_a_reproduction_it_takes_no_hypotheses_and_a_skipped_gate_raises_no_level(shop):
    found = shop(
        "open",
        "--symptom",
        "Traceback (most recent call last):\n  File \"shop.py\", line 8, in rate\nKeyError: 'x'",
        *RUN,
    )
    assert (found["reproduced"], found["reproduction"]["match"], found["headline"]) == (
        False,
        "lookalike",
        "KeyError: 'x'",
    )
    assert "a failing test" in shop.text("show")
    assert (shop.plan()["hypotheses"], shop.status) == ([], 1)
    shop.plan(PLAN, "--skip", "reproduction", "--reason", "It looks related.")
    after = shop("test")
    assert (after["verdicts"], after["level"], after["cause"]) == (RIGHT, found["level"], None)
    assert "It looks related." in shop.text("report")
    again = shop("open", "--symptom", "No discount for gold", *RUN)
    assert (again["reproduced"], again["verdicts"]) == (True, {})
    assert "the one that was reported?" in shop.text("report")
    assert shop("open", *RUN)["error"]["code"] == "case-exists"


def test_the_failure_that_the_user_reported_is_followed_among_several(shop):
    tests = "def test_tax():\n    assert 1 == 2\n\n\ndef test_coupon():\n    {}['vip']\n"
    write(shop.root, {"test_shop.py": tests})
    pytest_run = ("--", sys.executable, "-m", "pytest", "test_shop.py")
    assert not shop("open", "--symptom", "Checkout dies with a TimeoutError.", *pytest_run)["reproduced"]
    found = shop("open", "--symptom", "KeyError: 'vip'", *pytest_run)
    assert (found["headline"], found["reproduction"]["test"]) == ("KeyError: 'vip'", "test_shop.py::test_coupon")
    write(shop.root, {"test_shop.py": tests.replace("test_coupon", "coupon")})
    assert "does not pass" in shop("close")["cleanup"][0]["detail"]


def test_a_draft_is_refused_until_it_is_filled_in(shop):
    shop("open", *RUN)
    found = shop("draft")
    refused = shell(found["next"]["command"], shop.root)
    assert refused.returncode == 1 and "H1: it has no mechanism" in refused.stdout
    text = (shop.root / found["written"]).read_text().replace('mechanism = ""', 'mechanism = "Some."')
    for number in range(3):
        text = text.replace('when = ""', f'when = "{number} == 0"', 1)
    assert shop.plan(text)["refusals"] == []


def test_no_secret_is_stored_and_each_is_filled_in_again(shop):
    secret = "ghp_" + "A1b2" * 9
    write(
        shop.root,
        {"shop.py": SHOP.replace("TABLE, CACHE = {}, {}", "import sys; TABLE, CACHE, KEY = {}, {}, sys.argv[1]")},
    )
    shop("open", "--symptom", f"It fails for {secret}", *RUN, secret, env={"SHOP_TOKEN": secret})
    shop.plan(PLAN.replace('when = "cached', f"when = \"KEY == '{secret}' and cached").replace('["CACHE"', '["KEY"'))
    assert "SHOP_TOKEN" in shop("test")["error"]["message"]
    assert shop("test", env={"SHOP_TOKEN": secret})["verdicts"] == RIGHT
    assert not any(b"A1b2" in each.read_bytes() for each in (shop.root / ".sleuth").rglob("*") if each.is_file())


def test_a_technique_reaches_level_3_only_for_the_cases_own_failure(shop):
    commit(shop.root, "Mend", {"shop.py": FIXED, "other.sh": ""})
    commit(shop.root, "Break", {"shop.py": SHOP, "other.sh": "exit 1"})
    before = shop("open", *RUN)["level"]
    assert sleuth("bisect", "--deterministic", "--case", "gold", "--", "sh", "other.sh", cwd=shop.root).returncode == 0
    assert sleuth("run", "--case", "gold", cwd=shop.root).returncode == 1
    assert shop("show")["level"] == before
    sleuth("bisect", "--deterministic", "--case", "gold", cwd=shop.root)
    found = shop("show")
    assert (found["level"], found["cause"]["proof"], len(found["techniques"])) == (3, "intervention", 3)
    assert "-TABLE.update(gold=10, basic=0); CACHE.clear()" in shop.text("report")


def test_hand_written_probes_are_accepted_and_must_be_removed(shop):
    shop.ready(plan=BY_HAND)
    spec = json.loads(shop.text("plan", "--spec"))
    assert {each["tag"] for each in spec["add_logs"]} == {"control", "rate"} and spec["target_files"] == ["shop.py"]
    assert shop("test")["verdicts"] == VOID
    values = "{'is_stale': percent != TABLE[tier], 'table': TABLE[tier], 'used': percent}"
    probes = f"    diag('control', 'total', {{}})\n    diag('rate', 'rate', {values})\n    return price"
    probed = "from diag import diag\n" + SHOP.replace("    return price", probes)
    write(shop.root, {"diag.py": sleuth("probes", "helper", "python").stdout, "shop.py": probed})
    assert shop("test")["verdicts"] == RIGHT
    assert not shop("close")["cleanup"][2]["is_met"]


def test_reduce_and_env_take_the_cases_command(shop):
    write(
        shop.root,
        {"in.txt": "a\nbad\nc\n", "calm.env": "STRICT=\n", "check.sh": '[ -z "$STRICT" ] || ! grep -q bad "$1"'},
    )
    env = {"STRICT": "1"}
    before = shop("open", "--", "sh", "check.sh", "in.txt", env=env)["level"]
    assert sleuth("reduce", "--case", "gold", "in.txt", cwd=shop.root, env=env).returncode == 0
    assert shop("show")["level"] == before
    assert sleuth("env", "--case", "gold", "calm.env", "--", cwd=shop.root, env=env).returncode == 0
    found = shop("show")
    assert (found["level"], [each["technique"] for each in found["techniques"]]) == (3, ["reduce", "env"])
