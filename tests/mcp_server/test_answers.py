import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sleuth.errors import SleuthError
from sleuth.mcp.answers import KEPT, LIMIT, Answers, limit_for
from sleuth.mcp.catalogue import TOOLS
from sleuth.mcp.trimming import size_of, trimmed


def suspect(number, chars=3000):
    code = [{"text": "class Cart:"}, {"text": "x" * chars}]
    return {"path": f"f{number}.py", "code": code, "signals": [{"signal": "words", "value": 0.5}] * 30}


def test_explanations_and_lesser_code_go_before_the_first_suspect():
    kept = trimmed({"report": "r", "suspects": [suspect(each) for each in range(5)]}, 7000)
    assert [len(each["code"]) for each in kept["suspects"]] == [2, 2, 0, 0, 0]
    assert kept["suspects"][0]["code"] == suspect(0)["code"]
    assert {(each["field"], each["count"]) for each in kept["omitted"]} == {
        ("suspects[].signals", 150),
        ("suspects[].code", 4),
        ("suspects[2].code", 2),
    }


def test_as_many_suspects_as_were_asked_for_are_listed():
    whole = {"report": "r", "suspects": [suspect(each) | {"reason": "r" * 380} for each in range(40)]}
    for top, is_whole in ((40, True), (5, False)):
        reply = Answers().reply(whole, limit_for(TOOLS["diagnose"], {"top": top}))
        assert (len(reply.fields["suspects"]) == 40) == is_whole


def test_a_diff_is_whole_or_absent():
    kept = trimmed({"options": [{"diff": "+a\n" * 9000, "verdict": "verified"}]}, 3000)
    assert kept["options"] == [{"diff": "", "verdict": "verified"}]
    assert kept["omitted"] == [{"field": "options[].diff", "count": 27_000, "unit": "characters"}]


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.integers(0, 20_000), st.integers(0, 30)), max_size=30),
    st.integers(0, 300),
    st.sampled_from(["x", "\n", "é"]),
)
def test_any_result_fits_with_its_fields_and_every_cut_counted(sizes, variables, letter):
    failures = [{"message": letter * chars, "frames": [{"line": 1}] * frames} for chars, frames in sizes]
    whole = {"level": 3, "failures": failures, "variables": {f"NAME_{each}": "v" * 20 for each in range(variables)}}
    kept = trimmed(whole, 4000)
    cut = {each["field"]: each["count"] for each in kept.get("omitted", [])}
    assert size_of(kept) <= 4000 and kept["level"] == 3
    for name in ("failures", "variables"):
        assert len(kept[name]) + cut.get(name, 0) == len(whole[name])
    for name in ("message", "frames"):
        pairs = zip(failures, kept["failures"], strict=False)
        lost = sum(len(a[name]) - len(b[name]) + (name == "message" and "…" in b[name]) for a, b in pairs)
        assert lost == cut.get(f"failures[].{name}", 0)


@pytest.mark.parametrize("field", ["failures", "log", "variables", "failures[].message", "variables.*"])
def test_more_pages_through_all_that_was_left_out(field):
    whole = {
        "report": "r",
        "failures": [{"message": f"m{each}" * 40} for each in range(300)],
        "log": '"quoted"\n' * 5000,
        "variables": {f"NAME_{each}": "v" * 99 for each in range(400)},
    }
    derived = {"failures[].message": [e["message"] for e in whole["failures"]], "variables.*": ["v" * 99] * 400}
    answers, seen = Answers(), []
    reply = answers.reply(whole, LIMIT)
    assert "`more`" in reply.text and size_of(reply.fields) <= LIMIT
    while not seen or "The rest begins" in reply.text.partition("\n")[0]:
        reply = answers.more(1, field, len(seen))
        assert size_of(reply.fields) <= LIMIT and "omitted" not in reply.fields
        seen += reply.fields["value"]
    assert seen == list((whole | derived)[field])


def test_more_names_the_parts_of_an_item_that_is_too_large_and_refuses_what_is_not_there():
    answers, whole = Answers(), {"report": "r", "failures": [{"message": "short"}, {"message": "x" * 50_000}]}
    answers.reply(whole, LIMIT)
    assert "such as failures[1].message." in answers.more(1, "failures", 1).text
    for field in ("failure", "failures[2]", "failures[].nothing", "failures..", "report.x", "failures.message"):
        with pytest.raises(SleuthError, match=r"has no|not a path"):
            answers.more(1, field)
    for _ in range(KEPT):
        answers.reply(whole, LIMIT)
    with pytest.raises(SleuthError, match="Make that call again"):
        answers.more(1, "failures")
