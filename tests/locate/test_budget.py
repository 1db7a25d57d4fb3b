from hypothesis import given
from hypothesis import strategies as st

from sleuth.locate.budget import quote
from sleuth.locate.model import Basis, Candidate, Confidence

LINES = [f"line {number:03} of a file, padded to 39 ch." for number in range(1, 501)]


def candidate(start, end, line, basis=Basis.FRAME, confidence=Confidence.HIGH, symbol="f", header=None):
    return Candidate(
        path="a.py",
        symbol=symbol,
        start=start,
        end=end,
        line=line,
        header=header,
        confidence=confidence,
        reason="",
        basis=basis,
    )


def quoted(candidates, limit=10_000):
    suspects, _ = quote(candidates, lambda path: LINES, limit)
    return [[(each.start, each.end) for each in suspect.code] for suspect in suspects]


def test_a_method_comes_whole_with_its_class_line():
    assert quoted([candidate(10, 159, 12, header=3)]) == [[(3, 3), (10, 159)]]


def test_a_function_over_150_lines_gives_its_signature_and_30_lines():
    (suspect,), _ = quote([candidate(10, 160, 100)], lambda path: LINES, 10_000)
    assert [(each.start, each.end) for each in suspect.code] == [(10, 14), (85, 114)]
    assert suspect.omitted_lines == 116
    assert suspect.quoted_line() == LINES[99]


def test_outside_a_function_a_frame_gets_20_lines_each_way_and_a_hit_two():
    outside = [candidate(100, 100, 100, symbol=None), candidate(300, 300, 300, Basis.SEARCH, symbol=None)]
    assert quoted(outside) == [[(80, 120)], [(298, 302)]]


def test_the_order_of_what_is_dropped():
    bases = (Basis.TEST, Basis.SEARCH, Basis.BESIDE_FRAME, Basis.FRAME)
    candidates = [
        candidate(start, start + 59, start + 30, basis) for start, basis in zip((1, 101, 201, 301), bases, strict=True)
    ]
    states = []
    for limit in range(2500, -1, -10):
        sizes = [sum(end - start + 1 for start, end in spans) for spans in quoted(candidates, limit)]
        states += [sizes] if sizes not in states else []
    assert states == [
        [60, 60, 60, 60],
        [5, 60, 60, 60],
        [0, 60, 60, 60],
        [0, 5, 60, 60],
        [0, 0, 60, 60],
        [0, 0, 60, 41],
        [0, 0, 5, 41],
        [0, 0, 0, 41],
        [0, 0, 0, 0],
    ]


def test_low_confidence_goes_before_high():
    candidates = [candidate(1, 20, 5, Basis.SEARCH), candidate(101, 120, 105, confidence=Confidence.LOW)]
    assert quoted(candidates, 250) == [[(1, 20)], []]


@given(
    st.lists(st.tuples(st.integers(1, 480), st.integers(0, 200), st.sampled_from(Basis)), max_size=8),
    st.integers(0, 3000),
)
def test_the_budget_holds_and_no_suspect_is_lost(spans, limit):
    candidates = [candidate(start, start + size, start + size // 2, basis) for start, size, basis in spans]
    suspects, budget = quote(candidates, lambda path: LINES, limit)
    assert len(suspects) == len(candidates)
    assert sum(len(each.text) for suspect in suspects for each in suspect.code) / 4 <= budget.used <= limit
