"""A case keeps to its class as it now stands, to its severity, and to the cheapest technique."""

import json
from dataclasses import replace

from journals import REPRODUCED, closed_case, rivals, showing, trace
from preloaded import sleuth
from support import commit, write

from sleuth.case.account import account_of
from sleuth.case.entries import GUARDED, NO_PLACE, Applied, Check, Closed, Diagnosed, Noted, Opened, Reclassified
from sleuth.case.journal import Record
from sleuth.case.state import Case
from sleuth.codebase.repository import Repository
from sleuth.render.case.analysis import render_analysis
from sleuth.render.case.session import render_session
from sleuth.triage.severity import UNSTATED
from sleuth.workflows.case.folder import Folder

OPENED = Opened(recent_commits=("b Second", "a First"))
FOUND = Diagnosed(
    headline="x",
    failure_class="logic-error",
    level=1,
    technique="data-flow tracing",
    missing=("when it last worked (give --good REF)", "the values between input and output"),
)
BISECTED = Applied(technique="bisect", summary="It began with b.", runs=4, is_this_failure=True, localizes=True)


def report(root, *entries, minutes=0):
    records = [Record(n, 0, 0 if n != 2 else minutes * 60, e) for n, e in enumerate((OPENED, REPRODUCED, *entries), 1)]
    return account_of(Case("c", records), Repository.open(str(root)), "")


def test_a_new_class_brings_its_own_technique_evidence_and_hand_off(tmp_path):
    steps = (FOUND, Reclassified(failure_class="performance", reason="r"), Noted(text="One request makes 40 queries."))
    found = report(tmp_path, *steps)
    assert found.technique == "profiling" and " profile " in found.shortcut.command
    assert found.missing_evidence == (
        "when it last worked (give --good REF)",
        "the usual time, to compare with",
        "a CPU or memory profile",
        "the plans of its queries",
    )
    assert [each.partition(",")[0] for each in found.handoffs] == ["whoever owns its capacity"]
    back = report(tmp_path, *steps, Reclassified(failure_class="logic-error", reason="r"))
    assert (back.technique, back.handoffs, back.missing_evidence) == ("data-flow tracing", (), FOUND.missing)


def test_each_technique_is_offered_until_it_is_tried(tmp_path):
    racy = replace(FOUND, failure_class="timing-race")
    flaky = replace(BISECTED, technique="flaky", localizes=False)
    assert " flaky " in report(tmp_path, racy).shortcut.command
    assert " bisect " in report(tmp_path, racy, flaky).shortcut.command
    done = report(tmp_path, racy, flaky, BISECTED)
    assert done.shortcut is None
    assert "**Since:** It began with b." in render_session(done)


def test_an_incident_is_escalated_at_once_and_a_degraded_service_after_ten_minutes(tmp_path):
    def is_escalated(severity, minutes):
        later = replace(FOUND, severity=f"SEV3: {UNSTATED}")
        found = report(tmp_path, replace(FOUND, severity=f"{severity}: given"), later, minutes=minutes)
        return "incident" in [each.name for each in found.checkpoints]

    assert [is_escalated(*each) for each in (("SEV1", 0), ("SEV2", 9), ("SEV2", 11), ("SEV3", 11))] == [1, 0, 1, 0]


def test_the_screen_and_the_ledger_show_what_triage_found(tmp_path):
    symptom = "Anyone can read a total without logging in."
    assert (
        "call: the security contact" in sleuth("case", "open", "c", "--symptom", symptom, cwd=tmp_path).stdout.decode()
    )
    assert any("not to production" in each for each in Folder("c", Repository(tmp_path)).report().ways_to_reproduce)
    assert "| the diagnosis | security |" in render_session(Folder("c", Repository(tmp_path)).report())


def test_the_shortcut_runs_and_reaches_the_cause(tmp_path):
    commit(tmp_path, "Start", {"job.sh": "exit 0\n"})
    commit(tmp_path, "Break", {"job.sh": "exit 3\n"})
    line = json.loads(sleuth("case", "open", "c", "--json", "--", "sh", "job.sh", cwd=tmp_path).stdout)["shortcut"][
        "command"
    ]
    sleuth(*line.split()[1:], cwd=tmp_path)
    found = Folder("c", Repository(tmp_path)).report()
    assert (found.level, found.shortcut) == (3, None)


def test_each_hypothesis_has_the_level_that_followed_its_own_test(tmp_path):
    found = report(tmp_path, FOUND, rivals(*"abc"), showing("a"), rivals(*"de"), showing("d", "de"))
    assert {each.name: each.level_after for each in found.hypotheses} == {"a": 3, "b": 3, "c": 3, "d": 2, "e": 2}


def test_a_closed_case_says_how_to_keep_it_closed(tmp_path):
    write(tmp_path, {"shop.py": "def discount(coupon):\n    return RATES[coupon]\n"})
    closed_case(tmp_path, trace("KeyError: 'vip'", ("shop.py", 2, "discount", "return RATES[coupon]")))
    found = Folder("old", Repository(tmp_path)).report()
    assert "`sleuth case watch --repo " in found.next.action and " old FILE`" in found.next.action
    assert "If the bug comes back, test_coupon will fail" in render_analysis(found).partition("## Prevention")[2]
    seamless = report(tmp_path, FOUND, Closed(checks=(Check(GUARDED, True, f"{NO_PLACE}: it needs a printer"),)))
    assert "What change of design" in render_analysis(seamless)
