"""Advice and evidence that would say nothing are left out."""

from support import commit, write

import sleuth

FAILED = "FAILED test_a.py::test_a - assert 1 == 2\n1 failed in 0.01s\n"


def test_bisection_is_offered_only_where_there_is_other_code_to_try(tmp_path):
    def is_offered():
        return "bisection" in [each.name for each in sleuth.diagnose(FAILED, tmp_path).triage.experiments]

    commit(tmp_path, "Start", {"test_a.py": "def test_a():\n    assert 1 == 2\n", "a.py": ""})
    assert not is_offered()
    write(tmp_path, {"a.py": "A = 1\n"})
    assert is_offered()
    commit(tmp_path, "Go on", {})
    assert is_offered()


def test_the_same_words_do_not_speak_both_for_and_against_for_the_same_reason(tmp_path):
    triage = sleuth.diagnose("the total test fails", tmp_path).triage
    assert triage.signals
    assert not {(each.quote, each.meaning) for each in triage.signals} & {(e.quote, e.meaning) for e in triage.against}
