"""Which plans are refused, and that the refusal names the row."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleuth.case.gate import refusals
from sleuth.case.plan_file import read_plan
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError

PLAN = """\
control = "shop.py:1"
[observations.a]
at = "shop.py:2"
[observations.b]
at = "shop.py:3"
when = "x"
[observations.c]
set = { CACHE = "off" }
outcome = "passes"
[hypotheses.H1]
mechanism = "One."
present = ["a"]
absent = ["b", "c"]
confounds = ["H2", "H3"]
[hypotheses.H2]
mechanism = "Two."
present = ["b"]
absent = ["a"]
confounds = "H1"
[hypotheses.H3]
mechanism = "Three."
present = ["c"]
absent = ["a", "b"]
confounds = ["H1"]
"""


def refused(text, root):
    plan, found = read_plan(text if isinstance(text, bytes) else text.encode(), "plan.toml", Repository(root))
    return [f"{each.row}: {each.problem}" for each in (*found, *refusals(plan, {}))]


@pytest.mark.parametrize("saved", [PLAN, "\ufeff" + PLAN.replace("\n", "\r\n"), PLAN.encode("utf-16")])
def test_a_sound_plan_passes_however_it_was_saved(tmp_path, saved):
    assert refused(saved, tmp_path) == []


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('control = "shop.py:1"', "", "plan: it has no control"),
        ('control = "shop.py:1"', 'control = "c"', "control: it must be seen in the run itself"),
        ('mechanism = "Two."', 'mechanism = " "', "H2: it has no mechanism"),
        ('confounds = "H1"', "", "H2: it has no confounds"),
        ('present = ["b"]', "", "H2: it predicts no signature"),
        ('absent = ["a"]', "absent = []", "H2: nothing would make it wrong"),
        ('absent = ["a", "b"]', 'absent = ["b"]', "H1: no observation separates it from H3"),
        ('["c"]\nabsent = ["a", "b"]', '["b"]\nabsent = ["a"]', "H3: it has the same signature as H2"),
        ('at = "shop.py:3"\nwhen = "x"', 'at = "./shop.py:2"', "H1: it predicts that `a` is both present and absent"),
        ('present = ["b"]', 'present = ["bb"]', "H2: there is no observation `bb`; did you mean `b`?"),
        ('confounds = "H1"', 'confounds = "H2"', "H2: H2 cannot be its confound"),
        ('confounds = "H1"', 'confounds = "H9"', "H2: there is no hypothesis `H9`"),
        ('confounds = "H1"', 'parent = "H2"', "H2: it is its own ancestor"),
        ('confounds = "H1"', 'confounds = "H1"\nparent = "H3"', "plan: it has only H1 and H3"),
        ('when = "x"', 'wehn = "x"', "b: `wehn` is not known here; did you mean `when`?"),
        ('when = "x"', "when = true", "b: its `when` must be text"),
        ('at = "shop.py:2"', 'at = "shop.py"', 'a: its place must be "FILE:LINE"'),
        ('CACHE = "off"', 'CACHE = "off", POOL = 1', "c: it must change exactly one thing"),
        ('outcome = "passes"', "", "c: it must predict the changed run"),
    ],
)
def test_each_refusal_names_its_row(tmp_path, old, new, problem):
    assert old in PLAN
    assert any(each.startswith(problem) for each in refused(PLAN.replace(old, new), tmp_path))


def test_two_hypotheses_are_too_few(tmp_path):
    two = PLAN.partition("[hypotheses.H3]")[0].replace(', "H3"', "")
    assert refused(two, tmp_path) == [
        "plan: it has only H1 and H2; fewer than three hypotheses anchor you on the first"
    ]


@given(
    st.integers(0, len(PLAN.splitlines()) - 1), st.sampled_from(["1", "[1]", "{a=[]}", '""', "[[]]", '"\\u0000"', "]"])
)
def test_no_value_in_any_place_gives_a_traceback_or_passes_unseen(tmp_path_factory, at, value):
    lines = PLAN.splitlines()
    lines[at] = f"{lines[at].partition(' = ')[0]} = {value}"
    try:
        assert refused("\n".join(lines), tmp_path_factory.getbasetemp())
    except SleuthError as error:
        assert error.code == "bad-plan"


def test_a_pasted_plan_reads_like_a_clean_one(tmp_path):
    clean = 'control = "a.py:1"\n[hypotheses.H1]\nmechanism = "m"\n'
    texts = (clean, f"```toml\n{clean}```\n", clean.replace("\n", "\r"), clean.replace(" =", "\xa0="))
    first, *others = (read_plan(each.encode(), "plan.toml", Repository(tmp_path)) for each in texts)
    assert first[0].hypotheses and others == [first] * 3
