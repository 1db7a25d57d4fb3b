"""Level 4, from made-up journals."""

from dataclasses import replace

import pytest
from journals import START, case_of
from support import write

from sleuth.case import entries
from sleuth.case.checkpoints import levels_of
from sleuth.case.entries import Applied, Opened, Span, Verified
from sleuth.case.ladder import rung_of
from sleuth.case.plan import Hypothesis, Observation, Plan
from sleuth.case.proofs import proposed
from sleuth.codebase.repository import Repository
from sleuth.repair.options import FixReport, Option, Touched
from sleuth.repair.proposal import Approach, Source
from sleuth.repair.verification.model import Verdict

OWN = Verified(verdict="verified", summary="", command="x", is_own=True, diff="one")
OTHER = replace(OWN, command="y", is_own=False)
BISECTED = Applied(
    technique="bisect", summary="", runs=5, is_this_failure=True, intervention="R.", places=(Span("a.py", 2, 2),)
)
CODE = "def rate():\n    x = 1\n    y = 2\n    z = 3\n    return x\n\n\n\ndef total():\n    return 0\n"


def levels(*steps):
    return levels_of(case_of(*START, *steps))[3:]


def test_only_the_cases_own_reproduction_gives_level_4():
    assert levels(OTHER, OWN) == [2, 4]
    assert levels_of(case_of(Opened(), replace(START[1], failed=0), START[2], OWN))[-1] == 2


@pytest.mark.parametrize("verdict", [each.value for each in Verdict if each is not Verdict.VERIFIED])
def test_a_later_failed_verification_takes_it_back_and_an_interrupted_one_does_not(verdict):
    failed = replace(OWN, verdict=verdict)
    assert levels(BISECTED, OWN, replace(failed, is_finished=False), failed, OWN) == [3, 4, 4, 3, 4]


def test_the_failure_coming_back_takes_it_back():
    passed = Applied(technique="run", summary="", runs=1, is_this_failure=True)
    assert levels(OWN, passed, BISECTED, START[2], OWN, entries.Closed(checks=()), Opened()) == [4, 4, 4, 3, 4, 4, 3]
    assert "came back" in rung_of(case_of(*START, OWN, START[2])).basis


def test_a_search_for_fixes_that_finds_none_takes_nothing_back():
    assert levels(OWN, entries.Proposed(summary="", runs=1, is_this_failure=True)) == [4, 4]


def test_a_narrower_command_does_not_withdraw_a_regression():
    wide = replace(OWN, suite="pytest")
    assert levels(replace(wide, verdict="regression"), OWN, wide) == [2, 2, 4]
    assert levels(OWN, replace(OTHER, verdict="regression"), OWN, OTHER) == [4, 2, 2, 4]
    assert levels(OWN, replace(OTHER, verdict="not-reproduced")) == [4, 4]
    assert levels(replace(wide, verdict="regression"), replace(OWN, diff="two")) == [2, 4]


@pytest.fixture
def offered(tmp_path):
    write(tmp_path, {"a.py": CODE})

    def level(steps, line, *, applied=None, is_it=True, then=(), **facts):
        sentences = dict.fromkeys(("title", "kind", "why", "risk", "diff", "proof"), "")
        facts = {"source": Source.SEARCH, "silences": False, **sentences, **facts}
        touches = (Touched(path="a.py", start=line, end=line),)
        option = Option(number=1, approach=Approach.QUICK, touches=touches, verdict=Verdict.VERIFIED, **facts)
        report = FixReport(summary="", options=(option,), applied=applied)
        entry = proposed(report, case_of(*START, *steps), Repository(tmp_path), is_this_failure=is_it)
        return levels(*steps, entry, *then)[-1]

    return level


def test_an_option_that_is_not_applied_counts_only_at_the_confirmed_cause(offered):
    assert (offered([BISECTED], 2), offered([BISECTED], 10, source=Source.REVERT)) == (4, 4)
    assert (offered([BISECTED], 10), offered([BISECTED], 2, silences=True), offered([BISECTED], 2, is_it=False)) == (
        3,
    ) * 3
    assert offered([], 2, source=Source.REVERT) == 2
    assert offered([BISECTED], 2, then=[START[2]]) == 4, "the checkout is expected to fail still"
    assert offered([BISECTED], 2, then=[replace(BISECTED, intervention=None)]) == 2


def test_the_place_of_a_hypothesis_is_the_function_of_its_signature(offered):
    plan = Plan(
        observations={"o": Observation(path="a.py", line=5, when="x")},
        hypotheses={
            "H": Hypothesis(mechanism="m", present=("o",), absent=("p",), confounds=("G",)),
            "G": Hypothesis(mechanism="m", present=("p",), absent=("o",), confounds=("H",)),
        },
    )
    run = entries.Run(id="r", failed=True, seen={"o": entries.Seen(present=True), "p": entries.Seen()})
    keys = {"H": "key", "G": "key"}
    steps = [
        entries.Planned(plan=plan, file="", code=entries.Code(), keys=keys),
        entries.Tested(keys=keys, runs=(run, run)),
    ]
    assert (offered(steps, 2), offered(steps, 10)) == (4, 3)


def test_an_applied_option_is_a_verified_fix_unless_it_only_silences(offered):
    assert (offered([], 10, applied=1), offered([], 10, applied=1, silences=True)) == (4, 2)
    assert offered([], 10, applied=1, then=[START[2]]) == 2
