from dataclasses import replace

import pytest
from model_servers import FAILURE, answering, completion, prompt, shop, suspect

from sleuth.failure.execution import Value
from sleuth.failure.model import Frame
from sleuth.failure.redaction import Redactor
from sleuth.repair.llm import KEY_VARIABLE, proposals
from sleuth.repair.llm.briefing import briefing
from sleuth.repair.llm.veil import Veil
from sleuth.triage.model import Advice, FailureClass, Finding
from sleuth.triage.regression import model as regression


def value(name, text, path="shop/pricing.py"):
    return Value(test=FAILURE.test, path=path, line=7, function="discount", name=name, text=text)


def advice(*findings):
    words = {"cause": "No such key.", "check": "", "fix": "Fold the case.", "prevention": ""}
    return Advice(pattern="key", class_=FailureClass.UNCLASSIFIED, quote="", failure=0, findings=findings, **words)


def test_it_holds_the_failure_the_code_the_test_the_values_and_the_advice(tmp_path):
    clues = shop(tmp_path, values=(value("coupon", "'vip'"),), advice=(advice(),))
    text = briefing(clues, Veil(Redactor()), 2000)
    expected = (
        "KeyError: 'vip'",
        "\n    return RATES[coupon]\n",
        "def test_coupon",
        "coupon = 'vip'",
        "Fold the case.",
    )
    assert [each for each in (*expected, 'RATES = {"VIP"') if each not in text] == []
    assert "\n7|     return RATES[coupon]\n" in briefing(clues, Veil(Redactor()), 2000, numbered=True)


def test_a_test_that_no_frame_shows_is_found_by_its_name(tmp_path):
    clues = shop(tmp_path, failures=(replace(FAILURE, frames=(), test=f"{FAILURE.test}[a-b]"),))
    assert 'assert discount("vip")' in briefing(clues, Veil(Redactor()), 2000)


@pytest.mark.parametrize("tokens", [100, 200, 1000, 4000])
def test_the_budget_holds_and_keeps_the_suspect_line(tmp_path, tokens):
    code = "".join(f"value_{number} = compute({number})\n" for number in range(1, 601))
    suspects = tuple(suspect("big.py", start, start + 199, start + 150) for start in (201, 1, 401))
    values = tuple(value(f"v{number}", "x " * 2000) for number in range(20))
    failures = (replace(FAILURE, message="word " * 5000),) * 9
    clues = shop(tmp_path, {"big.py": code}, suspects=suspects, values=values, failures=failures)
    text = briefing(clues, Veil(Redactor()), tokens)
    assert tokens * 2 < len(text) <= tokens * 4
    assert "value_351 = compute(351)" in text


def test_no_secret_folder_or_private_file_reaches_the_server(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/people/Ann Smith")
    monkeypatch.setenv(KEY_VARIABLE, "k3y-0f-a-scripted-s3rver")
    root = tmp_path / "client project"
    private = (".env", "config/prod.env", "tests/login.json", "shop/secrets.py", "shop/ignored.py", "settings.yaml")
    code = f'password = "tr0ub4dor-and-3"\nDATA = "{root}/data"\n'
    message = f"{root}/shop/db.py, /people/Ann Smith/notes, k3y-0f-a-scripted-s3rver and tr0ub4dor-and-3"
    frames = (Frame(file="/home/bob/lib/site-packages/a/b.py", line=1), Frame(path=".env", line=1, source="unmarked"))
    hunk = {"removed": (), "added": ("unmarked",), "omitted_lines": 0, "commit": None, "subject": None, "reason": ""}
    change = regression.Change(path=".env", start=1, end=1, **hunk)
    clues = shop(
        root,
        {"shop/db.py": code, ".gitignore": "ignored.py\n", **dict.fromkeys(private, "unmarked\n")},
        failures=(replace(FAILURE, message=message, frames=frames),),
        suspects=(suspect("shop/db.py", 1, 2), suspect("shop/link.py", 1, 1)),
        values=(value("x", "unmarked", ".env"),),
        advice=(advice(Finding(text="It says unmarked.", path=".env")),),
        test_failure=regression.TestFailure(hypothesis="unmarked", next_step="", changes=(change,)),
    )
    (root / "shop/link.py").symlink_to(root / ".env")
    with answering(completion("no")) as (model, requests):
        for some in (private[:3], private[3:]):
            more = tuple(suspect(path, 1, 1) for path in some)
            assert not list(proposals(model, replace(clues, suspects=clues.suspects + more), 4000))
    sent = "".join(each.body.decode() for each in requests)
    leaks = ("tr0ub4dor", "k3y-0f", "Smith", "bob", "client project", tmp_path.name, "unmarked")
    assert [each for each in leaks if each in sent] == []
    assert "KeyError: shop/db.py, [REDACTED-PATH-" in prompt(requests[0])
    assert "/site-packages/a/b.py:1" in sent
    assert "with code from shop/db.py and tests/test_cart.py (" in model.notes[0]


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("open('/home/ann/x/y.txt')", "open('@/y.txt')"),
        ("in /home/ann.lee now", "in @ now"),
        ("file:///home/ann/a.js:3", "file://@/a.js:3"),
        ("sqlite:////tmp/a/b.db", "sqlite://@/b.db"),
        ("${DIR:-/home/ann}", "${DIR:-@}"),
        (r"'a\n/Users/ann/q'", r"'a\n@'"),
        ("/Users/Ann Lee/p/x.py", "@/x.py"),
        (r"C:\Users\Ann Lee\p\x.py", "@/x.py"),
        (r"'d:\\work\\ann\\x.py'", "'@/x.py'"),
        (r"\\files\ann\x.txt", "@/x.txt"),
        ("~/clients/acme", "@"),
        ("/ci-9/acme/x.py", "@/x.py"),
        *(
            (each, each)
            for each in ("GET /api/users/1", "https://example.com/home/ann", "./home/x", "/dev/null", "~mask/2")
        ),
        *((each, each) for each in (r"r'x:\d+'", r'"if X:\n\treturn"', "#!/usr/bin/env python", "a /tmp/ b")),
    ],
)
def test_folders_are_hidden_and_look_alikes_are_not(text, sent):
    veil = Veil(Redactor())
    assert veil.text(text) == veil.text(veil.text(text)) == sent.replace("@", "[REDACTED-PATH-1]")
