"""What a suspect's label and reason say."""

from itertools import product

from support import write

import sleuth
from sleuth.locate.model import Basis, Candidate, Confidence
from sleuth.triage.regression.agreement import in_agreement

CODE = """
    def any(rows):
        return not rows

    def has_any_stock(shelf):
        if not any(shelf):
            raise ValueError("not any one")
        return True

    def load_prices(rows):
        return 1 / len(rows)
"""


def reasons(root, text):
    return {each.symbol: each.reason for each in sleuth.diagnose(text, write(root, {"shop.py": CODE})).suspects}


def test_no_reason_quotes_an_empty_word(tmp_path):
    found = reasons(tmp_path, "Stock does not return any one shelf\nIt is not True for `any` shelf, not any one.")
    assert "'Stock'" in found["has_any_stock"]
    quoted = {word.lower() for reason in found.values() for word in reason.split("'")[1::2]}
    assert quoted == {"stock", "shelf"}


def test_a_plain_word_names_no_function(tmp_path):
    assert "named" not in reasons(tmp_path, "Stock is wrong on any shelf")["any"]
    assert "named" in reasons(tmp_path, "Stock is wrong in any()")["any"]


def test_of_a_longer_name_only_the_word_that_matches_is_quoted(tmp_path):
    reason = reasons(tmp_path, "Wrong result from load_stock")["load_prices"]
    assert "'load'" in reason and "load_stock" not in reason


def test_the_place_of_a_later_failure_is_said_to_be_that(tmp_path):
    trace = 'Traceback (most recent call last):\n  File "shop.py", line {}, in {}\n{}\n'
    text = trace.format(6, "has_any_stock", "ValueError: x") + trace.format(10, "load_prices", "ZeroDivisionError: y")
    found = reasons(tmp_path, text)
    assert found["has_any_stock"].startswith("raised here · ")
    assert found["load_prices"].startswith("raised here (another failure, ZeroDivisionError)")


def test_labels_never_rise_down_the_list_and_none_is_raised():
    rank = list(Confidence).index
    place = {"symbol": None, "start": 1, "end": 1, "line": 1, "header": None, "reason": "", "basis": Basis.SEARCH}
    for labels in product(Confidence, repeat=3):
        given = [Candidate(path=str(at), confidence=each, **place) for at, each in enumerate(labels)]
        listed = in_agreement(given, None)
        assert [each.path for each in listed] == ["0", "1", "2"]
        assert [rank(each.confidence) for each in listed] == [max(map(rank, labels[:end])) for end in (1, 2, 3)]
