"""Each tool and mode once, in this process. The workflows have tests of their own."""

import json
import os
import sys

import pytest
from stored_events import TRACE, error, span, store
from support import git, write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.mcp.calls import Call, worker_command
from sleuth.mcp.worker import Request
from sleuth.trials.lab import Conditions
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.opening import Framing, open_case

SCRIPT = [sys.executable, "shop.py"]
CHECK = ["grep", "-q", "upper", "shop.py"]
SIGNS = {"case": "coupon.upper() in RATES", "empty": "not RATES", "kind": "not isinstance(coupon, str)"}
PLAN = 'control = "shop.py:5"\n' + "".join(
    f'[observations.{name}_seen]\nat = "shop.py:5"\nwhen = "{when}"\n'
    f'[hypotheses.{name}]\nmechanism = "It is the {name}."\npresent = ["{name}_seen"]\n'
    f"absent = {[f'{each}_seen' for each in SIGNS if each != name]}\nconfounds = {[e for e in SIGNS if e != name]}\n"
    for name, when in SIGNS.items()
)


def test_a_case_from_its_symptom_to_its_close(call, shop, trace):
    def step(name, **arguments):
        return call("case_step", step=name, name="vip", **arguments)

    assert step("open", symptom=trace, command=SCRIPT, repeat=2, changed=["a tidy-up"])["reproduced"]
    assert step("reclassify", reason="it is a slip", **{"class": "logic-error"})["class"] == "logic-error"
    assert "[hypotheses.H1]" in step("draft")["report"]
    assert step("plan", text='control = "shop.py:5"')["refusals"]
    with pytest.raises(SleuthError, match="secret"):
        step("plan", text=PLAN + "# password = 'tr0ub4dor-and-3'")
    with pytest.raises(SleuthError, match="It can skip: reproduction, separation"):
        step("plan", text=PLAN, skip=["cleanup"], reason="no time")
    assert not step("plan", text=PLAN)["refusals"]
    assert step("test")["verdicts"] == {"case": "CONFIRMED", "empty": "FALSIFIED", "kind": "FALSIFIED"}
    noted = call("case_note", name="vip", text="Keys were never normalised.", next="none", **{"as": "why"})
    assert noted["ledger"][0]["topic"] == "why"

    git(shop, "checkout", "HEAD~", "--", "shop.py")
    assert call("verify", case="vip")["verdict"] == "verified"
    assert step("close", no_seam="It is a script.")["closed"]
    assert call("case_show", name="vip", view="analysis")["report"].startswith("# Root-cause analysis")
    assert [(each["name"], each["level"]) for each in call("case_show")["cases"]] == [("vip", 4)]


def test_debug_that_ran_out_of_time_says_which_call_resumes_it(call):
    assert call("debug", command=CHECK, dry_run=True)["steps"][0]["name"] == "reproduce"
    found = call("debug", command=["sh", "-c", "sleep 0.4; false"], time_budget=1.5)
    assert found["ending"] == "out-of-time" and found["next"]["command"] is None
    assert "Call `debug` again" in found["report"]


def test_bisect_fix_and_watch(call, shop):
    found = call("technique", technique="bisect", command=CHECK, good="HEAD~", deterministic=True)
    assert found["culprit"]["hunks"][0]["path"] == "shop.py"
    assert "upper()" in call("fix", command=CHECK, good="HEAD~")["options"][0]["diff"]
    assert git(shop, "status", "--porcelain") == ""
    watched = call("probes_watch", command=SCRIPT, stages=[{"at": "shop.py:5", "capture": ["coupon"]}])
    assert "coupon = 'vip'" in watched["report"]


def test_the_other_techniques(call, shop):
    files = {"in.txt": "a\nbad\nc\n", "a.env": "MODE=1\n", "b.env": "MODE=2\n", "a.json": '{"n": 1}', "b.json": "{}"}
    write(shop, files)
    assert "rate" in call("technique", technique="flaky", command=["sleep", "0.2"], time_budget=0.5)
    command = ["sh", "-c", "! grep -q bad {}"]
    assert call("technique", technique="reduce", file="in.txt", output="out.txt", command=command)["bytes_after"] <= 4
    assert "bad" in (shop / "out.txt").read_text()
    assert "MODE" in call("technique", technique="env", files=["a.env", "b.env"])["report"]
    assert not call("technique", technique="boundary", files=["a.json", "b.json"])["agrees"]
    write(shop, {"big.py": "def fill():\n    return bytearray(30_000_000)\n\n\nheld = fill()\n"})
    assert "fill" in call("technique", technique="profile", memory=True, command=[sys.executable, "big.py"])["report"]


def test_a_case_that_runs_in_a_subfolder_is_run_there(call, shop):
    write(shop, {"web/total.txt": "7\n", "right.txt": "7\n"})
    os.chdir(shop / "web")
    open_case("total", Repository(shop), Framing(), Recipe(command=("cat", "total.txt"), fails_if="7"), Conditions())
    found = call("run", case="total", expected="right.txt", fails_if="8")
    assert found["reproduction"]["verdict"] == "passed"


def test_log_files(call, shop, trace):
    start = "2026-01-02 10:00:00 INFO started\n"
    write(shop, {"logs/good.log": start, "logs/bad.log": f"{start}2026-01-02 10:00:01 ERROR no rate\n{trace}\n"})
    assert "KeyError" in call("logs", view="summary", files=["logs"])["report"]
    assert call("logs", view="diff", files=["logs/good.log", "logs/bad.log"])["total"] >= 1
    assert "logs" in call("diagnose", text=trace, logs=["logs"])


def test_stored_events(call, shop, trace):
    store(shop, [span("GET /", "aa", run="r1"), error(trace, trace_id=TRACE, run="r1")])
    (event,) = call("logs", run="latest", level="error")["events"]
    assert "KeyError" in event["message"]
    assert "GET /" in call("logs", trace=TRACE[:8])["report"]
    assert call("logs", view="errors")["total"] == 1
    assert call("logs", view="runs")["total"] == call("logs", view="timeline")["total"] == 1
    assert "KeyError" in json.dumps(call("logs", view="show", id=event["id"]))
    assert call("logs", view="diagnose")["suspects"][0]["symbol"] == "discount"


def test_a_call_that_outlasts_its_time_is_stopped_with_a_way_forward(shop):
    request = Request("run", "", str(shop), {"command": ["sleep", "300"], "time_budget": 0.1})
    with pytest.raises(SleuthError, match="larger `time_budget`") as raised:
        Call(worker_command([shop]), print).make(request, 0.5)
    assert raised.value.code == "out-of-time"


def test_a_worker_that_dies_is_an_error(shop):
    with pytest.raises(SleuthError, match="status 3, and gave no answer"):
        Call(["sh", "-c", "exit 3"], print).make(Request("diagnose", "", str(shop), {}), 60)
