"""Edits that would pass a command without being right."""

from dataclasses import replace

import pytest
from support import write
from templating import Program

from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Executed
from sleuth.failure.model import Failure, Frame, Kind
from sleuth.repair import unchecked
from sleuth.repair.clues import Clues
from sleuth.repair.guesses import Guesses
from sleuth.repair.proposal import Approach, Edit, Proposal, Source
from sleuth.trials.recipe import Recipe

BANK = "def withdraw(balance, amount):\n    if amount >= balance:\n        {}\n    return balance - amount\n"
SHIP = "def cost(weights, at):\n    return 5 + (weights[at + 1] - weights[at])\n\n\ndef other():\n    return 1\n"
SCRIPT = Recipe(command=("python", "pay.py"))


def slip(path, code, kind, old, new):
    at = code.index(old)
    edits = (Edit.between(path, code.encode(), (code[:at] + new + code[at + len(old) :]).encode()),)
    best = Approach.BEST_PRACTICE
    return Proposal(edits=edits, source=Source.SEARCH, kind=kind, approach=best, title=new, why="", risk="")


@pytest.mark.parametrize(
    "refusal", ["raise ValueError('too little')", "assert False", "raise TypeError('expected less, got 9')"]
)
def test_a_guard_in_the_product_checks_no_result_and_only_its_limit_may_move(tmp_path, refusal):
    code = BANK.format(refusal)
    program = Program(tmp_path, {"bank.py": code, "pay.py": "from bank import withdraw\nwithdraw(9, 9)\n"})
    [failure] = program.clues.failures
    assert unchecked.is_unchecked(SCRIPT, failure, failure.headline(), program.repository)
    edits = [("comparison", ">=", ">"), ("comparison", ">=", "=="), ("comparison", ">=", "<"), ("arithmetic", "-", "+")]
    kept = unchecked.explaining((slip("bank.py", code, *each) for each in edits), failure, program.repository)
    assert [(each.title, each.approach) for each in kept] == [(">", Approach.QUICK)]


def test_a_crash_is_not_ended_by_reversing_a_test_or_changing_data(tmp_path):
    code = (
        "SIZES = [1]\n" + "\n" * 9 + "def at(n):\n    if n == 0:\n        return 1\n    return SIZES[n + 2]\nat(-9)\n"
    )
    program = Program(tmp_path, {"pay.py": code})
    edits = [("comparison", "==", "!="), ("comparison", "==", "<="), ("boundary", "1", "0"), ("boundary", "2", "3")]
    slips = (slip("pay.py", code, *each) for each in edits)
    kept = unchecked.explaining(slips, program.clues.failures[0], program.repository)
    assert [each.title for each in kept] == ["<=", "3"]


def test_output_that_no_program_means_speaks_against_a_fix():
    assert unchecked.nonsense(b"", b"Hi [object Object]") == "[object Object]"
    assert unchecked.nonsense(b"properties of undefined", b"Hi undefined") == "Hi undefined"
    assert unchecked.nonsense(b"NaN\nTypeError", b"NaN\ncity: undefined") is None


@pytest.mark.parametrize(
    "script",
    [
        "assert 1 == 2\n",
        "if 1 != 2:\n    raise ValueError('no')\n",
        "def demo():\n    assert 1 > 2\ndemo()\n",
        "def same(a, b):\n    assert a == b\nsame(1, 2)\n",
    ],
)
def test_a_scripts_own_assertion_is_a_check(tmp_path, script):
    program = Program(tmp_path, {"pay.py": script})
    assert not unchecked.is_unchecked(SCRIPT, program.clues.failures[0], "", program.repository)


@pytest.mark.parametrize(
    ("recipe", "symptom", "is_unchecked"),
    [
        (SCRIPT, "error: insufficient funds", True),
        (Recipe(command=("sh", "-c", "cd app && python pay.py")), "error: insufficient funds", True),
        (SCRIPT, "it exited with status 1 and printed nothing", False),
        (SCRIPT, "wrong total: 30", False),
        (Recipe(command=("node", "check.js")), "30", False),
        (Recipe(command=("sh", "-c", "./pay | grep 45")), "", False),
        (Recipe(command=SCRIPT.command, fails_if="30"), "30", True),
        (Recipe(command=SCRIPT.command, slower_than=1), "", True),
        (Recipe(command=SCRIPT.command, fails_if="30", passes_if="45"), "30", False),
    ],
)
def test_a_failure_without_a_trace(tmp_path, recipe, symptom, is_unchecked):
    assert unchecked.is_unchecked(recipe, None, symptom, Repository(tmp_path)) is is_unchecked


def weighed(root, message, lines_of_another_test, *edit, changed=()):
    failure = Failure(language="python", kind=next(iter(Kind)), message=message)
    runs = (("a", True, {2}), ("b", False, lines_of_another_test))
    executed = tuple(Executed(test=name, failed=failed, lines={"s.py": frozenset(at)}) for name, failed, at in runs)
    clues = Clues(
        repository=Repository(write(root, {"s.py": SHIP})), symptom="", failures=(failure,), executed=executed
    )
    clues = replace(clues, changed=changed)
    return [each.approach for each in Guesses(clues, 2).weighed([slip("s.py", SHIP, *edit)])]


@pytest.mark.parametrize(
    "loose",
    ["assert 11 > 11", "assert 3 != 3", "3 == 3", "11 not greater than 11", "expected 11 to be greater than 11"],
)
def test_no_edit_is_fitted_to_a_lone_check_that_accepts_many(tmp_path, loose):
    assert weighed(tmp_path, loose, {6}, "constant", "5", "6") == []
    assert weighed(tmp_path, loose, {2}, "constant", "5", "6") == [Approach.QUICK]


@pytest.mark.parametrize("exact", ["3 != 6", "3 != 33", "assert 3 == 6", "expected 3 to be 6"])
def test_a_lone_check_of_an_exact_result_gets_edits_under_any_runner(tmp_path, exact):
    assert weighed(tmp_path, exact, {6}, "constant", "5", "6") == [Approach.QUICK]


@pytest.mark.parametrize(
    ("body", "error", "kept"),
    [
        ("cost([], 0)", "IndexError", 0),
        ("assert cost([], 0) == 5", "IndexError", 1),
        ("same(cost, 5)", "AssertionError", 1),
    ],
)
def test_no_edit_is_fitted_to_a_lone_test_that_asserts_nothing(tmp_path, body, error, kept):
    write(tmp_path, {"s.py": SHIP, "test_s.py": f"def test_cost():\n    {body}\n"})
    frames = (Frame(path="s.py", line=2), Frame(path="test_s.py", line=2))
    failure = Failure(language="python", kind=next(iter(Kind)), test="test_cost", error_type=error, frames=frames)
    guesses = Guesses(Clues(repository=Repository(tmp_path), symptom="", failures=(failure,)), 1)
    assert len(list(guesses.weighed([slip("s.py", SHIP, "constant", "5", "6")]))) == kept


@pytest.mark.parametrize("lines", [{6}, {2}])
def test_only_an_edit_of_the_line_that_brought_the_failure_is_best_practice(tmp_path, lines):
    known = (tmp_path, "assert 11 == 12", lines, "constant", "5", "6")
    assert weighed(*known) == [Approach.QUICK]
    assert weighed(*known, changed=(("s.py", 2, 2),)) == [Approach.BEST_PRACTICE]


def test_an_edit_that_subtracts_a_value_from_itself_is_dropped(tmp_path):
    assert weighed(tmp_path, "assert 11 == 5", {2}, "boundary", "at + 1", "at") == []


@pytest.mark.parametrize("start", ["", "\ufeff# é\r\n"])
def test_the_input_that_a_script_gives_is_not_edited(tmp_path, start):
    code = start + "from s import cost\r\nfor n in range(7):\r\n    print(cost([3, 4], n))\r\n"
    clues = Clues(repository=Repository(write(tmp_path, {"s.py": SHIP, "main.py": code.encode()})), symptom="")
    slips = [slip("main.py", code, "constant", *each) for each in (("3", "2"), ("7", "6"))]
    assert [each.title for each in Guesses(clues, 1, ("python", "./main.py")).weighed(slips)] == ["6"]


def test_removing_the_call_that_fails_only_silences():
    frames = (Frame(path="s.py", line=2), Frame(path="main.py", line=4))
    failure, revert = Failure(language="python", kind=next(iter(Kind)), frames=frames), slip("s.py", SHIP, "", "5", "")
    cuts = [("main.py", range(4, 5)), ("main.py", range(2, 4)), ("s.py", range(2, 3))]
    assert [unchecked.without_the_call(revert, [each], failure).silences for each in cuts] == [True, False, False]


@pytest.mark.parametrize(
    ("others", "told"),
    [
        ([(False, {1, 2}, True), (False, {6}, True)], "Of 2 passing tests with coverage, 1 ran this line."),
        ([(True, {2}, True), (False, {1}, True)], "Of 1 passing test with coverage, none ran this line."),
        ([(False, {1}, False)], "Of 1 passing test with coverage, 1 entered this function."),
        ([(True, {2}, True)], "No passing test was run."),
    ],
)
def test_a_guess_says_how_many_passing_tests_could_have_refuted_it(tmp_path, others, told):
    executed = tuple(
        Executed(test=f"t{at}", failed=failed, lines={"s.py": frozenset(lines)}, by_line=by_line)
        for at, (failed, lines, by_line) in enumerate([(True, {2}, True), *others])
    )
    clues = Clues(repository=Repository(write(tmp_path, {"s.py": SHIP})), symptom="", executed=executed)
    [guess] = Guesses(clues, len(executed)).weighed([slip("s.py", SHIP, "constant", "5", "6")])
    assert guess.risk.startswith(told)
