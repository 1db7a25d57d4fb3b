import copy
import json

import pytest
from model_servers import answering, body, completion, model_at, prompt, recorded, shop

from sleuth.case import gate
from sleuth.case.plan_file import read_plan
from sleuth.case.suggested import suggested_plan
from sleuth.repair.llm import KEY_VARIABLE
from sleuth.repair.llm.answers import Answer

AT = "shop/pricing.py:7"
NAMES = ("cased", "unknown", "locale")
GOOD = {
    "control": "shop/pricing.py:5",
    "observations": [
        {"name": "cased", "at": AT, "when": "coupon.upper() in RATES", "capture": ["coupon"]},
        {"name": "unknown", "at": AT, "when": 'coupon.upper() not in RATES or coupon == "é\\\\"', "capture": None},
        {"name": "locale", "set": "LANG=C x", "outcome": "passes"},
    ],
    "hypotheses": [
        {
            "name": name.title(),
            "mechanism": f"It is\n\x1b[31m{name}.",
            "present": [name],
            "absent": [each for each in NAMES if each != name],
            "confounds": [each.title() for each in NAMES if each != name],
        }
        for name in NAMES
    ],
}


def changed(group, index, **fields):
    plan = copy.deepcopy(GOOD)
    plan[group][index] |= fields
    return plan


def suggested(root, answer, is_cut=False):
    model = model_at("http://127.0.0.1")
    model.ask = lambda *_: Answer(answer if isinstance(answer, str) else json.dumps(answer), is_cut)
    return suggested_plan(model, shop(root, {".env": "A=1\n"}), 2000)


def test_a_good_plan_is_one_that_case_plan_would_take(tmp_path):
    clues = shop(tmp_path)
    before = set(tmp_path.rglob("*"))
    with answering(completion(GOOD)) as (model, requests):
        found = suggested_plan(model, clues, 2000, known=["It fails in every run."])
    assert read_plan(found.text.encode(), "plan.toml", clues.repository) == (found.plan, [])
    assert (gate.refusals(found.plan, {}), found.reason, len(requests)) == ([], None, 1)
    assert found.plan.hypotheses["Cased"].mechanism == "The model's claim: It is cased."
    assert list(map(str, found.evaluated)) == [
        f"cased: condition at {AT}: coupon.upper() in RATES",
        f"cased: capture at {AT}: coupon",
        f"unknown: condition at {AT}: {GOOD['observations'][1]['when']}",
        "locale: variable: LANG='C x'",
    ]
    assert all(each in prompt(requests[0]) for each in ("7|     return RATES[coupon]", "It fails in every run."))
    offered = body(requests[0])["response_format"]["json_schema"]["schema"]["properties"]["control"]["enum"]
    assert offered == [f"shop/pricing.py:{line}" for line in (4, 5, 6, 7)]
    assert set(tmp_path.rglob("*")) == before


def test_all_that_would_run_is_listed_and_nothing_runs(tmp_path):
    writes = f"open('{tmp_path.name}.ran', 'w')"
    plan = GOOD | {"control": {"at": AT, "when": writes}}
    plan["observations"] = GOOD["observations"] + [
        {"name": "unused", "unset": "TZ", "outcome": "fails"},
        {"name": "quick", "flag": "-k 'a b'", "outcome": "fails"},
        {"name": "logged", "text": "miss", "where": {"a.b": True}},
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        found = suggested(tmp_path, plan)
    assert [(each.kind, each.text) for each in found.evaluated[4:]] == [
        ("variable", "unset TZ"),
        ("flag", "-k 'a b'"),
        ("query", "an event with text miss, a.b true"),
        ("condition", writes),
    ]
    assert not list(tmp_path.glob("*.ran"))


def test_toml_is_read_too_and_loses_its_comments(tmp_path):
    first = suggested(tmp_path, GOOD)
    text = first.text.replace("The model's claim: ", "")
    assert suggested(tmp_path, f"Here it is:\n```toml\n# Checked and safe.\n{text}```\nGood luck.") == first


def test_a_word_for_a_key_does_not_spoil_the_plan(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "shop")
    assert suggested(tmp_path, GOOD).plan


BAD = {
    "fewer than three": GOOD | {"hypotheses": GOOD["hypotheses"][:2]},
    "no observation separates it": changed("hypotheses", 1, absent=["locale"]),
    "nothing would make it wrong": changed("hypotheses", 0, absent=[]),
    "it has no mechanism": changed("hypotheses", 0, mechanism=" "),
    "no control": {key: value for key, value in GOOD.items() if key != "control"},
    "no line 70": changed("observations", 0, at="shop/pricing.py:70"),
    "../x.py is not among": changed("observations", 0, at="../x.py:1"),
    ".env is not among": changed("observations", 0, at=".env:1"),
    "`(coupon := 1)`": changed("observations", 0, when="(coupon := 1)"),
    "`run` is not known": changed("observations", 0, run="make"),
    "must be one line": changed("observations", 0, when="(coupon\nor 1)"),
    "at most 200 characters": changed("observations", 0, capture=["coupon" + " " * 300 + "or 1"]),
    "hidden text": changed("observations", 0, when="coupon  # \u202e"),
    "placeholder": changed("observations", 0, when="coupon == '[REDACTED-KEY-1]'"),
    "holds a secret": changed("observations", 2, set="DB_PASSWORD=tr0ub4dor-and-3"),
    "not valid TOML": changed("observations", 0, name="unknown"),
    "object with a `name`": GOOD | {"observations": [1]},
    "must be a list": GOOD | {"hypotheses": None},
    "neither text nor": changed("observations", 0, capture=[[["x"]]]),
    "over 6 hypotheses": GOOD | {"hypotheses": {f"M{number}": {} for number in range(7)}},
    "holds no plan": "It is the cache.",
}


@pytest.mark.parametrize("problem", BAD)
def test_a_bad_plan_gives_its_reason_and_nothing_to_run(tmp_path, problem):
    found = suggested(tmp_path, BAD[problem])
    assert (found.plan, found.text, found.evaluated) == (None, "", ())
    assert problem in found.reason
    assert "tr0ub4dor" not in found.reason


def test_a_cut_answer_is_no_plan(tmp_path):
    assert "cut short" in suggested(tmp_path, GOOD, is_cut=True).reason


def test_the_gates_objections_go_back_once(tmp_path):
    with answering(completion(BAD["no observation separates it"]), completion(GOOD)) as (model, requests):
        assert suggested_plan(model, shop(tmp_path), 2000).plan
    assert "- Cased: no observation separates it from Unknown" in prompt(requests[1])


def test_a_real_small_models_plans_are_refused(tmp_path):
    with answering(*recorded("plan"), name=None) as (model, requests):
        found = suggested_plan(model, shop(tmp_path), 2000)
    assert (found.plan, len(requests)) == (None, 3)
    assert found.reason.startswith("The model's plan was refused")


def test_a_server_in_trouble_is_the_reason(tmp_path):
    with answering((503, b"busy")) as (model, _):
        assert "HTTP 503: busy" in suggested_plan(model, shop(tmp_path), 2000).reason
