"""The level and the checkpoints, from made-up journals."""

from journals import START, rivals, showing

from sleuth.case.checkpoints import checkpoints, levels_of
from sleuth.case.entries import Applied, Noted, Reclassified
from sleuth.case.journal import Record
from sleuth.case.state import Case


def read(*steps, idle=0):
    """Each step is an entry, or a number of minutes that pass."""
    records, now = [], 0
    for step in steps:
        if isinstance(step, int):
            now += step * 60
        else:
            records.append(Record(len(records) + 1, now, 0, step))
    case = Case("case", records)
    levels = levels_of(case)
    return levels[2:], [each.name for each in checkpoints(case, levels, now + idle * 60)]


def test_time_counts_while_someone_works_and_not_overnight():
    note = Noted(text="x")
    assert read(*START, 10, note, idle=4)[1] == []
    assert read(*START, 10, note, idle=6)[1] == ["stuck"]
    assert read(*START, 10, note, 900, note, idle=600)[1] == []
    assert read(*START, 16, note, 16, note)[1] == ["stuck", "person"]
    assert read(*START, Reclassified(failure_class="security", reason="r"), idle=11) == ([2, 1], ["stuck"])


def test_three_failed_hypotheses_bring_the_level_down_until_it_is_reclassified():
    assert read(*START, rivals(*"abc"), showing("")) == ([2, 2, 1], ["three-failed"])
    assert read(*START, rivals(*"abc"), showing(""), Reclassified(failure_class="security", reason="r"))[1] == []


def test_a_level_that_goes_back_and_forth():
    steps = (*START, rivals(*"abc"), showing("a"), rivals(*"de"), showing("", "de"), showing("b"))
    assert read(*steps) == ([2, 2, 3, 2, 3, 2], ["oscillation", "three-failed"])


def test_a_level_that_falls_twice_in_a_row():
    proved = Applied(technique="bisect", summary="", runs=5, is_this_failure=True, intervention="Reverted.")
    unproved = Applied(technique="bisect", summary="", runs=5, is_this_failure=True)
    assert read(*START, proved, unproved, Reclassified(failure_class="security", reason="r")) == (
        [2, 3, 2, 1],
        ["falling"],
    )


def test_two_confirmed_hypotheses_are_no_root_cause():
    assert read(*START, rivals(*"abc"), rivals(*"de"), showing("a"), showing("d", "de"))[0][-1] == 2


def test_a_contradiction_and_a_technique_without_result():
    assert read(*START, Noted(text="x", contradicts=("logic-error",)))[1] == ["contradiction"]
    proved = Applied(technique="bisect", summary="", runs=5, is_this_failure=True, intervention="Reverted.")
    unproved = Applied(technique="bisect", summary="", runs=5, is_this_failure=True)
    assert read(*START, proved, unproved) == ([2, 3, 2], ["no-new-evidence"])


def test_two_classes_that_stay_equally_likely():
    notes = [Noted(text="x", supports=(each,)) for each in ("security", "integration") * 2]
    assert (read(*START, *notes)[1], read(*START, *notes[:3])[1]) == (["two-classes"], [])
