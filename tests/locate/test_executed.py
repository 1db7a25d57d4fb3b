"""The ranking by coverage, on coverage that is given as data."""

import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Executed, Value
from sleuth.failure.model import Failure, Frame, Kind
from sleuth.locate.executed.ranking import rank_executed
from sleuth.locate.executed.spectrum import Spectrum
from sleuth.locate.executed.units import Units
from sleuth.locate.executed.values import by_values
from sleuth.locate.model import Confidence, Evidence, Lead

FILES = {
    "shop.py": """
        FEE = 5


        def alpha(weight):
            if weight > 10:
                return 90
            return 4


        def bravo(weight):
            if weight > 10:
                return 70
            return 3


        def idle():
            return 0
    """,
    "guard.py": "def check(rates, key):\n    if not key:\n        raise ValueError\n    return rates[key]\n",
    "rates.json": '{\n  "vip": 20\n}\n',
    "vendor/lib.py": "def helper():\n    return 1\n",
    "tests/test_shop.py": "def test_total():\n    assert False\n",
}
BOTH = (5, 6, 11, 12)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return Repository(write(tmp_path_factory.mktemp("shop"), FILES))


def ran(*lines, failed=False, **others):
    return Executed(test="test", failed=failed, lines={"shop.py": frozenset(lines)}, **others)


def rank(repository, executed, values=(), **evidence):
    return rank_executed(repository, Evidence(text="", **evidence), executed, values, top=10).candidates


def test_a_line_that_only_failing_tests_run_comes_first(repository):
    failing, passing = ran(*BOTH, failed=True), ran(5, 6, 11, 13)
    best, other = rank(repository, [failing, failing, *[passing] * 13, ran(17)])
    assert (best.symbol, best.line, best.confidence) == ("bravo", 12, Confidence.HIGH)
    assert best.reason == "run by both failing tests and 13 of 14 passing, line 12 by none of those"
    assert (other.symbol, other.confidence) == ("alpha", Confidence.LOW)
    assert best.contributions[0].signal == "spectrum"


@pytest.mark.parametrize(("error", "first"), [("NameError", "alpha"), ("TypeError", "bravo")])
def test_an_undefined_name_is_the_fault_of_the_code_that_uses_it(repository, error, first):
    frames = (Frame(file="shop.py", path="shop.py", line=6),)
    crash = Failure(language="python", kind=Kind.CRASH, error_type=error, message="wrong", frames=frames)
    assert rank(repository, [ran(*BOTH, failed=True), *[ran(5, 6)] * 200], failures=(crash,))[0].symbol == first


def failed(name, *lines):
    return Executed(test=f"tests/test_shop.py::{name}", failed=True, lines={"shop.py": frozenset(lines)})


def failures_of(executed):
    return tuple(Failure(language="python", kind=Kind.TEST, message="wrong", test=each.test) for each in executed)


def test_tests_that_share_no_code_have_a_suspect_each_and_the_first_failures_leads(repository):
    failing = [failed("test_few", 5, 6), *(failed(f"test_many[{n}]", 11, 12) for n in range(6))]
    crash, *others = failures_of(failing)
    crash = replace(crash, frames=(Frame(file="shop.py", path="shop.py", line=6),))
    first, second, *_ = rank(repository, [*reversed(failing), ran(17)], failures=(crash, *others))
    assert first.symbol == "alpha" and first.reason.startswith(
        "raised here · run by 1 of 7 failing tests and none of 1 passing"
    )
    assert second.symbol == "bravo" and second.reason.startswith(
        "for another failure, tests/test_shop.py::test_many[0]"
    )
    # Both could be reading one wrong constant.
    assert first.confidence is second.confidence is Confidence.MEDIUM


def test_a_go_subtest_leads_to_the_fault_of_its_test(repository):
    failing = [
        replace(failed("", *lines), test=f"shop {name}") for name, lines in (("TestA", (5, 6)), ("TestB", (11, 12)))
    ]
    failures = tuple(
        replace(each, test=name) for each, name in zip(failures_of(failing), ("TestB/heavy", "TestA"), strict=True)
    )
    assert [each.symbol for each in rank(repository, [*failing, ran(17)], failures=failures)[:2]] == ["bravo", "alpha"]


def test_code_that_every_failing_test_runs_keeps_them_together(repository):
    failing = [failed("test_few", 5, 6, 17), failed("test_other", 11, 12, 17)]
    listed = rank(repository, [*failing, ran(5, 7)], failures=failures_of(failing))
    assert listed[0].symbol == "idle" and not any("another" in each.reason for each in listed)


def test_a_changed_constant_keeps_them_together(repository):
    failing = [failed("test_few", 5, 6), failed("test_other", 11, 12)]
    lead = Lead("shop.py", 1, 1, 1, "changed")
    listed = rank(repository, [*failing, ran(17)], failures=failures_of(failing), leads=(lead,))
    assert listed[0].line == 1 and not any("another" in each.reason for each in listed)


def test_passing_tests_known_only_by_function_clear_all_its_lines(repository):
    best, other = rank(repository, [ran(*BOTH, failed=True), *[ran(7, by_line=False)] * 3])
    assert (best.symbol, best.reason) == ("bravo", "run by the failing test and none of 3 passing")
    assert other.reason == "run by the failing test and 3 of 3 passing"


def test_a_tie_is_never_high(repository):
    found = rank(repository, [ran(*BOTH, failed=True), ran(17)])
    assert [each.confidence for each in found] == [Confidence.MEDIUM] * 2


def test_to_be_the_only_code_that_ran_is_not_enough_for_high(repository):
    (only,) = rank(repository, [Executed(test=None, failed=True, lines={"shop.py": frozenset({5, 6})})])
    assert (only.confidence, only.reason) == (Confidence.MEDIUM, "executed in the failing run")


def test_a_tie_is_broken_by_a_value(repository):
    value = Value(test="test", path="tests/test_shop.py", line=2, function="test_total", name="total", text="[70]")
    best = rank(repository, [ran(*BOTH, failed=True)], [value])[0]
    assert (best.symbol, best.line) == ("bravo", 12)
    assert "line 12 spells a value seen at the failure" in best.reason


def test_a_tie_is_broken_by_what_ran_last(repository):
    best = rank(repository, [ran(*BOTH, failed=True, last=(("shop.py", 12), ("shop.py", 6)))])[0]
    assert (best.symbol, best.reason) == ("bravo", "run by the failing test · the last to run")


def test_a_tie_is_broken_by_a_change(repository):
    best = rank(repository, [ran(*BOTH, failed=True)], leads=(Lead("shop.py", 11, 11, 0.5, "changed today"),))[0]
    assert (best.symbol, best.line, best.reason) == ("bravo", 11, "run by the failing test · changed today")


@pytest.mark.parametrize(("path", "line"), [("shop.py", 1), ("rates.json", 2)])
def test_a_changed_constant_or_data_file_comes_first_though_nothing_runs_it(repository, path, line):
    lead = Lead(path, line, line, 0.5, "changed today")
    best = rank(repository, [ran(*BOTH, failed=True), ran(5, 7)], leads=(lead,))[0]
    assert (best.path, best.symbol, best.line, best.reason) == (path, None, line, "changed today")


def test_a_changed_function_that_never_ran_comes_last(repository):
    found = rank(repository, [ran(*BOTH, failed=True)], leads=(Lead("shop.py", 17, 17, 0.9, "changed today"),))
    assert [each.symbol for each in found] == ["alpha", "bravo", "idle"]


def test_a_frame_of_another_process_counts_as_run(repository):
    frame = Frame(file="shop.py", path="shop.py", line=17, function="idle")
    failure = Failure(language="python", kind=Kind.CRASH, error_type="OSError", frames=(frame,))
    found = rank(repository, [ran(*BOTH, failed=True), ran(*BOTH)], failures=(failure,))
    assert "idle" in [each.symbol for each in found if each.confidence is not Confidence.LOW]


@pytest.mark.parametrize(("line", "confidence"), [(3, Confidence.MEDIUM), (4, Confidence.HIGH)])
def test_a_guard_that_raises_on_purpose_is_trusted_less_than_a_line_that_breaks(repository, line, confidence):
    frame = Frame(file="guard.py", path="guard.py", line=line, function="check")
    failure = Failure(language="python", kind=Kind.CRASH, error_type="ValueError", frames=(frame,))
    executed = Executed(test=None, failed=True, lines={"guard.py": frozenset({2, line})})
    best = rank(repository, [executed], failures=(failure,))[0]
    assert (best.symbol, best.line, best.confidence) == ("check", line, confidence)


def test_coverage_of_tests_libraries_and_missing_lines_alone_is_set_aside(repository):
    lines = {"vendor/lib.py": {2}, "tests/test_shop.py": {2}, "gone.py": {1}, "shop.py": {0, 999}}
    executed = Executed(test="test", failed=True, lines={path: frozenset(each) for path, each in lines.items()})
    ranking = rank_executed(repository, Evidence(text="bravo"), [executed], (), top=3)
    assert ranking.candidates[0].symbol == "bravo"
    assert "coverage does not enter" in ranking.notes[-1]


RUNS = st.builds(
    lambda lines, failed, by_line: ran(*lines, failed=failed, by_line=by_line),
    st.sets(st.integers(1, 17)),
    st.booleans(),
    st.booleans(),
)


@given(st.lists(RUNS, max_size=8))
def test_scores_lie_between_0_and_1_in_any_order(repository, runs):
    units = Units(repository)
    scores = Spectrum(units, runs).line_scores
    assert all(0 < score <= 1 for lines in scores.values() for score in lines.values())
    assert scores == Spectrum(units, runs[::-1]).line_scores


def test_literals_are_found_in_linear_time(repository):
    texts = ["'" * 10**6, "1" * 10**6, "1." * 10**6, '"' + "a" * 10**6]
    values = [Value(test=None, path="shop.py", line=1, function="", name="x", text=text) for text in texts]
    started = time.process_time()
    assert not by_values(Units(repository), {}, values, ())
    assert time.process_time() - started < 1
