"""Properties of the decision rule, over made-up plans and runs."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from sleuth.case import entries
from sleuth.case.entries import Run, Seen
from sleuth.case.plan import Hypothesis
from sleuth.case.verdicts import Row, Verdict, rulings

OBSERVATIONS, NAMES = "abc", ("H1", "H2", "H3")
DECIDED = (Verdict.CONFIRMED, Verdict.FALSIFIED)
DOUBTED = (Verdict.CONFIRMED, Verdict.INCONCLUSIVE)
KEYS = dict.fromkeys(NAMES, "key")
RIVALS = {
    name: Row(
        Hypothesis(
            mechanism="m",
            present=(own,),
            absent=tuple(each for each in OBSERVATIONS if each != own),
            confounds=tuple(each for each in NAMES if each != name),
        ),
        "key",
    )
    for name, own in zip(NAMES, OBSERVATIONS, strict=True)
}


def run(present, failed=True, faults=(), broken=""):
    seen = {each: Seen(present=each in present, error="raised" if each in broken else None) for each in OBSERVATIONS}
    return Run(id="r", failed=failed, faults=faults, seen=seen)


def made(*runs, faults=(), keys=KEYS):
    return entries.Tested(keys=keys, runs=runs, faults=faults)


def verdicts(rows, *tests, **options):
    return {name: each.verdict for name, each in rulings(rows, tests, **options).items()}


@st.composite
def plans(draw):
    rows = {}
    for name in NAMES:
        sides = {each: draw(st.sampled_from(["present", "absent", None])) for each in OBSERVATIONS}
        present, absent = (tuple(each for each in sides if sides[each] == side) for side in ("present", "absent"))
        confounds = tuple(each for each in NAMES if each != name and draw(st.booleans()))
        rows[name] = Row(Hypothesis(mechanism="m", present=present, absent=absent, confounds=confounds), "key")
    return draw(st.sampled_from([rows, RIVALS]))


def rarely(value, otherwise):
    return st.sampled_from([otherwise] * 7 + [value])


some = st.sampled_from(["a", "a", "a", "b", "ab", ""])
runs = st.builds(run, some, rarely(False, True), rarely(("lost",), ()), rarely("b", ""))
experiments = st.builds(lambda own, faults: made(*own, faults=faults), st.lists(runs, max_size=4), rarely(("x",), ()))


@settings(max_examples=300)
@given(plans(), experiments)
def test_a_decision_takes_two_sound_failing_runs_that_agree(rows, test):
    found, failing = verdicts(rows, test), [each for each in test.runs if each.failed]
    for name, verdict in found.items():
        row = rows[name].hypothesis
        is_spoilt = test.faults or any(each.faults or any(each.seen[o].error for o in row.needs) for each in failing)
        assert (verdict is Verdict.VOID) == bool(is_spoilt or len(failing) < 2)
        holds = [all(each.seen[o].present == (o in row.present) for o in row.needs) for each in failing]
        if verdict is Verdict.FALSIFIED:
            assert not any(holds)
        if verdict is Verdict.CONFIRMED:
            assert all(holds) and row.present and row.absent and row.confounds
            assert all(found[each] is Verdict.FALSIFIED for each in row.confounds)


@given(plans(), experiments, st.randoms())
def test_the_order_of_the_runs_and_those_with_another_failure_change_nothing(rows, test, chance):
    shuffled = [*test.runs, run("abc", failed=False), run("", failed=False, faults=("lost",))]
    chance.shuffle(shuffled)
    assert verdicts(rows, replace(test, runs=tuple(shuffled))) == verdicts(rows, test)


@given(plans(), experiments, experiments)
def test_a_void_test_changes_no_standing_decision_and_shows_as_void(rows, test, spoilt):
    spoilt = replace(spoilt, faults=("the code changed",))
    before, after = verdicts(rows, test), verdicts(rows, test, spoilt)
    assert after == before
    assert set(verdicts(rows, test, spoilt, of_the_last=True).values()) == {Verdict.VOID}


@given(plans(), experiments)
def test_runs_of_another_plan_judge_nothing(rows, test):
    assert verdicts(rows, replace(test, keys=dict.fromkeys(NAMES, "older"))) == {}


@given(plans(), experiments, st.lists(some, max_size=3))
def test_passing_runs_can_only_take_a_confirmation_away(rows, test, shown):
    passing = tuple(replace(run(each, failed=False), passed=True) for each in shown)
    before, after = verdicts(rows, test), verdicts(rows, replace(test, runs=test.runs + passing))
    assert all(after[name] is each or (each, after[name]) == DOUBTED for name, each in before.items())


def test_a_signature_that_every_passing_run_has_too_explains_nothing():
    with_it, without = (replace(run(each, failed=False), passed=True) for each in ("a", ""))
    assert verdicts(RIVALS, made(run("a"), with_it, with_it, run("a")))["H1"] is Verdict.INCONCLUSIVE
    ruling = rulings(RIVALS, [made(run("a"), with_it, without, run("a"))])["H1"]
    assert ruling.verdict is Verdict.CONFIRMED and "also in 1 of 2 runs that passed" in ruling.reason


def test_each_verdict():
    assert list(verdicts(RIVALS, made(run("a"), run("a"))).values()) == ["CONFIRMED", "FALSIFIED", "FALSIFIED"]
    assert list(verdicts(RIVALS, made(run("a"), run("b"))).values()) == ["INCONCLUSIVE", "INCONCLUSIVE", "FALSIFIED"]
    assert set(verdicts(RIVALS, made(run("a"))).values()) == {"VOID"}
    assert "stopped before" in rulings(RIVALS, [made()])["H1"].reason


def test_testing_again_does_not_bury_a_disagreement():
    assert verdicts(RIVALS, made(run("a"), run("b")), made(run("a"), run("a")))["H1"] is Verdict.INCONCLUSIVE


def test_a_confound_whose_own_probe_failed_is_not_excluded():
    rows = {**RIVALS, "H1": Row(replace(RIVALS["H1"].hypothesis, absent=("c",)), "key")}
    assert verdicts(rows, made(run("a", broken="b"), run("a")))["H1"] is Verdict.INCONCLUSIVE
