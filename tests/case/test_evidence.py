"""No verdict and no level that the runs have not earned."""

import json
import shlex
import shutil

from investigating import BY_HAND, PLAN, RIGHT, RUN, SHOP, VOID, Shop
from preloaded import sleuth
from support import require, write

HYPOTHESES = PLAN[PLAN.index("[hypotheses.H1]") :]
COUNT = "import os; open('count', 'a').write('.'); N = os.path.getsize('count'); "


def before_the_assert(statements):
    return SHOP.replace("assert total", statements + "assert total")


def with_calls(shop, calls):
    code = "from diag import diag\n" + (shop.root / "shop.py").read_text()
    helper = sleuth("probes", "helper", "python").stdout
    write(shop.root, {"diag.py": helper, "shop.py": code.replace("    return price", f"{calls}    return price")})


def reason(found):
    return found["hypotheses"][0]["reason"]


def test_lost_events_decide_nothing(shop):
    wipe = (
        "import os, pathlib; total(1, 'gold'); [each.write_bytes(b'') for each in"
        " pathlib.Path(os.environ.get('_SLEUTH_PROBES', 'none')).parent.glob('*.stream')]; "
    )
    found = shop.ready(before_the_assert(wipe))("test")
    assert found["verdicts"] == VOID and "gap" in reason(found)


def test_a_misspelt_tag_a_value_of_the_wrong_kind_and_a_sink_out_of_reach_decide_nothing(shop):
    cut_off = "import os, sys; os.environ.get('CUT') and setattr(sys.modules['diag'], 'socket', None); "
    shop.ready(before_the_assert(cut_off), BY_HAND)
    code = (shop.root / "shop.py").read_text()
    calls = "    diag('control', 'total', {})\n    diag('%s', 'rate', {'is_stale': %s, 'table': 10, 'used': 0})\n"
    for tag, value, env, why in (
        ("raet", "True", {}, "no diag call has the tag rate"),
        ("rate", "'yes'", {}, "neither true nor false"),
        ("rate", "True", {"CUT": "1"}, "control"),
    ):
        write(shop.root, {"shop.py": code})
        with_calls(shop, calls % (tag, value))
        found = shop("test", env=env)
        assert found["verdicts"] == VOID and why in reason(found)


def test_a_condition_that_a_query_would_ignore_is_refused(shop):
    shop("open", *RUN)
    found = shop.plan(PLAN.replace("[observations.stale]", '[observations.stale]\ntag = "H2"'))
    assert [each["row"] for each in found["refusals"]] == ["stale"]


def test_an_async_race_in_node(tmp_path):
    code = """
        let balance = 100, paid = 0;
        async function pay(amount) {
          const before = balance;
          await null;
          balance = before - amount;
          paid += 1;
        }
        await Promise.all([pay(10), pay(10)]);
        if (balance !== 80) throw new Error("a payment is lost");
    """
    plan = """
        control = "pay.mjs:3"
        observations.zero_in_table = { at = "pay.mjs:9", when = "paid < 2" }
        observations.stale = { at = "pay.mjs:5", when = "balance !== before" }
        observations.rate_arrives = { at = "pay.mjs:6", when = "amount !== 10" }
    """
    shop = Shop(write(tmp_path, {"pay.mjs": code}))
    shop("open", "--", require("node"), "pay.mjs")
    hidden = shop.plan(plan.replace("amount !== 10", "typeof amuont === 'string'") + HYPOTHESES)
    assert "has no `amuont`" in hidden["refusals"][0]["problem"]
    shop.plan(plan.replace("amount !== 10", "typeof amount !== 'number' || typeof window !== 'undefined'") + HYPOTHESES)
    assert shop("test")["verdicts"] == RIGHT


def test_a_race_between_threads_that_fails_every_other_run(tmp_path):
    code = f"""
        {COUNT}import threading
        SOLD, DONE, MEET = [0], [], threading.Barrier(1 + N % 2)
        def sell(count):
            seen = SOLD[0]
            MEET.wait(); threading.current_thread() is second and first.join()
            SOLD[0] = seen + count
            DONE.append(count)
        first, second = (threading.Thread(target=sell, args=(1,)) for _ in range(2))
        first.start(); N % 2 or first.join(); second.start(); first.join(); second.join()
        assert SOLD == [2], "a sale is lost"
    """
    plan = """
        control = "shop.py:4"
        observations.zero_in_table = { at = "shop.py:10", when = "len(DONE) < 2" }
        observations.stale = { at = "shop.py:6", when = "SOLD[0] != seen" }
        observations.rate_arrives = { at = "shop.py:7", when = "count != 1" }
    """
    shop = Shop(tmp_path).ready(code, plan + HYPOTHESES)
    found = shop("test")
    assert (found["verdicts"], [each["failed"] for each in found["runs"]]) == (RIGHT, [False, True] * 2)
    assert not shop("close")["cleanup"][0]["is_met"], "one lucky pass is no cure"


def test_a_change_gets_no_credit_for_a_lucky_pass_or_for_a_run_that_did_nothing(shop):
    code = before_the_assert(f"{COUNT}'--help' in __import__('sys').argv and exit(); ").replace(
        "== 180,", "== 180 or N in (3, 6),"
    )
    changes = """
        [observations.calm]
        set = { IGNORED = "1" }
        outcome = "passes"
        [observations.helped]
        flag = "--help"
        outcome = "passes"
    """
    seen = shop.ready(code, PLAN + changes)("test")["runs"][0]["seen"]
    assert not seen["calm"]["present"] and "without reaching the control" in seen["helped"]["error"]


def test_a_later_plan_cannot_make_old_runs_confirm_or_exclude_anything(shop):
    loose = PLAN.replace('when = "percent > 0"', 'when = "1 / 0"').replace('", "rate_arrives"]', '"]')
    loose = loose.replace('["H2", "H3"]', '["H2"]').replace(
        '["zero_in_table", "stale"]\nconfounds = ["H1", "H2"]', '["stale"]\nconfounds = ["H1"]'
    )
    loose = loose.replace('present = ["rate_arrives"]', 'present = ["rate_arrives", "other"]').replace(
        'absent = ["stale"]\nconfounds = ["H2"]', 'absent = ["stale", "other"]\nconfounds = ["H2"]'
    )
    loose += '[observations.other]\nat = "shop.py:14"\nwhen = "price < 0"\n'
    assert shop.ready(plan=loose)("test")["verdicts"] == {"H1": "FALSIFIED", "H2": "INCONCLUSIVE", "H3": "VOID"}
    assert "H2" not in shop.plan(loose.replace('["H1", "H3"]', '["H1"]'))["verdicts"]

    shop.plan()
    found = shop("test")
    assert found["level"] == 3 and found["hypotheses"][1]["earlier"][0].startswith("INCONCLUSIVE")
    write(shop.root, {"shop.py": SHOP.replace("gold=10", "gold=0")})
    only_the_second = (
        PLAN[: PLAN.index("[hypotheses.H1]")] + PLAN[PLAN.index("[hypotheses.H2]") : PLAN.index("[hypotheses.H3]")]
    )
    assert shop.plan(only_the_second)["verdicts"] == {}
    assert shop("test")["verdicts"]["H1"] == "CONFIRMED"


def test_what_the_runs_write_and_other_plans_are_no_edit_but_an_ignored_probed_file_is(shop):
    code = before_the_assert("open('state.yaml', 'a').write('runs: 1\\n'); ")
    write(shop.root, {"next.toml": PLAN, ".gitignore": "shop.py"})
    shutil.rmtree(shop.root / ".git")
    shop.ready(code)("test")
    write(shop.root, {"next.toml": PLAN + "\n[hypotheses.H9]"})
    assert shop("test")["verdicts"] == RIGHT
    write(shop.root, {"shop.py": "pass\n" + code})
    (shop.root / "sub").mkdir()
    found = json.loads(sleuth("case", "test", "gold", "--json", "--repo", "..", cwd=shop.root / "sub").stdout)
    assert found["verdicts"] == VOID and "shop.py" in reason(found)
    move, line = map(shlex.split, found["next"]["command"].split(" && "))
    suggested = sleuth(*line[1:], "--time-budget", "0.1", cwd=shop.root / "sub" / move[1])
    assert b"Recorded in the case gold" in suggested.stdout, suggested.stderr
